"""Who was visited when, and who could have been."""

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
    periods: int

    @classmethod
    def of(
        cls, period: Integers, unit: Integers, made: Floats, found: Floats, units: int
    ) -> "History":
        """From arrays with a place for each row of the log."""
        periods = int(period.max()) + 1
        busy = made > 0
        if not busy.all():
            period, unit, made, found = period[busy], unit[busy], made[busy], found[busy]
        pairs, places = compact(period.astype(np.int64) * units + unit, periods * units)
        totals = sums_by(places, made), sums_by(places, found)
        return cls(pairs // units, pairs % units, *totals, periods)

    def only(self, pairs: Flags) -> "History":
        parts = self.period[pairs], self.unit[pairs], self.visits[pairs], self.found[pairs]
        return History(*parts, self.periods)

    def since(self, first: int) -> "History":
        later = self.only(self.period >= first)
        return later._replace(period=later.period - first, periods=self.periods - first)

    @property
    def traffic(self) -> Floats:
        """(periods,): all visits."""
        return sums_by(self.period, self.visits, self.periods)

    def first_seen(self, units: int) -> Integers:
        """(units,): `periods` for one that was never visited."""
        first = np.full(units, self.periods)
        np.minimum.at(first, self.unit, self.period)
        return first


class Openings(NamedTuple):
    """Arrays are (units,). A unit is open from period `start` until just before period `end`."""

    fair: Floats
    start: Integers
    end: Integers

    def since(self, first: int) -> "Openings":
        return Openings(self.fair, (self.start - first).clip(0), (self.end - first).clip(0))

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
