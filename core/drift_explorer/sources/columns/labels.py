"""Columns of labels, as codes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Integers

MOST_COUNTED = 1 << 22


class LookedUp:
    """Names that are fetched when they are asked for, while the log is open."""

    def __init__(self, cells_at: Callable[[Integers], list[str]], rows: Integers) -> None:
        self._cells_at, self._rows = cells_at, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, code: int) -> str:
        return self.at(np.array([code]))[0]

    def at(self, codes: Integers) -> list[str]:
        return self._cells_at(self._rows[codes])


class Labels(NamedTuple):
    """For each row an index into `names`, or −1 where it has none."""

    codes: Integers
    names: list[Any]

    def names_at(self, codes: Integers) -> list[Any]:
        names: list[Any] | LookedUp = self.names
        if isinstance(names, LookedUp):
            return names.at(codes)
        return [names[code] for code in codes.tolist()]

    def renamed(self, names: Sequence[Any]) -> "Labels":
        """Labels that get the same name become one, in sorted order. None is no label."""
        distinct = sorted({name for name in names if name is not None})
        places = {name: place for place, name in enumerate(distinct)}
        lookup = np.array([*(places.get(name, -1) for name in names), -1], np.int32)
        return Labels(lookup.take(self.codes), distinct)

    def of(self, rows: Flags) -> "Labels":
        """Only these rows, which all have a label, and only their labels."""
        present, codes = compact(self.codes if rows.all() else self.codes[rows], len(self.names))
        return Labels(codes, [self.names[index] for index in present.tolist()])

    def where(self, wanted: Sequence[bool]) -> Flags:
        """The rows whose label is one of the wanted."""
        return np.array([*wanted, False], bool)[self.codes]

    def first_rows(self, among: Integers) -> Integers:
        """For each name, the first of these rows that has it, or 0 if none has."""
        backwards = among[::-1]
        first = np.zeros(len(self.names) + 1, int)  # the last place is for rows with no label
        first[self.codes[backwards]] = backwards  # of repeated places, the last assignment stays
        return first[:-1]


def compact(codes: Integers, size: int) -> tuple[Integers, Integers]:
    """The distinct codes below `size`, sorted, and each row's place among them."""
    if size > MOST_COUNTED:
        return np.unique(codes, return_inverse=True)
    if size == 1 and len(codes):
        return np.zeros(1, int), codes
    seen = np.zeros(size, bool)
    seen[codes] = True
    present = np.flatnonzero(seen)
    return present, codes if len(present) == size else (seen.cumsum() - 1).take(codes)


def combined(parts: Sequence[Labels]) -> Labels:
    """Rows labelled by several columns at once. Names become tuples, sorted by the first part."""
    codes, names = parts[0].codes, [(name,) for name in parts[0].names]
    for part in parts[1:]:
        size, whole = len(part.names), (codes >= 0) & (part.codes >= 0)
        if size == 1 and whole.all():  # it tells no rows apart
            names = [(*name, part.names[0]) for name in names]
            continue
        pairs = codes * np.int64(size)
        pairs += part.codes
        if whole.all():
            present, codes = compact(pairs, len(names) * size)
        else:
            codes = np.full(len(codes), -1)
            present, codes[whole] = compact(pairs[whole], len(names) * size)
        names = [(*names[pair // size], part.names[pair % size]) for pair in present.tolist()]
    return Labels(codes, names)
