"""From an interval, a line and the doubts to an answer. Every check of a log is decided here."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import above, at_least, below, size_needed
from drift_explorer.stats.quantiles import Z

Outcome = Literal[
    "better",  # it passes, and is clearly above 0
    "no_worse",  # it passes, and may be no gain
    "too_little",  # it fails a line above 0, and may be a gain
    "no_better",  # it fails, and is no gain
    "worse",  # it fails, and is clearly below 0
    "in_doubt",  # the numbers may give an answer, but a doubt stands against it
    "cannot_tell",
]


def doubt_against(held: bool | None, warnings: Iterable[Caution]) -> Caution | None:
    """The first doubt that keeps this answer from standing."""
    for warning in warnings:
        if warning.doubts == "answer" or (warning.doubts == "pass" and held is not False):
            return warning
    return None


@dataclass(frozen=True)
class Decision:
    """Whether a quantity clears a line. Higher is better, so a tolerance is a line below 0."""

    bounds: Estimate  # with every allowance made: for luck, for many tries, for missing rows
    line: float = 0.0
    may_touch: bool = False  # to reach the line is enough
    warnings: Sequence[Caution] = ()

    def clears(self, found: Estimate) -> bool | None:
        """What an interval says by itself."""
        return at_least(found, self.line) if self.may_touch else above(found, self.line)

    @property
    def doubt(self) -> Caution | None:
        return doubt_against(self.clears(self.bounds), self.warnings)

    @property
    def held(self) -> bool | None:
        return None if self.doubt else self.clears(self.bounds)

    @property
    def outcome(self) -> Outcome:
        """The one ladder of verdicts."""
        if self.doubt:
            return "in_doubt"
        if self.held is None:
            return "cannot_tell"
        if self.held:
            return "better" if above(self.bounds) else "no_worse"
        if below(self.bounds):
            return "worse"
        return "no_better" if above(self.bounds) is False else "too_little"


class Needed(NamedTuple):
    """How much data would settle a check."""

    noun: str  # what limits the answer, such as "items", "groups" or "runs"
    size: int
    present: int


def needed_for(
    found: Estimate, line: float, noun: str, present: int, error: float | None = None
) -> Needed | None:
    """The size that would settle it four times in five, if the truth is as found.

    `error` is the standard error. None where no size would do, as on the line itself.
    """
    if found.value is None or found.low is None or found.high is None:
        return None
    distance = found.value - line
    size = None
    if error is not None:
        size = size_needed(present, error, line if line > 0 else distance)
    if size is None or size <= present:
        # The interval is wider than its standard error suggests, or the line is close.
        reach = found.value - found.low if distance > 0 else found.high - found.value
        size = size_needed(present, reach / Z, distance) if math.isfinite(reach) else None
    # The present size did not settle it, so it takes at least one more.
    return None if size is None else Needed(noun, max(size, present + 1), present)
