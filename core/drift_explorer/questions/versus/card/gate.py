"""What a card's rows decide, allowing for how many they are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.decision import Decision, doubt_against
from drift_explorer.questions.versus.card.sections import CardRow, Section
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import above, all_of, at_least
from drift_explorer.stats.quantiles import TAIL

FEWEST_IN_A_SLICE = 10  # items or repeats
RowOutcome = Literal["worse", "cannot_tell", "no_worse", "better"]
Rule = Literal["better", "within", "not_worse", "each_within", "no_slice_worse"]


@dataclass(frozen=True, eq=False)
class Ruling:
    """A row with its allowances. Estimates are oriented: higher is better.

    A gate that needs every row to pass is no easier for their number, so a pass allows only for
    the choice among `challengers`. An alarm is: it allows for all `rivals` that could raise one.
    """

    row: CardRow
    challengers: int
    rivals: int
    warnings: Sequence[Caution]

    def _at(self, shared_by: int) -> Comparison:
        own = self.row.comparison
        return own if shared_by == 1 else replace(own, tail=TAIL / shared_by)

    @cached_property
    def for_pass(self) -> Comparison:
        return self._at(self.challengers)

    @cached_property
    def for_alarm(self) -> Comparison:
        return self._at(self.rivals)

    @cached_property
    def bounds(self) -> Estimate:
        low, high = self.for_pass.bounds.low, self.for_alarm.bounds.high
        return Estimate(self.row.comparison.plain.value, low, high)

    @cached_property
    def no_loss(self) -> Decision:
        """Whether it has lost no more than the tolerance, or than nothing."""
        return Decision(self.bounds, _line_of_loss(self.row.comparison), True)

    @cached_property
    def gain(self) -> Decision:
        return Decision(self.bounds, self.row.comparison.metric.min_effect)

    @cached_property
    def _stand_ins_worse(self) -> list[bool]:
        """For each of the row's stand-ins, whether it has clearly lost more than it may."""
        wide = [replace(own, tail=TAIL / self.rivals) for own in self.row.stand_ins]
        return [at_least(own.plain, _line_of_loss(own)) is False for own in wide]

    @property
    def is_worse_in_every_member(self) -> bool:
        """Then so is their geometric mean, even if it has no interval, as where they fell to 0."""
        return self.row.is_ratio and bool(self.row.stand_ins) and all(self._stand_ins_worse)

    @property
    def is_worse_on_a_stand_in(self) -> bool:
        return any(self._stand_ins_worse)

    def answer(self, decision: Decision) -> bool | None:
        """What the numbers say of one of its two decisions."""
        return False if self.is_worse_in_every_member else decision.clears(self.bounds)

    @property
    def outcome(self) -> RowOutcome:
        answer = self.answer(self.no_loss)
        held = None if doubt_against(answer, self.warnings) else answer
        if held is None:
            return "cannot_tell"
        if not held:
            return "worse"
        is_better = above(self.bounds) and above(self.for_alarm.bounds)
        return "better" if is_better else "no_worse"

    @property
    def margin(self) -> float:
        """How far it lies from its line, in lengths of its interval's lower arm."""
        gain, line = self.bounds.value or 0.0, self.row.comparison.decision.line
        arm = gain - (self.bounds.low or 0.0)
        return abs(gain - line) / arm if arm > 0 else math.inf

    @property
    def is_too_small(self) -> bool:
        if self.row.kind != "slice" or self.outcome != "cannot_tell" or not self.is_unharmed:
            return False
        return self.row.size < FEWEST_IN_A_SLICE or self.row.comparison.plain.low is None

    @property
    def may_hide_a_loss(self) -> bool:
        """Whether it is clearly worse on its scores, or else with its errors as failures."""
        own, line = self.for_alarm, self.no_loss.line
        alone = [lead.old or lead.new for lead in own.leads if lead.quantity.missing]
        if any(reading and not reading.noise_unknown for reading in alone):
            return True
        return any(
            found and at_least(found, line) is False for found in (own.plain, own.with_failures)
        )

    @property
    def is_unharmed(self) -> bool | None:
        """True where it is not clearly worse."""
        answer = self.answer(self.no_loss)
        if answer is False:
            return False
        if answer is None and self.is_worse_on_a_stand_in:
            return None
        is_blind = self.row.kind == "whole" and self.bounds.high is None
        return None if is_blind or self.may_hide_a_loss else True


