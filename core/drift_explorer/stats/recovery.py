"""How much of an oracle's gain a policy recovers: a ratio of sums over independent groups."""

import math
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Array, Floats, Integers
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats import bootstrap
from drift_explorer.stats.intervals import Interval, around, finite
from drift_explorer.stats.quantiles import TAIL, normal, student
from drift_explorer.stats.variances import influences

FEW_GROUPS = 20
ROUNDING = 1e-9  # shares that differ by less are equal
UNSEEN_EVENTS = 3  # the rule of three: with so many expected, none is seen one time in twenty


class Ratios(NamedTuple):
    interval: Interval
    dropped: Integers  # resamples whose denominator was not positive


def ratios(
    numerators: Floats, denominators: Floats, method: str, random: np.random.Generator
) -> Ratios:
    """Σ numerator / Σ denominator, from group sums of shape (ratios, groups).

    It is NaN unless the denominator is positive, and an unbounded interval is NaN too.
    """
    value = _ratio_of_sums(numerators, denominators)
    low = high = np.full_like(value, np.nan)
    dropped = np.zeros(len(value), int)
    if numerators.shape[-1] > 1 and method == "analytic":
        low, high = _fieller_bounds(value, numerators, denominators)
    elif numerators.shape[-1] > 1:
        resampled = resampled_ratios(numerators, denominators, random)
        dropped = np.isnan(resampled).sum(axis=0)
        low, high = resampled_bounds(resampled)
    return Ratios(Interval(value, low, high), dropped)


def joint_ratios(numerators: Floats, denominators: Floats, among: int) -> Interval:
    """The ratios, with intervals so wide that `among` of them all hold at once (Bonferroni)."""
    value = _ratio_of_sums(numerators, denominators)
    if numerators.shape[-1] == 1:
        return Interval.without_bounds(value)
    return Interval(value, *_fieller_bounds(value, numerators, denominators, TAIL / among))


def _ratio_of_sums(numerators: Floats, denominators: Floats) -> Floats:
    total = denominators.sum(axis=-1)
    value: Floats = numerators.sum(axis=-1) / np.where(total > 0, total, np.nan)
    return value


def _fieller_bounds(
    value: Floats, numerators: Floats, denominators: Floats, tail: float = TAIL
) -> tuple[Floats, Floats]:
    """Fieller's bounds: of every R for which t allows mean(numerator − R · denominator) = 0."""
    groups = numerators.shape[-1]
    mean = denominators.mean(axis=-1)
    # Solved for R − value, which keeps its digits when the interval is narrow.
    residual = numerators - value[:, None] * denominators
    spread = denominators - mean[:, None]
    scale = student(groups - 1, tail) ** 2 / (groups * (groups - 1))
    square = mean**2 - scale * (spread * spread).sum(axis=-1)
    square[square <= 0] = np.nan  # the denominator may be 0, so the ratio may be anything
    linear = scale * (residual * spread).sum(axis=-1)
    reach = np.sqrt(linear**2 + square * scale * (residual * residual).sum(axis=-1))
    return value - (linear + reach) / square, value - (linear - reach) / square


def widen_for_few_wins(
    recovery: Estimate, gains: Floats, oracle_gains: Floats, tail: float = TAIL
) -> Estimate:
    """A recovery's interval, widened where its groups may agree only by luck. Both are (groups,).

    Fieller's interval goes by the spread that was seen, so six wins out of six give it no width.
    Where every group is a win or a miss of one size, this gives about Wilson's interval.
    """
    if recovery.value is None or recovery.low is None or recovery.high is None:
        return recovery
    # Kish's count of the groups that hold the oracle's gain.
    at_stake = float(oracle_gains.sum() ** 2 / np.square(oracle_gains).sum())
    is_all_or_nothing = recovery.high - recovery.low < ROUNDING or bool(
        ((gains == 0) | (gains == oracle_gains) | (oracle_gains == 0)).all()
    )
    padding = normal(tail) ** 2 / at_stake
    low, high = recovery.low, recovery.high
    if is_all_or_nothing or 2 * at_stake < len(gains):
        low = min(low, recovery.value - _score_reach(recovery.value, recovery.value - low, padding))
    if is_all_or_nothing:
        high = max(
            high, recovery.value + _score_reach(1 - recovery.value, high - recovery.value, padding)
        )
    return Estimate(recovery.value, low, high)


