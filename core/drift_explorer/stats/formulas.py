"""Statistics that are no mean of rows, each with what every row adds to its error."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.stats.quantiles import Z

FEWEST_OF_A_CLASS = 10  # with fewer, or with fewer rows beyond a percentile, no interval covers
FEWEST_BEYOND = 5
# A few badly ranked rows carry most of an AUC's error, and a small sample often has none of them.
# This over (rows of the rarer class)^1.5 stands in for them. It was set by the cover in simulation.
UNSEEN_RANKS = 1.4


class Linearised(NamedTuple):
    """A statistic that is, to first order, `value` plus the mean of its rows' `influences`."""

    value: float  # NaN where the rows do not define it
    influences: Floats  # (rows,), with a mean of 0
    step: float  # what one row can change, which is noise even where no row shows any
    is_thin: bool = False  # too few rows decide it for an interval


def f1(truth: Floats, guess: Floats) -> Linearised:
    """The harmonic mean of precision and recall. Both arrays hold 0 or 1."""
    hits, marked = truth * guess, truth + guess
    if not marked.any():
        return Linearised(math.nan, hits, 0.0, is_thin=True)
    value = float(2 * hits.sum() / marked.sum())
    influences = (2 * hits - value * marked) / marked.mean()
    return Linearised(value, influences, 1 / marked.sum(), truth.sum() < FEWEST_OF_A_CLASS)


def auc(truth: Floats, score: Floats) -> Linearised:
    """The chance that a positive outranks a negative, with DeLong's (1988) placements."""
    positives, negatives = float(truth.sum()), float(len(truth) - truth.sum())
    if not positives or not negatives:
        return Linearised(math.nan, truth, 0.0, is_thin=True)
    placements = _placements(truth, score)
    value = float(placements @ truth / positives)
    influences = (placements - value) * len(truth) / np.where(truth == 1, positives, negatives)
    rarer = min(positives, negatives)
    return Linearised(value, influences, UNSEEN_RANKS / rarer**1.5, rarer < FEWEST_OF_A_CLASS)


def _placements(truth: Floats, score: Floats) -> Floats:
    """For each row, the share of the other class that it is rightly ranked against."""
    is_known = ~np.isnan(truth + score)
    is_positive = is_known & (truth == 1)
    _, rank = np.unique(score, return_inverse=True)
    positives, negatives = (
        np.bincount(rank, is_positive),
        np.bincount(rank, is_known & ~is_positive),
    )
    negatives_below = (negatives.cumsum() - negatives / 2) / max(negatives.sum(), 1)
    positives_above = 1 - (positives.cumsum() - positives / 2) / max(positives.sum(), 1)
    placements = np.where(is_positive, negatives_below[rank], positives_above[rank])
    return np.where(is_known, placements, np.nan)


def percentile(values: Floats, *, share: float) -> Linearised:
    """The value that this share of the rows lies below, with the slope of Woodruff (1952)."""
    rows = len(values)
    reach = Z * math.sqrt(share * (1 - share) / rows)
    shares = max(share - reach, 0.0), share, min(share + reach, 1.0)
    low, value, high = np.quantile(values, shares).tolist()
    slope = (high - low) / (shares[2] - shares[0])
    beyond = (values > value).astype(float)
    step = slope / rows
    if np.count_nonzero(values == value) > 1 + reach * rows / 2:
        # On a coarse scale it moves by whole marks, whatever the other plan does.
        step = max(step, max(high - value, value - low) / Z)
    is_thin = rows * min(share, 1 - share) < FEWEST_BEYOND - 1e-9
    return Linearised(value, slope * (beyond - beyond.mean()), step, is_thin)


def _guess_for(first: Floats, side: int) -> Floats:
    return first if side > 0 else 1 - first


def _rank_for(first: Floats, side: int) -> Floats:
    return np.where(first == 1, side * np.inf, -side * np.inf)


def _end_for(first: Floats, side: int) -> Floats:
    return np.full(len(first), np.nanmax(first) if side > 0 else np.nanmin(first))


def _is_right(truth: Floats, guess: Floats) -> Floats:
    return 1 - np.abs(truth - guess)


def _as_it_is(values: Floats) -> Floats:
    return values


class Formula(NamedTuple):
    """Its functions take one array for each column, of which the last is the plan's own."""

    linearised: Callable[..., Linearised]
    row_scores: Callable[..., Floats]  # they rise with the statistic, and say which items moved
    # From the first column: the last column that would raise it most (1), or lower it most (−1).
    extremes: Callable[[Floats, int], Floats]
    binary: tuple[bool, ...]  # for each column, whether it must hold 0 or 1
    direction: int = 0  # 1 if higher is better whatever the columns hold


F1 = Formula(f1, _is_right, _guess_for, (True, True), 1)
AUC = Formula(auc, _placements, _rank_for, (True, False), 1)


def percentile_at(share: float) -> Formula:
    return Formula(partial(percentile, share=share), _as_it_is, _end_for, (False,))
