"""The verdict and the checks of `split`, in words."""

from itertools import pairwise

from drift_explorer.display.spelling import number, phrase, plural, scale_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions import ladder
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.result import Check, Estimate, Verdict
from drift_explorer.sources.words import quoted
from drift_explorer.stats.evidence import above, below

RESCORE = (
    "Evaluate the previous plan in each round that lacks it. Where it cannot be replayed, keep "
    "a live holdout: an A/B test over the same days is free of this confusion."
)
BRIDGE = "In the round of the change, let the old evaluator score the old plan too."
FRESH = "Score the new plan and the old one afresh after choosing between them, and give --fresh."
HOLDOUT = "Take the official scores on items that the search never sees: Ledger(holdout=…)."
ERRORS = "Give every score and every re-score its standard error, or give --noise."
NOISE = (
    "Say how noisy a score is, with --noise (0 if it is exact), --sample-size or --item; or log "
    "two changes or more, so that their spread shows it."
)
GO_BACK = "Go back to the earlier plan, and look at where the new one loses."


def verdict(
    overall: Judgement, checked: Judgement, noise_advice: str | None, treadmill: Estimate | None
) -> Verdict:
    """The verdict on learning.

    `noise_advice` is the next step where it cannot tell, and would ask for the noise.
    `treadmill` is what the world takes in a round, if the system only wins that back.
    """
    totals, comparison = checked.terms.totals, checked.comparison
    scale = _scale(checked)
    change = f"the score moved {number(totals['naive'].value, 'signed', scale)}"
    if not checked.terms.from_start:
        change = f"over {_rounds_phrase(checked)} {change}"
    if totals["learning"].missing:
        if checked.terms.from_start:
            change = f"from the first round to the last {change}"
        text = (
            f"{change[0].upper()}{change[1:]}. This log cannot tell why, since no round scores "
            "the previous plan again."
        )
        return Verdict("cannot_tell", text, RESCORE)

    def spell_total(name: str) -> str:
        return number(totals[name].value, "signed", scale)

    parts = f"the world did {spell_total('environment')}"
    if not totals["ruler"].missing and totals["ruler"].value:
        parts += f", the evaluator {spell_total('ruler')}"
    parts += f" and the system learned {_learning_in_words(checked, scale)}"
    if not comparison.is_complete or comparison.left_out:
        parts += f"; {spell_total('unattributed')} is unattributed"
    numbers, lasting = f"{change}, of which {parts}", _lasting_sentence(checked, scale)
    if doubt := comparison.decision.doubt:
        return ladder.in_doubt(doubt, numbers)
    if checked.held is not False and (setbacks := _setbacks(overall, checked)):
        return Verdict("worse", f"{setbacks[0].detail} In all, {numbers}.", GO_BACK)
    code, opening = _code_and_opening(checked)
    advice = _advice(checked, noise_advice if code == "cannot_tell" else None)
    if code == "cannot_tell" and (by_plan := _between_plans(checked, scale)):
        return Verdict(code, by_plan, advice)
    if treadmill:
        return Verdict(code, f"{_treadmill_sentence(checked, treadmill, scale)}{lasting}", advice)
    return Verdict(code, f"{opening}: {numbers}.{lasting}", advice)


def _between_plans(checked: Judgement, scale: float) -> str:
    """Say what scores alone show where the plan's name changes. Empty for any other log."""
    terms = checked.terms
    changes = [(old, new) for old, new in pairwise(terms.rounds) if not new.same_name]
    if terms.has_rescores or not terms.from_start or not changes:
        return ""
    if any(today.new_ruler for today in terms.later) or terms.totals["unattributed"].missing:
        return ""
    if not all(old.plan and new.plan and old.plan != new.plan for old, new in changes):
        return ""
    where = f"At its {len(changes):,} changes of plan"
    if len(changes) == 1:
        ((old, new),) = changes
        where = f"From {quoted(old.plan)} to {quoted(new.plan)}"
    between, within = (
        number(terms.totals[name].value, "signed", scale)
        for name in ("unattributed", "environment")
    )
    return (
        f"{where} the score moved {between}, and over all other rounds {within}. This log cannot "
        "tell how much a new plan earned, since no round scores the previous one again."
    )


def _treadmill_sentence(checked: Judgement, taken: Estimate, scale: float) -> str:
    amount = phrase(taken, scale=scale_of([taken.value]))
    verb = "takes" if checked.comparison.metric.sign > 0 else "adds"
    text = (
        f"A treadmill. It holds its level: the world {verb} {amount} a round, and the system wins "
        "it back."
    )
    if checked.selection:
        text += f" In all it learned {_learning_in_words(checked, scale)}."
    return text


def _code_and_opening(checked: Judgement) -> tuple[str, str]:
    """The verdict's code and its first words: the ladder's, unless the world has a part in it."""
    decision, lower = checked.comparison.decision, checked.comparison.metric.sign < 0
    outcome = decision.outcome
    is_cursed = checked.selection and checked.selection.warning.code == "winners_curse"
    if outcome == "cannot_tell" and is_cursed:
        return "winners_curse", "This may be the winner's curse"
    is_neutral = outcome == "no_worse" and checked.learned is None
    if is_neutral or (decision.may_touch and outcome != "better"):
        return outcome, ladder.opening(decision)
    if checked.false_rise:
        return "false_rise", "A false gain" if lower else "A false rise"
    if outcome == "cannot_tell":
        enough = "learned enough" if checked.learned else "learned"
        return outcome, f"{ladder.opening(decision)} whether the system {enough}"
    short = ", but with less learning than required" if outcome == "too_little" else ""
    if checked.false_fall:
        return "false_fall", ("A false loss" if lower else "A false fall") + short
    if checked.learned:
        return "earned", f"The system earned it{short}"
    if outcome == "too_little":
        return "no_learning", "Less learning than required"
    return "no_learning", "The system got worse" if below(decision.bounds) else "No learning"


