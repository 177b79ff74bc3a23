"""Gathering a table's rows into readings: one row, a row for each item, or repeats."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.display.spelling import plural
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.comparing import ComparingSettings
from drift_explorer.questions.stated import pass_rate
from drift_explorer.result import Caution
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import compact
from drift_explorer.sources.columns.rows import Rows

MOST_ITEMS = 10**12


class ItemColumns(NamedTuple):
    item: list[int]
    group: list[int]
    size: int | None

    @classmethod
    def of(
        cls, header: Header, settings: ComparingSettings, rows_are_items: bool = False
    ) -> "ItemColumns":
        item = header.several("item", settings.item)
        # A column that is merely called "group" counts only where there are items.
        group = header.several("group", settings.group) if item or settings.group else []
        if group and not (item or rows_are_items):
            raise InputError(
                "--group gathers items, and this log has none. Name the column of items with "
                "--item, or leave out --group.",
                "group",
            )
        size = None
        if settings.sample_size and not settings.fixed_sample_size:
            size = header.one("sample_size", settings.sample_size)
        return cls(item, group, size)

    @property
    def all(self) -> list[int | None]:
        return [*self.item, *self.group, self.size]

    def require(self, rows: Rows, settings: ComparingSettings) -> None:
        """Leave out the rows that lack an item, or a group that was asked for."""
        if self.item:
            rows.require(rows.labels(self.item).codes < 0, self.item)
        if self.group and settings.group:
            rows.require(rows.labels(self.group).codes < 0, self.group)


@dataclass(frozen=True)
class Gathering:
    """Arrays have a place for each row in use, sorted by the reading and then by the item."""

    order: Integers  # the rows' places in the table
    places: Integers  # which reading each belongs to
    items: Integers
    clusters: Integers | None
    sizes: Floats | None
    named: bool

    @classmethod
    def of(
        cls,
        rows: Rows,
        places: Integers,
        columns: ItemColumns,
        settings: ComparingSettings,
        rows_are_items: bool = False,
    ) -> "Gathering":
        """`places` numbers the readings from 0, for each row in use."""
        kept = np.flatnonzero(rows.kept)
        if columns.item:
            items = rows.labels(columns.item, warn=False).codes[rows.kept]
        else:
            items = np.arange(len(kept))  # each row is a repeat of its own
        clusters = _groups(rows, columns, items, settings)
        if clusters is not None:
            span = int(items.max()) + 1
            items = compact(clusters * np.int64(span) + items, (int(clusters.max()) + 1) * span)[1]
        keys = places.astype(np.int64)  # in place from here on: a log may have millions of rows
        keys *= int(items.max()) + 1
        keys += items
        if (keys[1:] < keys[:-1]).any():  # most logs are in order already
            order = np.argsort(keys, kind="stable")
            kept, places, items, keys = kept[order], places[order], items[order], keys[order]
            clusters = None if clusters is None else clusters[order]
        named = bool(columns.item) or rows_are_items
        alike = keys if named else places
        repeats = int(np.count_nonzero(alike[1:] == alike[:-1]))
        if repeats:
            rows.warnings.append(_repeats_averaged(repeats, bool(columns.item)))
        sizes = None if columns.size is None else _sizes(rows, columns.size)[kept]
        return cls(kept, places, items, clusters, sizes, named)

    def readings(self, values: Floats, errors: Floats | None = None) -> list[Reading | None]:
        """One for each place, from arrays with a value for each row of the table."""
        scores = values[self.order]
        ends = np.searchsorted(self.places, np.arange(self.places[-1] + 1), "right").tolist()
        found = []
        for start, end in zip([0, *ends], ends, strict=False):
            if end - start > 1:
                reading = self._of_rows(slice(start, end), scores[start:end])
            elif np.isnan(scores[start]):
                reading = None
            else:
                error = np.nan if errors is None else errors[self.order[start]]
                reading = Reading(float(scores[start]), float(error))
            if reading and self.sizes is not None:
                reading = pass_rate(reading, int(self.sizes[start]))
            found.append(reading)
        return found

    def _of_rows(self, rows: slice, scores: Floats) -> Reading | None:
        items = self.items[rows]
        clusters = None if self.clusters is None else self.clusters[rows]
        lacking = np.isnan(scores)
        if lacking.all():
            return None
        if lacking.any():
            items, scores = items[~lacking], scores[~lacking]
            clusters = None if clusters is None else clusters[~lacking]
        return Reading.of_rows(items, scores, clusters, named=self.named)


def _repeats_averaged(repeats: int, of_items: bool) -> Caution:
    count = plural(repeats, "repeat")
    if of_items:
        message = f"An item's rows are averaged, and count as one item ({count})."
    else:
        message = (
            f"Rows of the same reading count as its repeats, and give its error ({count}). "
            "If they are test items give --item; if unlike things, pick with --where."
        )
    return Caution("repeats_averaged", message)


def _groups(
    rows: Rows, columns: ItemColumns, items: Integers, settings: ComparingSettings
) -> Integers | None:
    if not columns.group:
        return None
    groups = rows.labels(columns.group, warn=False).codes[rows.kept]
    several = groups.min() < groups.max()
    if settings.group and not several:
        message = "All items are in one group, and an interval takes two. Check --group."
        raise InputError(message, "group")
    if settings.group:
        return groups
    group_of_item = np.zeros(items.max() + 1, int)
    group_of_item[items] = groups
    if several and groups.min() >= 0 and (group_of_item[items] == groups).all():
        return groups
    del rows.header.used["group"]
    return None


def _sizes(rows: Rows, column: int) -> Floats:
    sizes = rows.numbers(column, whole=True)
    whole = (sizes >= 1) & (sizes <= MOST_ITEMS) & (sizes == np.floor(sizes))
    rows.refuse(~whole, column, "is not a number of items. Mend it.")
    return sizes


def errors_in(rows: Rows, column: int | None) -> Floats | None:
    if column is None:
        return None
    errors = rows.numbers(column)
    rows.refuse(errors < 0, column, "is negative, and so no standard error. Mend it.")
    return errors
