"""What a log says of a plan, and of a round, whatever its layout."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.result import Caution
from drift_explorer.stats.variances import influences

MOST_GRADES = 11  # as on a scale from 0 to 10


@dataclass(frozen=True, eq=False)
class Sample:
    """A reading's scores. Arrays are (items,), sorted by cluster and then by item."""

    items: Integers
    scores: Floats
    clusters: Integers  # items that depend on each other; without groups, the items themselves
    rows: int  # more than the items, where repeats were averaged
    grades: frozenset[float] | None  # the few marks that rows have, such as pass and fail
    named: bool = True  # false for repeats, which pair with nothing in another reading

    def of(self, wanted: Flags) -> "Sample":
        rows = round(self.rows * wanted.mean())
        parts = self.items[wanted], self.scores[wanted], self.clusters[wanted]
        return Sample(*parts, rows, self.grades, self.named)

    @cached_property
    def _starts(self) -> Integers:
        return np.flatnonzero(np.diff(self.clusters, prepend=-1))

    @cached_property
    def units(self) -> Integers:
        """The distinct clusters."""
        return self.items if self.clusters is self.items else self.clusters[self._starts]

    @cached_property
    def signature(self) -> bytes:
        """Equal for samples of the same clusters."""
        return self.units.astype(np.int32).tobytes()

    @cached_property
    def influence(self) -> Floats:
        """(units,): each one's part in the error of the mean."""
        count = len(self.items)
        if count == len(self.units):
            return (self.scores - float(self.scores.mean())) / math.sqrt(count * (count - 1))
        sizes = np.diff(self._starts, append=len(self.items)).astype(float)
        return influences(np.add.reduceat(self.scores, self._starts), sizes)


def grades_of(scores: Floats) -> frozenset[float] | None:
    """The marks in use, if the scores are marks on a short scale of wholes or halves."""
    if scores[0] % 0.5 or (2 * scores != np.rint(2 * scores)).any():
        return None
    marks = np.unique(scores)
    return frozenset(marks.tolist()) if len(marks) <= MOST_GRADES else None


@dataclass(frozen=True, eq=False)
class Reading:
    """One plan, read once: with its items, with a standard error, or as a number alone."""

    value: float
    error: float = math.nan
    sample: Sample | None = None
    stated_size: int | None = None  # of a pass rate whose items are not in the log

    @classmethod
    def of_sample(cls, sample: Sample) -> "Reading":
        """One cluster alone shows no noise, so it gives a number alone."""
        mean = float(sample.scores.mean())
        return cls(mean, sample=sample) if len(sample.units) > 1 else cls(mean)

    @classmethod
    def of_rows(
        cls,
        items: Integers,
        scores: Floats,
        clusters: Integers | None = None,
        *,
        named: bool = True,
    ) -> "Reading":
        """Arrays are (rows,), sorted by cluster and then by item. An item's rows are averaged."""
        rows, grades = len(scores), grades_of(scores)
        # The same row twice shows no noise. But rows that all pass, or all fail, are no copies.
        if not named and (scores == scores[0]).all() and scores[0] not in (0, 1):
            return cls(float(scores[0]))
        if (items[1:] == items[:-1]).any():
            starts = np.flatnonzero(np.diff(items, prepend=-1))
            scores = np.add.reduceat(scores, starts) / np.diff(starts, append=rows)
            items = items[starts]
            clusters = None if clusters is None else clusters[starts]
        clusters = items if clusters is None else clusters
        return cls.of_sample(Sample(items, scores, clusters, rows, grades, named))

    @property
    def noise_unknown(self) -> bool:
        return self.sample is None and math.isnan(self.error)

    @property
    def size(self) -> int | None:
        return len(self.sample.items) if self.sample else self.stated_size


class LoggedRound(NamedTuple):
    label: Any
    score: Reading
    rescore: Reading | None = None  # last round's plan, today
    frozen: Reading | None = None  # the first plan, today
    new_ruler: bool = False
    bridge: Reading | None = None  # last round's plan, today, by the old evaluator
    rejudged: Reading | None = None  # last round's plan, last round, by the new evaluator
    early: Reading | None = None  # today's plan, last round
    fresh: bool = False  # the score is known to be no winning reading
    tried: int = 0  # plans that the search read
    repeats_search: bool = False  # the score is the very reading by which its plan was chosen
    after_gap: bool = False  # the re-score may be of a plan from a round that the log lacks
    plan: str = ""  # its name, where the log has one


class RoundLog(NamedTuple):
    rounds: list[LoggedRound]
    account: dict[str, Any]
    warnings: list[Caution]
