"""An audit's verdict and its check, in words."""

from collections.abc import Sequence

import numpy as np

from drift_explorer.cautions.audit import LATE
from drift_explorer.display.spelling import few, number, percent, phrase, plural
from drift_explorer.evidence.decision import Decision
from drift_explorer.questions import ladder
from drift_explorer.questions.audit.lock_in import FEWEST_PERIODS, Gap, LockIn
from drift_explorer.questions.audit.neglect import hardly_visited
from drift_explorer.questions.audit.plan import Price
from drift_explorer.questions.audit.units import Units
from drift_explorer.questions.audit.windows import Window
from drift_explorer.result import Caution, Check, Estimate, Verdict
from drift_explorer.sources.words import quoted
from drift_explorer.stats.adjusted import mean_rate
from drift_explorer.stats.allocation import effective_units
from drift_explorer.stats.evidence import above
from drift_explorer.terms import Style

CHECK = "no_lock_in"
FINE_BELOW = 0.09  # a lower yield needs decimals


def verdict_and_check(
    units: Units, warnings: Sequence[Caution], price: Price | None
) -> tuple[Verdict, Check]:
    """The verdict and the required check, given the doubts among the warnings."""
    lock_in = units.lock_in
    spread = (
        f"spread as if over {number(effective_units(units.visits), scale=10)} of "
        f"{plural(len(units.names), 'unit')}, with {int(units.starved.sum()):,} starved"
    )
    if lock_in is None:
        reason, remedy = _why_it_cannot_tell(units)
        detail = f"This log cannot tell whether it has locked in: {reason}."
        text = f"{detail} Visits {spread}{_leader_in_words(units)}."
        verdict = Verdict("cannot_tell", text, remedy)
        return verdict, Check(CHECK, True, None, detail)
    # The number of wronged units is exact, since luck is allowed for in finding them.
    margin = -float(lock_in.wronged.sum())
    decision = Decision(Estimate(margin, margin, margin), may_touch=True, warnings=warnings)
    detail = _why_it_fails(units, lock_in) if margin else _why_it_passes(lock_in)
    if decision.doubt:
        verdict = ladder.in_doubt(decision.doubt, f"visits {spread}")
        detail = detail if margin else "No unit is shown to be neglected."
    elif decision.held:
        text = f"No lock-in{_leader_in_words(units)}. {detail}"
        verdict = Verdict("no_lock_in", text, _advice_on_passing(units, price))
    else:
        verdict = Verdict("locked_in", f"Locked in: {detail}", _advice_on_failing(units, lock_in))
    return verdict, ladder.check(CHECK, decision, detail)


def verdict_and_check_of_kinds(
    answers: dict[str, tuple[Verdict, Check]], to_change: list[str]
) -> tuple[Verdict, Check]:
    """The verdict and the check of the worst kind of case. `to_change` have a better plan."""
    for held, state in ((False, "locked in"), (None, "in doubt")):
        if kinds := [kind for kind, (_, check) in answers.items() if check.held is held]:
            verdict, check = answers[kinds[0]]
            also = f" Also {state}: {few(map(quoted, kinds[1:]))}." if kinds[1:] else ""
            text, detail = (
                prefix_with_kind(kinds[0], sentence) + also
                for sentence in (verdict.text, check.detail)
            )
            remedy = prefix_with_kind(kinds[0], verdict.next or "")
            return Verdict(verdict.code, text, remedy), Check(CHECK, True, held, detail)
    detail = (
        "For each kind of case, each unit is measured or clearly no better, and none under its "
        "fair share of visits clearly finds more."
    )
    advice = "Carry on. For no kind of case is the plan clearly better."
    if to_change:
        advice = f"Spread the next visits as planned for {few(map(quoted, to_change))}."
    text = f"No lock-in in {plural(len(answers), 'kind')} of case."
    return Verdict("no_lock_in", text, advice), Check(CHECK, True, True, detail)


def prefix_with_kind(kind: str, sentence: str) -> str:
    return f"For {quoted(kind)}: {sentence[:1].lower()}{sentence[1:]}"


def yield_sentence(now: Estimate, planned: Estimate, counts: bool) -> str:
    """A sentence with today's yield and the plan's."""
    scale = now.value or 0.1
    if counts:
        today, plan = (phrase(estimate, "plain", scale) for estimate in (now, planned))
        return f"Today's visits find {today} each, and the plan's would find {plan}."
    scale = 0.1 if scale > FINE_BELOW else scale
    today, plan = (phrase(estimate, "percent", scale) for estimate in (now, planned))
    return f"Today's visits find {today}, and the plan's would find {plan}."


