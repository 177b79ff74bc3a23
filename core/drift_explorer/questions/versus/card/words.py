"""The verdict and the checks of a card, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from drift_explorer.display.spelling import few, phrase, plural, scale_of
from drift_explorer.evidence.ratio import has_steady_ratio
from drift_explorer.questions import ladder
from drift_explorer.questions.versus.card.gate import Card, Requirement, Ruling
from drift_explorer.questions.versus.card.sections import CardRow, Section
from drift_explorer.result import Check, Verdict
from drift_explorer.sources.words import quoted

MOST_NAMED = 3
NO_NOISE = (
    "Nothing shows how noisy {names} is. Run both plans again a few times; or give --item, or "
    "--noise 0 if scores are exact. The first metric may have a --sample-size or --noise instead."
)


class Voice(NamedTuple):
    """What the sentences of one card share."""

    new: str
    old: str
    has_several: bool  # metrics, so that each sentence must name its own
    noise_advice: str | None

    def subject(self, section: Section, row: CardRow) -> str:
        if row.kind == "whole":
            return f"{row.name} (geometric mean)" if section.is_suite else row.name
        return quoted(row.name) + (f" in {section.measure.name}" if self.has_several else "")

    def change(self, section: Section, row: CardRow) -> str:
        """As in "'legal' is −0.350 [−0.448, −0.252]"."""
        own, subject = row.comparison, self.subject(section, row)
        gain = own.metric.oriented(own.plain)
        if gain.value is None:
            lacks_score = any(lead.quantity.missing for lead in row.leads)
            return f"{subject} has no {'score' if lacks_score else 'ratio'}"
        if row.is_ratio:
            return f"{subject} is {ladder.as_percent(own, gain) or 'unchanged'}"
        amount = phrase(gain, "signed", scale_of([gain.value]), own.metric.sign * own.decision.line)
        return f"{subject} is {amount}{ladder.in_percent(own, gain)}"

    def changes(self, section: Section, rulings: Sequence[Ruling]) -> str:
        named = "; ".join(self.change(section, ruling.row) for ruling in rulings[:MOST_NAMED])
        more = len(rulings) - MOST_NAMED
        return f"{named}; and {more:,} more" if more > 0 else named


def _limit(section: Section) -> str:
    return "beyond the tolerance" if section.metric.tolerance is not None else "clearly worse"


def _finding(requirement: Requirement, voice: Voice) -> str:
    """Why it holds, fails or stays open, with the rows that decide it."""
    if requirement.rule == "no_slice_worse":
        return _of_slices(requirement, voice)
    section, rulings = requirement.section, requirement.rulings
    if requirement.rule == "each_within":
        of_all = f"of {len(rulings):,} in the suite"
        if worse := requirement.with_answer(False):
            verb = "is" if len(worse) == 1 else "are"
            return f"{len(worse):,} {of_all} {verb} {_limit(section)}: " + voice.changes(
                section, worse
            )
        if unsettled := requirement.with_answer(None):
            return f"{len(unsettled):,} {of_all} may be {_limit(section)}: " + voice.changes(
                section, unsettled
            )
        worst = voice.changes(section, requirement.with_answer(True)[:1])
        return f"each {of_all} is within the tolerance; at worst, {worst}"
    (answer,) = requirement.answers
    endings = {
        "better": ("a clear gain", "short of the gain required", "no clear gain"),
        "within": ("within the tolerance", "beyond the tolerance", "perhaps beyond the tolerance"),
        "not_worse": ("not clearly worse", "clearly worse", "and may be worse"),
    }
    ending = endings[requirement.rule][(True, False, None).index(answer)]
    if requirement.rule == "better" and rulings[0].outcome == "worse":
        ending = "clearly worse"
    plain = rulings[0].for_pass.plain
    if answer is None and plain.value is None:
        return voice.changes(section, rulings)
    if answer is None and plain.low is None:
        ending = "with no interval"
    elif answer is None and _rests_on_gaps(rulings[0]):
        ending = "but missing scores leave it open"
    return f"{voice.changes(section, rulings)}, {ending}"


def _of_slices(requirement: Requirement, voice: Voice) -> str:
    section, slices = requirement.section, requirement.rulings
    of_all = f"of {plural(len(slices), 'slice')}"
    if worse := requirement.with_answer(False):
        verb = "is" if len(worse) == 1 else "are"
        found = f"{len(worse):,} {of_all} {verb} {_limit(section)}: {voice.changes(section, worse)}"
    elif hidden := requirement.with_answer(None):
        names = few(voice.subject(section, ruling.row) for ruling in hidden)
        cause = "missing scores may hide" if hidden[0].may_hide_a_loss else "there are signs of"
        found = f"{cause} a loss in {names}"
    else:
        metric = f" in {section.measure.name}" if voice.has_several else ""
        limit = f"clearly {_limit(section).removeprefix('clearly ')}{metric}"
        found = f"none {of_all} is {limit}" if len(slices) > 1 else f"the one slice is not {limit}"
    small = sum(ruling.is_too_small for ruling in slices)
    if small == len(slices) and all(requirement.answers):
        return f"each {of_all} is too small to judge"
    if small:
        found += f" ({small:,} {'is' if small == 1 else 'are'} too small to judge)"
    return found


def checks(card: Card, voice: Voice) -> list[Check]:
    found = []
    for requirement in card.requirements:
        section, finding = requirement.section, _finding(requirement, voice)
        name = {"better": "better", "no_slice_worse": "slices"}.get(requirement.rule, "no_worse")
        if voice.has_several:
            name += f":{section.measure.name}"
        if requirement.rule == "no_slice_worse":
            detail = f"{finding}. That allows for their number."
        elif requirement.rule == "not_worse":
            detail = f"{finding}. {ladder.direction(section.metric)}"
        else:
            detail = f"{finding}; {ladder.requirement(requirement.rulings[0].row.comparison)}"
        if requirement.doubt:
            detail += f" But a doubt stands ({requirement.doubt.code})."
        found.append(Check(name, True, requirement.held, detail))
    return found


def verdict(card: Card, voice: Voice) -> Verdict:
    held = card.held
    deciding = [own for own in card.requirements if own.held is held]
    pair = f"{voice.new} against {voice.old}"
    if card.challengers > 1:
        pair = f"{voice.new}, the best of {card.challengers:,}, against {voice.old}"
    findings = [_finding(own, voice) for own in deciding[:MOST_NAMED]]
    if len(deciding) > MOST_NAMED:
        findings.append(f"the same holds for {plural(len(deciding) - MOST_NAMED, 'more check')}")
    first = card.sections[0]
    if not any(own.rulings[0].row is first.whole for own in deciding[:MOST_NAMED]):
        findings.append(f"in all, {voice.change(first, first.whole)}")
    text = f"{pair}: " + ". ".join([findings[0], *map(_as_sentence, findings[1:])])
    if held:
        code = "better" if card.rulings[0][0].outcome == "better" else "no_worse"
        return Verdict(code, f"It passes. {text}.")
    if held is False:
        is_worse = any(
            ruling.outcome == "worse" for own in deciding for ruling in own.with_answer(False)
        )
        return Verdict("worse" if is_worse else "not_better", f"It fails. {text}.")
    if doubt := next((own.doubt for own in deciding if own.doubt), None):
        return ladder.in_doubt(doubt, text)
    return Verdict("cannot_tell", f"This log cannot tell. {text}.", _next(deciding[0], voice))


def _rests_on_gaps(ruling: Ruling) -> bool:
    """Whether it is open only because some scores are missing."""
    own = ruling.for_pass
    is_clear = own.decision.clears(own.plain) is True and own.with_failures is not None
    is_worse = ruling.for_alarm.decision.clears(ruling.for_alarm.plain) is False
    return is_clear or ruling.may_hide_a_loss or (is_worse and own.with_failures is not None)


def _as_sentence(finding: str) -> str:
    """With a capital, unless it begins with a name of the user's."""
    first_word = finding.split()[0].rstrip(",")
    is_ours = first_word in ("in", "each", "none", "missing", "there", "the")
    return finding[0].upper() + finding[1:] if is_ours else finding


