"""Running summaries. Each takes values of shape (times, runs), merges, and never grows."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from drift_explorer.arrays import Array, Integers
from drift_explorer.stats.intervals import Interval, around, paired_rates, wilson
from drift_explorer.stats.quantiles import binomial_range


class Summary(ABC):
    runs: int

    @abstractmethod
    def merge(self, later: Self) -> None:
        """Take in the summary of further runs."""


class Moments(Summary):
    """The mean, and the sum of squares about it."""

    def __init__(self, values: Array) -> None:
        self.runs = values.shape[-1]
        self.mean = values.sum(axis=-1) / self.runs
        deviations = values - self.mean[..., None]
        self.squares = np.square(deviations, out=deviations).sum(axis=-1)

    def merge(self, later: Self) -> None:
        # Chan's update stays accurate where a sum of raw squares would cancel.
        runs, gap = self.runs + later.runs, later.mean - self.mean
        self.squares = self.squares + later.squares + gap**2 * (self.runs * later.runs / runs)
        self.mean = self.mean + gap * (later.runs / runs)
        self.runs = runs

    def interval(self) -> Interval:
        degrees = self.runs - 1
        return around(self.mean, np.sqrt(self.squares / max(degrees, 1) / self.runs), degrees)


class Count(Summary):
    """How many runs have a flag: a rate."""

    def __init__(self, flags: Array) -> None:
        self.runs = flags.shape[-1]
        self.count = np.array([np.count_nonzero(row) for row in flags])  # far quicker than by axis

    def merge(self, later: Self) -> None:
        self.runs += later.runs
        self.count = self.count + later.count

    def interval(self) -> Interval:
        return wilson(self.count, self.runs)


class Disagreements(Count):
    """The paired difference of two rates, from differences of −1, 0 or 1."""

    def __init__(self, differences: Array) -> None:
        super().__init__(np.stack([differences > 0, differences < 0]))

    def interval(self) -> Interval:
        return paired_rates(self.count[0], self.count[1], self.runs)


class Largest(Summary):
    """The largest size in any run, for a bound that must hold in all."""

    def __init__(self, values: Array) -> None:
        self.runs = values.shape[-1]
        self.size = np.abs(values).max(axis=-1)

    def merge(self, later: Self) -> None:
        self.runs += later.runs
        self.size = np.maximum(self.size, later.size)

    def interval(self) -> Interval:
        return Interval.without_bounds(self.size)


class Tally(Summary):
    """Counts of values in [0, 1], rounded to the nearest 1 / steps, to give percentiles."""

    def __init__(self, values: Array, steps: int) -> None:
        times, self.runs = values.shape
        self.steps = steps
        self.counts: Integers = np.empty((times, steps + 1), np.uint32)
        for time, row in enumerate(values):  # one at a time, they stay in the cache
            slots = (row * steps + 0.5).astype(np.intp)
            self.counts[time] = np.bincount(slots, minlength=steps + 1)

    def merge(self, later: Self) -> None:
        self.runs += later.runs
        self.counts = self.counts + later.counts

    def percentile(self, level: float) -> Interval:
        """The percentile at a level, bounded by order statistics and widened by the rounding."""
        below = self.counts.cumsum(axis=-1)

        def order_statistic(rank: int) -> Array:
            return np.asarray((below < rank).sum(axis=-1) / self.steps)

        low, high = binomial_range(self.runs, level)
        return Interval(
            order_statistic(percentile_rank(self.runs, level)),
            (order_statistic(low) - 0.5 / self.steps).clip(0, 1),
            (order_statistic(high + 1) + 0.5 / self.steps).clip(0, 1),
        )

    def histogram(self, parts: int) -> tuple[list[float], list[list[int]]]:
        """Edges and counts of bins centred on 0, 1 / parts, …, 1, where shares pile up."""
        edges = ((np.arange(parts + 2) - 0.5) / parts).clip(0, 1)
        starts = np.ceil(edges[:-1] * self.steps).astype(np.intp)
        return edges.tolist(), np.add.reduceat(self.counts, starts, axis=-1).tolist()


def percentile_rank(runs: int, level: float) -> int:
    """The rank, from 1, of the smallest value with that share of the runs at or below it."""
    return max(1, int(np.ceil(round(runs * level, 6))))
