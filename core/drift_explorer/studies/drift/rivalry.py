"""A user's searcher beside ours: the verdict and the panels."""

from collections.abc import Mapping, Sequence

from drift_explorer.display.panels import Plot, Tone
from drift_explorer.display.spelling import percent, phrase
from drift_explorer.display.view import MetricReader, View, line
from drift_explorer.result import Cell, Estimate, Verdict
from drift_explorer.settings.request import Request
from drift_explorer.stats.evidence import above, below
from drift_explorer.stats.quantiles import TAIL, student
from drift_explorer.studies.drift.settings import DriftSettings

BETTER, WORSE = "searcher_better", "searcher_worse"
MIXED, UNDECIDED = "searcher_mixed", "cannot_tell"
TONES: dict[str, Tone] = {"your": "blue", "our": "purple"}
MORE_RUNS = "Raise --runs to tell the two searchers apart."


def own_cells(request: Request[DriftSettings]) -> Sequence[DriftSettings]:
    return [cell for cell in request.cells if cell.has_own_searcher]


def _outcome(gain: Estimate, runs: int, cells: int) -> str:
    """How the race ended.

    Of many cells one would win by luck, so each interval is widened for their number.
    """
    if gain.value is None or gain.low is None or gain.high is None or runs < 2:
        return UNDECIDED
    stretch = student(runs - 1, TAIL / cells) / student(runs - 1)
    low, high = (gain.value + stretch * (end - gain.value) for end in (gain.low, gain.high))
    widened = Estimate(gain.value, low, high)
    if above(widened):
        return BETTER
    return WORSE if below(widened) else UNDECIDED


def _figures(read: MetricReader) -> str:
    ahead, behind = (percent(read(f"{side}_ours").value or 0) for side in ("ahead_of", "behind"))
    gain = phrase(read("gain_over_ours"), "signed")
    return f"{gain} a round, ahead in {ahead} of runs and behind in {behind}"


def of_cell(read: MetricReader, runs: int, cells: int) -> Verdict:
    """One sentence on one cell, of so many that have a user's searcher."""
    code = _outcome(read("gain_over_ours"), runs, cells)
    allowing = f", allowing for {cells} cells" if cells > 1 else ""
    claims = {
        BETTER: "Your searcher beats ours on the same budget",
        WORSE: "Your searcher loses to ours on the same budget",
        UNDECIDED: f"These runs cannot tell your searcher from ours{allowing}",
    }
    text = f"{claims[code]}: {_figures(read)}."
    return Verdict(code, text, MORE_RUNS if code == UNDECIDED else None)


def of_all(request: Request[DriftSettings], measured: Mapping[DriftSettings, Cell]) -> Verdict:
    """The verdict on the cells with a user's searcher. It names the one that gains most."""
    count = len(own_cells(request))
    gains = {settings: cell.estimate("gain_over_ours") for settings, cell in measured.items()}
    best = max(gains, key=lambda settings: gains[settings].value or 0)
    placed = request.placed(of_cell(measured[best].estimate, measured[best].n, count), best)
    if count == 1:
        return placed
    outcomes = [_outcome(gains[settings], cell.n, count) for settings, cell in measured.items()]
    wins, losses = outcomes.count(BETTER), outcomes.count(WORSE)
    decided = set(outcomes) - {UNDECIDED}
    code = MIXED if len(decided) > 1 else next(iter(decided), UNDECIDED)
    figures = _figures(measured[best].estimate)
    text = (
        f"Your searcher clearly beats ours in {wins} of {count} cells, and clearly loses in "
        f"{losses or 'none'}. In its best cell ({request.name(best)}): {figures}."
    )
    return Verdict(code, text, MORE_RUNS if code == UNDECIDED else None, placed.cell)


def race(view: View[DriftSettings]) -> Plot:
    """Both searchers' true scores, round by round."""
    cell, lines = view.cell(), []
    for whose, tone in TONES.items():
        later = line(cell, f"{whose}_true_score", f"{whose}s", tone, band=True)
        first = cell.estimate(f"{whose}_first_true_score")
        lines.append(
            later._replace(
                x=[1, *later.x],
                y=[first.value, *later.y],
                low=[first.low, *later.low],
                high=[first.high, *later.high],
            )
        )
    title = f"True score of the deployed plan · {view.chosen.searcher}"
    note = "shaded: 95% interval" if cell.n > 1 else ""
    return Plot(title, "round", lines, y_range=(0, 1), until=view.moment, note=note)
