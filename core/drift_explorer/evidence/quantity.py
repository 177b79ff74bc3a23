"""Sums and differences of readings, which still know the readings that they came from."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from drift_explorer.evidence.readings import Reading, Sample
from drift_explorer.evidence.sampling import Sampling, sampling_of

ROUNDING = 1e-15


@dataclass(frozen=True)
class Quantity:
    """A weighted sum of readings. One that enters twice is counted once, with its net weight."""

    weights: Mapping[Reading, float] = field(default_factory=dict)
    missing: bool = False

    @classmethod
    def of(cls, reading: Reading | None) -> "Quantity":
        return cls({reading: 1}) if reading else MISSING

    def __neg__(self) -> "Quantity":
        return Quantity(
            {reading: -weight for reading, weight in self.weights.items()}, self.missing
        )

    def __add__(self, other: "Quantity") -> "Quantity":
        return total([self, other])

    def __sub__(self, other: "Quantity") -> "Quantity":
        return MISSING if self.missing or other.missing else total([self, -other])

    @property
    def value(self) -> float:
        if self.missing:
            return math.nan
        parts = [weight * reading.value for reading, weight in self.weights.items()]
        value = math.fsum(parts)
        # 0.1 + 0.2 − 0.3 is nothing, and must not pass for a gain.
        return value if abs(value) > ROUNDING * math.fsum(map(abs, parts)) else 0.0

    @cached_property
    def sampling(self) -> Sampling:
        """The variance that its items and runs show."""
        return sampling_of(
            [(reading.sample, weight) for reading, weight in self.weights.items() if reading.sample]
        )

    @property
    def samples(self) -> list[Sample]:
        return [reading.sample for reading in self.weights if reading.sample]

    @property
    def noise_unknown(self) -> bool:
        """Some of its readings do not show their noise."""
        return any(reading.noise_unknown for reading in self.weights)

    @property
    def partly_known(self) -> bool:
        """Some readings show their noise and others do not, so no one method fits."""
        return self.noise_unknown and any(
            reading.sample or reading.error > 0 for reading in self.weights
        )

    @property
    def exact(self) -> bool:
        return all(reading.error == 0 for reading in self.weights)


MISSING = Quantity(missing=True)


def total(quantities: Iterable[Quantity]) -> Quantity:
    weights: dict[Reading, float] = {}
    missing = False
    for quantity in quantities:
        missing |= quantity.missing
        for reading, weight in quantity.weights.items():
            weights[reading] = weights.get(reading, 0) + weight
    return Quantity({reading: weight for reading, weight in weights.items() if weight}, missing)
