"""What is true of the best of several estimates, given that it was picked for being the best.

This is the hybrid method of Andrews, Kitagawa and McCloskey (2024).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from drift_explorer.stats.quantiles import TAIL, normal_tail, student
from drift_explorer.stats.variances import Variance

SIMULTANEOUS = 0.005  # the chance spent on bounding all estimates at once
HALVINGS = 40


class Rival(NamedTuple):
    gap: float  # by which the winner leads it
    # How much that gap grows when the winner's estimate grows by 1: 1 − covariance / variance.
    slope: float


def value_and_floor(
    estimate: float, variance: Variance, error: float, rivals: Sequence[Rival]
) -> tuple[float, float]:
    """The winner's median-unbiased value, and the lower end of its 95% interval.

    `error` is the winner's standard error, widened as its own interval is.
    """
    # Between these, it would have won all the same.
    lowest = max((estimate - gap / slope for gap, slope in rivals if slope > 0), default=-math.inf)
    highest = min((estimate - gap / slope for gap, slope in rivals if slope < 0), default=math.inf)
    tail = SIMULTANEOUS / (2 * (len(rivals) + 1))
    reach = max(student(variance.degrees, tail) * variance.error, student(math.inf, tail) * error)

    def chance_of_more(truth: float) -> float:
        low, high = max(lowest, truth - reach), min(highest, truth + reach)
        start, at, end = (normal_tail((point - truth) / error) for point in (low, estimate, high))
        return (at - end) / (start - end) if start > end else 1.0

    def truth_with(chance: float) -> float:
        low, high = estimate - reach, estimate + reach
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            if chance_of_more(middle) < chance:
                low = middle
            else:
                high = middle
        return low

    return truth_with(0.5), truth_with((TAIL - SIMULTANEOUS / 2) / (1 - SIMULTANEOUS))
