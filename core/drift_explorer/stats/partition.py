"""Cutting a series into stretches, each level or sloping, where every cut has a price.

Seeded binary segmentation (Kovács and others, 2023) proposes the places of cuts, and optimal
partitioning (Jackson and others, 2005) picks among them. Arrays are (rounds,) unless they say so.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers

MOST_PLACES = 1_000
SHORTEST_LEVEL = 3  # rounds; fewer are a spike
SHORTEST_SLOPE = 6


class Stretch(NamedTuple):
    start: int
    end: int  # the first round after it
    slopes: bool = False

    @property
    def length(self) -> int:
        return self.end - self.start


class StretchFits(NamedTuple):
    """The sum of squares that a level or a line explains between two places: (end, start)."""

    places: Integers
    by_level: Floats
    by_line: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats, shortest: int = SHORTEST_LEVEL) -> "StretchFits":
        places = _likeliest_places(values)

        def sums_between(terms: Floats) -> Floats:
            sums = np.append(0, terms.cumsum())[places]
            return np.asarray(np.subtract.outer(sums, sums))

        time = np.arange(len(values)) - len(values) / 2
        mass, total = sums_between(weights), sums_between(weights * values)
        moment = sums_between(weights * time)
        with np.errstate(divide="ignore", invalid="ignore"):
            by_level = total**2 / mass
            spread = sums_between(weights * time**2) - moment**2 / mass
            tilt = sums_between(weights * time * values) - moment * total / mass
            by_line = by_level + tilt**2 / spread
        lengths = np.subtract.outer(places, places)
        return cls(
            places,
            np.where((lengths >= shortest) & (mass > 0), by_level, -np.inf),
            np.where((lengths >= SHORTEST_SLOPE) & (mass > 0) & (spread > 0), by_line, -np.inf),
        )

    def best_stretches(self, cut_price: float, slope_price: float = math.inf) -> list[Stretch]:
        """The stretches that explain most, less the price of their cuts and slopes."""
        gains = np.maximum(self.by_level, self.by_line - slope_price)
        cuts = _best_cuts(gains, cut_price)
        stretches = []
        for start, end in pairwise(cuts):
            slopes = bool(gains[end, start] > self.by_level[end, start])
            stretches.append(Stretch(int(self.places[start]), int(self.places[end]), slopes))
        return stretches


def _likeliest_places(values: Floats) -> Integers:
    """The places where a cut may be, in order and with both ends. In a short series, all of them.

    Windows of every size overlap by half, and each names the place where its sides differ most.
    """
    count = len(values)
    if count <= MOST_PLACES:
        return np.arange(count + 1)
    sums = np.append(0, values.cumsum())
    strength = np.zeros(count + 1)
    strength[[0, count]] = np.inf
    length = count
    while length >= 2 * SHORTEST_LEVEL:
        starts = np.linspace(0, count - length, 2 * math.ceil(count / length) - 1).astype(int)
        left = np.arange(1, length)
        whole = (sums[starts + length] - sums[starts])[:, None]
        excess = sums[starts[:, None] + left] - sums[starts, None] - whole * left / length
        contrast = excess**2 * length / (left * (length - left))  # (windows, places)
        np.maximum.at(strength, starts + 1 + contrast.argmax(axis=1), contrast.max(axis=1))
        length = int(length / math.sqrt(2))
    return np.sort(np.argsort(-strength, kind="stable")[: MOST_PLACES + 1])


def _best_cuts(gains: Floats, price: float) -> Integers:
    """The numbers of the places, with both ends, whose stretches gain most after their price."""
    count = len(gains)
    best, previous = np.zeros(count), np.zeros(count, int)
    for end in range(1, count):
        totals = best[:end] + gains[end, :end]
        previous[end] = totals.argmax()
        best[end] = totals[previous[end]] - price
    cuts = [count - 1]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return np.array(cuts[::-1])