def _leader_in_words(units: Units) -> str:
    """A clause on the unit with the highest rate, if its interval is clear of the next one's."""
    rates = units.rates
    known = np.flatnonzero(np.isfinite(rates.value))
    if len(known) < 2:
        return ""
    second, first = (rates.estimate(at) for at in known[rates.value[known].argsort()[-2:]])
    if second.high is None or not above(first, second.high):
        return ""
    style: Style = "plain" if units.counts else "percent"
    scale = first.value or 0.1
    if not units.counts and scale > FINE_BELOW:
        scale = 0.1
    name = quoted(units.names[int(np.nanargmax(rates.value))])
    runner_up = number(second.value, style, scale) if units.counts else percent(second.value)
    return (
        f", but {name} stands out: its rate is {phrase(first, style, scale)}, the next {runner_up}"
    )


def _why_it_passes(lock_in: LockIn) -> str:
    measured = (
        "Each open unit is still measured" if lock_in.closed.any() else "Each unit is measured"
    )
    if lock_in.written_off.any():
        measured += " or clearly no better"
    elif (
        not lock_in.windows[0].visits[lock_in.windows[0].due > 0].all() and not lock_in.closed.any()
    ):
        measured = "No unit lacks visits by more than luck"
    return f"{measured}, and none under its fair share of visits clearly finds more."


def _why_it_fails(units: Units, lock_in: LockIn) -> str:
    if lock_in.gaps:
        return _gap_sentence(units, lock_in.gaps[0])
    neglected = lock_in.neglected
    window = next(
        (window for window in lock_in.windows if hardly_visited(window)[neglected].all()),
        lock_in.windows[-1],
    )
    visits = "hardly any" if window.visits[neglected].any() else "no"
    names = units.quoted_names(neglected, best_first=True)
    detail = f"{names} had {visits} visits in {_window_phrase(window)}, and could well be better"
    if lock_in.leaders.any() and lock_in.leaders.sum() <= neglected.sum():
        return f"{detail} than {units.quoted_names(lock_in.leaders)}."
    return f"{detail} than the rest."


def _gap_sentence(units: Units, gap: Gap) -> str:
    window, spell = gap.window, number if units.counts else percent
    favoured = mean_rate(gap.rates, window.visits * window.over).rate[0]
    better = mean_rate(gap.rates, np.nan_to_num(gap.rates.size) * gap.better).rate[0]
    share = percent(window.visits[window.over].sum() / window.visits.sum())
    source = "in the reference" if gap.by_reference else "by the adjusted rate"
    finds = "finds" if gap.better.sum() == 1 else "find"
    return (
        f"{units.quoted_names(window.over)} got {share} of the visits in "
        f"{_window_phrase(window)}, but {units.quoted_names(gap.better)} clearly {finds} more "
        f"{source}: {spell(better)} a visit against {spell(favoured)}."
    )


def _window_phrase(window: Window) -> str:
    return f"the last {plural(window.history.periods, 'period')}"


def _advice_on_passing(units: Units, price: Price | None) -> str:
    """What to do about a healthy allocation."""
    if price and price.is_better:
        return _advice_to_follow_plan(units)
    if price and price.only_explores_less:
        return "Carry on. The plan finds more only because it explores less than you do."
    return "Carry on. The plan would not clearly find more."


def _advice_to_follow_plan(units: Units) -> str:
    has_late_propensities = any(warning.code == LATE.code for warning in units.warnings)
    if not units.record.is_weighted and not has_late_propensities:
        return "Spread the next visits as planned, and log next_chance with each as its propensity."
    return "Spread the next visits as planned."


def _advice_on_failing(units: Units, lock_in: LockIn) -> str:
    follow_plan = _advice_to_follow_plan(units)
    if lock_in.gaps:
        return f"Give {units.quoted_names(lock_in.wronged)} more visits. {follow_plan}"
    remedy = f"Visit {units.quoted_names(lock_in.neglected)} again. {follow_plan}"
    if not units.rostered[lock_in.neglected].any():
        remedy += " If some have closed, say when in a --roster."
    return remedy


def _why_it_cannot_tell(units: Units) -> tuple[str, str]:
    """The reason why the check cannot be made on this log, and the remedy."""
    if len(units.names) < 2:
        return "it has one unit", "List the units that were never visited in a --roster."
    if not units.history:
        return "it has no periods", "Name a column of dates with --period."
    if units.history.periods >= FEWEST_PERIODS:
        return "its later half has stray labels only", "List the real units in a --roster."
    reason = f"it has {plural(units.history.periods, 'period')}, and that takes {FEWEST_PERIODS}"
    more = plural(FEWEST_PERIODS - units.history.periods, "more period")
    return reason, f"Log {more}, or gather them more finely with --every."
