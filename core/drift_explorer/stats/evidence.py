"""The one rule for evidence: a claim holds only if its whole interval bears it out.

Every answer is True, False, or None for "cannot tell". An estimate with no interval never
settles anything. An exact value has an interval of no width.
"""

import math
from collections.abc import Iterable

from drift_explorer.result import Estimate
from drift_explorer.stats.quantiles import Z, normal

POWER = 0.8
# How many standard errors an effect must span to be found that often: 2.8, whose square is 7.84.
FINDABLE = round(Z + normal(1 - POWER), 1)


def above(estimate: Estimate, line: float = 0.0) -> bool | None:
    """Whether the whole interval lies above a line; None where it straddles it or is missing."""
    if estimate.low is not None and estimate.low > line:
        return True
    if estimate.high is not None and estimate.high <= line:
        return False
    return None


def below(estimate: Estimate, line: float = 0.0) -> bool | None:
    """Whether the whole interval lies below a line; None where it straddles it or is missing."""
    return above(negated(estimate), -line)


def at_least(estimate: Estimate, line: float) -> bool | None:
    """Whether the whole interval reaches a line or lies above it; None where it cannot tell."""
    short = below(estimate, line)
    return None if short is None else not short


def negated(estimate: Estimate) -> Estimate:
    """The estimate of the opposite. Its ends change places, and 0 does not become −0."""
    value, low, high = (
        None if part is None else 0.0 - part
        for part in (estimate.value, estimate.high, estimate.low)
    )
    return Estimate(value, low, high)


def all_of(answers: Iterable[bool | None]) -> bool | None:
    """Whether all are True. One False fails them; short of that, one None leaves it in doubt."""
    distinct = set(answers)
    if False in distinct:
        return False
    return None if None in distinct else True


def size_needed(size: int, error: float, effect: float) -> int | None:
    """The sample that would find `effect` four times in five, if one of `size` has this error."""
    if not effect or abs(effect) < 1e-6 * error:  # no sample finds nothing
        return None
    return math.ceil(size * (FINDABLE * error / effect) ** 2 - 1e-9)
