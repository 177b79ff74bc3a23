"""The arithmetic of visits spread over units. Arrays are (units,)."""

import numpy as np
from numpy.typing import ArrayLike

from drift_explorer.arrays import Floats, Integers
from drift_explorer.stats.intervals import Interval, poisson, wilson

STARVED = 0.25  # of a fair share


def rate_intervals(found: ArrayLike, visits: ArrayLike, counts: bool) -> Interval:
    """Finds per visit. `counts` is true where one visit can find several."""
    found, visits = np.asarray(found), np.asarray(visits)
    return poisson(found, visits) if counts else wilson(found, visits)


def divergence(rate: ArrayLike, expected: ArrayLike, counts: bool = False) -> Floats:
    """The log-likelihood ratio, for each trial, of a rate against the one that was expected."""

    def term(seen: Floats, due: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.where(seen <= 0, 0, seen * np.log(seen / due.clip(0)))

    seen, due = np.asarray(rate, float), np.asarray(expected, float)
    rest = due - seen if counts else term(1 - seen, 1 - due)
    total: Floats = (term(seen, due) + rest).clip(0)
    return total


def surprise(count: ArrayLike, draws: ArrayLike, chance: ArrayLike) -> Floats:
    """How far a binomial count is above its mean, or below it if negative.

    Luck goes so far at most exp(−|surprise|) of the time (Chernoff). No draws give NaN.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        rate = np.divide(count, draws)
        signed: Floats = np.sign(rate - np.asarray(chance)) * divergence(rate, chance) * draws
    return signed


def effective_units(visits: Floats) -> float:
    """How many evenly visited units would be as spread: 1 / Σ share²."""
    return float(1 / np.square(visits / visits.sum()).sum())


def shrunk_rates(found: Floats, visits: Floats, counts: bool) -> Floats:
    """Each rate, drawn toward the common one as far as its luck could explain the gap.

    Arrays may also be (units, runs). The spread of the true rates is DerSimonian and Laird's
    (1986) estimate.
    """
    seen, total = visits > 0, visits.sum(axis=0)
    own = found / np.where(seen, visits, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        pooled = np.nan_to_num(found.sum(axis=0) / total)
        noise = pooled if counts else pooled * (1 - pooled)  # the variance of one visit
        excess = (visits * (own - pooled) ** 2).sum(axis=0) - noise * (seen.sum(axis=0) - 1)
        spread = (excess / (total - np.square(visits).sum(axis=0) / total)).clip(0)
        weights = visits / (noise + spread * visits)
        common = (weights * own).sum(axis=0) / weights.sum(axis=0)
        drawn_in = common + spread * weights * (own - common)
    rates: Floats = np.where((noise > 0) & (seen.sum(axis=0) > 1), drawn_in, pooled)
    return rates


def planned_shares(merits: Floats, fair: Floats, least: Floats) -> Floats:
    """Each unit's share of a plan: `least`, and the rest by fair shares times merits.

    Arrays may also be (units, runs).
    """
    wanted = fair * np.where(merits.any(axis=0), merits, 1)
    shares: Floats = least + (1 - least.sum(axis=0)).clip(0) * wanted / wanted.sum(axis=0)
    return shares


def draw_visits(shares: Floats, total: int, random: np.random.Generator) -> Integers:
    """Whole visits that sum to `total`. Each unit gets its share on average, rounded up or down.

    To round the same way each time would leave the same units out for ever, so the remainders are
    drawn: by systematic sampling, in a shuffled order.
    """
    exact = total * shares
    whole: Integers = np.floor(exact + 1e-9).astype(int)
    if left := total - int(whole.sum()):
        shuffled = random.permutation(len(shares))
        ends = (exact - whole).clip(0)[shuffled].cumsum()
        points = (random.random() + np.arange(left)) * ends[-1] / left
        np.add.at(whole, shuffled[np.searchsorted(ends, points)], 1)
    return whole
