"""What "lately" means: the later half of the periods, and ever shorter windows at its end."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drift_explorer.arrays import Flags, Floats, sums_by
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.stats.allocation import STARVED
from drift_explorer.stats.quantiles import normal

RECENT = (4, 8, 16)  # the last quarter of the periods, the last eighth and the last sixteenth
SHORTEST = 3  # periods, so that a weekend is no window
LUCK = 0.01  # how often luck may make any unit of a log look short of visits, or better
NEARLY_FAIR = 0.9  # of a fair share


@dataclass(frozen=True)
class Window:
    """The periods from `first` to the end of the log. Arrays are (units,)."""

    first: int
    history: History
    openings: Openings
    audits: int  # so many logs are judged side by side, and luck has a try in each

    @cached_property
    def visits(self) -> Floats:
        return sums_by(self.history.unit, self.history.visits, len(self.openings.fair))

    @cached_property
    def due(self) -> Floats:
        """The visits that fair shares would have given."""
        return self.openings.due(self.history.traffic)

    @cached_property
    def starved(self) -> Flags:
        return self.visits < STARVED * self.due

    @cached_property
    def under(self) -> Flags:
        return self.visits < NEARLY_FAIR * self.due

    @cached_property
    def over(self) -> Flags:
        return self.visits > (1 + 1e-9) * self.due

    def clearly_under(self, looks: int) -> Flags:
        """The units that are under their fair share by more than luck, in any of `looks` tries."""
        if not self.under.any():
            return self.under
        error = np.sqrt(self.due * self._clumping())
        flags: Flags = self.under & (
            self.due - self.visits > normal(LUCK / (looks * self.audits)) * error
        )
        return flags

    def _clumping(self) -> Floats:
        """How many times more each unit's visits vary between periods than single draws do."""
        history, traffic = self.history, self.history.traffic
        units, share = len(self.visits), self.visits / traffic.sum()
        squares = sums_by(history.unit, history.visits**2, units)
        products = sums_by(history.unit, history.visits * traffic[history.period], units)
        scatter = squares - 2 * share * products + share**2 * np.square(traffic).sum()
        seen = self.visits > 0
        own = scatter / np.where(seen, self.visits, 1) * history.periods / (history.periods - 1)
        # A few periods say little of one unit, so none counts as steadier than most.
        clumping: Floats = np.maximum(own, max(1.0, float(np.median(own[seen]))))
        return clumping


def window_lengths(periods: int) -> list[int]:
    """The number of periods in each window, the longest first."""
    half = periods - periods // 2
    recent = {max(SHORTEST, math.ceil(periods / part)) for part in RECENT}
    return [half, *sorted((length for length in recent if length < half), reverse=True)]


def windows_of(history: History, openings: Openings, audits: int) -> list[Window]:
    """The windows that have visits, the longest first."""
    firsts = [history.periods - length for length in window_lengths(history.periods)]
    windows = [
        Window(first, history.since(first), openings.since(first), audits) for first in firsts
    ]
    return [window for window in windows if window.visits.any()]
