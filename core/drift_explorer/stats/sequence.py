"""A confidence sequence: intervals for a mean that hold after every pair, all at once.

It is Lai's (1976) normal mixture of t statistics, as Wang and Ramdas (2023) write it. It needs no
known variance, and whoever watches it may stop whenever they like.
"""

import math

from drift_explorer.stats.quantiles import TAIL, student_tail

PRECISION = 0.25  # of the mixture: it expects an effect of about two standard deviations
LEAST_TAIL = 1e-12  # below it, Student's quantile has lost its digits


def reach_in_errors(pairs: int, tail: float = TAIL) -> float:
    """The half-width after so many pairs, in standard errors. With too few, it is endless."""
    weight = pairs + PRECISION
    root = ((2 * tail) ** 2 * PRECISION / weight) ** (1 / pairs)
    divisor = weight * root - PRECISION
    if divisor <= 0:
        return math.inf
    return math.sqrt(weight * (1 - root) * (pairs - 1) / divisor)


def watched_tail(pairs: int, tail: float = TAIL) -> float:
    """The tail at which Student's interval is as wide as the sequence; 0 where that is endless.

    With 0 pairs nobody watched, and `tail` stays as it is.
    """
    if not pairs:
        return tail
    reach = reach_in_errors(pairs, tail)
    if math.isinf(reach):
        return 0.0
    equivalent = student_tail(pairs - 1, reach)
    return equivalent if equivalent >= LEAST_TAIL else 0.0
