"""What the inspection study's numbers mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Flags
from drift_explorer.display.spelling import few, number, percent, phrase
from drift_explorer.display.view import MetricReader
from drift_explorer.engine.metrics import Readings
from drift_explorer.engine.simulation import Evidence, Findings, Pair
from drift_explorer.result import Check, Verdict
from drift_explorer.stats.evidence import above, all_of
from drift_explorer.studies.inspection import world
from drift_explorer.studies.inspection.settings import InspectionSettings

# What the article expects of each remedy: (rule, the rule it mends, the metric it lowers).
REMEDIES = (
    ("per-visit", "proportional", "locked"),
    ("explore", "greedy-per-visit", "mostly_worse"),
)


def rates_label(rates: Sequence[float] | str) -> str:
    if isinstance(rates, str):
        return f"rates {rates}"
    return "rates " + few(f"{rate:g}" for rate in rates)


def true_share(settings: InspectionSettings, day: float | None = None) -> float:
    return float(world.true_shares(world.rates_on(settings, day or settings.days))[0, 0])


def keeps_measuring(settings: InspectionSettings) -> bool:
    """Whether the rule visits every district however locked it is."""
    return settings.rule in ("explore", "model") and settings.epsilon > 0


def _even_so(settings: InspectionSettings, locked: float | None) -> str:
    return " It still measures every district." if locked and keeps_measuring(settings) else ""


def verdict(settings: InspectionSettings, read: MetricReader, day: float | None = None) -> Verdict:
    """One sentence on one cell."""
    locked, wrong, near = (read(name).value for name in ("locked", "mostly_worse", "within_10"))
    rule = f"Under {settings.rule},"
    if (near or 0) > 0.5:
        mean, truth = percent(read("share_mean").value), percent(true_share(settings, day))
        text = (
            f"{rule} {percent(near)} of runs are within 10 points of the true shares: on average "
            f"A gets {mean} of the visits, and its true share is {truth}."
        )
        return Verdict("near_truth", text)
    if wrong is not None:
        text = (
            f"{rule} {percent(wrong)} of runs send most visits to a district with fewer "
            f"violations, and {percent(locked)} have locked in on one district."
            f"{_even_so(settings, locked)}"
        )
        return Verdict("wrong_district" if wrong else "right_district", text)
    text = (
        f"The districts are alike, yet under {settings.rule} {percent(locked)} of runs have "
        f"locked in on one, and {percent(near)} are within 10 points of an even split."
        f"{_even_so(settings, locked)}"
    )
    return Verdict("locked_in" if locked else "uneven", text)


def fooled(readings: Readings) -> Flags:
    misled: Flags = readings.get("mostly_worse", readings["locked"])[-1]
    return np.asarray(misled, bool)


def run_verdict(settings: InspectionSettings, read: MetricReader, day: float | None) -> str:
    """One sentence on one run."""
    others = "B" if settings.districts == 2 else "the others"
    found_a, made_a, found_b, made_b = (
        number(round(read(name).value or 0), "count")
        for name in ("found_a", "made_a", "found_b", "made_b")
    )
    state = "Locked in" if read("locked").value else "Not locked in"
    if read("mostly_worse").value:
        state += ", and a wrong district leads"
    return (
        f"{state}: A gets "
        f"{percent(read('share').value)} of the visits for a true share of "
        f"{percent(true_share(settings, day))}. The record has {found_a} found in {made_a} visits "
        f"to A, and {found_b} in {made_b} to {others}."
        f"{_even_so(settings, read('locked').value)}"
    )


def pairs(cells: Sequence[InspectionSettings]) -> list[Pair[InspectionSettings]]:
    present = set(cells)
    found = []
    for cell in cells:
        for remedy, mended, metric in REMEDIES:
            is_measured = metric == "locked" or not cell.are_alike
            if cell.rule == remedy and is_measured:
                before = replace(cell, rule=mended)
                if before in present:
                    found.append(Pair(metric, before, cell))
    return found


def judge(evidence: Evidence[InspectionSettings]) -> Findings:
    def harm(settings: InspectionSettings) -> tuple[float, ...]:
        cell = evidence.cells[settings]
        return tuple(cell.metrics[name].value or 0 for name in ("mostly_worse", "locked"))

    worst = max(evidence.cells, key=harm)
    found = verdict(worst, evidence.cells[worst].estimate)
    return Findings(
        evidence.request.placed(found, worst, leave_out=("rule",)), list(_checks(evidence))
    )


def _checks(evidence: Evidence[InspectionSettings]) -> Iterator[Check]:
    for remedy, mended, metric in REMEDIES:
        gaps = evidence.gaps(metric)
        if gaps:
            least = phrase(min(gaps, key=lambda gap: gap.value or 0), "percent")
            what = "locks in" if metric == "locked" else "favours a wrong district"
            detail = f"{remedy} {what} less often than {mended}, by {least} of runs."
            name = f"{remedy.replace('-', '_')}_helps"
            yield Check(name, False, all_of(map(above, gaps)), detail)
