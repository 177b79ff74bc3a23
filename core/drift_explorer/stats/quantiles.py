"""Quantiles that intervals need. Importing scipy.special would take longer than numpy does."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

TAIL = 0.025


def normal(tail: float) -> float:
    """The value that a standard normal exceeds with this chance."""
    return -NormalDist().inv_cdf(tail)


def normal_tail(value: float) -> float:
    """The chance that a standard normal exceeds this value."""
    return math.erfc(value / math.sqrt(2)) / 2


Z = NormalDist().inv_cdf(1 - TAIL)


def student(degrees: float, tail: float = TAIL) -> float:
    """The value that Student's t exceeds with this chance. Endless degrees give the normal."""
    if degrees > 100:
        return _student_by_series(degrees, tail)
    if tail >= 0.5:
        return 0.0
    if degrees == round(degrees):  # a closed form, on whose last digits saved results rest
        return _student_by_bisection(round(degrees), tail)
    return _student_by_newton(degrees, tail)


def student_tail(degrees: float, value: float) -> float:
    """The chance that Student's t exceeds this value, which is above 0."""
    log_density = _log_peak(degrees) - (degrees + 1) / 2 * math.log1p(value**2 / degrees)
    fraction = _beta_fraction(degrees / 2, degrees / (degrees + value**2))
    return fraction * value * math.exp(log_density) / degrees


def _log_peak(degrees: float) -> float:
    """The logarithm of Student's density at 0."""
    return (
        math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2) - math.log(math.pi * degrees) / 2
    )


def _student_by_series(degrees: float, tail: float) -> float:
    """Student's quantile, by a series around the normal's.

    Abramowitz and Stegun 26.7.5. Over 100 degrees, at the usual tail, it errs by under 1e-9.
    """
    z = Z if tail == TAIL else normal(tail)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term * (1 / degrees) ** power for power, term in enumerate(terms, 1))


@lru_cache(maxsize=1_000)
def _student_by_bisection(degrees: int, tail: float) -> float:
    """Student's quantile, for a whole number of degrees."""
    low, high = 0.0, math.pi / 2
    for _ in range(52):
        angle = (low + high) / 2
        if _central_chance(angle, degrees) < 1 - 2 * tail:
            low = angle
        else:
            high = angle
    return math.sqrt(degrees) * math.tan(low)


def _central_chance(angle: float, degrees: int) -> float:
    """P(|t| < √degrees · tan(angle)), by Abramowitz and Stegun 26.7.3 and 26.7.4."""
    is_odd = degrees % 2 == 1
    first_power = 1 if is_odd else 0
    term = math.cos(angle) ** first_power
    total = 0.0
    for power in range(first_power, degrees - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    if is_odd:
        return (angle + math.sin(angle) * total) * 2 / math.pi
    return math.sin(angle) * total


def _student_by_newton(degrees: float, tail: float) -> float:
    """Newton's method on the logarithms of the value and its tail, where the curve is concave."""
    log_peak = _log_peak(degrees)
    value, step = _student_by_series(max(degrees, 1), tail), math.inf
    while abs(step) > 1e-6:  # each step squares the error
        log_density = log_peak - (degrees + 1) / 2 * math.log1p(value**2 / degrees)
        ratio = _beta_fraction(degrees / 2, degrees / (degrees + value**2)) / degrees
        step = ratio * (log_density + math.log(ratio * value / tail))
        value *= math.exp(step)
    return value


def _beta_fraction(a: float, x: float) -> float:
    """The continued fraction of the incomplete beta Iₓ(a, ½), by Abramowitz and Stegun 26.5.8.

    With a = degrees / 2 and x = degrees / (degrees + t²), it is degrees × tail / (t × density).
    """
    upper, lower = 1.0, 1 / (1 - (a + 0.5) * x / (a + 1))  # Lentz's method
    fraction, change, m = lower, math.inf, 0
    while abs(change - 1) > 1e-14:
        m += 1
        even = m * (0.5 - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + m + 0.5) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            change = upper * lower
            fraction *= change
    return fraction


def binomial_range(trials: int, chance: float) -> tuple[int, int]:
    """The 2.5th and 97.5th percentiles of a binomial count, for a chance inside (0, 1)."""
    reach = 10 * math.sqrt(trials * chance * (1 - chance)) + 10
    first = max(0, int(trials * chance - reach))
    counts = np.arange(first, min(trials, int(trials * chance + reach)))
    steps = np.log((trials - counts) / (counts + 1) * chance / (1 - chance))
    log_mass = np.concatenate([[0.0], steps.cumsum()])
    below = np.exp(log_mass - log_mass.max()).cumsum()
    low, high = first + np.searchsorted(below / below[-1], [TAIL, 1 - TAIL])
    return int(low), int(high)