def _scale(checked: Judgement) -> float:
    totals = checked.terms.totals
    names = ("naive", "environment", "learning", "ruler", "unattributed")
    return scale_of(totals[name].value for name in names if not totals[name].missing)


def _rounds_phrase(checked: Judgement) -> str:
    count = len(checked.terms.leads)
    return "the last round" if count == 1 else f"the last {plural(count, 'round')}"


def _learning_in_words(checked: Judgement, scale: float) -> str:
    """Learning, with whatever the answer rests on."""
    comparison = checked.comparison
    sign, floor = comparison.metric.sign, comparison.confirmed.low
    line = sign * comparison.decision.line
    words = phrase(checked.shown_learning, "signed", scale, line)
    if checked.selection and checked.held and floor is not None:
        bound = phrase(Estimate(sign * floor), "signed", scale, line)
        words += f" as scored, and at least {bound} without any luck of choosing"
    elif checked.selection:
        words += " as scored"
    if comparison.left_out:
        words += " on shared items"
    return words


def _lasting_sentence(checked: Judgement, scale: float) -> str:
    """A sentence on the lasting gain, if it is clear. With one change it is only the learning."""
    if len(checked.terms.leads) < 2 or not checked.terms.from_start:
        return ""
    gain, selected = checked.terms.lasting_gain, checked.selection
    plain = checked.gain_of(gain)
    gained = above(plain) and (not selected or selected.answered)
    if not (gained or below(plain)):
        return ""
    estimate = checked.estimate_to_show(gain)
    return f" The lasting gain, over the first plan, is {phrase(estimate, 'signed', scale)}."


def _advice(checked: Judgement, noise_advice: str | None) -> str:
    terms, comparison = checked.terms, checked.comparison
    if not comparison.is_complete:
        return RESCORE
    if checked.held is None:
        return _advice_to_settle(checked, noise_advice)
    if comparison.decision.outcome == "worse":
        return GO_BACK
    if terms.totals["ruler"].missing:
        return BRIDGE
    if checked.selection:
        return _advice_on_selection(checked)
    if terms.lasting_gain.missing:
        return "Score the first plan again today: summed learning is not lasting progress."
    if comparison.quantity.noise_unknown:
        return "Log a score for each item, or a standard error, to judge single rounds too."
    return "Keep scoring the previous plan in every round."


def _advice_on_selection(checked: Judgement) -> str:
    return HOLDOUT if any(today.repeats_search for today in checked.terms.later) else FRESH


def _advice_to_settle(checked: Judgement, noise_advice: str | None) -> str:
    comparison = checked.comparison
    if comparison.quantity.partly_known:
        return noise_advice or ERRORS
    if comparison.plain.low is None:
        return noise_advice or NOISE
    if checked.selection:
        return _advice_on_selection(checked)
    if comparison.quantity.noise_unknown:
        return (
            noise_advice or f"{ladder.to_settle(comparison)} It takes fewer with items or --noise."
        )
    return ladder.to_settle(comparison)


def checks(overall: Judgement, checked: Judgement) -> list[Check]:
    """The required check on learning, and a failed one for each setback."""
    decision = checked.comparison.decision
    name = "no_worse" if decision.may_touch else "learned"
    has_no_answer = decision.doubt and decision.doubt.doubts == "answer"
    setbacks = [] if has_no_answer else _setbacks(overall, checked)
    return [ladder.check(name, decision, _check_detail(checked)), *setbacks]


def _setbacks(overall: Judgement, checked: Judgement) -> list[Check]:
    """The losses that no sum of gains makes up for. Each is a check that has failed."""
    setbacks = []
    if overall.is_below_first:
        gap = overall.comparison.metric.oriented(overall.gain_of(overall.terms.lasting_gain))
        amount = phrase(gap, "signed", scale_of([gap.value]))
        detail = f"Today's plan is clearly worse than the first: {amount}."
        setbacks.append(Check("lasting", True, False, detail))
    if checked.newest and checked.newest_is_beyond_tolerance:
        loss = checked.newest.metric.oriented(checked.newest.plain)
        amount = phrase(loss, "signed", scale_of([loss.value]))
        amount += ladder.in_percent(checked.newest, loss)
        detail = f"The last release is clearly beyond the tolerance: {amount}."
        setbacks.append(Check("last_no_worse", True, False, detail))
    return setbacks


def _check_detail(checked: Judgement) -> str:
    rounds, comparison = _rounds_phrase(checked), checked.comparison
    learning = comparison.quantity
    if not comparison.is_complete:
        return f"A re-score is missing in {rounds}."
    if learning.partly_known:
        return f"A standard error is missing in {rounds}."
    amount = _learning_in_words(checked, scale_of([learning.value]))
    if comparison.plain.low is None:
        return f"Learning over {rounds} is {amount}, but nothing shows how noisy that is."
    amount += ladder.in_percent(comparison, checked.shown_learning)
    detail = f"Learning over {rounds} is {amount}; {ladder.requirement(comparison)}"
    decision = comparison.decision
    if (
        decision.clears(comparison.bounds) is None
        and decision.clears(comparison.confirmed) is not None
    ):
        detail += " The scores that are missing could turn that."
    elif not checked.selection and _has_items_alone(learning):
        detail += " That speaks of these plans, not of the recipe that made them."
    return detail


def _has_items_alone(learning: Quantity) -> bool:
    has_runs = any(sample.run_count > 1 for sample in learning.samples)
    return not has_runs and any(reading.has_items for reading in learning.weights)
