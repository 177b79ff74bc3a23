"""Lock-in: the same leaders persist, and a starved unit could well be better than they are."""

from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.logs.reading.labels import compact
from drift_explorer.stats.allocation import rates, starved

FEWEST_PERIODS = 4
PERSISTENT = 0.8
REGULAR = 0.25  # of the later periods


class History(NamedTuple):
    """Visits by period and unit, with a place for each pair that has any."""

    period: Integers
    unit: Integers
    visits: Floats
    periods: int

    @classmethod
    def of(cls, period: Integers, unit: Integers, made: Floats, units: int) -> "History":
        busy = made > 0
        size = (int(period.max()) + 1) * units
        pairs, places = compact(period[busy].astype(np.int64) * units + unit[busy], size)
        return cls(pairs // units, pairs % units, sums_by(places, made[busy]), size // units)

    def since(self, first: int) -> "History":
        later = self.period >= first
        return History(
            self.period[later] - first, self.unit[later], self.visits[later], self.periods - first
        )


class LockIn(NamedTuple):
    """Each is (units,)."""

    leaders: Flags
    doubted: Flags  # starved, and perhaps better than the leaders
    measured: Flags  # still visited regularly


def lock_in(history: History, found: Floats, visits: Floats, fair: Floats, counts: bool) -> LockIn:
    later, units = history.since(history.periods // 2), len(fair)
    recent = sums_by(later.unit, later.visits, units)
    leaders = _lone_leader(later, fair)
    if not leaders.any():  # two or three periods would make a set by chance, so then all count
        leaders = _leading_set(later if later.periods >= FEWEST_PERIODS else history, fair)
    doubted = np.zeros(units, bool)
    if leaders.any():
        ceiling = np.where(visits > 0, rates(found, visits, counts).high, np.inf)
        doubted = (
            starved(recent, fair)
            & ~leaders
            & (ceiling > found[leaders].sum() / visits[leaders].sum())
        )
    return LockIn(
        leaders, doubted, np.bincount(later.unit, minlength=units) >= REGULAR * later.periods
    )


def _lone_leader(later: History, fair: Floats) -> Flags:
    """The unit that nearly always has the most visits for its size, if there is one."""
    pressure = later.visits / fair[later.unit]
    by_rank = np.lexsort((-pressure, later.period))
    period, unit, pressure = later.period[by_rank], later.unit[by_rank], pressure[by_rank]
    rank = np.arange(len(period)) - np.searchsorted(period, period)
    tied = np.append((period[1:] == period[:-1]) & (pressure[1:] == pressure[:-1]), False)
    leads = np.bincount(unit[(rank == 0) & ~tied], minlength=len(fair))
    return leads >= PERSISTENT * later.periods


def _leading_set(span: History, fair: Floats) -> Flags:
    """Units that are nearly always above a fair share, if they hold nearly all the visits."""
    favoured = span.visits > fair[span.unit] * np.bincount(span.period, span.visits)[span.period]
    steady = np.bincount(span.unit[favoured], minlength=len(fair)) >= PERSISTENT * span.periods
    held = span.visits[steady[span.unit]].sum()
    leaders: Flags = steady & (held >= PERSISTENT * span.visits.sum())
    return leaders
