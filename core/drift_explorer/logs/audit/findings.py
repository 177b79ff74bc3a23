"""What an audit's numbers mean."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.display.spelling import number, percent, plural
from drift_explorer.logs.audit.lock_in import FEWEST_PERIODS
from drift_explorer.logs.audit.units import Units
from drift_explorer.logs.reading.words import quoted
from drift_explorer.result import Caution, Check, Verdict
from drift_explorer.stats.allocation import effective_units

PLAN = "Spread the next visits as planned, and log the chance with which each unit was chosen."


def judged(units: Units) -> tuple[Verdict, Check]:
    found = units.lock_in
    spread = (
        f"Visits spread as if over {number(effective_units(units.visits), scale=10)} of "
        f"{plural(len(units.names), 'unit')}, with {int(units.starved.sum()):,} starved."
    )
    if found is None:
        reason, remedy = _why_not(units)
        detail = f"This log cannot tell whether it has locked in: {reason}."
        return Verdict("cannot_tell", f"{detail} {spread}", remedy), Check(
            "no_lock_in", True, None, detail
        )
    leaders = f"{units.called(found.leaders)} kept the lead through the later half"
    if found.doubted.any():
        detail = f"{leaders}, while starved {units.called(found.doubted)} could well be better."
        text, remedy = f"Locked in: {detail}", f"Visit {units.called(found.doubted)} again. {PLAN}"
        if found.measured[found.doubted].all():
            text += " The starved are still measured regularly, so the record can mend itself."
            remedy = "Keep the exploring visits, or raise them to settle it sooner."
        return Verdict("locked_in", text, remedy), Check("no_lock_in", True, False, detail)
    detail = "No unit, or set of units, keeps the lead."
    if found.leaders.any():
        detail = f"{leaders}, but no starved unit is likely to be better."
    verdict = Verdict("no_lock_in", f"No lock-in. {detail} {spread}", PLAN)
    return verdict, Check("no_lock_in", True, True, detail)


def _why_not(units: Units) -> tuple[str, str]:
    if len(units.names) < 2:
        return "it has one unit", "List the units that were never visited in a --roster."
    if not units.history:
        return "it has no periods", "Name a column of dates with --period."
    reason = f"it has {plural(units.history.periods, 'period')}, and that takes {FEWEST_PERIODS}"
    return reason, "Log more periods, or gather them more finely with --every."


def warnings(units: Units) -> Iterator[Caution]:
    rates, most = np.nan_to_num(units.rates.value), int(units.found.argmax())
    if rates.max() > rates[most]:
        best = int(rates.argmax())
        spell = number if units.counts else percent
        message = (
            f"{quoted(units.names[most])} has the most finds, at {spell(rates[most])} a visit, but "
            f"{quoted(units.names[best])} has {spell(rates[best])} in "
            f"{plural(int(units.visits[best]), 'visit')}."
        )
        yield Caution("rankings_differ", message)
    if (
        unlucky := units.starved
        & (units.visits > 0)
        & (rates < units.found.sum() / units.visits.sum())
    ).any():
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
