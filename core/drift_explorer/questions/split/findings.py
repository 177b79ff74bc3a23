"""The summary of a log's split, and what to know before trusting it."""

from collections.abc import Iterator

from drift_explorer.display.spelling import few, number, phrase, plural, scale_of
from drift_explorer.evidence.noise import estimate_of, noise_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions.split.guards import gaps
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.terms import Terms, unbridged
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import below

Totals = dict[str, Estimate]


def summary(overall: Judgement, checked: Judgement) -> Totals:
    """The totals are of the whole log. What would settle the check is of the rounds it covers."""
    terms, noise = overall.terms, overall.learning.noise
    totals = terms.totals
    found = {
        "naive_total": estimate_of(totals["naive"], noise),
        "environment_total": overall.shown(totals["environment"]),
        "learning_total": overall.shown_learning,
        "ruler_total": estimate_of(totals["ruler"], noise),
        "unattributed_total": estimate_of(totals["unattributed"], noise),
    }
    both = overall.shown(totals["learning_reversed"] + totals["learning"])
    optional = {
        "first_score": estimate_of(Quantity.of(terms.rounds[0].score)),
        "frozen_end": estimate_of(terms.frozen_end, noise),
        "lasting_gain": overall.shown(terms.lasting_gain),
        "learning_reversed": estimate_of(totals["learning_reversed"], noise),
    }
    if not overall.lacks_rescore:
        halves = (None if part is None else part / 2 for part in (both.value, both.low, both.high))
        optional["learning_average"] = Estimate(*halves)
    if checked.selection and checked.held and checked.confirmed.low is not None:
        optional["learning_confirmed"] = Estimate(checked.learning.sign * checked.confirmed.low)
    if checked.needed:
        noun, size = checked.needed
        optional[f"{noun}_needed"] = Estimate(float(size))
    return found | {name: each for name, each in optional.items() if each.value is not None}


def warnings(overall: Judgement, checked: Judgement, summary: Totals) -> Iterator[Caution]:
    yield from _of_missing(overall.terms)
    yield from _of_rulers(overall.terms)
    selected = checked.selection or overall.selection
    if selected and (checked.held is None or not selected.answered):
        yield selected.warning
    yield from _of_learning(overall, summary)
    yield from _of_items(overall.terms)


def _of_missing(terms: Terms) -> Iterator[Caution]:
    if lacking := [each.label for each in terms.later if not each.rescore]:
        message = (
            f"The previous plan was not read in round {few(lacking)}: that change is unattributed."
        )
        yield Caution("missing_rescore", message)
    if terms.totals["learning"].partly_known:
        message = "Only some readings have a standard error or items, so learning has no interval."
        yield Caution("missing_error", message)
    labels = [each.label for each in terms.rounds]
    if after := [label for label, gap in zip(labels, gaps(labels), strict=True) if gap]:
        message = (
            f"Rounds are missing before round {few(after)}, as in a sampled export. What was "
            "learned in them may count as environment. Export every round."
        )
        yield Caution("rounds_missing", message)


def _of_rulers(terms: Terms) -> Iterator[Caution]:
    later = terms.later
    if changed := [each.label for each in later if unbridged(each)]:
        consequence = "the environment term contains the ruler"
        message = f"The evaluator changed in round {few(changed)}: {consequence}."
        yield Caution("ruler_changed", message)
    bridged = [each for each in later if each.new_ruler and each.rescore and not unbridged(each)]
    by_means = {
        "a bridge reading": [each.label for each in bridged if each.bridge],
        "last period's outputs, judged again": [each.label for each in bridged if not each.bridge],
    }
    for means, labels in by_means.items():
        if labels:
            message = f"The ruler term of round {few(labels)} comes from {means}."
            yield Caution("ruler_bridged", message)


def _of_learning(overall: Judgement, summary: Totals) -> Iterator[Caution]:
    terms, turned = overall.terms, overall.learning.turned
    forward = summary["learning_total"].value
    reverse = summary.get("learning_reversed", Estimate()).value
    if forward and reverse and forward * reverse < 0:
        scale = scale_of([forward, reverse])
        message = (
            f"Learning is {number(forward, 'signed', scale)} on the new periods but "
            f"{number(reverse, 'signed', scale)} on the old: plans fit their own time."
        )
        yield Caution("order_matters", message)
    lasting = estimate_of(terms.lasting_gain, overall.learning.noise)
    if overall.learned and below(turned(lasting)):
        gap = number(lasting.value, "signed", scale_of([lasting.value]))
        message = f"The learning did not last: today's plan is worse than the first one, by {gap}."
        yield Caution("no_lasting_gain", message)
    *earlier, newest = terms.changes["learning"]
    last = estimate_of(newest, noise_of(earlier))
    if earlier and below(turned(last)):
        loss = phrase(last, "signed", scale_of([last.value]))
        message = (
            f"The last round, {terms.rounds[-1].label}, was clearly for the worse: {loss}. "
            "To judge it alone, give --last 1."
        )
        yield Caution("last_round_worse", message)


def _of_items(terms: Terms) -> Iterator[Caution]:
    rounds = list(zip(terms.later, terms.leads, strict=True))
    if narrowed := [today.label for today, lead in rounds if lead.left_out]:
        count = plural(sum(lead.left_out for lead in terms.leads), "item")
        message = (
            f"In round {few(narrowed)} the two plans were read on different items. Learning is "
            f"taken on those that they share, which leaves out {count}."
        )
        yield Caution("items_differ", message)
    if apart := [today.label for today, lead in rounds if lead.unpaired]:
        message = (
            f"In round {few(apart)} the two plans share few items or none. They are compared as "
            "separate samples, which is fair only if both were drawn at random."
        )
        yield Caution("items_differ", message)
