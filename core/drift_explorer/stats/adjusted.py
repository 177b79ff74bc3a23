"""Rates that can be compared although units were visited at other times, or for other cases."""

from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers, sums_by
from drift_explorer.stats.allocation import divergence

ENOUGH_FINDS = 100
MOST_SWEEPS = 300
SETTLED = 1e-10


class EquivalentSample(NamedTuple):
    """A rate, and the size of an even sample that would be as precise. Both are (units,).

    The rate is NaN where the log does not give one.
    """

    rate: Floats
    size: Floats

    @classmethod
    def of(cls, found: Floats, visits: Floats, dispersion: float) -> "EquivalentSample":
        """Plain rates, where `dispersion` visits say as much as one of an even sample."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return cls(found / visits, visits / dispersion)


def mean_rate(rates: EquivalentSample, weights: Floats) -> EquivalentSample:
    """The weighted mean of the rates that are known, in arrays of one place."""
    used = (weights > 0) & (rates.size > 0) & ~np.isnan(rates.rate)
    if not used.any():
        return EquivalentSample(np.array([np.nan]), np.zeros(1))
    shares = weights[used] / weights[used].sum()
    size = 1 / (shares**2 / rates.size[used]).sum()
    return EquivalentSample(np.array([shares @ rates.rate[used]]), np.array([size]))


def signed_log_ratio(rates: EquivalentSample, rival: EquivalentSample, counts: bool) -> Floats:
    """The log-likelihood ratio that each rate differs from the rival's; negative if it is lower."""
    with np.errstate(invalid="ignore", divide="ignore"):
        common = (rates.rate * rates.size + rival.rate * rival.size) / (rates.size + rival.size)
        own, other = (side.size * divergence(side.rate, common, counts) for side in (rates, rival))
        signed: Floats = np.sign(rates.rate - rival.rate) * (own + other)
    return signed


def weighted_sums(
    unit: Integers, found: Floats, visits: Floats, chances: Floats, units: int
) -> Floats:
    """(4, units): the sums of visits and finds, by their weights and then by the squares.

    The arguments are (rows,). A row whose chance is NaN has no weight.
    """
    weights = np.fmin.reduce(chances) / chances
    weights[np.isnan(weights)] = 0
    # A log may have millions of rows, and new memory costs more than the arithmetic.
    unit, part = unit.astype(np.intp, copy=False), np.empty_like(weights)

    def sums_weighted_by(scale: Floats) -> list[Floats]:
        return [sums_by(unit, np.multiply(scale, own, out=part), units) for own in (visits, found)]

    by_weights = sums_weighted_by(weights)
    weights *= weights
    by_squares = sums_weighted_by(weights)
    return np.stack([*by_weights, *by_squares])


def weighted_rates(sums: Floats, counts: bool) -> EquivalentSample:
    """The self-normalised rate for each column of `weighted_sums`.

    Where the finds are too few to give the variance, the size is at most Kish's effective one.
    """
    effort, finds, squared_visits, squared_found = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        rate = finds / effort
        kish = effort**2 / squared_visits
        if counts:
            squares, one_visit = squared_found, rate
        else:
            squares = squared_found * (1 - rate) ** 2 + (squared_visits - squared_found) * rate**2
            one_visit = rate * (1 - rate)
        measured = one_visit * effort**2 / squares
        enough = measured * rate >= ENOUGH_FINDS
    return EquivalentSample(rate, np.where(enough, measured, np.fmin(kish, measured)))


def rates_within_periods(
    period: Integers, unit: Integers, found: Floats, visits: Floats, units: int, counts: bool
) -> EquivalentSample:
    """Each unit's rate, had it been visited at the same times as the whole log.

    Arrays have a place for each pair of period and unit that has visits. A pair's rate is taken to
    be the unit's level times the period's season, so units are only compared within periods.
    """
    period_found, traffic = sums_by(period, found), sums_by(period, visits)
    if not period_found.any():
        return EquivalentSample(np.full(units, np.nan), np.zeros(units))
    level, season = _fit_levels_and_seasons(period, unit, found, visits, units)
    usual_season = (traffic * season).sum() / traffic.sum()
    rate = level * usual_season

    # Given each period's finds, a level is known by the share of them that went to the others.
    exposure = visits * season[period]
    own_share = _ratio(exposure * level[unit], period_found[period])
    weight = traffic * season / (traffic * season).sum()
    information = sums_by(unit, exposure * (1 - own_share), units)
    leverage = 1 - sums_by(unit, weight[period] * own_share, units)
    has_all_finds = np.abs(leverage) < 1e-9  # then there is no share to be unsure of
    of_level = np.where(has_all_finds, 0, usual_season * _ratio(leverage**2, information))
    of_seasons = rate * _ratio(weight**2, period_found).sum()
    size = _ratio(np.ones(units), of_level + of_seasons)
    accompanied = sums_by(unit, traffic[period] - visits, units) > 0
    informed = information > 1e-3 * sums_by(unit, exposure, units).clip(max=usual_season)
    compared = accompanied & (informed | has_all_finds)
    if not counts:
        compared &= size >= 0.5
        rate = rate.clip(max=1)
    return EquivalentSample(np.where(compared, rate, np.nan), size)


def fitted_finds(
    period: Integers, unit: Integers, found: Floats, visits: Floats, units: int
) -> Floats:
    """The finds of each pair, were its rate the unit's level times the period's season."""
    level, season = _fit_levels_and_seasons(period, unit, found, visits, units)
    finds: Floats = visits * level[unit] * season[period]
    return finds


def _fit_levels_and_seasons(
    period: Integers, unit: Integers, found: Floats, visits: Floats, units: int
) -> tuple[Floats, Floats]:
    """Levels (units,) and seasons (periods,) that give back every total of finds."""
    unit_found, period_found = sums_by(unit, found, units), sums_by(period, found)
    season: Floats = np.ones(len(period_found))
    for _ in range(MOST_SWEEPS):
        level = _ratio(unit_found, sums_by(unit, visits * season[period], units))
        before = season
        season = _ratio(period_found, sums_by(period, visits * level[unit]))
        if (np.abs(season - before) <= SETTLED * before).all():
            break
    return level, season


def _ratio(above: Floats, below: Floats) -> Floats:
    """The quotients, with 0 where there is nothing to divide by."""
    ratio: Floats = np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
    return ratio
