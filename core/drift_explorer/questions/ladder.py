"""The words of an answer that every instrument shares: how it opens, and what to do next."""

from collections.abc import Iterable

from drift_explorer.evidence.decision import Decision, Needed, Outcome
from drift_explorer.result import Caution, Check, Verdict
from drift_explorer.stats.evidence import below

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
    return f"About {size:,} {noun} would settle it four times in five; there are {present:,}."


def unsettled(warnings: Iterable[Caution], trusted: Iterable[str] | None) -> list[Caution]:
    """The warnings, once each, where a doubt that --trust names is only a warning."""
    settled = set(trusted or ())
    kept = (Caution(each.code, each.message) if each.code in settled else each for each in warnings)
    return list(dict.fromkeys(kept))
