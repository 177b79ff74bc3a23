"""What an audit's numbers mean."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.display.spelling import number, percent, plural
from drift_explorer.questions.audit.lock_in import FEWEST_PERIODS, LockIn
from drift_explorer.questions.audit.units import Units
from drift_explorer.result import Caution, Check, Verdict
from drift_explorer.sources.words import quoted
from drift_explorer.stats.allocation import effective_units

ROSTER = "If some have closed, say when in a --roster."
HEAVY = 10  # times the median weight
DECISIVE = 1 / 3  # of the variance


def judged(units: Units) -> tuple[Verdict, Check]:
    found = units.lock_in
    spread = (
        f"Visits spread as if over {number(effective_units(units.visits), scale=10)} of "
        f"{plural(len(units.names), 'unit')}, with {int(units.starved.sum()):,} starved."
    )
    if found is None or found.turnover:
        reason, remedy = _why_not(units)
        detail = f"This log cannot tell whether it has locked in: {reason}."
        verdict = Verdict("cannot_tell", f"{detail} {spread}", remedy)
        return verdict, Check("no_lock_in", True, None, detail)
    if found.doubted.any():
        return _locked_in(units, found)
    detail = "No unit, or set of units, keeps the lead."
    if found.leaders.any():
        detail = f"{_leaders(units, found)}, but no starved unit is likely to be better."
    verdict = Verdict("no_lock_in", f"No lock-in. {detail} {spread}", _plan(units))
    return verdict, Check("no_lock_in", True, True, detail)


def _plan(units: Units) -> str:
    if units.log.chances is None or units.no_overlap:
        return "Spread the next visits as planned, and log next_chance with each as its propensity."
    return "Spread the next visits as planned."


def _leaders(units: Units, found: LockIn) -> str:
    return f"{units.called(found.leaders)} kept the lead through the later half"


def _locked_in(units: Units, found: LockIn) -> tuple[Verdict, Check]:
    doubted = units.called(found.doubted)
    remedy = f"Visit {doubted} again. {_plan(units)}"
    if found.leaders.any():
        detail = f"{_leaders(units, found)}, while starved {doubted} could well be better."
    else:
        detail = (
            f"{int(found.unvisited.sum()):,} of {plural(len(units.names), 'unit')} had no visit in "
            f"the later half, where even visits would miss about {found.unvisited_if_even:,.0f}. "
            f"Of those, {doubted} could well be better."
        )
    text = f"Locked in: {detail}"
    if found.measured[found.doubted].all():
        text += " The starved are still measured regularly, so the record can mend itself."
        remedy = "Keep the exploring visits, or raise them to settle it sooner."
    elif not units.listed[found.doubted].any():
        remedy += f" {ROSTER}"
    return Verdict("locked_in", text, remedy), Check("no_lock_in", True, False, detail)


def _why_not(units: Units) -> tuple[str, str]:
    if units.lock_in:
        gone = plural(int(units.lock_in.unvisited.sum()), "unit")
        reason = (
            f"{gone} had no visit in the later half, but new ones came, so they may have closed"
        )
        return reason, "Say when each unit was open, in a --roster with columns opened and closed."
    if len(units.names) < 2:
        return "it has one unit", "List the units that were never visited in a --roster."
    if not units.history:
        return "it has no periods", "Name a column of dates with --period."
    reason = f"it has {plural(units.history.periods, 'period')}, and that takes {FEWEST_PERIODS}"
    more = plural(FEWEST_PERIODS - units.history.periods, "more period")
    return reason, f"Log {more}, or gather them more finely with --every."


def warnings(units: Units) -> Iterator[Caution]:
    yield from _of_adjustment(units)
    yield from _of_chances(units)
    if units.strays.any():
        message = (
            f"{units.called(units.strays)} is on a few rows only, and never had a fair share of a "
            "period. It is taken for a slip: if it is a unit, list it in a --roster."
        )
        yield Caution("stray_label", message)
    rates = np.nan_to_num(units.rates.value)
    most = int(units.found.argmax())
    best = int(np.where(units.strays, 0, np.nan_to_num(units.comparable.rate)).argmax())
    if rates[best] > rates[most]:
        spell = number if units.counts else percent
        message = (
            f"{quoted(units.names[most])} has the most finds, at {spell(rates[most])} a visit, but "
            f"{quoted(units.names[best])} has {spell(rates[best])} in "
            f"{plural(int(units.visits[best]), 'visit')}."
        )
        yield Caution("rankings_differ", message)
    overall_rate = units.found.sum() / units.visits.sum()
    unlucky = units.starved & (units.visits > 0) & (rates < overall_rate)
    if unlucky.any():
        message = (
            f"A unit dropped after bad luck reads too low, as {units.called(unlucky)} may. "
            "The plan uses the shrunk rates."
        )
        yield Caution("rates_shrunk", message)
    if units.written_off.any():
        names = units.called(units.written_off)
        message = f"The record is sure of a low rate for {names}, but nobody has looked lately."
        yield Caution("not_seen_lately", message)
    if units.contradicted.any():
        message = f"The reference contradicts the log's rate of {units.called(units.contradicted)}."
        yield Caution("reference_differs", message)
    if units.counts:
        message = "Finds are counts, with Poisson intervals: too narrow if finds come in clumps."
        yield Caution("counts", message)


def _of_adjustment(units: Units) -> Iterator[Caution]:
    fair = units.adjusted_rates
    if fair is None:
        return
    plain = units.rates
    misleading = (plain.value < fair.low) | (plain.value > fair.high)
    misleading &= (fair.value < plain.low) | (fair.value > plain.high)
    if not misleading.any():
        return
    if units.log.chances is None:
        code = "shared_trend"
        cause = "Rates move with the period, and units were visited at different times"
    else:
        code, cause = "case_mix", "Units were chosen for different cases"
    message = (
        f"{cause}, so the plain rate of {units.called(misleading)} misleads. "
        "The ranks and the plan use the adjusted rate."
    )
    yield Caution(code, message)


def _of_chances(units: Units) -> Iterator[Caution]:
    log = units.log
    if log.chances is None:
        return
    if units.no_overlap:
        message = (
            "Every propensity is 1: no other unit could have been chosen, so no weighting gives "
            "the rate under even visits. Choose at random now and then."
        )
        yield Caution("no_overlap", message)
        return
    visited = log.made > 0
    chances = log.chances[visited]
    certain = int((chances == 1).sum())
    if certain and len(units.names) > 1:
        message = (
            f"The propensity is 1 in {plural(certain, 'row')}: no other unit could have had those "
            "cases, and the weighted rates cannot allow for that."
        )
        yield Caution("no_overlap", message)
    rarest = int(chances.argmin())
    _, _, squared_visits, _ = units.weighted_sums  # the heaviest visit has a weight of 1
    decisive = DECISIVE * squared_visits.sum() < 1
    if decisive and HEAVY * chances[rarest] < np.median(chances):
        message = (
            f"Row {log.row_numbers[visited][rarest]} has a propensity of {chances[rarest]:.3g}, "
            "and its weight alone decides the weighted intervals. Check it, and keep chances off 0."
        )
        yield Caution("heavy_weight", message)
