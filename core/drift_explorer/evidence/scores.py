"""The rows of one evaluation of one plan."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers

# What `items` numbers: test items; runs, such as seeds; or rows that are repeats with no name.
Unit = Literal["items", "runs", "rows"]


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays are (rows,), sorted by group and then by item. NaN is an evaluation that erred.

    Equal numbers in `items`, `groups` or `runs` of two plans are what pairs them.
    """

    values: Floats
    items: Integers
    groups: Integers | None = None  # of items that depend on each other
    runs: Integers | None = None  # of which each may score every item
    unit: Unit = "items"
    folds: int | None = None  # the items are folds of a cross-validation with so many
    paired: bool = True  # false where the user says that each plan had items of its own

    @cached_property
    def erred(self) -> Flags:
        return np.isnan(self.values)

    @cached_property
    def errors(self) -> int:
        return int(np.count_nonzero(self.erred))

    @property
    def repeats_agree(self) -> bool:
        """Whether no item has two different scores."""
        is_repeat = self.items[1:] == self.items[:-1]
        return bool((self.values[1:] == self.values[:-1])[is_repeat].all())

    @cached_property
    def repeats_are_copies(self) -> bool:
        """Whether every item was scored several times, and always the same."""
        if self.unit != "items" or not len(self.items):
            return False
        sizes = np.diff(starts_of(self.items), append=len(self.items))
        return bool(sizes.min() > 1) and self.repeats_agree

    def only(self, rows: Flags | Integers | slice) -> "Scores":
        return replace(
            self,
            values=self.values[rows],
            items=self.items[rows],
            groups=None if self.groups is None else self.groups[rows],
            runs=None if self.runs is None else self.runs[rows],
        )

    @property
    def next_code(self) -> np.int64:
        """The lowest number that is above all of its items and groups."""
        codes = [own for own in (self.items, self.groups) if own is not None]
        return np.int64(max(own.max(initial=0) for own in codes)) + 1

    def unpaired(self, start: np.int64) -> "Scores":
        """These scores, with items and groups of their own, numbered from `start`."""
        groups = None if self.groups is None else self.groups + start
        return replace(self, items=self.items + start, groups=groups, paired=False)

    def on_items_of(self, other: "Scores") -> "Scores":
        """These scores, with an error for each item that only the other has."""
        _, firsts = np.unique(other.items, return_index=True)
        added = firsts[~np.isin(other.items[firsts], self.items)]
        groups, runs = self.groups, self.runs
        if groups is not None and other.groups is not None:
            groups = np.append(groups, other.groups[added])
        if runs is not None:
            runs = np.append(runs, np.full(len(added), runs[0]))
        values = np.append(self.values, np.full(len(added), np.nan))
        items = np.append(self.items, other.items[added])
        whole = replace(self, values=values, items=items, groups=groups, runs=runs)
        return whole.only(items.argsort(kind="stable"))


def starts_of(sorted_codes: Integers) -> Integers:
    """Where each code begins."""
    return np.flatnonzero(np.diff(sorted_codes, prepend=sorted_codes[0] - 1))
