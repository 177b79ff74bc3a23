"""What a rehearsal's numbers mean."""

from collections.abc import Sequence

from drift_explorer.display.spelling import percent, plural
from drift_explorer.display.view import MetricReader
from drift_explorer.engine.simulation import Evidence, Findings
from drift_explorer.rehearsal.settings import RehearsalSettings
from drift_explorer.result import WAITING, Caution, Estimate, Verdict
from drift_explorer.stats.evidence import above

ENOUGH_RUNS = 200  # for five of them to lie beyond each end of the range
FEW_UNITS = 0.01  # of all
PREMISE = "The rates are taken to stay as they are."


def gain_range(estimate_of: MetricReader) -> Estimate:
    """The mean gain, between the percentiles that hold 95% of the runs."""
    return Estimate(
        *(estimate_of(name).value for name in ("gain_over_current", "gain_q025", "gain_q975"))
    )


def verdict(
    settings: RehearsalSettings, estimate_of: MetricReader, period: float | None = None
) -> Verdict:
    """One sentence on one rule."""
    ahead = f"the next {plural(int(period or settings.days), 'period')}"
    if settings.rule == "current":
        finds = f"{estimate_of('found_total').value or 0:,.0f}"
        text = f"Today's allocation makes about {finds} finds in {ahead}. {PREMISE}"
        return Verdict("current", text)
    gain = gain_range(estimate_of)
    mean, low, high = (_more_or_fewer(part) for part in (gain.value, gain.low, gain.high))
    text = (
        f"On average, the rule {settings.rule} makes {mean} finds in {ahead} than today's "
        f"allocation: from {low} to {high} in 95% of runs. {PREMISE}"
    )
    gains = above(gain)
    code = {True: "finds_more", False: "finds_no_more", None: "cannot_tell"}[gains]
    return Verdict(code, text, _advice(settings, gains, estimate_of("unvisited").value or 0))


def verdict_given_doubts(plain: Verdict, warnings: Sequence[Caution]) -> Verdict:
    """The verdict; or "cannot tell", where the log's rates may mislead."""
    doubt = next((warning for warning in warnings if warning.doubts), None)
    if doubt is None or plain == WAITING:
        return plain
    text = f"{plain.text} But they are in doubt ({doubt.code})."
    return Verdict("cannot_tell", text, "Audit this log, and settle its doubt first.", plain.cell)


def _more_or_fewer(gain: float | None) -> str:
    size = percent(abs(gain or 0))
    return f"{size} fewer" if gain and gain < 0 else f"{size} more"


def _advice(settings: RehearsalSettings, gains: bool | None, unvisited: float) -> str:
    if not gains:
        return (
            "No rule is sure to find more so soon. Weigh each one's range against what it learns: "
            "its rate error, and the units that it leaves unvisited."
        )
    if settings.rule in ("find", "learn"):
        return f"Audit this log with the goal {settings.rule}, for the next period's visits."
    if unvisited > FEW_UNITS:
        return (
            f"Mind that {settings.rule} leaves {percent(unvisited)} of the units unvisited, and "
            "would not notice if their rates rose. See what find pays to keep measuring them."
        )
    return f"Try {settings.rule}, and audit its log to see that it does not lock in."


def judge(evidence: Evidence[RehearsalSettings]) -> Findings:
    """The verdict is on the rule with the most gain; of those sure to gain, if any is."""

    def promise(settings: RehearsalSettings) -> tuple[bool, bool, float]:
        gain = gain_range(evidence.cells[settings].estimate)
        return settings.rule != "current", bool(above(gain)), gain.value or 0

    best = max(evidence.cells, key=promise)
    on_best, warnings = verdict(best, evidence.cells[best].estimate), []
    if best.runs < ENOUGH_RUNS:
        message = f"With fewer than {ENOUGH_RUNS} runs, the range of a gain is too narrow."
        warnings.append(Caution("narrow_range", message))
        on_best = Verdict("cannot_tell", on_best.text, f"Give --runs {ENOUGH_RUNS} or more.")
    return Findings(evidence.request.placed(on_best, best, leave_out=("rule",)), warnings=warnings)
