"""How much a visit's outcome varies, where it is no plain yes or no."""

import math

import numpy as np

from drift_explorer.arrays import Floats, Integers, sums_by
from drift_explorer.questions.audit.visits import VisitLog
from drift_explorer.sources.columns.labels import compact

FEWEST_DEGREES = 10
BEYOND_LUCK = 3  # standard deviations
STEADIEST = 0.01  # of the squared mean: rewards that never varied yet may do so


def dispersion(log: VisitLog, unit: Integers, units: int) -> float:
    """The variance of a visit's outcome over its mean. It is 1 for yes or no, as for Poisson."""
    if not log.counts or not log.found.any():
        return 1.0
    known = log.scored > 0
    found, scored, unit = log.found[known], log.scored[known], unit[known]
    period = log.periods.codes[known] if log.periods else np.zeros(len(unit), int)
    # Rows are compared with their nearest in time, so that a trend is not taken for noise.
    # Of the two ways to pair periods, a sudden change falls inside a pair in only one.
    for groupings in ([period], [period // 2, (period + 1) // 2], [period * 0]):
        fits = [
            _pearson_fit(grouping.astype(np.int64) * units + unit, found, scored)
            for grouping in groupings
        ]
        if usable := [fit for fit in fits if fit[1] >= FEWEST_DEGREES]:
            squares, degrees = min(usable, key=lambda fit: fit[0] / fit[1])
            break
    else:
        return float((found / scored).max()) if log.graded else 1.0
    if log.graded:
        return max(squares / degrees, STEADIEST * float(found.sum() / scored.sum()))
    clumped = squares > degrees + BEYOND_LUCK * math.sqrt(2 * degrees)
    return squares / degrees if clumped else 1.0


def _pearson_fit(labels: Integers, found: Floats, scored: Floats) -> tuple[float, int]:
    """Pearson's χ² of rows about their group's rate, and its degrees of freedom."""
    _, group = compact(labels, int(labels.max()) + 1)
    rates = sums_by(group, found) / sums_by(group, scored)
    expected = rates[group] * scored
    is_expected = expected > 0
    squares = np.square(found - expected)[is_expected] / expected[is_expected]
    return float(squares.sum()), int(is_expected.sum() - (rates > 0).sum())
