"""The arithmetic of visits spread over units. Arrays are (units,)."""

import numpy as np
from numpy.typing import ArrayLike

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.stats.intervals import Interval, poisson, wilson

STARVED = 0.25  # of a fair share
ENOUGH_FINDS = 100


def rates(found: ArrayLike, visits: ArrayLike, counts: bool) -> Interval:
    """Finds per visit. `counts` is true where one visit can find several."""
    found, visits = np.asarray(found), np.asarray(visits)
    return poisson(found, visits) if counts else wilson(found, visits)


def starved(visits: Floats, fair: Floats) -> Flags:
    short: Flags = visits < STARVED * fair * visits.sum()
    return short


def effective_units(visits: Floats) -> float:
    return float(1 / np.square(visits / visits.sum()).sum())


def shrunk(found: Floats, visits: Floats, counts: bool) -> Floats:
    """Each rate, drawn toward the common one as far as its luck could explain the gap.

    The spread of the true rates is DerSimonian and Laird's (1986) estimate.
    """
    seen, pooled = visits > 0, found.sum() / visits.sum()
    noise = pooled if counts else pooled * (1 - pooled)  # the variance of one visit
    own = found / np.where(seen, visits, 1)
    if not noise or seen.sum() < 2:
        return np.full(len(found), pooled)
    excess = (visits * (own - pooled) ** 2).sum() - noise * (seen.sum() - 1)
    spread = max(0.0, excess / (visits.sum() - np.square(visits).sum() / visits.sum()))
    weights = visits / (noise + spread * visits)
    common = (weights * own).sum() / weights.sum()
    result: Floats = common + spread * weights * (own - common)
    return result


def plan(rates: Floats, fair: Floats, total: int, floor: float) -> Integers:
    """Whole visits that sum to `total`, by largest remainders."""
    rest = rates / rates.sum() if rates.any() else fair
    exact = total * (floor * fair + (1 - floor) * rest)
    whole: Integers = np.floor(exact + 1e-9).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: total - whole.sum()]] += 1
    return whole


def under_even_visits(found: Floats, visits: Floats, chances: Floats, counts: bool) -> Interval:
    """The self-normalised rate, from arrays with a place for each row of the log.

    Its interval is that of an even sample which would be as precise. Where the finds are too few
    to give the variance, that sample is no larger than Kish's effective size.
    """
    weights = chances.min() / chances
    effort = (weights * visits).sum()
    rate = (weights * found).sum() / effort
    size = effort**2 / (weights**2 * visits).sum()
    squares = found if counts else found * (1 - rate) ** 2 + (visits - found) * rate**2
    if variance := (weights**2 * squares).sum() / effort**2:
        measured = (rate if counts else rate * (1 - rate)) / variance
        size = measured if measured * rate >= ENOUGH_FINDS else min(size, measured)
    return rates(rate * size, size, counts)
