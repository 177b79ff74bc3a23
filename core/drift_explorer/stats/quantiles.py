"""Quantiles that intervals need. Importing scipy for them would double the start-up time."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)


@cache
def student(degrees: int) -> float:
    """The 97.5th percentile of Student's t."""
    if degrees > 100:  # Abramowitz and Stegun 26.7.5; the error is below 1e-9 here
        terms = (
            (Z**3 + Z) / 4,
            (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
            (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
            (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
        )
        return Z + sum(term / degrees**power for power, term in enumerate(terms, 1))
    low, high = 0.0, math.pi / 2
    for _ in range(52):
        angle = (low + high) / 2
        low, high = (angle, high) if _central(angle, degrees) < 1 - 2 * TAIL else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _central(angle: float, degrees: int) -> float:
    """P(|t| < √degrees · tan(angle)), by Abramowitz and Stegun 26.7.3 and 26.7.4."""
    odd = degrees % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total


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
