"""The columns in use, as a table of text in DuckDB."""

import bisect
import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

import duckdb
import numpy as np

from drift_explorer.arrays import Array, Flags, Floats, Integers
from drift_explorer.engine.cores import usable_cores
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import number_sql, numbers, totals
from drift_explorer.sources.columns.labels import Labels, LookedUp, compact, ranks_of
from drift_explorer.sources.tables import table as tables
from drift_explorer.sources.tables.faults import message_for
from drift_explorer.sources.tables.table import END, LogTable, TablePart
from drift_explorer.sources.words import without_invisibles

SAMPLE = 2_000
MANY_PARTS, MANY_IDS = 100, 20_000
# It has a digit, so it is no word for a missing value; and no point, so it is no 3.0.
_PLAIN_ID = r"([\w:/#-]+ )*[\w:/#-]*\d[\w:/#-]*"
_LIKE_A_TOTAL = rf"(?i)^\s*({totals.STEMS})"
_SHORT, _LONG, _OUR_END = range(3)  # how a row ends, unless with its last column
_TOO_FEW = "fewer cells than there are names, and any may be the missing one. Give it an empty one."
_TOO_MANY = (
    "more cells than there are names. Put cells that hold the separator in quotes, or name the "
    "extra column (R's row names have none)."
)
_TIME = r"(T|,? +(at )?)\d\d?:\d\d[\d:.,]*( ?[AaPp][Mm])?( ?(Z|[A-Z]{3,4}|[+-][\d:]+))*"
# Cuts off a time of day. The first two branches are the common cases, and much faster.
_DAY = """CASE WHEN {0} LIKE '____-__-__%' THEN left({0}, 10)
    WHEN {0} LIKE '__/__/____ %' OR {0} LIKE '__.__.____ %' THEN left({0}, 10)
    WHEN contains({0}, ':') THEN regexp_replace({0}, '{1}', '') ELSE {0} END"""


def _may_be_shifted(part: TablePart, in_use: Sequence[str]) -> str:
    """SQL for a short row, in which a number in use may belong to the next column of numbers."""

    def is_numeric(at: int) -> bool:
        return any(numbers.is_number(row[at]) for row in part.head[:20] if at < len(row))

    used = [at for at, cell in enumerate(part.cells) if cell in in_use and is_numeric(at)]
    first = last = used[-1] if used else len(part.cells)
    while last + 1 < len(part.cells) and is_numeric(last + 1):
        last += 1
    if first == last:
        return "false"
    lacks_a_number = f"NOT regexp_matches(coalesce({part.cells[last]}, ''), '^\\W*\\d')"
    return f"{part.is_short} AND regexp_matches({part.cells[first]}, '\\d') AND {lacks_a_number}"


