"""Variances that know how well they are known."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.stats.quantiles import TAIL, normal_tail

# The anytime interval is narrowest when the variance has grown to about 50 times the first step's.
PRIOR_STEPS = 6


class Variance(NamedTuple):
    value: float
    degrees: float = math.inf  # of freedom; endless where the variance was given

    @property
    def error(self) -> float:
        return math.sqrt(self.value)


def variance_of_sum(parts: Iterable[Variance]) -> Variance:
    """The variance of a sum of independent parts, with Welch and Satterthwaite's degrees."""
    parts = list(parts)
    total = math.fsum(part.value for part in parts)
    if not total:
        return Variance(0.0)
    doubt = math.fsum((part.value / total) ** 2 / part.degrees for part in parts)
    return Variance(total, 1 / doubt if doubt else math.inf)


def influences(sums: Floats, sizes: Floats) -> Floats:
    """Each cluster's part in the error of the mean of all rows: their squares sum to its variance.

    Both are (clusters,). This is the jackknife, which stays honest where one cluster is large.
    With clusters of one size it is t on their means.
    """
    rows, clusters = sizes.sum(), len(sizes)
    residuals = sums - sizes * (sums.sum() / rows)
    parts: Floats = residuals / (rows - sizes) * math.sqrt((clusters - 1) / clusters)
    return parts


def pass_rate_variance(rate: Floats, items: Floats) -> Floats:
    """The variance of a pass rate.

    It counts one more pass and one more failure, so that it is never 0 (Agresti and Caffo, 2000).
    """
    padded = (rate * items + 1) / (items + 2)
    variance: Floats = padded * (1 - padded) / (items + 2)
    return variance


def grain(values: Floats) -> float:
    """The smallest gap between distinct values, or 0: how finely they were written."""
    gaps = np.diff(np.unique(values))
    gaps = gaps[gaps > 1e-9 * np.abs(values).max(initial=0)]
    return float(gaps.min()) if gaps.size else 0.0


def anytime_tail(variance: float, first_variance: float) -> float:
    """The tail at which the interval of a running sum holds at all times at once.

    It is Robbins's (1970) normal mixture, ±√((V + ρ) ln((V + ρ) / (ρ α²))).
    """
    if not variance or not first_variance:
        return TAIL
    prior = PRIOR_STEPS * first_variance
    both = variance + prior
    reach = math.sqrt(both * math.log(both / (prior * (2 * TAIL) ** 2)))
    return max(normal_tail(reach / math.sqrt(variance)), 1e-15)


def crossed_variance(items: Variance, runs: Variance, both: float) -> Variance:
    """The variance of the mean of a table of items by runs, from those of its two margins.

    `both` is the residual's part, which each margin has counted.
    """
    value = max(items.value + runs.value - both, items.value, runs.value)
    doubt = items.value**2 / items.degrees + runs.value**2 / runs.degrees
    return Variance(value, max(value**2 / doubt, 1.0)) if doubt else Variance(value)