def _line_of_loss(comparison: Comparison) -> float:
    return 0.0 - (comparison.metric.allowed_loss(comparison.old_score) or 0.0)


class Requirement(NamedTuple):
    """One check of a card."""

    rule: Rule
    section: Section
    rulings: list[Ruling]  # that it looks at
    answers: list[bool | None]  # for each of them, before any doubt

    @property
    def _numbers_say(self) -> bool | None:
        if self.rule == "no_slice_worse" and all(own.is_too_small for own in self.rulings):
            return None
        return all_of(self.answers)

    @property
    def doubt(self) -> Caution | None:
        return doubt_against(self._numbers_say, self.rulings[0].warnings)

    @property
    def held(self) -> bool | None:
        return None if self.doubt else self._numbers_say

    def with_answer(self, answer: bool | None) -> list[Ruling]:
        """The worst first."""
        pairs = zip(self.rulings, self.answers, strict=True)
        return sorted((ruling for ruling, own in pairs if own is answer), key=worst_first)


def worst_first(ruling: Ruling) -> tuple[int, float]:
    """A key to sort by: the outcome, and then the gain, as a share of the old score in a suite."""
    own = ruling.row.comparison
    unit = abs(own.old_score) if ruling.row.is_ratio or own.metric.percent is not None else 1.0
    rank = ("worse", "cannot_tell", "no_worse", "better").index(ruling.outcome)
    return rank, (own.plain.value or 0.0) / (unit or 1.0)


@dataclass(frozen=True)
class Card:
    sections: Sequence[Section]
    challengers: int
    warnings: Sequence[Sequence[Caution]]  # for each section, all that bear on it

    @cached_property
    def rulings(self) -> list[list[Ruling]]:
        """For each section, of its rows. The wholes share one chance of a false alarm, and all
        slices and members another."""
        parts = [row for section in self.sections for row in section.rows[1:]]
        judged = sum(row.comparison.plain.low is not None for row in parts)
        rivals = {"whole": len(self.sections), "slice": max(judged, 1), "member": max(judged, 1)}
        return [
            [Ruling(row, self.challengers, rivals[row.kind], warnings) for row in section.rows]
            for section, warnings in zip(self.sections, self.warnings, strict=True)
        ]

    @cached_property
    def in_order(self) -> list[tuple[Section, Ruling]]:
        """The worst first. Of rows that are alike in outcome, a whole comes before its parts."""

        def key(placed: tuple[int, Ruling]) -> tuple[int, bool, int, float]:
            place, ruling = placed
            outcome, gain = worst_first(ruling)
            return outcome, ruling.row.kind != "whole", place, gain

        placed = [(place, ruling) for place, own in enumerate(self.rulings) for ruling in own]
        return [(self.sections[place], ruling) for place, ruling in sorted(placed, key=key)]

    @cached_property
    def requirements(self) -> list[Requirement]:
        return [
            requirement
            for section, rulings in zip(self.sections, self.rulings, strict=True)
            for requirement in _requirements(section, rulings, section is self.sections[0])
        ]

    @property
    def held(self) -> bool | None:
        return all_of(requirement.held for requirement in self.requirements)


def _requirements(section: Section, rulings: list[Ruling], is_first: bool) -> Iterator[Requirement]:
    whole = rulings[0]
    members = [ruling for ruling in rulings if ruling.row.kind == "member"]
    if section.metric.tolerance is not None:
        judged = members or [whole]
        answers = [ruling.answer(ruling.no_loss) for ruling in judged]
        yield Requirement("each_within" if members else "within", section, judged, answers)
    elif is_first:
        yield Requirement("better", section, [whole], [whole.answer(whole.gain)])
    else:
        yield Requirement("not_worse", section, [whole], [whole.is_unharmed])
    if slices := [ruling for ruling in rulings if ruling.row.kind == "slice"]:
        answers = [ruling.is_unharmed for ruling in slices]
        yield Requirement("no_slice_worse", section, slices, answers)