def _score_reach(distance: float, plain_reach: float, padding: float) -> float:
    """How far a score interval reaches towards an end of the scale, which lies at this distance.

    Had a share s of the groups lain at that end, the mean would move by s · distance. The test
    rejects once that move, squared, exceeds (1 − s) · (plain_reach² + padding · s · distance²).
    """
    if distance <= 0:
        return 0.0
    square = distance**2 * (1 + padding)
    linear = plain_reach**2 - padding * distance**2
    share = (math.sqrt(linear**2 + 4 * square * plain_reach**2) - linear) / (2 * square)
    return share * distance


def mean_of_rows(sums: Floats, sizes: Floats) -> tuple[float, float]:
    """The mean of all rows, and its standard error by the jackknife, or NaN. From (groups,)."""
    mean = float(sums.sum() / sizes.sum())
    if len(sums) == 1:
        return mean, math.nan
    return mean, math.sqrt(np.square(influences(sums, sizes)).sum())


def resampled_ratios(
    numerators: Floats, denominators: Floats, random: np.random.Generator
) -> Floats:
    """(resamples, ratios): the ratios of whole groups that are resampled from (ratios, groups)."""
    sums = bootstrap.resampled_sums(np.vstack([numerators, denominators]).T, random)
    above, below = np.split(sums, 2, axis=1)
    return above / np.where(below > 0, below, np.nan)


def resampled_bounds(resampled: Floats) -> tuple[Floats, Floats]:
    """The 95% bounds of the resamples that are not NaN; none if the NaN could fill a tail."""
    kept = len(resampled) - np.isnan(resampled).sum(axis=0)
    ranks = np.rint(np.outer([TAIL, 1 - TAIL], kept - 1)).astype(np.intp)
    bounds = np.take_along_axis(np.sort(resampled, axis=0), ranks, axis=0)
    bounds[:, kept < (1 - TAIL) * len(resampled)] = np.nan
    return bounds[0], bounds[1]


def ratio_differences(
    numerators: Floats, denominators: Floats, pairs: list[tuple[int, int]]
) -> Interval:
    """For each pair, its first ratio minus its second, from (ratios, groups) on the same groups."""
    first, second = np.transpose(pairs)
    value = _ratio_of_sums(numerators, denominators)
    groups = numerators.shape[-1]
    gap = value[first] - value[second]
    if groups == 1:
        return Interval.without_bounds(gap)
    # The jackknife: each ratio again without each group.
    above = numerators.sum(axis=-1, keepdims=True) - numerators
    below = denominators.sum(axis=-1, keepdims=True) - denominators
    without = above / np.where(below > 0, below, np.nan)
    error = (without[first] - without[second]).std(axis=-1) * math.sqrt(groups - 1)
    return around(gap, error, groups - 1)


def group_sums(values: Array, groups: Integers, count: int) -> Floats:
    """(rows, groups): each group's sum, from (rows, states)."""
    return np.stack([np.bincount(groups, row, count) for row in values])


def gains_over_mix(costs: Floats, picks: Integers) -> Floats:
    """(rows,): what the picks save against random ones in their shares.

    `costs` is (actions, rows). The last term sums to nothing. It carries the error of the shares,
    which come from these rows.
    """
    shares = np.bincount(picks, minlength=len(costs)) / len(picks)
    means = costs.mean(axis=1)
    own = costs[picks, np.arange(len(picks))]
    gains: Floats = shares @ costs - own + (means[picks] - shares @ means)
    return gains


def worst_5(costs: Floats) -> Floats:
    """The mean of the highest twentieth along the last axis."""
    count = math.ceil(costs.shape[-1] / 20)
    worst: Floats = np.partition(costs, -count, axis=-1)[..., -count:].mean(axis=-1)
    return worst


def few_groups(groups: int, method: str) -> list[Caution]:
    """A warning, if the groups are too few to trust an interval."""
    if groups >= FEW_GROUPS:
        return []
    remedy = "the bootstrap's intervals are too narrow; --interval analytic is safer"
    consequence = remedy if method == "bootstrap" else "one odd group can decide an interval"
    return [Caution("few_groups", f"With only {groups} independent groups, {consequence}.")]


def most_influential(numerators: Floats, denominators: Floats) -> tuple[int, float | None]:
    """The group whose removal moves the ratio most, and the ratio without it. From (groups,)."""
    above, below = numerators.sum(), denominators.sum()
    without = (above - numerators) / np.where(below > denominators, below - denominators, np.nan)
    group = int(np.nan_to_num(np.abs(without - above / below), nan=np.inf).argmax())
    return group, finite(without[group])
