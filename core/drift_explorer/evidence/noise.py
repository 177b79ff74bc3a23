"""The variance and the interval of a quantity of readings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import Sample
from drift_explorer.result import Estimate
from drift_explorer.stats.intervals import paired_rates, share_margins, wilson
from drift_explorer.stats.quantiles import TAIL, student
from drift_explorer.stats.variances import Variance, grain, variance_of_sum

MOST_STEPS = 20  # from 0 to the highest mark, as on a scale to 10 with halves


def noise_of(differences: Sequence[Quantity]) -> Variance | None:
    """The variance of a reading that states none, from the spread of differences of two such."""
    differences = [change for change in differences if change.weights and not change.missing]
    if len(differences) < 2 or not any(change.noise_unknown for change in differences):
        return None
    if any(change.partly_known or not change.noise_unknown for change in differences):
        return None
    spread = float(np.var([change.value for change in differences], ddof=1))
    # Differences of rounded readings can all be equal by chance, so rounding sets a floor.
    readings = np.array([reading.value for change in differences for reading in change.weights])
    rounding = grain(readings) ** 2 / 12
    variance = max(spread / 2, rounding)
    return Variance(variance, len(differences) - 1) if variance else None


def variance_of(quantity: Quantity, noise: Variance | None = None) -> Variance | None:
    """None where it is unknown. `noise` stands in for each reading whose own noise is unknown."""
    unknown = sum(
        weight**2 for reading, weight in quantity.weights.items() if reading.noise_unknown
    )
    if unknown and noise is None:
        return None
    parts = [quantity.sampling.total]
    by_degrees: dict[float, list[float]] = defaultdict(list)  # a pooled spread is one estimate
    for reading, weight in quantity.weights.items():
        if reading.error > 0:
            by_degrees[reading.degrees].append((weight * reading.error) ** 2)
    parts += [Variance(math.fsum(squares), degrees) for degrees, squares in by_degrees.items()]
    if unknown and noise:
        parts.append(Variance(unknown * noise.value, noise.degrees))
    return variance_of_sum(parts)


def estimate_of(quantity: Quantity, noise: Variance | None = None, tail: float = TAIL) -> Estimate:
    if quantity.missing:
        return Estimate()
    value, variance = quantity.value, variance_of(quantity, noise)
    if variance is None or not tail:  # at a tail of 0 the interval is endless
        return Estimate(value)
    marks = grades_in(quantity)
    if counted := _of_passes(quantity, marks) or _of_flips(quantity, marks, tail):
        return counted
    reach = student(variance.degrees, tail) * variance.error
    if all(reading.is_share for reading in quantity.weights) and reach:
        return _of_shares(quantity, variance, reach / variance.error)
    low, high = value - reach, value + reach
    if least := _narrowest(quantity, marks, variance, tail):
        low, high = min(low, least[0]), max(high, least[1])
        if len(marks) == 2 and 0 in marks and sorted(quantity.weights.values()) == [-1, 1]:
            low, high = max(low, -step_of(marks)), min(high, step_of(marks))  # two pass rates
    return Estimate(value, low, high)


def grades_in(quantity: Quantity) -> list[float]:
    """The marks that its rows have, in order; none unless all are on one short scale from 0.

    The unit plays no part: 0 and 100 are as 0 and 1, and timings in whole numbers are no marks.
    """
    marks: set[float] = set()
    for reading in quantity.weights:
        if not reading.sample or reading.sample.marks is None:
            return []
        marks |= reading.sample.marks
    if len(marks) == sum(sample.rows for sample in quantity.samples):  # no two rows tie
        return []
    largest = max(map(abs, marks), default=0.0)
    shares = [mark / largest for mark in marks if mark]
    for steps in range(1, MOST_STEPS + 1):
        if all(abs(share * steps - round(share * steps)) < 1e-9 for share in shares):
            return sorted(marks)
    return []


def step_of(marks: Sequence[float]) -> float:
    """One step of a scale. Where all rows have one mark, the other is taken to be 0, or 1."""
    gaps = [higher - lower for lower, higher in pairwise(sorted(marks))]
    return min(gaps, default=abs(marks[0]) or 1.0)


def _are_single_trials(sample: Sample) -> bool:
    return sample.rows == len(sample.units) and sample.run_count < 2 and not sample.scored.folds


def _of_passes(quantity: Quantity, marks: Sequence[float]) -> Estimate | None:
    """One reading that passes or fails independent items: Wilson's interval."""
    if not marks or not set(marks) <= {0, 1} or list(quantity.weights.values()) != [1]:
        return None
    (sample,) = quantity.samples
    if not _are_single_trials(sample):
        return None
    return wilson(sample.means.sum(), sample.rows).estimate()


def _of_flips(quantity: Quantity, marks: Sequence[float], tail: float) -> Estimate | None:
    """Two readings that pass or fail the same independent items: Bonett and Price's interval."""
    if len(marks) not in (1, 2) or sorted(quantity.weights.values()) != [-1, 1]:
        return None
    old, new = (
        reading.sample for reading in sorted(quantity.weights, key=quantity.weights.__getitem__)
    )
    assert old
    assert new
    if not np.array_equal(old.units, new.units) or not all(map(_are_single_trials, (old, new))):
        return None
    rose, fell = (new.means > old.means).sum(), (new.means < old.means).sum()
    _, low, high = paired_rates(rose, fell, new.rows, tail)
    step = step_of(marks)
    return Estimate(
        quantity.value,
        min(quantity.value, step * float(low)),
        max(quantity.value, step * float(high)),
    )


def _of_shares(quantity: Quantity, variance: Variance, quantile: float) -> Estimate:
    """One share, or one minus another, from each one's lopsided interval (Zou and Donner, 2008)."""
    errors, falls, rises = [], [], []
    for reading, weight in quantity.weights.items():
        own = variance_of(Quantity.of(reading))
        assert own
        below, above = share_margins(reading.value, own.error, quantile)
        errors.append(own.error)
        falls.append(below if weight > 0 else above)
        rises.append(above if weight > 0 else below)
    if len(errors) == 1:
        return Estimate(quantity.value, quantity.value - falls[0], quantity.value + rises[0])
    correlation = (errors[0] ** 2 + errors[1] ** 2 - variance.value) / (2 * errors[0] * errors[1])
    fall, rise = (
        math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0.0))
        for one, other in (falls, rises)
    )
    return Estimate(quantity.value, quantity.value - fall, quantity.value + rise)


def _narrowest(
    quantity: Quantity, marks: Sequence[float], variance: Variance, tail: float
) -> tuple[float, float] | None:
    """Bonett and Price's bounds, had as few marks as possible changed to make this value.

    Where few marks change, t is too narrow, or has no width at all. This is its floor.
    """
    net_weight = sum(quantity.weights.values())
    if not marks or net_weight:  # a single reading is no change
        return None
    change = quantity.value
    # Rows that all agree may be copies, so then only the clusters count.
    agree = variance.error <= 1e-12 * max(map(abs, marks))
    trials = min(len(sample.units) if agree else sample.rows for sample in quantity.samples)
    step = max(step_of(marks), abs(change))
    flips = trials * abs(change) / step
    rose, fell = (flips, 0.0) if change > 0 else (0.0, flips)
    _, low, high = paired_rates(rose, fell, trials, tail)
    return step * float(low), step * float(high)
