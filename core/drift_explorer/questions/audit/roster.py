"""Reading a roster: all units, their sizes, and when each was open."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.cautions.audit import ROSTER_DATES
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.result import Caution
from drift_explorer.sources import log
from drift_explorer.sources.columns import numbers, order
from drift_explorer.sources.columns.periods import periods
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import MISSING, label_key, normalized, quoted


class Listing(NamedTuple):
    """A unit is open from the log's period `start` until just before its period `end`."""

    size: float
    start: int
    end: int


def read_roster(
    settings: AuditSettings, period_names: list[Any], kind: str | None
) -> tuple[dict[str, Listing], list[Caution]]:
    """The units for this kind of case: all of them, unless the roster has the column of --by."""
    with log.opened(replace(settings.for_other_file(settings.roster), where=None)) as opened:
        header = opened.header
        unit = header.several("unit", None if header.has("unit") else settings.unit, required=True)
        size, first, last = (header.optional(name, None) for name in ("size", "opened", "closed"))
        has_kinds = kind is not None and all(map(header.has, str(settings.by).split(",")))
        by = header.several("by", settings.by) if has_kinds else []
        rows = opened.rows([*unit, size, first, last, *by])
        if by:
            kinds = rows.labels(by)
            own_kind = [label_key(name) == label_key(str(kind)) for name in kinds.names]
            if not any(own_kind):
                message = f"The roster has no unit for {quoted(str(kind))}. Add some."
                raise InputError(message, "roster")
            rows.leave_out(~kinds.where(own_kind), "for another kind of case")
        units = rows.labels(unit)
        rows.require(units.codes < 0, unit)
        sizes: Floats = np.ones(len(rows.kept))
        if size is not None:
            sizes = rows.numbers(size)
            rows.refuse(~(sizes > 0), size, "is not a size above 0. Mend it.")
            latest = dict(zip(units.codes[rows.kept].tolist(), sizes[rows.kept], strict=True))
            other = np.array([latest.get(code, 0) for code in units.codes.tolist()]) != sizes
            rows.refuse(other, size, "is not the size in this unit's other row. Keep one.")
        dates = _Dates(rows, period_names, settings.every)
        starts = dates.period_numbers(first, bisect_left, 0)
        ends = dates.period_numbers(last, bisect_right, len(period_names))
        if last is not None:
            rows.refuse(ends < starts, last, "is before the unit opened. Mend it.")
        roster: dict[str, Listing] = {}
        for row in np.flatnonzero(rows.kept).tolist():
            name = units.names[units.codes[row]]
            own = Listing(float(sizes[row]), int(starts[row]), int(ends[row]))
            earlier = roster.get(name, own)
            roster[name] = Listing(
                own.size, min(own.start, earlier.start), max(own.end, earlier.end)
            )
        return roster, dates.warnings


class _Dates:
    """Places a roster's dates among the log's periods."""

    def __init__(self, rows: Rows, period_names: list[Any], every: str) -> None:
        self._rows, self._names, self._every = rows, period_names, every
        self.warnings: list[Caution] = []

    def period_numbers(
        self, column: int | None, bisect: Callable[[list[Any], Any], int], blank: int
    ) -> Integers:
        """For each row, a period's number; `blank` where it has no date."""
        unknown = np.full(len(self._rows.kept), blank)
        if column is None or not self._names:
            return unknown
        texts = [
            name for name in self._rows.cells.texts(column).names if normalized(name) not in MISSING
        ]
        if not texts:
            return unknown
        # A column "closed" may well say yes or no.
        if all(numbers.parse(text, ".") in (0, 1) for text in texts):
            return self._warn_of_ignoring(column, unknown)
        try:
            dates = periods(self._rows, [column], self._every)
            places = order.places([*map(str, self._names), *map(str, dates.names)], "auto")
        except (InputError, order.UnorderedError):
            return self._warn_of_ignoring(column, unknown)
        logged, listed = places[: len(self._names)], places[len(self._names) :]
        by_code = [bisect(logged, place) for place in listed]
        return np.array([*by_code, blank])[dates.codes]  # no date has the code −1

    def _warn_of_ignoring(self, column: int, unknown: Integers) -> Integers:
        name, period = quoted(self._rows.header.names[column]), quoted(str(self._names[0]))
        self.warnings.append(ROSTER_DATES.to_caution(column=name, period=period))
        return unknown
