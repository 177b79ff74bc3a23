"""Readings, and sums and differences of them that still know their uncertainty."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.result import Estimate
from drift_explorer.stats.intervals import around


@dataclass(frozen=True, eq=False)
class Reading:
    """One plan, read once: with a standard error, with its items, or bare."""

    value: float
    error: float = math.nan
    items: Integers | None = None  # sorted
    influence: Floats | None = None  # each item's part in the error of the mean

    @classmethod
    def of_items(cls, items: Integers, values: Floats) -> "Reading":
        count, mean = len(values), float(values.mean())
        if count == 1:
            return cls(mean)
        return cls(mean, items=items, influence=(values - mean) / math.sqrt(count * (count - 1)))


@dataclass(frozen=True)
class Mix:
    """A weighted sum of readings. One that enters twice is counted once, with its net weight."""

    weights: dict[Reading, int] = field(default_factory=dict)
    missing: bool = False

    @classmethod
    def of(cls, reading: Reading | None) -> "Mix":
        return cls({reading: 1}) if reading else cls(missing=True)

    def __sub__(self, other: "Mix") -> "Mix":
        return total(
            [self, Mix({each: -weight for each, weight in other.weights.items()}, other.missing)]
        )

    @property
    def value(self) -> float:
        parts = (weight * reading.value for reading, weight in self.weights.items())
        return math.nan if self.missing else math.fsum(parts)

    def error(self) -> tuple[float, int | None]:
        """The standard error, NaN if unknown, and its degrees of freedom, None if it was given."""
        itemised = [
            (each.items, weight * each.influence)
            for each, weight in self.weights.items()
            if each.items is not None and each.influence is not None
        ]
        if not itemised or len(itemised) < len(self.weights):
            return math.hypot(*(weight * each.error for each, weight in self.weights.items())), None
        # An item is one cluster across all readings: paired where they share it, and not where not.
        items, parts = zip(*itemised, strict=True)
        if all(np.array_equal(items[0], other) for other in items[1:]):
            by_item = sum(parts[1:], parts[0])
        else:
            clusters = np.unique(np.concatenate(items), return_inverse=True)[1]
            by_item = np.bincount(clusters, np.concatenate(parts))
        return math.sqrt((by_item * by_item).sum()), min(map(len, items)) - 1

    @property
    def partly_known(self) -> bool:
        """Some readings show their noise and others do not, so a bare value would mislead."""
        noisy = any(each.items is not None or each.error > 0 for each in self.weights)
        return noisy and math.isnan(self.error()[0])

    def estimate(self) -> Estimate:
        if self.missing:
            return Estimate()
        error, degrees = self.error()
        if math.isnan(error):
            return Estimate(self.value)
        return around(self.value, error, degrees).estimate()


def total(mixes: Iterable[Mix]) -> Mix:
    weights: dict[Reading, int] = {}
    missing = False
    for mix in mixes:
        missing |= mix.missing
        for reading, weight in mix.weights.items():
            weights[reading] = weights.get(reading, 0) + weight
    return Mix({reading: weight for reading, weight in weights.items() if weight}, missing)


class Round(NamedTuple):
    """What a log says of one round, whatever its layout."""

    label: Any
    score: Reading
    rescore: Reading | None = None  # last round's plan, today
    frozen: Reading | None = None  # the first plan, today
    new_ruler: bool = False
    bridge: Reading | None = None  # last round's plan, today, by the old evaluator
    rejudged: Reading | None = None  # last round's plan, last round, by the new evaluator
    early: Reading | None = None  # today's plan, last round
    fresh: bool = False  # the score is known to be no winning reading
