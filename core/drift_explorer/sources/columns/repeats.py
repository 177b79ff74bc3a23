"""A list in a cell of scores is repeats: its row stands once for each number in it."""

from collections.abc import Callable, Sequence

import duckdb
import numpy as np

from drift_explorer.arrays import Integers
from drift_explorer.errors import InputError
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.tables.table import LogTable, refuse_too_many_rows

SCORE_SETTINGS = ("score", "rescore", "metric")
NAMING_SETTINGS = ("plan", "round", "item", "suite", "run")


def unfold_lists(table: LogTable, header: Header, place: Callable[[int], str]) -> Integers | None:
    """Unfold the loaded cells in place. Gives the row that each new row is from; None if no list.

    `place` says where a user finds a row.
    """
    if not any(part.may_hold_lists for part in table.parts):
        return None
    database = table.database
    loaded = database.table("log").columns
    cells = _cells_of(header, SCORE_SETTINGS, loaded)
    has_a_list = " OR ".join(map(_is_list, cells))
    if not cells or _first_row(database, has_a_list) is None:
        return None
    if len(header.used.get("score", ())) > 1 and "item" not in header.used:
        raise InputError(
            f"{place(_first_row(database, has_a_list) or 0)} has a list of repeats, and with "
            "several columns of scores they would count as items. Name the column of items with "
            "--item, or give each plan a row of its own.",
            "score",
        )
    if len(cells) > 1:
        _refuse_uneven_lists(database, cells, _cells_of(header, NAMING_SETTINGS, loaded), place)
    query = f"SELECT coalesce(greatest({', '.join(map(_length, cells))}), 1) AS size FROM log"
    sizes = database.sql(query).fetchnumpy()["size"]
    refuse_too_many_rows(table.name, int(sizes.sum()))
    lists = ", ".join(f"unnest({_elements(cell)}) AS of_{cell}" for cell in cells)
    kept = [
        f"if({_is_list(cell)}, ltrim(of_{cell}), {cell}) AS {cell}" if cell in cells else cell
        for cell in loaded
    ]
    query = f"SELECT {', '.join(kept)} FROM (SELECT *, {lists} FROM log)"
    database.execute(f"CREATE OR REPLACE TABLE log AS {query}")
    return np.arange(len(sizes)).repeat(sizes)


def _refuse_uneven_lists(
    database: duckdb.DuckDBPyConnection,
    cells: Sequence[str],
    naming: Sequence[str],
    place: Callable[[int], str],
) -> None:
    """Raise where a row's scores have unlike numbers of repeats. `naming` cells tell rows apart."""
    lengths = ", ".join(map(_length, cells))
    if _is_each_row_its_own(database, naming):
        # Then a plain score may stand beside each repeat of another: its copies add nothing.
        lengths = ", ".join(f"if({_is_list(cell)}, {_length(cell)}, NULL)" for cell in cells)
    if (uneven := _first_row(database, f"greatest({lengths}) > least({lengths})")) is not None:
        raise InputError(
            f"{place(uneven)} has more repeats of one score than of another. Give each as many, or "
            "a row for each repeat.",
            "score",
        )


def _cells_of(header: Header, settings: Sequence[str], loaded: Sequence[str]) -> list[str]:
    """SQL for the loaded columns that these settings took."""
    names = {name for setting in settings for name in header.used.get(setting, ())}
    cells = [f"c{at}" for at, name in enumerate(header.names) if name in names]
    return [cell for cell in cells if cell in loaded]


def _is_each_row_its_own(database: duckdb.DuckDBPyConnection, cells: Sequence[str]) -> bool:
    """Whether no two rows agree in all these cells."""
    query = f"SELECT 1 FROM log GROUP BY ({', '.join(cells)}) HAVING count(*) > 1 LIMIT 1"
    return not database.execute(query).fetchall()


def _is_list(cell: str) -> str:
    return f"(prefix({cell}, '[') AND suffix({cell}, ']'))"


def _length(cell: str) -> str:
    """SQL for the number of a cell's `_elements`, or NULL for an empty cell."""
    commas = f"strlen({cell}) - strlen(replace({cell}, ',', ''))"
    return f"CASE WHEN {_is_list(cell)} THEN {commas} + 1 WHEN {cell} IS NOT NULL THEN 1 END"


def _elements(cell: str) -> str:
    """SQL for the texts in a list. An empty list, or any other cell, gives one empty text.

    A list of anything but numbers leaves brackets or quotes in the texts, which are then refused.
    """
    return f"string_split(if({_is_list(cell)}, {cell}[2:-2], ''), ',')"


def _first_row(database: duckdb.DuckDBPyConnection, test: str) -> int | None:
    ((row,),) = database.execute(f"SELECT min(rowid) FROM log WHERE {test}").fetchall()
    return None if row is None else int(row)
