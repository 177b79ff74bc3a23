"""Gathering a table's rows into the scores of each plan or round."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.cautions import comparing as cautions
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores, Unit
from drift_explorer.questions import names, of_timings, of_tools
from drift_explorer.questions.comparing import TableSettings
from drift_explorer.questions.stated import LoggedMetric, pass_rate
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, compact
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.tools.setups import SETUP
from drift_explorer.sources.words import quoted

MOST_ITEMS = 10**12
RUNS = ("run", "seed", "process")
STATUSES = ("status", "state")
FAILED = re.compile(r"(?i)crash|error|fail|time.?out|timed.out|killed|abort|oom$|^running$")


class ItemColumns(NamedTuple):
    """The columns that say what a row is. Find them after all others."""

    item: list[int]
    group: list[int]
    size: int | None
    run: list[int]
    status: int | None
    setup: int | None  # of a tool's log

    @classmethod
    def of(
        cls, header: Header, settings: TableSettings, rows_are_items: bool = False
    ) -> "ItemColumns":
        item = header.several("item", settings.item)
        # A column that is merely called "group" counts only where there are items.
        group = header.several("group", settings.group) if item or settings.group else []
        for flag, is_given in (("--group", group), ("--folds", settings.folds)):
            if is_given and not (item or rows_are_items):
                raise InputError(
                    f"{flag} speaks of items, and this log has none. Name the column of items with "
                    f"--item, or leave out {flag}.",
                    flag.removeprefix("--"),
                )
        size = None
        if settings.sample_size and not settings.fixed_sample_size:
            size = header.one("sample_size", settings.sample_size)
        run = header.several("run", settings.run) if settings.run else header.free(RUNS)[:1]
        setup = header.place(SETUP) if "setup_parts" in header.tools_own else None
        return cls(item, group, size, run, next(iter(header.free(STATUSES)), None), setup)

    @property
    def all(self) -> list[int | None]:
        return [*self.item, *self.group, self.size, *self.run, self.setup]

    def require(self, rows: Rows, settings: TableSettings) -> None:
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
    layout: Scores  # of all rows, with no values yet
    sizes: Floats | None
    spreads: of_timings.Spreads | None = None  # of the table's rows that are a mean of samples

    @classmethod
    def of(
        cls,
        rows: Rows,
        used: Flags,
        places: Integers,
        columns: ItemColumns,
        settings: TableSettings,
        rows_are_items: bool = False,
    ) -> "Gathering":
        """`used` may have rows with no score. `places` numbers their readings from 0."""
        count = int(np.count_nonzero(used))
        unit: Unit = "items" if columns.item or rows_are_items else "rows"
        if columns.item:
            items = rows.labels(columns.item, warn=False).codes[used]
        else:
            items = np.arange(count)  # each row is a repeat of its own
        groups = _groups(rows, used, columns, items, settings)
        if groups is not None:
            span = int(items.max()) + 1
            items = compact(groups * np.int64(span) + items, (int(groups.max()) + 1) * span)[1]
        runs = _runs(rows, used, columns, places, items if unit == "items" else None, settings)
        if runs is not None and unit == "rows":
            items, runs, unit = runs, None, "runs"
        keys = places.astype(np.int64)  # in place from here on: a log may have millions of rows
        keys *= int(items.max()) + 1
        keys += items
        order: Integers
        if (keys[1:] >= keys[:-1]).all():  # most logs are in order already
            order = np.flatnonzero(used)
        else:
            by_key = _sort_in_place(keys)
            order = by_key if used.all() else np.flatnonzero(used)[by_key]
            places, items = places[by_key], items[by_key]
            groups = None if groups is None else groups[by_key]
            runs = None if runs is None else runs[by_key]
        layout = Scores(np.broadcast_to(np.nan, count), items, groups, runs, unit, settings.folds)
        alike = places if unit == "rows" else keys
        repeats = int(np.count_nonzero(alike[1:] == alike[:-1]))
        if repeats and unit != "runs" and runs is None and not rows.table.habits.timed:
            wording = cautions.ITEMS_REPEATED if columns.item else cautions.ROWS_ARE_REPEATS
            rows.warnings.append(wording.to_caution(repeats=plural(repeats, "repeat")))
        if columns.setup is not None and not settings.run:
            setups = rows.cells.texts(columns.setup)
            in_order = Labels(setups.codes[order], setups.names)
            rows.warnings += of_tools.warnings_of_averaged_setups(in_order, places, alike)
        sizes = None if columns.size is None else _sizes(rows, columns.size)[order]
        spreads = of_timings.spreads(rows) if unit == "rows" else None
        return cls(order, places, layout, sizes, spreads)

    def readings(self, values: Floats, errors: Floats | None = None) -> list[Reading | None]:
        """Each place's reading, from arrays with a value for each row of the table."""
        scores = replace(self.layout, values=values[self.order])
        ends = np.searchsorted(self.places, np.arange(self.places[-1] + 1), "right").tolist()
        found = []
        for start, end in zip([0, *ends], ends, strict=False):
            if end - start > 1:
                reading = Reading.of(scores.only(slice(start, end)))
            elif np.isnan(scores.values[start]):
                reading = None
            elif self.spreads:
                reading = self.spreads.reading(float(scores.values[start]), self.order[start])
            else:
                error = np.nan if errors is None else errors[self.order[start]]
                reading = Reading(float(scores.values[start]), float(error))
            if reading and self.sizes is not None:
                reading = pass_rate(reading, int(self.sizes[start]))
            found.append(reading)
        return found


