"""The variance of a weighted sum of samples, where items and runs are both a source of noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.evidence.readings import Influence, Sample
from drift_explorer.stats.variances import Variance, crossed_variance, variance_of_sum


class Sampling(NamedTuple):
    total: Variance
    runs_limit: bool = False  # more runs would help more than more items


def sampling_of(weighted: Sequence[tuple[Sample, float]]) -> Sampling:
    items = _variance([(sample.by_item, weight) for sample, weight in weighted])
    with_runs = [(sample, weight) for sample, weight in weighted if sample.run_count > 1]
    if not with_runs:
        return Sampling(items)
    runs = _variance([(sample.by_run_and_cell[0], weight) for sample, weight in with_runs])
    cells = _variance([(sample.by_run_and_cell[1], weight) for sample, weight in with_runs])
    if single := sum(weight**2 for sample, weight in weighted if sample.run_count == 1):
        # A plan with one run is taken to vary from run to run as the others do.
        of_one = np.mean([_of_one_run(sample) for sample, _ in with_runs])
        runs = Variance(runs.value + single * float(of_one), runs.degrees)
    return Sampling(crossed_variance(items, runs, cells.value), runs.value > items.value)


def _of_one_run(sample: Sample) -> float:
    by_run, by_cell = (
        float(np.square(influence.parts).sum()) for influence in sample.by_run_and_cell
    )
    return sample.run_count * max(by_run - by_cell, 0.0)


def _variance(weighted: Sequence[tuple[Influence, float]]) -> Variance:
    """A unit counts once across all samples, which is what pairs them."""
    units: list[Integers] = []
    parts: list[Floats] = []
    places: dict[tuple[int, int, int], list[int]] = {}
    for influence, weight in weighted:
        own = influence.units
        similar = places.setdefault((len(own), int(own[0]), int(own[-1])), [])
        place = next((at for at in similar if np.array_equal(units[at], own)), None)
        if place is None:
            similar.append(len(units))
            units.append(own)
            parts.append(weight * influence.parts)
        else:
            parts[place] += weight * influence.parts
    if len(units) > 1:
        distinct, of_part = np.unique(np.concatenate(units), return_inverse=True)
        if len(distinct) < len(of_part):  # they overlap in part
            by_unit = np.bincount(of_part, np.concatenate(parts))
            return Variance(float(np.square(by_unit).sum()), min(map(len, units)) - 1)
    return variance_of_sum(
        Variance(float(np.square(of_units).sum()), len(of_units) - 1) for of_units in parts
    )
