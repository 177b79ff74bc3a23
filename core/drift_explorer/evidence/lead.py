"""One plan minus another: on the items that they share, and with their errors as failures."""

import math
from dataclasses import dataclass, replace

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.evidence.quantity import MISSING, Quantity
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.stats.quantiles import Z

LEAST_SHARED = 0.5  # of the smaller reading; with fewer, the two are separate samples
BY_CHANCE = 1.3  # standard deviations by which one plan may err more often than the other


@dataclass(frozen=True)
class Lead:
    quantity: Quantity
    new: Reading | None = None
    old: Reading | None = None
    left_out: int = 0  # items that only one of them has a score for
    unpaired: bool = False  # they share few items or none, and are compared as they stand
    at_worst: Quantity | None = None  # of a statistic that is no mean, with its errors as failures

    @property
    def has_gaps(self) -> bool:
        """Whether an item or a repeat lacks a score."""
        if self.quantity.missing or self.new is self.old:
            return False
        if self.at_worst is not None:
            return True
        scores = [reading.scores for reading in (self.new, self.old) if reading and reading.scores]
        return bool(self.left_out or any(plan.errors for plan in scores))

    def _whole(self) -> tuple[Scores, Scores]:
        """Each plan's scores, with an error for each item that it lacks."""
        assert self.new
        assert self.old
        new, old = (
            reading.scores or Scores(np.array([reading.value]), np.zeros(1, int), unit="rows")
            for reading in (self.new, self.old)
        )
        if self.left_out:
            return new.on_items_of(old), old.on_items_of(new)
        return new, old

    def with_failures(self, sign: int) -> Quantity:
        """The lead if each error is a failure. `sign` is −1 where lower is better.

        But the old plan gets the best score where its errors would hide the new one's faults.
        """
        if not self.has_gaps:
            return self.quantity
        if self.at_worst is not None:
            return self.at_worst
        assert self.new
        assert self.old
        new, old = self._whole()
        known = sign * np.concatenate([plan.values[~plan.erred] for plan in (new, old)])
        worst = _worst(known)
        if worst is None:
            worst = float(known.min() - np.ptp(known))
        if _are_paired(self.new, self.old) and not self.unpaired:
            for_old = np.where(_hide_faults(new, old, sign), known.max(), worst)
            filled_old = _with_stand_ins(self.old, old, sign * for_old)
        else:
            filled_old = self.old
        return Quantity.of(_with_stand_ins(self.new, new, sign * np.array(worst))) - Quantity.of(
            filled_old
        )

    def errs_more(self, sign: int) -> bool:
        """Whether the new plan errs more often, where no score is known to be the worst."""
        if not self.has_gaps or self.at_worst is not None:
            return False
        new, old = self._whole()
        known = sign * np.concatenate([plan.values[~plan.erred] for plan in (new, old)])
        by_chance = BY_CHANCE * math.sqrt(new.errors + old.errors) if old.errors else 0
        return _worst(known) is None and new.errors - old.errors > by_chance


def lead(new: Reading | None, old: Reading | None) -> Lead:
    if not (new and old):
        return Lead(MISSING, new, old)
    as_it_stands = Lead(Quantity.of(new) - Quantity.of(old), new, old)
    if not _are_paired(new, old):
        return as_it_stands
    assert new.sample
    assert old.sample
    ours, theirs = new.sample, old.sample
    if np.array_equal(ours.items, theirs.items):
        return as_it_stands
    shared = np.intersect1d(ours.items, theirs.items, assume_unique=True)
    if len(shared) < LEAST_SHARED * min(len(ours.items), len(theirs.items)):
        return replace(as_it_stands, unpaired=True)
    on_shared = [
        Quantity.of(Reading.of(sample.scored.only(np.isin(sample.scored.items, shared))))
        for sample in (ours, theirs)
    ]
    left_out = len(ours.items) + len(theirs.items) - 2 * len(shared)
    return Lead(on_shared[0] - on_shared[1], new, old, left_out)


def _are_paired(new: Reading, old: Reading) -> bool:
    return all(
        reading.has_items and reading.scores and reading.scores.paired for reading in (new, old)
    )


def _worst(turned: Floats) -> float | None:
    """The score of a failure: 0 for scores that count up from it, or else the failing mark."""
    lowest = float(turned.min())
    if lowest >= 0:
        return 0.0 if turned.any() else -1.0
    is_pass_or_fail = ((turned == lowest) | (turned == 0)).all() and (lowest == -1 or 0 in turned)
    return lowest if is_pass_or_fail else None


def _hide_faults(new: Scores, old: Scores, sign: int) -> Flags:
    """For each row of the old plan, whether to count its error as a failure would flatter the new.

    That is so where the new plan erred too, or did clearly worse on those items than on others.
    """
    scored = new.only(~new.erred)
    items, of_row = np.unique(scored.items, return_inverse=True)
    means = sign * np.bincount(of_row, scored.values) / np.bincount(of_row)
    both_erred = ~np.isin(old.items, items)
    there = means[np.isin(items, old.items[old.erred])]
    if len(there) and means.mean() - there.mean() > Z * means.std() / math.sqrt(len(there)):
        return np.ones(len(old.values), bool)
    return both_erred


def _with_stand_ins(reading: Reading, scores: Scores, stand_ins: Floats) -> Reading | None:
    if not scores.errors:
        return reading
    return Reading.of(replace(scores, values=np.where(scores.erred, stand_ins, scores.values)))
