"""Comparing two plans on the items that both were read on."""

from typing import NamedTuple

import numpy as np

from drift_explorer.evidence.noise import grades_in, step_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import Reading

LEAST_SHARED = 0.5  # of the smaller reading; with fewer, the two are separate samples


class Lead(NamedTuple):
    """One plan minus another."""

    mix: Quantity
    left_out: int = 0  # items that only one of them was read on
    # How far the left-out items could move the lead, down and up, had both been read on them.
    lowest_shift: float = 0.0
    highest_shift: float = 0.0
    unpaired: bool = False  # read on different items, and compared as they stand


def lead(new: Reading | None, old: Reading | None) -> Lead:
    as_read = Quantity.of(new) - Quantity.of(old)
    if not (new and old and new.sample and old.sample and new.sample.named):
        return Lead(as_read)
    ours, theirs = new.sample, old.sample
    if np.array_equal(ours.items, theirs.items):
        return Lead(as_read)
    in_old, in_new = np.isin(ours.items, theirs.items), np.isin(theirs.items, ours.items)
    shared = int(in_old.sum())
    if shared < LEAST_SHARED * min(len(in_old), len(in_new)):
        return Lead(as_read, unpaired=True)
    mix = Quantity.of(Reading.of_sample(ours.of(in_old))) - Quantity.of(
        Reading.of_sample(theirs.of(in_new))
    )

    lowest = min(ours.scores.min(), theirs.scores.min())
    highest = max(ours.scores.max(), theirs.scores.max())
    if lowest == highest and (marks := grades_in(as_read)):  # all passed, but one could fail
        lowest -= step_of(marks)
    only_new, only_old = ours.scores[~in_old], theirs.scores[~in_new]
    left_out = len(only_new) + len(only_old)
    worst = (only_new - highest).sum() + (lowest - only_old).sum()
    best = (only_new - lowest).sum() + (highest - only_old).sum()
    down, up = (float(each - left_out * mix.value) / (shared + left_out) for each in (worst, best))
    return Lead(mix, left_out, min(down, 0.0), max(up, 0.0))
