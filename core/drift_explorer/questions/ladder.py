"""The words of an answer that every instrument shares: how it opens, and what to do next."""

import math
from collections.abc import Iterable

from drift_explorer.display.spelling import plural
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.decision import Decision, Needed, Outcome
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.result import Caution, Check, Estimate, Verdict
from drift_explorer.stats.evidence import below, negated

MOST_DIGITS = 5
_OPENINGS: dict[Outcome, str] = {
    "better": "It is better",
    "no_worse": "No worse than allowed",
    "too_little": "Less gain than required",
    "no_better": "No better",
    "worse": "It is worse",
    "in_doubt": "This log cannot tell",
    "cannot_tell": "This log cannot tell",
}


def opening(decision: Decision) -> str:
    """The first words of a verdict on a gain."""
    outcome = decision.outcome
    if decision.may_touch and outcome == "worse":
        return "Worse than the tolerance allows"
    if decision.may_touch and outcome == "cannot_tell" and below(decision.bounds):
        return "It is worse, but perhaps within the tolerance"
    if decision.may_touch and outcome == "cannot_tell":
        return "This log cannot tell whether a loss is within the tolerance"
    return _OPENINGS[outcome]


def in_doubt(doubt: Caution, numbers: str) -> Verdict:
    """The verdict where a doubt stands. `numbers` says what the log gives as it is."""
    text = f"{_OPENINGS['in_doubt']}. {doubt.message} As it stands, {numbers}."
    return Verdict("cannot_tell", text, doubt.remedy)


def check(name: str, decision: Decision, detail: str) -> Check:
    """The required check of a decision."""
    if decision.doubt:
        detail += f" But a doubt stands ({decision.doubt.code})."
    return Check(name, True, decision.held, detail)


def more_data(needed: Needed | None, halving: str) -> str:
    """What to measure next. `halving` names what there is too little of, if no size is known."""
    if needed is None:
        return f"Four times the {halving} would halve the interval."
    noun, size, present = needed
    return f"About {size:,} {noun} would settle it four times in five; the log has {present:,}."


def apply_trust(warnings: Iterable[Caution], trusted: Iterable[str] | None) -> list[Caution]:
    """The warnings, once each, where a doubt that --trust names is only a warning."""
    settled = set(trusted or ())
    kept = (
        Caution(warning.code, warning.message) if warning.code in settled else warning
        for warning in warnings
    )
    return list(dict.fromkeys(kept))


def direction(metric: ScoreMetric) -> str:
    return f"{'Higher' if metric.sign > 0 else 'Lower'} is better."


def requirement(comparison: Comparison) -> str:
    """What a check asks of a gain, in the user's units, and which way is better."""
    metric, decision = comparison.metric, comparison.decision
    rise, fall = ("slower", "faster") if metric.is_time else ("higher", "lower")
    better = direction(metric)
    if metric.percent is not None:
        return f"the limit is {metric.percent:g}% {fall if metric.sign > 0 else rise}. {better}"
    limit = f"{metric.sign * decision.line:zg}".replace("-", "−")
    if decision.may_touch:
        return f"the limit is {limit if metric.sign > 0 else f'+{limit}'}. {better}"
    return f"it must be clearly {'above' if metric.sign > 0 else 'below'} {limit}. {better}"


def in_percent(comparison: Comparison, found: Estimate) -> str:
    """A change as in ", or 10.4% slower [7.9%, 13.0%]", where the tolerance is in percent too."""
    change = "" if comparison.metric.percent is None else as_percent(comparison, found)
    return change and f", or {change}"


def as_percent(comparison: Comparison, found: Estimate) -> str:
    """A change as in "10.4% slower [7.9%, 13.0%]". Empty where it has no size in percent."""
    metric, base = comparison.metric, abs(comparison.old_score)
    if not base or not found.value:
        return ""
    rise, fall = ("slower", "faster") if metric.is_time else ("higher", "lower")
    word, size = (rise, found) if found.value > 0 else (fall, negated(found))
    value, *ends = (
        100 * part / base for part in (size.value, size.low, size.high) if part is not None
    )
    digits = 1
    while digits < MOST_DIGITS and any(
        0 < abs(abs(end) - (metric.percent or 0)) < 10**-digits for end in ends
    ):
        digits += 1
    spelled = [f"{part:z,.{digits}f}%".replace("-", "−") for part in (value, *ends)]
    interval = f" [{spelled[1]}, {spelled[2]}]" if len(set(ends)) == 2 else ""
    return f"{spelled[0]} {word}{interval}"


def to_settle(comparison: Comparison) -> str:
    """What to measure next, for a comparison that has an interval and cannot tell."""
    decision, (noun, _) = comparison.decision, comparison.limit
    if decision.clears(comparison.confirmed) is not None:
        lacking = f"the {plural(comparison.left_out, 'item')} that one plan lacks"
        what = lacking if comparison.left_out else "the rows that have no score"
        return f"Evaluate {what}: counted as failures, they would turn the answer."
    if noun == "folds":
        return "More folds would not settle it, as they share their data. It takes more data."
    if comparison.needed is None and not decision.line:
        return (
            f"{more_data(None, noun)} Or give the --min-effect or --tolerance that matters to you."
        )
    if comparison.needed and noun == "repeats":
        size = comparison.needed.size
        return f"Average about {size:,} scores of each plan, which settles it four times in five."
    return more_data(comparison.needed, noun)


def watched_summary(comparison: Comparison) -> dict[str, Estimate]:
    """For the summary of a watched comparison: the interval that its check reads, and the line."""
    metric = comparison.metric
    line = metric.oriented(Estimate(comparison.decision.line))
    found = {"checked_gain": metric.oriented(comparison.bounds), "line": line}
    return found | {"line_percent": Estimate(metric.percent)} if metric.percent else found


def sizes_needed(comparison: Comparison) -> dict[str, Estimate]:
    """For a result's summary."""
    needed = comparison.needed
    if needed is None or needed.noun == "folds":
        return {}
    sizes = {f"{needed.noun}_needed": float(needed.size)}
    if needed.noun == "groups":
        items = min(len(sample.items) for sample in comparison.quantity.samples)
        sizes["items_needed"] = float(math.ceil(items * needed.size / needed.present))
    return {name: Estimate(size) for name, size in sizes.items()}
