"""Who was visited when, and who could have been."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.sources.columns.labels import compact


class History(NamedTuple):
    """Arrays have a place for each pair of period and unit that has visits."""

    period: Integers
    unit: Integers
    visits: Floats
    found: Floats
    scored: Floats  # the visits whose outcome is known
    periods: int

    @classmethod
    def of(
        cls, period: Integers, unit: Integers, amounts: Sequence[Floats], units: int
    ) -> "History":
        """The history of a log, from arrays with a place for each row.

        `amounts` are visits, finds and scored visits.
        """
        periods = int(period.max()) + 1
        pairs, places = compact(period.astype(np.int64) * units + unit, periods * units)
        visits, found, scored = (sums_by(places, amount) for amount in amounts)
        return cls(pairs // units, pairs % units, visits, found, scored, periods).only(visits > 0)

    def only(self, pairs: Flags) -> "History":
        amounts = self.visits[pairs], self.found[pairs], self.scored[pairs]
        return History(self.period[pairs], self.unit[pairs], *amounts, self.periods)

    def since(self, first: int) -> "History":
        later = self.only(self.period >= first)
        return later._replace(period=later.period - first, periods=self.periods - first)

    @property
    def traffic(self) -> Floats:
        """(periods,): all visits."""
        return sums_by(self.period, self.visits, self.periods)

    def first_seen(self, units: int) -> Integers:
        """(units,): the period of each one's first visit, or `periods` if it had none."""
        first = np.full(units, self.periods)
        np.minimum.at(first, self.unit, self.period)
        return first

    def last_seen(self, units: int) -> Integers:
        """(units,): the period of each one's last visit, or −1 if it had none."""
        last = np.full(units, -1)
        np.maximum.at(last, self.unit, self.period)
        return last


class Openings(NamedTuple):
    """Arrays are (units,). A unit is open from period `start` until just before period `end`."""

    fair: Floats
    start: Integers
    end: Integers

    def since(self, first: int) -> "Openings":
        return Openings(self.fair, (self.start - first).clip(0), (self.end - first).clip(0))

    def still_open(self, periods: int) -> Flags:
        flags: Flags = (self.end == periods) & (self.start < self.end) & (self.fair > 0)
        return flags

    def open_share(self, periods: int) -> Floats:
        """(periods,): the fair shares of the units that are open, summed."""
        opening = sums_by(self.start, self.fair, periods + 1)
        closing = sums_by(self.end, self.fair, periods + 1)
        share: Floats = (opening - closing).cumsum()[:periods].clip(1e-12)
        return share

    def due(self, amounts: Floats) -> Floats:
        """(periods,) → (units,): each one's fair part of the amounts, while it is open."""
        so_far = np.append(0, (amounts / self.open_share(len(amounts))).cumsum())
        part: Floats = self.fair * (so_far[self.end] - so_far[self.start])
        return part