def _next(requirement: Requirement, voice: Voice) -> str:
    section, unsettled = requirement.section, requirement.with_answer(None)
    if not unsettled:
        return "Slice by a column with fewer values, or score more items."
    ruling = unsettled[0]
    row, own = ruling.row, ruling.for_pass
    subject = voice.subject(section, row)
    if not own.is_complete or _rests_on_gaps(ruling):
        step = f"Evaluate what has no score in {subject}: as failures, those would turn the answer."
        if section.settings.metric and own.is_complete:
            step += " If the metric does not apply to those rows, give --trust scores_missing."
        return step
    is_steady = all(has_steady_ratio(lead.quantity) for lead in row.leads)
    if row.is_ratio and (own.plain.value is None or not is_steady):
        return (
            "A ratio takes scores well to one side of 0. Give a --tolerance, which judges each in "
            "the suite alone, or leave those out with --where."
        )
    if own.plain.low is None and section.measure.formula:
        return f"Score more items: too few of them decide {subject} for an interval."
    if any(section.is_timed_once([lead.new, lead.old]) for lead in row.leads):
        return f"One timing is never exact. Measure {subject} several times, as --repeats does."
    if own.plain.low is None:
        return voice.noise_advice or NO_NOISE.format(names=subject)
    if own.decision.clears(own.bounds) is False:  # but not with the allowance for the other rows
        return f"Measure {subject} again by itself: among so many, one often looks this bad."
    return f"For {subject}: {ladder.to_settle(own)}"
