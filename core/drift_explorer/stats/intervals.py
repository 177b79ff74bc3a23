"""95% intervals by formula. Each works on whole arrays; NaN means that the data cannot tell."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from drift_explorer.arrays import Array, Floats
from drift_explorer.result import Estimate, Estimates
from drift_explorer.stats.quantiles import TAIL, Z, student


class Interval(NamedTuple):
    """Values and their bounds, all of one shape."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def without_bounds(cls, value: Floats) -> "Interval":
        return cls(value, np.full_like(value, np.nan), np.full_like(value, np.nan))

    def estimate(self, index: int = 0) -> Estimate:
        return Estimate(*(finite(np.ravel(part)[index]) for part in self))

    def estimates(self) -> Estimates:
        return Estimates(*(finite_list(part) for part in self))


def finite(number: float) -> float | None:
    """The number, or None if it is NaN or infinite."""
    return float(number) if math.isfinite(number) else None


def finite_list(numbers: Array) -> list[float | None]:
    """The numbers as a list, with None for those that strict JSON cannot hold."""
    return [number if math.isfinite(number) else None for number in numbers.tolist()]


def wilson(successes: ArrayLike, trials: ArrayLike) -> Interval:
    """A rate, with Wilson's score interval."""
    count, size = np.asarray(successes, float), np.asarray(trials, float)
    with np.errstate(invalid="ignore", divide="ignore"):
        rate = count / size
        centre = (count + Z**2 / 2) / (size + Z**2)
        half = Z * np.sqrt(count * (1 - rate) + Z**2 / 4) / (size + Z**2)
    # At a rate of 0 or 1 a bound equals the rate, which rounding would miss.
    return Interval(rate, np.clip(centre - half, 0, rate), np.where(rate == 1, 1, centre + half))


def around(
    value: ArrayLike, error: ArrayLike, degrees: float = math.inf, tail: float = TAIL
) -> Interval:
    """The interval around a value with a standard error: by Student's t, or else normal."""
    quantile = student(degrees, tail) if degrees > 0 else math.nan
    centre, half = np.asarray(value, float), quantile * np.asarray(error, float)
    return Interval(centre, centre - half, centre + half)


def paired_rates(only_a: ArrayLike, only_b: ArrayLike, pairs: int, tail: float = TAIL) -> Interval:
    """The difference of two rates on the same runs (Bonett and Price, 2012).

    Unlike t on the differences, it keeps its width when few runs disagree.
    """
    a = (np.asarray(only_a) + 1) / (pairs + 2)
    b = (np.asarray(only_b) + 1) / (pairs + 2)
    _, low, high = around(a - b, np.sqrt((a + b - (a - b) ** 2) / (pairs + 2)), tail=tail)
    return Interval(np.subtract(only_a, only_b) / pairs, low.clip(-1, 1), high.clip(-1, 1))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b for independent estimates, from their own intervals (Zou and Donner, 2008)."""
    if a.value is None or b.value is None:
        return Estimate()
    gap = a.value - b.value
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Estimate(gap)
    below = math.hypot(a.value - a.low, b.high - b.value)
    above = math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(gap, gap - below, gap + above)


def poisson(count: ArrayLike, exposure: ArrayLike) -> Interval:
    """A count per unit of exposure, by Byar's approximation to the exact interval."""
    seen, size = np.asarray(count, float), np.asarray(exposure, float)

    def bound(events: Floats, z: float) -> Floats:
        end: Floats = events * (1 - 1 / (9 * events) + z / (3 * np.sqrt(events))) ** 3
        return end

    with np.errstate(invalid="ignore", divide="ignore"):
        low = np.where(seen > 0, bound(seen, -Z), 0).clip(0)  # a weighted count can be tiny
        return Interval(seen / size, low / size, bound(seen + 1, Z) / size)
