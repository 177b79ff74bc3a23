"""Marks in the scores themselves that something else is among them."""

import numpy as np

from drift_explorer.arrays import Floats

CODES = (1, 9, 99, 100, 999, 1_000, 9_999, 99_999, 999_999)  # of either sign, and 0
FAR = 3  # times the range of the other scores
FEWEST_OTHERS = 3


def looks_like_a_code(end: float, side: int, sign: int) -> bool:
    """Whether the lowest score (`side` −1) or the highest (1) is a number that codes often are."""
    return abs(end) in CODES or (end == 0 and side == sign)


def odd_code(scores: Floats, sign: int) -> float | None:
    """A value that looks like a code for a failure, and not like a score. NaN is passed over.

    `sign` is −1 where lower is better. A 0 at the bad end is a failure that counts as one.
    """
    if np.isnan(scores).all():
        return None
    for side, end in ((-1, float(np.nanmin(scores))), (1, float(np.nanmax(scores)))):
        if not looks_like_a_code(end, side, sign):
            continue
        others = scores[side * scores < side * end]
        if len(others) < FEWEST_OTHERS or others.min() == others.max():
            continue
        nearest = others.max() if side > 0 else others.min()
        is_far = abs(end - nearest) > FAR * np.ptp(others)
        # As −1 among grades from 0 to 5. But −1, 0 and 1 are a loss, a tie and a win.
        is_alone_across_0 = side * end > 0 >= side * nearest and np.abs(others).max() > abs(end)
        is_alone_across_0 &= np.count_nonzero(scores == end) > 1
        # A perfect score, or a cost at its limit, is no code.
        is_limit = end * nearest > 0 and abs(end) in (1, 100, 1_000)
        if (is_far and not is_limit) or is_alone_across_0:
            return end
    return None


def spread_of_scales(means: Floats, sign: int) -> float:
    """The largest item over the smallest, if all are costs. A mean hides all but the largest."""
    costs = -sign * means
    return float(costs.max() / costs.min()) if costs.min() > 0 else 1.0
