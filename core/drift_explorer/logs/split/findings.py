"""What a log's split means."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.display.spelling import few, number, phrase, plural, scale_of
from drift_explorer.logs.split.curse import curse
from drift_explorer.logs.split.readings import total
from drift_explorer.logs.split.settings import SplitSettings
from drift_explorer.logs.split.terms import Terms, unbridged
from drift_explorer.result import Caution, Check, Estimate, Verdict
from drift_explorer.stats.intervals import above
from drift_explorer.stats.split import Split, false_fall, false_rise

Summary = dict[str, Estimate]
FRESH = "Read the new plan and the old one afresh after choosing between them."
# The first of these warnings that a log has decides its next measurement.
REMEDIES = {
    "missing_rescore": (
        "Evaluate the previous plan in each round that lacks it. Where it cannot be replayed, keep "
        "a live holdout: an A/B test over the same days is free of this confusion."
    ),
    "ruler_changed": "In the round of the change, let the old evaluator read the old plan too.",
    "missing_error": "Give every score and every re-score its standard error.",
    "winners_curse": FRESH,
    "curse_or_drift": FRESH,
}


def _sign(settings: SplitSettings) -> int:
    return -1 if settings.lower_is_better else 1


def _better(found: Estimate, sign: int, line: float = 0.0) -> bool | None:
    """By the whole interval, where there is one."""
    if found.value is None:
        return None
    ends = [found.value] if found.low is None or found.high is None else [found.low, found.high]
    turned = [sign * end for end in ends]
    return above(Estimate(None, min(turned), max(turned)), line)


def check(terms: Terms, settings: SplitSettings) -> Check:
    window = terms.changes["learning"][-(settings.last or 0) :]
    learning = total(window)
    found, rounds = learning.estimate(), f"the last {plural(len(window), 'round')}"
    if found.value is None:
        return Check("learned", True, None, f"A re-score is missing in {rounds}.")
    if learning.partly_known:
        return Check("learned", True, None, f"A standard error is missing in {rounds}.")
    line = _sign(settings) * settings.min_effect + 0.0
    side = "below" if settings.lower_is_better else "above"
    detail = (
        f"Learning over {rounds} is {phrase(found, 'signed', scale_of([found.value]))}; "
        f"it must be {side} {line:g}."
    )
    return Check("learned", True, _better(found, _sign(settings), settings.min_effect), detail)


def warnings(terms: Terms, summary: Summary, settings: SplitSettings) -> Iterator[Caution]:
    later = terms.rounds[1:]
    if lacking := [each.label for each in later if not each.rescore]:
        message = (
            f"The previous plan was not read in round {few(lacking)}: that change is unattributed."
        )
        yield Caution("missing_rescore", message)
    if terms.summed("learning").partly_known:
        message = "Only some readings have a standard error or items, so learning has no interval."
        yield Caution("missing_error", message)
    if changed := [each.label for each in later if unbridged(each)]:
        consequence = "the environment term contains the ruler"
        message = f"The evaluator changed in round {few(changed)}: {consequence}."
        yield Caution("ruler_changed", message)
    bridged = [each for each in later if each.new_ruler and each.rescore and not unbridged(each)]
    for direct, means in (
        (True, "a bridge reading"),
        (False, "last period's outputs, judged again"),
    ):
        if labels := [each.label for each in bridged if bool(each.bridge) == direct]:
            yield Caution(
                "ruler_bridged", f"The ruler term of round {few(labels)} comes from {means}."
            )
    if cursed := curse(terms, _sign(settings)):
        yield cursed
    forward, reverse = (
        summary["learning_total"].value,
        summary.get("learning_reversed", Estimate()).value,
    )
    if forward and reverse and forward * reverse < 0:
        scale = scale_of([forward, reverse])
        message = (
            f"Learning is {number(forward, 'signed', scale)} on the new periods but "
            f"{number(reverse, 'signed', scale)} on the old: plans fit their own time."
        )
        yield Caution("order_matters", message)
    lasting, sign = summary.get("lasting_gain", Estimate()), _sign(settings)
    if _better(summary["learning_total"], sign) and _better(lasting, -sign):
        gap = number(lasting.value, "signed", scale_of([lasting.value]))
        message = f"The learning did not last: today's plan is worse than the first one, by {gap}."
        yield Caution("no_lasting_gain", message)
    if uneven := [
        each.label
        for each in later
        if each.rescore and not np.array_equal(each.rescore.items, each.score.items)  # type: ignore[arg-type]
    ]:
        message = f"In round {few(uneven)} the two plans were read on different items."
        yield Caution("items_differ", message)


def verdict(summary: Summary, cautions: list[Caution], settings: SplitSettings) -> Verdict:
    codes, sign = {each.code for each in cautions}, _sign(settings)
    totals = {name: summary[f"{name}_total"].value for name in (*Split._fields, "unattributed")}
    scale = scale_of(totals.values())
    said = {name: number(value, "signed", scale) for name, value in totals.items()}
    remedy = next((text for code, text in REMEDIES.items() if code in codes), None)
    if totals["learning"] is None:
        text = (
            f"This log cannot tell: the score moved {said['naive']}, and no round has a re-score."
        )
        return Verdict("cannot_tell", text, remedy)

    learning = summary["learning_total"]
    parts = f"the world did {said['environment']}"
    parts += f", the evaluator {said['ruler']}" * bool(totals["ruler"])
    parts += f" and the system learned {phrase(learning, 'signed', scale)}"
    parts += f"; {said['unattributed']} is unattributed" * ("missing_rescore" in codes)
    naive, environment, learned, ruler = (sign * (totals[name] or 0) for name in Split._fields)
    turned = Split(*np.array([naive, environment + ruler, learned, 0]))
    undecided = "missing_error" in codes or abs(totals["unattributed"] or 0) > abs(learned)
    better = None if undecided else _better(learning, sign)
    if "winners_curse" in codes:
        code, opening = "winners_curse", "This may be the winner's curse"
    elif false_rise(turned) and not undecided:
        code, opening = "false_rise", "A false gain" if settings.lower_is_better else "A false rise"
    elif better is None:
        code, opening = "cannot_tell", "This log cannot tell whether the system learned"
    elif false_fall(turned):
        code, opening = "false_fall", "A false loss" if settings.lower_is_better else "A false fall"
    else:
        code, opening = (
            ("earned", "The system earned it") if better else ("no_learning", "No learning")
        )
    text = f"{opening}: the score moved {said['naive']}, of which {parts}."
    return Verdict(code, text, remedy or _next(summary, better))


def _next(summary: Summary, better: bool | None) -> str:
    if better is None:
        return "Read both plans on more items, to narrow the interval."
    if "lasting_gain" not in summary:
        return "Read the first plan again today: summed learning is not lasting progress."
    if summary["learning_total"].low is None:
        return "Log a score for each item, or a standard error, to get intervals."
    return "Keep reading the previous plan in every round."
