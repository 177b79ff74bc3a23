"""The columns in use, as a table of text in DuckDB."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from drift_explorer.arrays import Array, Flags, Floats
from drift_explorer.errors import InputError
from drift_explorer.logs.reading.labels import Labels
from drift_explorer.logs.reading.source import END, Source
from drift_explorer.logs.reading.words import tidy

MOST_ROWS = 20_000_000
SAMPLE = 2_000
_TIME = r"(T|,? +(at )?)\d\d?:\d\d[\d:.,]*( ?[AaPp][Mm])?( ?(Z|UTC|GMT|[+-][\d:]+))*"
# Cuts off a time of day. The first branch is the common case, and much faster.
_DAY = f"""CASE WHEN {{0}} LIKE '____-__-__%' THEN left({{0}}, 10)
    WHEN contains({{0}}, ':') THEN regexp_replace({{0}}, '{_TIME}', '') ELSE {{0}} END"""


class Cells:
    """Rows and columns are numbered from 0. Arrays have a place for each row."""

    def __init__(self, source: Source, columns: Sequence[int]) -> None:
        self._database, self._columns = source.database, columns
        self._coded: dict[str, Labels] = {}
        cells = ", ".join(f"{source.cells[index]} AS c{index}" for index in columns)
        # With a limit DuckDB reads on one thread.
        limit = f"LIMIT {MOST_ROWS + 2}" * (source.most_rows > MOST_ROWS)
        (loaded,) = self._row(
            f"""CREATE TABLE log AS SELECT {cells}, {source.beyond} AS beyond
            FROM {source.relation} {limit}"""
        )
        self.count: int = loaded - bool(source.separator)
        self._check(source)

    def _check(self, source: Source) -> None:
        if self.count > MOST_ROWS:
            message = f"{source.name} has over {MOST_ROWS:,} rows, the limit. Take a part of it."
            raise InputError(message, "file")
        unseal = f"DELETE FROM log WHERE rowid = {self.count} AND beyond = '{END}'"
        if source.separator and self._row(unseal) != (1,):
            message = f"{source.place(self.count)} has a quote that does not close. Close it."
            raise InputError(message, "file")
        if stray := self._rows_where("beyond IS NOT NULL AND trim(beyond) <> ''"):
            raise InputError(
                f"{source.place(stray[0])} has more cells than there are names. Put cells that "
                "hold the separator in quotes, or name the extra column (R's row names have none).",
                "file",
            )

    def at(self, row: int, column: int) -> str:
        return str(self._row(f"SELECT c{column} FROM log WHERE rowid = {int(row)}")[0] or "")

    def empty_rows(self) -> list[int]:
        tests = (f"(c{at} IS NULL OR c{at} < '!' AND trim(c{at}) = '')" for at in self._columns)
        return self._rows_where(" AND ".join(tests))

    def rows_with(self, texts: Mapping[int, str]) -> list[int]:
        return self._rows_where(" AND ".join(f"c{at} = ?" for at in texts), list(texts.values()))

    def marked(self, column: int) -> list[tuple[int, str]]:
        """The first rows that have a point or a comma in this column, with their cells."""
        query = f"""SELECT rowid, c{column} FROM log
            WHERE contains(c{column}, '.') OR contains(c{column}, ',') LIMIT {SAMPLE}"""
        return [(row, text) for row, text in self._database.execute(query).fetchall()]

    def texts(self, column: int, *, day_only: bool = False) -> Labels:
        """A column's tidied cells."""
        cell = _DAY.format(f"c{column}") if day_only else f"c{column}"
        if cell not in self._coded:
            kind = f"texts{len(self._coded)}"
            self._row(f"CREATE TYPE {kind} AS ENUM (SELECT DISTINCT coalesce({cell}, '') FROM log)")
            listing = self._database.execute(f"SELECT unnest(enum_range(NULL::{kind})) AS name")
            names = listing.fetchnumpy()["name"].tolist()  # much quicker than one row with a list
            codes = self._array(f"enum_code(coalesce({cell}, '')::{kind})")
            self._coded[cell] = Labels(codes, names).renamed([tidy(name) or None for name in names])
        return self._coded[cell]

    def numbers(self, column: int, mark: str) -> tuple[Floats, Flags]:
        """What DuckDB can read with this decimal mark, and the rows that need a closer look."""
        cell = f"c{column}"
        spelled = cell if mark == "." else f"replace(replace({cell}, '.', '_._'), ',', '.')"
        values = self._array(
            f"coalesce(TRY_CAST({spelled} AS DOUBLE), if({cell} IS NULL, 'nan', '-inf')::DOUBLE)"
        )
        failed = values == -np.inf
        values[failed] = np.nan
        return values, failed

    def _rows_where(self, test: str, values: Sequence[str] = ()) -> list[int]:
        found = self._database.execute(f"SELECT rowid FROM log WHERE {test}", values)
        return [row for (row,) in found.fetchall()]

    def _row(self, query: str) -> tuple[Any, ...]:
        return next(iter(self._database.execute(query).fetchall()), ())

    def _array(self, expression: str) -> Array:
        found = self._database.sql(f"SELECT {expression} AS cells FROM log")
        return np.asarray(found.fetchnumpy()["cells"])
