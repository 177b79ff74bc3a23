"""The places that each plan may have, from intervals that hold for all pairs at once."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.lead import lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.evidence.noise import grades_in, step_of, variance_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import Reading
from drift_explorer.stats.evidence import above, below
from drift_explorer.stats.quantiles import TAIL, student

MOST_ONE_BY_ONE = 8  # plans; more are compared as whole arrays, by t alone
PAIRS_AT_ONCE = 1 << 20  # where that is all pairs, numpy sees that half of them mirror the rest


class Ranks(NamedTuple):
    """Arrays are (plans,). The first place is 1."""

    best: Integers
    worst: Integers
    beaten: Flags  # by the one plan that was asked about


def ranks_of(readings: Sequence[Reading], metric: ScoreMetric, asked: int) -> Ranks:
    count = len(readings)
    tail = TAIL / math.comb(count, 2)
    compare = _one_by_one if count <= MOST_ONE_BY_ONE else _in_blocks
    wins, losses, beaten = np.zeros(count, int), np.zeros(count, int), np.zeros(count, bool)
    start = 0
    for beats in compare(readings, metric, tail):
        wins[start : start + len(beats)] = beats.sum(axis=1)
        losses += beats.sum(axis=0)
        if start <= asked < start + len(beats):
            beaten = beats[asked - start]
        start += len(beats)
    return Ranks(1 + losses, count - wins, beaten)


def _one_by_one(readings: Sequence[Reading], metric: ScoreMetric, tail: float) -> Iterator[Flags]:
    """(plans, plans): whether the one clearly beats the other."""
    beats = np.zeros((len(readings), len(readings)), bool)
    for one, other in combinations(range(len(readings)), 2):
        found = Comparison([lead(readings[one], readings[other])], metric, tail=tail).bounds
        beats[one, other], beats[other, one] = bool(above(found)), bool(below(found))
    yield beats


def _in_blocks(readings: Sequence[Reading], metric: ScoreMetric, tail: float) -> Iterator[Flags]:
    """The same, some rows at a time. A plan that lacks some scores is told from no other."""
    paired, parts = _shared_influences(readings)
    variances, degrees = np.full(len(readings), np.inf), math.inf
    for place, reading in enumerate(readings):
        own = Quantity.of(reading)
        variance = variance_of(own)
        if variance is None or (reading.has_items and not paired[place] and paired.sum() > 1):
            continue
        marks = grades_in(own)  # where few marks differ, t alone is too narrow
        least = (step_of(marks) / own.samples[0].rows) ** 2 if marks else 0.0
        variances[place], degrees = variance.value + least, min(degrees, variance.degrees)
    values = metric.sign * np.array([reading.value for reading in readings])
    quantile = student(degrees, tail)
    at_once = PAIRS_AT_ONCE // len(readings)
    for start in range(0, len(readings), at_once):
        block = slice(start, start + at_once)
        # The variance of each difference, and then its margin. In place, as it is megabytes.
        margins = parts[block] @ parts.T
        margins *= -2
        margins += variances[block, None]
        margins += variances
        np.sqrt(margins.clip(0, out=margins), out=margins)
        margins *= quantile
        yield values[block, None] - values > margins


def _shared_influences(readings: Sequence[Reading]) -> tuple[Flags, Floats]:
    """Which plans have the commonest set of items, and (plans, items) their parts in the error."""
    sets = [
        hash(reading.sample.units.tobytes()) if reading.sample else None for reading in readings
    ]
    ((commonest, _),) = Counter(sets).most_common(1)
    paired = np.array([item_set is not None and item_set == commonest for item_set in sets])
    samples = {
        at: reading.sample for at, reading in enumerate(readings) if reading.sample and paired[at]
    }
    width = max((len(sample.units) for sample in samples.values()), default=0)
    parts = np.zeros((len(readings), width))
    for place, sample in samples.items():
        parts[place] = sample.by_item.parts
    return paired, parts
