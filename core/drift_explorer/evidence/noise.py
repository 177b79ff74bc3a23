"""The variance and the interval of a mix of readings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import Sample
from drift_explorer.result import Estimate
from drift_explorer.stats.intervals import paired_rates, wilson
from drift_explorer.stats.quantiles import TAIL, student
from drift_explorer.stats.variances import Variance, grain, summed


def noise_of(differences: Sequence[Quantity]) -> Variance | None:
    """The variance of a reading that states none, from the spread of differences of two such."""
    differences = [each for each in differences if each.weights and not each.missing]
    if len(differences) < 2 or not any(each.noise_unknown for each in differences):
        return None
    if any(each.partly_known or not each.noise_unknown for each in differences):
        return None
    spread = float(np.var([each.value for each in differences], ddof=1))
    # Differences of rounded readings can all be equal by chance, so rounding sets a floor.
    readings = np.array([reading.value for each in differences for reading in each.weights])
    rounding = grain(readings) ** 2 / 12
    variance = max(spread / 2, rounding)
    return Variance(variance, len(differences) - 1) if variance else None


def variance_of(mix: Quantity, noise: Variance | None = None) -> Variance | None:
    """None where it is unknown. `noise` stands in for each reading whose own noise is unknown."""
    parts = _of_samples(mix)
    given = [(each.error, weight) for each, weight in mix.weights.items() if not each.sample]
    parts.append(Variance(math.fsum((weight * error) ** 2 for error, weight in given if error > 0)))
    unknown_weight = sum(weight**2 for each, weight in mix.weights.items() if each.noise_unknown)
    if unknown_weight:
        if noise is None:
            return None
        parts.append(Variance(unknown_weight * noise.value, noise.degrees))
    return summed(parts)


def _of_samples(mix: Quantity) -> list[Variance]:
    """Independent parts. A cluster counts once across all readings, which is what pairs them."""
    alike: dict[bytes, list[tuple[Sample, int]]] = defaultdict(list)
    for reading, weight in mix.weights.items():
        if reading.sample:
            alike[reading.sample.signature].append((reading.sample, weight))
    units: list[Integers] = []
    influences: list[Floats] = []
    for weighted in alike.values():
        first, _ = weighted[0]
        units.append(first.units)
        parts = (weight * sample.influence for sample, weight in weighted)
        influences.append(reduce(np.add, parts))
    if len(units) > 1:
        distinct, places = np.unique(np.concatenate(units), return_inverse=True)
        if len(distinct) < len(places):  # they overlap in part
            by_unit = np.bincount(places, np.concatenate(influences))
            return [Variance(float(np.square(by_unit).sum()), min(map(len, units)) - 1)]
    return [Variance(float(np.square(each).sum()), len(each) - 1) for each in influences]


def estimate_of(mix: Quantity, noise: Variance | None = None, tail: float = TAIL) -> Estimate:
    if mix.missing:
        return Estimate()
    value, variance = mix.value, variance_of(mix, noise)
    if variance is None:
        return Estimate(value)
    if counted := _of_passes(mix) or _of_flips(mix, tail):
        return counted
    reach = student(variance.degrees, tail) * variance.error
    low, high = value - reach, value + reach
    if least := _narrowest(mix, variance, tail):
        low, high = min(low, least[0]), max(high, least[1])
    return Estimate(value, low, high)


def grades_in(mix: Quantity) -> list[float]:
    """The marks that its items have, in order; none unless all readings are on one short scale."""
    marks: set[float] = set()
    for reading in mix.weights:
        if not reading.sample or reading.sample.grades is None:
            return []
        marks |= reading.sample.grades
    return sorted(marks)


def step_of(marks: Sequence[float]) -> float:
    """One step of a scale. Where all items have one mark, it is taken to be 1."""
    return min((higher - lower for lower, higher in pairwise(sorted(marks))), default=1.0)


def _of_passes(mix: Quantity) -> Estimate | None:
    """One reading that passes or fails independent items: Wilson's interval."""
    marks = grades_in(mix)
    if not marks or not set(marks) <= {0, 1} or list(mix.weights.values()) != [1]:
        return None
    (sample,) = mix.samples
    if sample.rows > len(sample.units):
        return None
    return wilson(sample.scores.sum(), sample.rows).estimate()


def _of_flips(mix: Quantity, tail: float) -> Estimate | None:
    """Two readings that pass or fail the same independent items: Bonett and Price's interval."""
    marks = grades_in(mix)
    if len(marks) not in (1, 2) or sorted(mix.weights.values()) != [-1, 1]:
        return None
    old, new = (each.sample for each in sorted(mix.weights, key=mix.weights.__getitem__))
    assert old
    assert new
    if old.signature != new.signature or any(each.rows > len(each.units) for each in (old, new)):
        return None
    rose, fell = (new.scores > old.scores).sum(), (new.scores < old.scores).sum()
    _, low, high = paired_rates(rose, fell, new.rows, tail)
    step = step_of(marks)
    return Estimate(
        mix.value, min(mix.value, step * float(low)), max(mix.value, step * float(high))
    )


def _narrowest(mix: Quantity, variance: Variance, tail: float) -> tuple[float, float] | None:
    """Bonett and Price's bounds, had as few marks as possible changed to make this value.

    Where few marks change, t is too narrow, or has no width at all. This is its floor.
    """
    marks = grades_in(mix)
    net_weight = sum(mix.weights.values())
    if not marks or net_weight:  # a single reading is no change
        return None
    change = mix.value
    # Rows that all agree may be copies, so then only the clusters count.
    agree = variance.error <= 1e-12 * max(map(abs, marks))
    trials = min(len(each.units) if agree else each.rows for each in mix.samples)
    step = max(step_of(marks), abs(change))
    flips = trials * abs(change) / step
    rose, fell = (flips, 0.0) if change > 0 else (0.0, flips)
    _, low, high = paired_rates(rose, fell, trials, tail)
    return step * float(low), step * float(high)
