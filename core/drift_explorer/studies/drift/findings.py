"""What the drift study's numbers mean: the verdict, and the article's five expectations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from drift_explorer.arrays import Flags
from drift_explorer.display.spelling import number, percent, phrase
from drift_explorer.display.view import MetricReader
from drift_explorer.engine.metrics import Readings
from drift_explorer.engine.simulation import Evidence, Findings, Pair
from drift_explorer.result import Caution, Cell, Check, Estimate, Verdict
from drift_explorer.stats.evidence import above, all_of
from drift_explorer.studies.drift import rivalry
from drift_explorer.studies.drift.metrics import SLIGHT
from drift_explorer.studies.drift.settings import DriftSettings

STRONG = 0.48


def cell_label(settings: DriftSettings) -> str:
    return f"{settings.direction} δ {settings.delta:g}" if settings.delta else "no drift"


def verdict(settings: DriftSettings, read: MetricReader) -> Verdict:
    """One sentence on one cell."""
    rise, fall = read("false_rise").value or 0, read("false_fall").value or 0
    terms = _terms(read)
    bias, learning = read("learning_bias"), read("learning_total").value or 0
    if settings.noise and above(bias) and (bias.value or 0) > learning / 2:
        return Verdict(
            "winners_curse",
            f"Noise fools the split: it shows {terms}, where the truth is {_terms(read, 'true_')}.",
            "Score both plans again after choosing between them: --readings fresh.",
        )
    if not (rise or fall):
        return Verdict("no_illusion", f"No run shows a false rise or a false fall: {terms}.")
    code = "false_fall" if fall >= rise else "false_rise"
    if settings.noise and not settings.delta:
        share = percent(max(rise, fall))
        text = (
            f"The world stands still. On average the split shows {terms}, but {share} of single "
            f"runs look like a {code.replace('_', ' ')}."
        )
        return Verdict(code, text)
    movers = []
    if settings.delta:
        movers.append("the world")
    if settings.ruler_shift:
        movers.append("the evaluator")
    if rise > fall:
        what = f"rose mostly because {' or '.join(movers)} moved"
    else:
        what = _fall(settings, read)
    return Verdict(
        code, f"In {percent(max(rise, fall))} of runs the score {what} (all runs: {terms})."
    )


def _fall(settings: DriftSettings, read: MetricReader) -> str:
    """What a false fall is, and how much learning it takes to count as one."""
    if settings.min_effect:
        return f"fell although the system learned over {settings.min_effect:g}"
    words, marked = "fell although the system learned something", read("marked_false_fall").value
    if marked is None:  # saved by an earlier version
        return words
    return f"{words}; in {percent(marked)} it learned over {SLIGHT:g}"


def _terms(read: MetricReader, kind: str = "") -> str:
    world, learning = (
        number(read(f"{kind}{term}_total").value, "signed") for term in ("environment", "learning")
    )
    return f"world {world} and learning {learning}"


def fooled(readings: Readings) -> Flags:
    either: Flags = readings["false_rise"][-1] | readings["false_fall"][-1]
    return either


def run_verdict(read: MetricReader) -> Verdict:
    """One sentence on one run."""
    change, environment, learning = (
        _never_zero(read(f"{term}_total").value or 0)
        for term in ("naive", "environment", "learning")
    )
    parts = f"the world did {environment} and the system learned {learning}"
    if read("false_fall").value:
        return Verdict("false_fall", f"A false fall: the score moved {change}, but {parts}.")
    if read("false_rise").value:
        return Verdict("false_rise", f"A false rise: the score moved {change}, but {parts}.")
    return Verdict("no_illusion", f"No illusion: the score moved {change}; {parts}.")


def _never_zero(value: float) -> str:
    """A figure in words that never rounds to zero.

    A run far from every bump scores 1e-30, and "+0.000" would hide which way it went.
    """
    if 0 < abs(value) < 5e-4:
        return f"{value:+.0e}".replace("-", "−")
    return number(value, "signed")


def pairs(cells: Sequence[DriftSettings]) -> list[Pair[DriftSettings]]:
    present, found = set(cells), []
    for cell in cells:
        if (cell.direction, cell.delta) == ("favorable", STRONG):
            adverse = replace(cell, direction="adverse")
            if adverse in present:
                found += [Pair("false_rise", cell, adverse), Pair("false_fall", adverse, cell)]
    return found


def judge(evidence: Evidence[DriftSettings]) -> Findings:
    def illusions(settings: DriftSettings) -> float:
        cell = evidence.cells[settings]
        return max(cell.metrics[name].value or 0 for name in ("false_rise", "false_fall"))

    own = {settings: cell for settings, cell in evidence.cells.items() if settings.has_own_searcher}
    if own:
        found = rivalry.of_all(evidence.request, own)
    else:
        worst = max(evidence.cells, key=illusions)
        found = evidence.request.placed(verdict(worst, evidence.cells[worst].estimate), worst)
    return Findings(found, list(_checks(evidence)), list(_warnings(evidence.cells)))


def _checks(evidence: Evidence[DriftSettings]) -> Iterator[Check]:
    def measured(metric: str, where: Callable[[DriftSettings], bool]) -> list[Estimate]:
        return [
            cell.metrics[metric] for settings, cell in evidence.cells.items() if where(settings)
        ]

    def lowest(estimates: list[Estimate]) -> Estimate:
        return min(estimates, key=lambda found: found.value or 0)

    if peaks := measured("frozen_peak", lambda c: (c.direction, c.delta) == ("favorable", STRONG)):
        detail = (
            f"At favorable δ 0.48, a frozen plan gains up to {phrase(lowest(peaks), 'signed')}."
        )
        yield Check("frozen_rises", True, all_of(map(above, peaks)), detail)

    gaps = {metric: evidence.gaps(metric) for metric in ("false_rise", "false_fall")}
    if all(gaps.values()):
        rises, falls = (phrase(lowest(of_metric), "percent") for of_metric in gaps.values())
        detail = f"At δ 0.48, favorable adds {rises} false rises; adverse {falls} false falls."
        held = all_of(above(gap) for of_metric in gaps.values() for gap in of_metric)
        yield Check("direction_matters", True, held, detail)

    residual = max(found.value or 0 for found in measured("largest_residual", lambda _: True))
    detail = f"The terms add up to the change in every run and round, within {residual:.0e}."
    yield Check("identity", True, residual <= 1e-9, detail)

    if still := measured("largest_movement", lambda c: not (c.delta or c.noise or c.ruler_shift)):
        moved = max(found.value or 0 for found in still)
        detail = f"With no drift, the world's part and the frozen change are at most {moved:g}."
        yield Check("still_world", True, moved <= 1e-12, detail)

    if rates := measured("false_rise", lambda cell: cell.direction == "random"):
        most = max(found.value or 0 for found in rates)
        detail = f"Random drift alone gives false rises: in up to {percent(most)} of runs."
        detail = detail if most else "Random drift alone gave no false rise in these runs."
        yield Check("random_false_rise", False, most > 0, detail)


def _warnings(cells: dict[DriftSettings, Cell]) -> Iterator[Caution]:
    if any(cell.noise for cell in cells):
        yield Caution("noisy_peak", "Noise inflates the frozen peak: it is the highest of several.")
    if any(cell.ruler_shift and not cell.bridge for cell in cells):
        message = "The world's part contains the evaluator's shift. A bridge reading parts them."
        yield Caution("ruler_changed", message)
