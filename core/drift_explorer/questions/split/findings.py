"""The summary of a log's split, and what to know before trusting it."""

from collections.abc import Iterator

from drift_explorer.cautions import comparing
from drift_explorer.cautions import split as cautions
from drift_explorer.display.spelling import few, number, phrase, plural, scale_of
from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions import ladder
from drift_explorer.questions.split.guards import gaps_before
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.terms import Terms, is_unbridged
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import below

Totals = dict[str, Estimate]


def summary(overall: Judgement, checked: Judgement) -> Totals:
    """The figures of the Result's summary, by name.

    The totals are of the whole log. What would settle the check is of the rounds it covers.
    """
    terms, noise = overall.terms, overall.comparison.noise
    totals = terms.totals
    always = {
        "naive_total": estimate_of(totals["naive"], noise),
        "environment_total": overall.estimate_to_show(totals["environment"]),
        "learning_total": overall.shown_learning,
        "ruler_total": estimate_of(totals["ruler"], noise),
        "unattributed_total": estimate_of(totals["unattributed"], noise),
    }
    both = overall.estimate_to_show(totals["learning_reversed"] + totals["learning"])
    optional = {
        "first_score": estimate_of(Quantity.of(terms.rounds[0].score)),
        "frozen_end": estimate_of(terms.frozen_end, noise),
        "lasting_gain": overall.estimate_to_show(terms.lasting_gain),
        "learning_reversed": estimate_of(totals["learning_reversed"], noise),
    }
    if overall.comparison.is_complete:
        halves = (None if part is None else part / 2 for part in (both.value, both.low, both.high))
        optional["learning_average"] = Estimate(*halves)
    comparison = checked.comparison
    if checked.selection and checked.held and comparison.confirmed.low is not None:
        optional["learning_confirmed"] = Estimate(comparison.metric.sign * comparison.confirmed.low)
    if comparison.decision.clears(comparison.plain) is None:
        optional |= ladder.sizes_needed(comparison)
    if comparison.pairs_watched:
        optional |= ladder.watched_summary(comparison)
    known = {name: estimate for name, estimate in optional.items() if estimate.value is not None}
    return always | known


def warnings(overall: Judgement, checked: Judgement, summary: Totals) -> Iterator[Caution]:
    """The warnings about what the log lacks, its evaluators, its learning and its items."""
    yield from _missing_warnings(overall.terms)
    yield from _evaluator_warnings(overall.terms)
    selected = checked.selection or overall.selection
    if selected and (checked.held is None or not selected.answered):
        yield selected.warning
    yield from _learning_warnings(overall, checked, summary)
    yield from _item_warnings(overall.terms)


def _missing_warnings(terms: Terms) -> Iterator[Caution]:
    lacking = [today.label for today in terms.later if not today.rescore]
    if len(lacking) == len(terms.later):
        yield cautions.NO_RESCORE.to_caution()
    elif lacking:
        yield cautions.MISSING_RESCORE.to_caution(rounds=few(lacking))
    if terms.totals["learning"].partly_known:
        yield cautions.MISSING_ERROR.to_caution()
    labels = [today.label for today in terms.rounds]
    if after := [label for label, gap in zip(labels, gaps_before(labels), strict=True) if gap]:
        yield cautions.ROUNDS_MISSING.to_caution(rounds=few(after))


def _evaluator_warnings(terms: Terms) -> Iterator[Caution]:
    later = terms.later
    if changed := [today.label for today in later if is_unbridged(today)]:
        yield cautions.RULER_CHANGED.to_caution(rounds=few(changed))
    bridged = [
        today for today in later if today.new_ruler and today.rescore and not is_unbridged(today)
    ]
    by_means = {
        "a bridge reading": [today.label for today in bridged if today.bridge],
        "last period's outputs, judged again": [
            today.label for today in bridged if not today.bridge
        ],
    }
    for means, labels in by_means.items():
        if labels:
            yield cautions.RULER_BRIDGED.to_caution(rounds=few(labels), means=means)


def _learning_warnings(
    overall: Judgement, checked: Judgement, summary: Totals
) -> Iterator[Caution]:
    terms, orient = overall.terms, overall.comparison.metric.oriented
    forward = summary["learning_total"].value
    reverse = summary.get("learning_reversed", Estimate()).value
    if forward and reverse and forward * reverse < 0:
        scale = scale_of([forward, reverse])
        forth, back = (number(value, "signed", scale) for value in (forward, reverse))
        yield cautions.ORDER_MATTERS.to_caution(forward=forth, reverse=back)
    lasting = overall.gain_of(terms.lasting_gain)
    if overall.learned and below(lasting):
        gap = orient(lasting).value
        yield cautions.NO_LASTING_GAIN.to_caution(gap=number(gap, "signed", scale_of([gap])))
    if checked.newest and below(checked.newest.plain):
        last = orient(checked.newest.plain)
        loss = phrase(last, "signed", scale_of([last.value]))
        yield cautions.LAST_ROUND_WORSE.to_caution(round=terms.rounds[-1].label, loss=loss)


def _item_warnings(terms: Terms) -> Iterator[Caution]:
    rounds = zip(terms.later, terms.leads, strict=True)
    if narrowed := [today.label for today, lead in rounds if lead.left_out]:
        count = plural(sum(lead.left_out for lead in terms.leads), "item")
        plans = f"In round {few(narrowed)} the two plans"
        yield comparing.SOME_NOT_SHARED.to_caution(plans=plans, items=count)