class Cells:
    """Rows and columns are numbered from 0. Arrays have a place for each row.

    `end_rows` are the rows of our own that end each delimited file but the last.
    """

    def __init__(self, table: LogTable, columns: Sequence[int]) -> None:
        self._table, self._database, self._columns = table, table.database, columns
        self._enum_numbers = itertools.count()
        self._texts: dict[tuple[int, bool], Labels] = {}
        self._numbers: dict[tuple[int, str], tuple[Floats, Flags]] = {}
        self._identities: dict[int, Labels | None] = {}
        self._starts: list[int] = []  # each part's first row
        self.end_rows: list[int] = []
        self.count = 0
        self._origins: Integers | None = None  # each row's number before lists were unfolded
        names = ", ".join(f"c{index} VARCHAR" for index in columns)
        if len(table.parts) >= MANY_PARTS:  # for small ones, to wake a thread takes the longest
            self._database.execute("SET threads = 1")
        self._database.execute(f"BEGIN; CREATE TABLE log ({names}, ending UTINYINT)")
        for index in range(len(table.parts)):
            self._load(index)
        self._database.execute(f"COMMIT; SET threads = {usable_cores()}")
        self._check_ends()

    def _load(self, index: int) -> None:
        part = self._table.parts[index]
        cells = self._table.selection(index, self._columns)
        part.weigh(cells)
        room = tables.MOST_ROWS + len(self.end_rows) - self.count
        # With a limit DuckDB reads on one thread.
        limit = f"LIMIT {room + 2}" if part.most_rows > room else ""
        ending = f"""CASE WHEN {_may_be_shifted(part, cells)} THEN {_SHORT}
            WHEN {part.beyond} IS NULL THEN NULL WHEN {part.beyond} = '{END}' THEN {_OUR_END}
            WHEN trim({part.beyond}) <> '' THEN {_LONG} END"""
        query = f"INSERT INTO log SELECT {', '.join(cells)}, {ending} FROM {part.relation}"
        try:
            ((loaded,),) = self._database.execute(f"{query} {limit}").fetchall()
        except duckdb.Error as error:
            raise InputError(message_for(part.name, error), "file") from None
        self._starts.append(self.count)
        self.count += loaded
        if part.separator:
            self.end_rows.append(self.count - 1)
        tables.refuse_too_many_rows(self._table.name, self.count - len(self.end_rows))

    def _check_ends(self) -> None:
        query = "SELECT rowid, ending FROM log WHERE ending IS NOT NULL"
        endings = dict(self._database.execute(query).fetchall()) if self.end_rows else {}
        for row in self.end_rows:
            if endings.pop(row, None) != _OUR_END:
                place = self.place(max(row, 0))
                raise InputError(f"{place} has a quote that does not close. Close it.", "file")
        if endings:
            row = min(endings)
            fault = _TOO_FEW if endings[row] == _SHORT else _TOO_MANY
            raise InputError(f"{self.place(row)} has {fault}", "file")
        if self.end_rows and self.end_rows[-1] == self.count - 1:
            self.count = self.end_rows.pop()
            self._database.execute(f"DELETE FROM log WHERE rowid = {self.count}")

    def follow(self, origins: Integers) -> None:
        """Take note that rows were repeated. `origins` has the row that each is from."""
        self._origins, self.count = origins, len(origins)
        self._starts = np.searchsorted(origins, self._starts).tolist()
        self.end_rows = np.searchsorted(origins, self.end_rows).tolist()

    def places_among(self, rows: Flags) -> Integers:
        """For each of these rows, its place among them. The repeats of one list share theirs."""
        if self._origins is None:
            return np.arange(np.count_nonzero(rows))
        return np.unique(self._origins[rows], return_inverse=True)[1]

    def without_repeats(self, rows: Integers) -> Integers:
        """Of these rows, in order, the first from each row of the files."""
        if self._origins is None:
            return rows
        return rows[np.diff(self._origins[rows], prepend=-1) > 0]

    def empty(self, column: int, rows: list[int]) -> None:
        """Empty a column's cells in these rows."""
        self._fetch_row(f"UPDATE log SET c{column} = NULL WHERE rowid IN (SELECT unnest({rows}))")
        self._texts.clear()
        self._numbers.clear()

    def parts_with(self, rows: Flags) -> list[tables.TablePart]:
        """The parts that hold any of these rows."""
        spans = zip(self._table.parts, self.spans(), strict=True)
        return [part for part, span in spans if rows[span.start : span.stop].any()]

    def place(self, row: int) -> str:
        """Where a user finds a row."""
        part = self._table.parts[bisect.bisect_right(self._starts, row) - 1]
        return f"{part.name}, row {self.row_numbers(np.array([row]))[0]}"

    def row_numbers(self, rows: Integers) -> Integers:
        """The numbers that a spreadsheet would give these rows, each in its own file."""
        parts = self._table.parts
        firsts = np.array([part.first_row for part in parts])
        own = 0 if len(parts) == 1 else np.searchsorted(self._starts, rows, "right") - 1
        if self._origins is not None:
            return np.asarray(
                self._origins[rows] - self._origins[np.array(self._starts)[own]] + firsts[own]
            )
        return np.asarray(rows + (firsts - self._starts)[own])

    def spans(self) -> list[range]:
        """The rows of each part."""
        return [range(*ends) for ends in itertools.pairwise([*self._starts, self.count])]

    def at(self, row: int, column: int) -> str:
        """A cell's text, which is '' if it is empty."""
        return str(self._fetch_row(f"SELECT c{column} FROM log WHERE rowid = {int(row)}")[0] or "")

    def at_rows(self, rows: Integers, column: int) -> list[str]:
        """The texts of a column's cells in these rows."""
        listed = ",".join(map(str, [-1, *rows.tolist()]))
        wanted = f"SELECT unnest(string_split('{listed}', ','))::BIGINT"
        query = f"SELECT rowid, c{column} FROM log WHERE rowid IN ({wanted})"
        found = dict(self._database.execute(query).fetchall())
        return [found[row] or "" for row in rows.tolist()]

    def empty_rows(self, columns: Sequence[int]) -> list[int]:
        """The rows that have nothing but spaces in these columns, in order."""
        are_blank = " AND ".join(f"coalesce(trim(c{at}), '') = ''" for at in columns)
        # For either of these tests DuckDB skips whole blocks of rows, but not for the two with OR.
        tests = (f"c{columns[0]} IS NULL", f"c{columns[0]} < '!'")
        return sorted(row for test in tests for row in self._rows_where(f"{test} AND {are_blank}"))

    def rows_with(self, texts: Mapping[int, str]) -> list[int]:
        """The rows that have exactly these texts, by column."""
        tests = (f"c{at} = {tables.spelled_out(text)}" for at, text in texts.items())
        return self._rows_where(" AND ".join(tests))

    def first_with_marks(self, column: int) -> dict[int, str]:
        """By row, the first cells that have a point or a comma."""
        query = f"""SELECT rowid, c{column} FROM log
            WHERE contains(c{column}, '.') OR contains(c{column}, ',') LIMIT {SAMPLE}"""
        return dict(self._database.execute(query).fetchall())

    def texts_like_totals(self, column: int) -> list[str]:
        """The texts that start like the label of a total. Numbers are spared the slow pattern."""
        query = f"""SELECT DISTINCT c{column} FROM log WHERE c{column} NOT BETWEEN '!' AND ':'
            AND regexp_matches(c{column}, '{_LIKE_A_TOTAL}')
            ORDER BY length(c{column}) LIMIT {SAMPLE}"""
        return sorted(text for (text,) in self._database.execute(query).fetchall())

    def has_sign(self, column: int, sign: str) -> bool:
        """Whether any cell of the column has this sign."""
        query = f"SELECT 1 FROM log WHERE contains(c{column}, '{sign}') LIMIT 1"
        return self._may_have(column, sign) and bool(self._fetch_row(query))

    def containing(self, column: int, sign: str) -> Flags | None:
        """The rows whose cell has this sign. None if there are none, which is quick to tell."""
        if not self.has_sign(column, sign):
            return None
        return self._fetch_column(f"coalesce(contains(c{column}, '{sign}'), false)")

    def _may_have(self, column: int, sign: str) -> bool:
        """False if the files have shown that the column lacks this sign. A path may give it one."""
        return any(
            sign in source
            if isinstance(source := sources[column], str)
            else sign not in part.in_no_cell
            for part, sources in zip(self._table.parts, self._table.sources, strict=True)
        )

    def texts(self, column: int, *, day_only: bool = False) -> Labels:
        """A column's cells, without invisible characters. An empty one has no label."""
        cell = f"c{column}"
        if (column, day_only) not in self._texts:
            if day_only:  # to cut off the time is slow, so it is done once
                self._fetch_row(
                    f"CREATE TABLE days AS SELECT {_DAY.format(cell, _TIME)} AS day FROM log"
                )
                self._texts[column, day_only] = self._read_labels("day", "days")
                self._fetch_row("DROP TABLE days")
            else:
                self._texts[column, day_only] = self._read_labels(cell, "log")
        return self._texts[column, day_only]

    def _read_labels(self, column: str, table: str) -> Labels:
        cell, kind = f"coalesce({column}, '')", f"texts{next(self._enum_numbers)}"
        # Most names are as they should be. In their final order, their codes need not change.
        self._fetch_row(
            f"CREATE TYPE {kind} AS ENUM (SELECT DISTINCT {cell} FROM {table} ORDER BY 1)"
        )
        listing = self._database.execute(f"SELECT unnest(enum_range(NULL::{kind})) AS name")
        names = listing.fetchnumpy()["name"].tolist()  # much quicker than one row with a list
        codes = self._fetch_column(f"enum_code({cell}::{kind})", table)
        return Labels(codes, names).renamed([without_invisibles(name) or None for name in names])

    def identities(self, column: int) -> Labels | None:
        """The labels of a column of very many plain ids, in no order. None for any other column.

        It spares Python a look at each of them, so it is only for ids that none would change.
        """
        if column not in self._identities:
            self._identities[column] = self._read_identities(column)
        return self._identities[column]

    def _read_identities(self, column: int) -> Labels | None:
        first = f"SELECT count(DISTINCT c{column}) FROM log WHERE rowid < {4 * MANY_IDS}"
        if self.count < MANY_IDS or self._fetch_row(first)[0] < MANY_IDS:
            return None
        codes = self._codes_of_whole_numbers(column)
        if codes is None:
            codes = self._codes_of_words(column)
        if codes is None:
            return None
        rows = np.empty(codes.max() + 1, np.int32)  # a row of each id
        rows[codes] = np.arange(len(codes), dtype=np.int32)
        return Labels(codes, cast(list[Any], LookedUp(partial(self.at_rows, column=column), rows)))

    def _codes_of_whole_numbers(self, column: int) -> Integers | None:
        """Each row's id as its rank. None unless every id is written like 0 or 123."""
        if not self.at(0, column).isdecimal():
            return None
        cell, number = f"c{column}", f"TRY_CAST(c{column} AS INTEGER)"
        query = f"""SELECT CASE WHEN number::VARCHAR = {cell} THEN number ELSE -1 END AS number
            FROM (SELECT {cell}, {number} AS number FROM log)"""
        ids = np.asarray(self._database.sql(query).fetchnumpy()["number"])
        if ids.min() < 0:
            return None
        return compact(ids, int(ids.max()) + 1)[1]

    def _codes_of_words(self, column: int) -> Integers | None:
        """Each row's id as the rank of its hash. None unless all ids are plain."""
        cell = f"c{column}"
        is_id = f"regexp_full_match({cell}, '{_PLAIN_ID}')"
        is_plain = f"{is_id} AND NOT regexp_matches({cell}, '{_LIKE_A_TOTAL}')"
        hashes = self._fetch_column(f"CASE WHEN {is_plain} THEN hash({cell}) ELSE 0::UBIGINT END")
        if not hashes.all():
            return None
        codes = ranks_of(hashes)
        (distinct,) = self._fetch_row(f"SELECT count(DISTINCT {cell}) FROM log")
        if codes.max() + 1 < distinct:
            # Ids that differ in a few digits often share DuckDB's quick hash, but not their MD5.
            codes = ranks_of(self._fetch_column(f"md5_number_lower({cell})"))
        if codes.max() + 1 < distinct:
            return None
        has_capitals = self._fetch_row(f"SELECT 1 FROM log WHERE {cell} <> lower({cell}) LIMIT 1")
        in_lower_case = f"SELECT count(DISTINCT lower({cell})) FROM log"
        if has_capitals and self._fetch_row(in_lower_case)[0] < distinct:
            return None  # some differ only in case, and must be merged
        return codes

    def numbers(self, column: int, mark: str) -> tuple[Floats, Flags]:
        """What DuckDB can read with this decimal mark, and the rows that need a closer look."""
        if (column, mark) not in self._numbers:
            self._numbers[column, mark] = self._read_numbers(column, mark)
        return self._numbers[column, mark]

    def _read_numbers(self, column: int, mark: str) -> tuple[Floats, Flags]:
        cell = f"c{column}"
        query = f"SELECT {cell} FROM log WHERE rowid < {SAMPLE} AND {cell} IS NOT NULL"
        first_cells = [text for (text,) in self._database.execute(query).fetchall()]
        number = number_sql.number_in(cell, mark, first_cells, self._may_have(column, "_"))
        values = self._fetch_column(
            f"coalesce({number}, if({cell} IS NULL, 'nan', '-inf')::DOUBLE)"
        )
        failed = values == -np.inf
        values[failed] = np.nan
        return values, failed

    def _rows_where(self, test: str) -> list[int]:
        found = self._database.execute(f"SELECT rowid FROM log WHERE {test}")
        return [row for (row,) in found.fetchall()]

    def _fetch_row(self, query: str) -> tuple[Any, ...]:
        return next(iter(self._database.execute(query).fetchall()), ())

    def _fetch_column(self, expression: str, table: str = "log") -> Array:
        found = self._database.sql(f"SELECT {expression} AS cells FROM {table}")
        return np.asarray(found.fetchnumpy()["cells"])