def _sort_in_place(keys: NDArray[np.int64]) -> Integers:
    """Sort keys from 0 up, and give the place that each came from. Ties keep their order."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 63:
        places = keys.argsort(kind="stable")
        keys.sort()
        return places
    # Each key carries its place in its last bits. That is ten times as quick as a stable argsort.
    places = np.arange(len(keys), dtype=np.int32)
    keys <<= bits
    keys |= places
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=places)
    keys >>= bits
    return places


def _groups(
    rows: Rows, used: Flags, columns: ItemColumns, items: Integers, settings: TableSettings
) -> Integers | None:
    if not columns.group:
        return None
    groups = rows.labels(columns.group, warn=False).codes[used]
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


def _runs(
    rows: Rows,
    used: Flags,
    columns: ItemColumns,
    places: Integers,
    items: Integers | None,
    settings: TableSettings,
) -> Integers | None:
    """Each row's run. A column that only has such a name counts if it holds the repeats."""
    if not columns.run:
        return None
    labels = rows.labels(columns.run, warn=False)
    runs = labels.codes[used].astype(np.int64)
    nameless = runs < 0  # a reading's rows with no name are one more run
    runs[nameless] = len(labels.names) + places[nameless]
    if settings.run:
        return runs
    keys = places.astype(np.int64)
    if items is not None:
        keys = keys * (int(items.max()) + 1) + items
    one_run = np.zeros(len(keys), np.int64)
    _, of_row = compact(keys, int(keys.max()) + 1)
    one_run[of_row] = runs
    if (one_run[of_row] == runs).all():
        return None
    rows.header.one("run", rows.header.names[columns.run[0]])
    return runs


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


def logged_metric(rows: Rows, scores: list[int], columns: ItemColumns | None) -> LoggedMetric:
    """What the table's names and its tool say of the score. Doubts go to `rows.warnings`."""
    header = rows.header
    if columns and columns.item:
        items = rows.labels(columns.item, warn=False)
        if len(items.names) <= names.MOST_METRICS:
            rows.warnings += names.doubts_of_items(rows.kept_names(items))
    rows.warnings += of_tools.remarks(rows, columns.group if columns else [])
    titles = [header.name_of(column) for column in scores]
    return LoggedMetric(titles, of_tools.direction(rows, titles))


def doubt_failed_rows(rows: Rows, column: int | None, values: Floats, sign: int) -> None:
    """Raise a doubt where a row's status says that it failed, and its score does not."""
    if column is None or "where" in rows.header.uses_of(column):
        return
    texts = rows.cells.texts(column)
    failed = texts.where([bool(FAILED.search(name)) for name in texts.names]) & rows.kept
    others = sign * values[rows.kept & ~failed]
    if failed.any() and len(others) and np.nanmax(sign * values[failed]) > np.nanmin(others):
        found = few(map(quoted, texts.of(failed).names))
        facts = {"values": found, "rows": plural(int(failed.sum()), "row")}
        rows.warnings.append(
            cautions.FAILED_STATUS.to_caution(column=rows.header.names[column], **facts)
        )
