"""A reading: one plan's score on one occasion, with all that shows how noisy it is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers, sums_by
from drift_explorer.evidence.scores import Scores, starts_of
from drift_explorer.stats.variances import influences

MOST_MARKS = 11  # as on a scale from 0 to 10
FIRST_LOOK = 40  # rows, which show at once that most scores are no marks
MOST_RUNS = 1 << 31  # numbers of runs are below this, so an item and a run make one number


class Influence(NamedTuple):
    """Each independent unit's part in the error of a mean. Their squares sum to its variance."""

    units: Integers
    parts: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """The mean of each item of some scores. Arrays are (items,), in the order of those."""

    scored: Scores  # without the rows that erred
    items: Integers
    means: Floats
    clusters: Integers  # the groups; without them, the items themselves
    rows: int  # more than the items, where an item has repeats that differ
    marks: frozenset[float] | None  # the values of the rows, if they are few

    @cached_property
    def mean(self) -> float:
        return float(self.means.mean())

    @cached_property
    def _starts(self) -> Integers:
        return starts_of(self.clusters)

    @cached_property
    def units(self) -> Integers:
        """The distinct clusters."""
        return self.items if self.clusters is self.items else self.clusters[self._starts]

    @cached_property
    def by_item(self) -> Influence:
        count = len(self.items)
        if count == len(self.units):
            parts = self.means - self.mean
            parts /= math.sqrt(count * (count - 1))
        else:
            sizes = np.diff(self._starts, append=count).astype(float)
            parts = influences(np.add.reduceat(self.means, self._starts), sizes)
        if folds := self.scored.folds:  # they share their training data (Nadeau and Bengio, 2003)
            parts = parts * math.sqrt(1 + count / (folds - 1))
        return Influence(self.units, parts)

    @cached_property
    def run_count(self) -> int:
        runs = self.scored.runs
        return 0 if runs is None else len(np.unique(runs))

    @cached_property
    def by_run_and_cell(self) -> tuple[Influence, Influence]:
        """The runs' parts, and the parts that those and `by_item` have both counted.

        It takes two runs or more.
        """
        scored, count = self.scored, self.run_count
        assert scored.runs is not None
        runs, of_row = np.unique(scored.runs, return_inverse=True)
        sizes = np.bincount(of_row).astype(float)
        if len(scored.values) == len(self.items):  # each run has items of its own
            by_run = influences(sums_by(of_row, scored.values), sizes)
            return Influence(runs, by_run), self.by_item
        rest = scored.values - self.means[np.searchsorted(self.items, scored.items)]
        effects = sums_by(of_row, rest) / sizes
        by_run = (effects - effects.mean()) / math.sqrt(count * (count - 1))
        rest = (rest - effects[of_row]) / math.sqrt((len(self.items) - 1) * (count - 1) * len(rest))
        cells, of_row = np.unique(
            scored.items * np.int64(MOST_RUNS) + scored.runs, return_inverse=True
        )
        return Influence(runs, by_run), Influence(cells, sums_by(of_row, rest))


@dataclass(frozen=True, eq=False)
class Reading:
    """With a sample, with a standard error, or as a number alone."""

    value: float
    error: float = math.nan
    degrees: float = math.inf  # of an error that was pooled over plans
    sample: Sample | None = None
    scores: Scores | None = None
    stated_size: int | None = None  # of a pass rate, or of runs, that no sample shows
    is_share: bool = False  # a statistic from 0 to 1, whose error is lopsided near those ends

    @classmethod
    def of(cls, scores: Scores) -> "Reading | None":
        """None if every row erred. One cluster, or copies of one run, show no noise."""
        if scores.errors == len(scores.values):
            return None
        scored = scores.only(~scores.erred) if scores.errors else scores
        if scored.unit == "rows":
            scored = without_copies(scored)
        sample = _sample_of(scored)
        means = sample.means
        # Runs that all pass, or all fail, are no copies.
        are_copies = scored.unit != "items" and not np.ptp(means) and abs(means[0]) not in (0, 1)
        if are_copies or len(sample.units) < 2:
            return cls(float(means[0]) if are_copies else sample.mean, scores=scores)
        return cls(sample.mean, sample=sample, scores=scores)

    @property
    def noise_unknown(self) -> bool:
        return self.sample is None and math.isnan(self.error)

    @property
    def size(self) -> int | None:
        return len(self.sample.items) if self.sample else self.stated_size

    @property
    def has_items(self) -> bool:
        return self.sample is not None and self.sample.scored.unit == "items"


def _sample_of(scored: Scores) -> Sample:
    items, means, groups = scored.items, scored.values, scored.groups
    rows = len(means)
    if (items[1:] == items[:-1]).any():
        starts = starts_of(items)
        if scored.repeats_agree:  # exact copies add nothing
            scored = replace(scored.only(starts), runs=None)
            means, rows = scored.values, len(starts)
        else:
            means = np.add.reduceat(means, starts) / np.diff(starts, append=rows)
        items = items[starts]
        groups = None if groups is None else groups[starts]
    clusters = items if groups is None else groups
    return Sample(scored, items, means, clusters, rows, marks_of(scored.values))


def without_copies(scored: Scores) -> Scores:
    """Repeats in which every value stands twice, say, are one set of repeats and its copy."""
    order = scored.values.argsort(kind="stable")
    counts = np.diff(np.flatnonzero(np.diff(scored.values[order], prepend=np.nan, append=np.nan)))
    copies = int(np.gcd.reduce(counts))
    if copies == 1 or len(counts) < 3:  # passes and failures may come so by chance
        return scored
    return scored.only(np.sort(order[::copies]))


def marks_of(values: Floats) -> frozenset[float] | None:
    """The distinct values, if there are few."""
    if len(set(values[:FIRST_LOOK].tolist())) > MOST_MARKS:
        return None
    marks = np.unique(values)
    return frozenset(marks.tolist()) if len(marks) <= MOST_MARKS else None


def pool_spreads(readings: Iterable[Reading], most_runs: int) -> dict[Reading, Reading]:
    """A new reading for each that has at most so many runs, with the spread of all plans' runs."""
    of_runs = [
        reading
        for reading in readings
        if reading.noise_unknown or (reading.sample and not reading.has_items)
    ]
    samples = [reading.sample for reading in of_runs if reading.sample]
    degrees = sum(len(sample.means) - 1 for sample in samples)
    squares = sum(float(sample.means.var()) * len(sample.means) for sample in samples)
    are_counts = all(sample.marks and set(map(abs, sample.marks)) <= {0, 1} for sample in samples)
    if not squares or are_counts:
        return {}
    few = [reading for reading in of_runs if (reading.size or 1) <= most_runs]
    found = {}
    # Where one plan alone shows the spread, its own error is that same estimate.
    for reading in of_runs if few and len(samples) == 1 else few:
        runs = reading.size or 1
        error = math.sqrt(squares / degrees / runs)
        found[reading] = Reading(reading.value, error, degrees, None, reading.scores, runs)
    return found
