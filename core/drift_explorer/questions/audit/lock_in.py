"""Lock-in: units that could well be better are kept short of visits.

It has two marks: the same leaders persist, or many units are abandoned.
"""

import math
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, sums_by
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.stats.allocation import STARVED, rates

FEWEST_PERIODS = 4
PERSISTENT = 0.8
REGULAR = 0.25  # of the later periods
ABANDONED = 0.3  # of the units that even visits would have reached
BEYOND_LUCK = 3  # standard deviations
UNLIKELY_MISS = 0.05
REPLACED = 0.5  # newcomers for each unit that has gone, where it is turnover


class LockIn(NamedTuple):
    """Arrays are (units,)."""

    leaders: Flags
    doubted: Flags  # starved or abandoned, and perhaps better than those that are visited
    measured: Flags  # still visited regularly
    unvisited: Flags  # open in the later half, and never visited in it
    unvisited_if_even: float  # how many of them even visits would leave
    turnover: bool  # newcomers took the place of many units, which may have closed


def lock_in(history: History, openings: Openings, listed: Flags, counts: bool) -> LockIn:
    """`listed` units are open when `openings` says. Another may have opened when first seen."""
    units, half = len(listed), history.periods // 2
    found = sums_by(history.unit, history.found, units)
    visits = sums_by(history.unit, history.visits, units)
    ceiling = np.where(visits > 0, rates(found, visits, counts).high, np.inf)
    newcomers = ~listed & _came_late(history, openings)
    start = np.where(newcomers, history.first_seen(units), openings.start)
    openings = openings._replace(start=start)
    still_open = (openings.end == history.periods) & (start < openings.end) & (openings.fair > 0)

    later, open_later = history.since(half), openings.since(half)
    recent = sums_by(later.unit, later.visits, units)
    measured = np.bincount(later.unit, minlength=units) >= REGULAR * later.periods
    unvisited = still_open & (recent == 0)
    missed = _chance_of_no_visit(later, open_later)[still_open]
    abandoned = _many_abandoned(int(unvisited.sum()), missed)

    def could_beat(others: Flags) -> Flags:
        return np.greater(ceiling, float(found[others].sum() / visits[others].sum()))

    def replaced(gone: Flags) -> bool:
        return bool(gone.any() and newcomers.sum() >= REPLACED * gone.sum())

    starved = still_open & (recent < STARVED * open_later.due(later.traffic))
    leaders = _lone_leader(later, openings.fair)
    if not leaders.any():
        # Two or three periods would make a set by chance, so then all count.
        span = (later, open_later) if later.periods >= FEWEST_PERIODS else (history, openings)
        leaders = _leading_set(*span)
        # When some units close, all that stay are above their fair share.
        if replaced(starved & ~measured):
            leaders = np.zeros(units, bool)
    doubted = np.zeros(units, bool)
    if leaders.any():
        doubted = starved & ~leaders & could_beat(leaders)
    turnover = False
    if abandoned and recent.any() and not doubted.any():
        leaders = np.zeros(units, bool)
        doubted = unvisited & could_beat(recent > 0)
        turnover = bool(doubted.any()) and replaced(unvisited)
    return LockIn(leaders, doubted, measured, unvisited, float(missed.sum()), turnover)


def _reach(history: History, openings: Openings) -> Floats:
    """(units,): the chance of a visit in one open period, were the visits even.

    It counts the units that a period visits and not its visits, since these may come in clumps.
    """
    visited = np.bincount(history.period, minlength=history.periods).astype(float)
    reach: Floats = openings.due(visited) / (openings.end - openings.start).clip(1)
    return reach.clip(0, 1)


def _chance_of_no_visit(history: History, openings: Openings) -> Floats:
    return (1 - _reach(history, openings)) ** (openings.end - openings.start)


def _came_late(history: History, openings: Openings) -> Flags:
    """First visited so late that even visits would hardly have missed it until then."""
    first = history.first_seen(len(openings.fair))
    missed = (1 - _reach(history, openings)) ** first
    late: Flags = (missed < UNLIKELY_MISS) & (first < history.periods)
    return late


def _many_abandoned(unvisited: int, missed: Floats) -> bool:
    """`missed` is each open unit's chance to go unvisited under even visits."""
    excess, reachable = unvisited - missed.sum(), len(missed) - missed.sum()
    luck = math.sqrt((missed * (1 - missed)).sum())
    return bool(excess >= ABANDONED * reachable and excess > BEYOND_LUCK * luck)


def _lone_leader(later: History, fair: Floats) -> Flags:
    """The unit that nearly always has the most visits for its size, if there is one."""
    pressure = later.visits / fair[later.unit]
    by_rank = np.lexsort((-pressure, later.period))
    period, unit, pressure = later.period[by_rank], later.unit[by_rank], pressure[by_rank]
    rank = np.arange(len(period)) - np.searchsorted(period, period)
    tied = np.zeros(len(period), bool)
    tied[:-1] = (period[1:] == period[:-1]) & (pressure[1:] == pressure[:-1])
    leads = np.bincount(unit[(rank == 0) & ~tied], minlength=len(fair))
    return leads >= PERSISTENT * later.periods


def _leading_set(span: History, openings: Openings) -> Flags:
    """Units that are nearly always above a fair share, if they hold nearly all the visits."""
    to_share = span.traffic / openings.open_share(span.periods)
    favoured = span.visits > (1 + 1e-9) * openings.fair[span.unit] * to_share[span.period]
    periods_favoured = np.bincount(span.unit[favoured], minlength=len(openings.fair))
    steady = periods_favoured >= PERSISTENT * span.periods
    held = span.visits[steady[span.unit]].sum()
    leaders: Flags = steady & (held >= PERSISTENT * span.visits.sum())
    return leaders
