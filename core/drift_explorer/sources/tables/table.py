"""A log as named columns of text that DuckDB can select. No text of the user's is part of SQL."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import duckdb

from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.sources.files.unpacking import Unpacker
from drift_explorer.sources.settings import LogSettings
from drift_explorer.sources.tables.habits import Habits

MOST_COLUMNS = 5_000
MOST_ROWS = 20_000_000
# DuckDB drops all that follows a quote which never closes. This, in a row of our own, shows that
# it has read a delimited file to the end.
END = "the end of the file"


class Context(NamedTuple):
    """What the reader of any kind of file needs."""

    database: duckdb.DuckDBPyConnection
    unpacker: Unpacker  # for scratch paths, and the limit of size
    settings: LogSettings
    wanted: set[str]  # the `column_key` of each column that is looked for


@dataclass(frozen=True)
class TablePart:
    """One file. `cells` are SQL expressions over `relation`, one for each of `columns`."""

    name: str
    description: str
    relation: str
    columns: list[str]
    cells: list[str]
    first_row: int = 1
    separator: str = ""
    beyond: str = "NULL::VARCHAR"  # what stands to the right of the last column
    is_short: str = "false"  # whether a row has fewer cells than there are names
    in_no_cell: Collection[str] = ()  # signs that need no search
    head: list[list[str]] = field(default_factory=list)
    cut_short: bool = False
    may_hold_lists: bool = False  # as JSON and Parquet may, in a cell
    most_rows: float = float("inf")
    habits: Habits = field(default_factory=Habits)
    # Called with the cells in use before they are loaded, where only they count as its size.
    weigh: Callable[[Sequence[str]], None] = lambda cells: None


@dataclass(frozen=True)
class LogTable:
    """All parts, joined by the names of their columns."""

    name: str
    description: str
    database: duckdb.DuckDBPyConnection
    columns: list[str]
    parts: list[TablePart]
    # For each part and column: its place in the part, or a text for all rows, or nothing.
    sources: list[list[int | str | None]]
    habits: Habits
    warnings: list[Caution]

    @property
    def separators(self) -> set[str]:
        return {part.separator for part in self.parts}

    def head_cells(self, columns: Sequence[int]) -> list[str]:
        """From the first rows of the first files that are text."""
        cells = []
        for part, sources in zip(self.parts[:20], self.sources, strict=False):
            places = [at for column in columns if isinstance(at := sources[column], int)]
            cells += [row[at] for row in part.head for at in places if at < len(row)]
        return cells

    def selection(self, index: int, columns: Sequence[int]) -> list[str]:
        """The SQL for these columns of one part."""
        cells = []
        for column in columns:
            source = self.sources[index][column]
            if isinstance(source, str):
                cells.append(spelled_out(source))
            else:
                cells.append("NULL::VARCHAR" if source is None else self.parts[index].cells[source])
        return cells


def spelled_out(text: str) -> str:
    """A user's text in SQL, as hexadecimal digits, so that it can never be taken for SQL.

    For a parameter, DuckDB 1 would import pandas, and swallow a Ctrl-C that came meanwhile.
    """
    return f"decode(unhex('{text.encode(errors='replace').hex()}'))"


def refuse_too_many_rows(name: str, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{name} has over {MOST_ROWS:,} rows, the limit. Take a part.", "file")
