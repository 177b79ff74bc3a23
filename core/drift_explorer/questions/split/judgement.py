"""All that the evidence says of learning over some rounds. The verdict and the checks read this."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from drift_explorer.evidence.noise import estimate_of, noise_of, variance_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions.comparing import ComparingSettings
from drift_explorer.questions.split.selection import Learning, SelectionEffect, selection
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Estimate
from drift_explorer.stats.evidence import above, at_least, below, size_needed
from drift_explorer.stats.quantiles import TAIL, Z
from drift_explorer.stats.variances import Variance, anytime_tail


class Needed(NamedTuple):
    """How much data would settle a check."""

    noun: str  # "items" in a reading, "rounds", or "repeats" of each reading
    size: int

    @classmethod
    def beyond(cls, noun: str, present: int, needed: int | None) -> "Needed | None":
        """The present size did not settle it, so it takes at least one more."""
        return None if needed is None else cls(noun, max(needed, present + 1))


@dataclass(frozen=True)
class Judgement:
    """Lines, bounds and gains are turned so that higher is better. Estimates for show are not."""

    learning: Learning
    selection: SelectionEffect | None
    settings: ComparingSettings

    @classmethod
    def of(cls, whole_log: Terms, settings: SplitSettings) -> tuple["Judgement", "Judgement"]:
        """On the whole log, and on the rounds that the check covers."""
        everything = _learning(whole_log, settings)
        window = whole_log.last(settings.last)
        recent = everything if window is whole_log else _learning(window, settings)
        line = cls(recent, None, settings).line
        checked = cls(recent, selection(recent, everything, line), settings)
        if window is whole_log:
            return checked, checked
        return cls(everything, selection(everything, everything, 0.0), settings), checked

    @property
    def terms(self) -> Terms:
        return self.learning.terms

    def shown(self, mix: Quantity) -> Estimate:
        """Any other sum of these rounds' readings. Selection voids its interval."""
        found = estimate_of(mix, self.learning.noise)
        return Estimate(found.value) if self.selection else found

    @cached_property
    def shown_learning(self) -> Estimate:
        found = self.learning.turned(self.learning.as_read)
        return Estimate(found.value) if self.selection else found

    @cached_property
    def confirmed(self) -> Estimate:
        """Learning, with a lower bound that allows for selection."""
        found = self.learning.as_read
        if not self.selection or found.low is None:
            return found
        floor = min(found.low, self.selection.floor)
        return Estimate(found.value, floor if math.isfinite(floor) else None, found.high)

    @cached_property
    def bounds(self) -> Estimate:
        """What every answer rests on: also the worst and the best that left-out items could do."""
        found = self.confirmed
        if self.lacks_rescore:
            return Estimate(found.value)
        down = sum(each.lowest_shift for each in self.terms.leads)
        up = sum(each.highest_shift for each in self.terms.leads)
        if self.learning.sign < 0:
            down, up = -up, -down
        low = None if found.low is None else found.low + down
        high = None if found.high is None else found.high + up
        return Estimate(found.value, low, high)

    @property
    def lacks_rescore(self) -> bool:
        return not all(each.rescore for each in self.terms.later)

    @property
    def left_out(self) -> int:
        return sum(each.left_out for each in self.terms.leads)

    @cached_property
    def allowed_loss(self) -> float | None:
        old = next((each.rescore for each in self.terms.later if each.rescore), None)
        return self.settings.allowed_loss((old or self.terms.rounds[0].score).value)

    @property
    def line(self) -> float:
        """What the required check asks learning to pass."""
        return self.settings.min_effect if self.allowed_loss is None else 0.0 - self.allowed_loss

    def passes(self, found: Estimate) -> bool | None:
        if self.allowed_loss is None:
            return above(found, self.line)
        return at_least(found, self.line)

    @property
    def held(self) -> bool | None:
        """Whether the required check holds. None where the log cannot tell."""
        return self.passes(self.bounds)

    @property
    def learned(self) -> bool | None:
        return above(self.bounds)

    @property
    def got_worse(self) -> bool:
        return bool(below(self.bounds))

    def as_read(self, mix: Quantity) -> Estimate:
        """A sum of readings, turned so that higher is better, with no allowance for selection."""
        return self.learning.turned(estimate_of(mix, self.learning.noise))

    @property
    def false_rise(self) -> bool:
        """The score clearly rose, and the world clearly did more than the system."""
        if self.lacks_rescore or any(each.after_gap for each in self.terms.later):
            return False
        rose = above(self.as_read(self.terms.totals["naive"]))
        return bool(rose and above(self.as_read(self.terms.moved - self.learning.mix)))

    @property
    def false_fall(self) -> bool:
        """The score fell, as the world clearly pulled it down, while the system clearly learned."""
        fell = self.learning.sign * self.terms.totals["naive"].value < 0
        return bool(fell and self.learned and below(self.as_read(self.terms.moved)))

    @cached_property
    def needed(self) -> Needed | None:
        """What would settle the check on learning as read."""
        found, mix = self.learning.as_read, self.learning.mix
        if self.passes(found) is not None or self.lacks_rescore:
            return None
        variance = variance_of(mix, self.learning.noise)
        if variance is None or found.value is None or found.low is None or found.high is None:
            return None
        sizes = [each.size for each in mix.weights]
        if mix.noise_unknown:
            noun, size = "rounds", len(self.terms.leads)
        elif None not in sizes:
            noun, size = "items", min(each for each in sizes if each)
        else:
            noun, size = "repeats", 1
        distance = found.value - self.line
        effect = self.line if self.line > 0 else distance
        needed = size_needed(size, variance.error, effect)
        if needed is None or needed <= size or self.learning.tail != TAIL:
            # The interval is wider than its standard error suggests, or the line is close.
            needed = size_needed(size, (found.high - found.low) / 2 / Z, distance)
        return Needed.beyond(noun, size, needed)


def _learning(terms: Terms, settings: SplitSettings) -> Learning:
    changes = [each for each in terms.changes["learning"] if each.weights and not each.missing]
    noise = noise_of(changes)
    tail = TAIL
    if settings.interval == "sequential":
        tail = _sequential_tail(terms.totals["learning"], changes, noise)
    return Learning(terms, -1 if settings.lower_is_better else 1, noise, tail)


def _sequential_tail(learning: Quantity, changes: list[Quantity], noise: Variance | None) -> float:
    variances = [variance_of(each, noise) for each in changes]
    steps = [each.value for each in variances if each and each.value]
    whole = variance_of(learning, noise)
    if not steps or whole is None:
        return TAIL
    return anytime_tail(max(math.fsum(steps), whole.value), steps[0])
