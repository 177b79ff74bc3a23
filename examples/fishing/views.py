"""The verdict and the panels of the fishing study."""

from drift_explorer.display.panels import Column, Plot, Row, Sheet, Table, text
from drift_explorer.display.spelling import entry, number, phrase
from drift_explorer.display.view import View, checks_panel, line
from drift_explorer.engine.simulation import Evidence, Findings
from drift_explorer.result import WAITING, Check, Estimate, Verdict
from drift_explorer.stats.evidence import above
from drift_explorer.studies.fishing.settings import METRICS, FishingSettings


def _sentence(false_alarm: Estimate) -> str:
    return f"Nothing changed, yet {phrase(false_alarm, 'percent')} of runs raise an alarm."


def judge(evidence: Evidence[FishingSettings]) -> Findings:
    """The verdict on the cell with the most false alarms, and the check that `--check` requires."""
    rates = {settings: cell.metrics["false_alarm"] for settings, cell in evidence.cells.items()}
    worst = max(rates, key=lambda settings: rates[settings].value or 0)
    verdict = Verdict("false_alarms", _sentence(rates[worst]))
    # A study's check holds where the illusion appears.
    check = Check("inflated", True, above(rates[worst], 0.05), "Over 5% of runs raise an alarm.")
    # `placed` names the cell, as in "At tests 40: nothing changed". It puts the first letter in
    # lower case, so do not start a verdict with a name.
    return Findings(evidence.request.placed(verdict, worst), [check])


def sheet(view: View[FishingSettings]) -> Sheet:
    """The sentence and the panels, for the cell and the moment that the user has chosen.

    The app draws them before the first runs are in. Until then `view.cell().n` is 0, and every
    estimate is None.

    A sheet may also name `rates`, the figures that the app reports as before and after a change,
    and `pictures`, the panels that a pin sets side by side.
    """

    def chance() -> Plot:
        # A line needs readings of (times, runs). Its colour is "blue", "orange", "green",
        # "purple", "red", "plain" or "faint".
        curve = line(view.cell(), "false_alarm", "false alarm", "red", band=True)
        return Plot("Runs with an alarm", "tests", [curve], style="percent", until=view.moment)

    def figures() -> Table:
        rows = [
            Row([text(metric.label), entry(view.now(metric.name), metric.style)])
            for metric in METRICS
        ]
        return Table("Over all runs", [Column("", words=True), Column("95% interval")], rows)

    # A page names its panels. A space sets two side by side, and a / starts a new row.
    pages = {"Alarms": "chance / figures checks"}
    return Sheet(
        sentence=_sentence(view.now("false_alarm")) if view.cell().n else WAITING.text,
        panels={"chance": chance, "figures": figures, "checks": checks_panel(view.result)},
        wide=pages,
        narrow=pages,
        timeline=[f"test {at}" for at in view.times],
    )


def run_sheet(view: View[FishingSettings]) -> Sheet:
    """The sheet of one single run, whose readings the cell then holds."""
    curve = line(view.cell(), "alarms", "alarms", "red")
    pages = {"Run": "alarms"}
    return Sheet(
        sentence=f"Alarms in this run: {number(view.now('alarms').value, 'count')}.",
        panels={"alarms": lambda: Plot("Alarms so far", "tests", [curve], style="count")},
        wide=pages,
        narrow=pages,
    )
