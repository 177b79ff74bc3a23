"""A first look at a log: its columns and its first rows."""

from dataclasses import replace
from typing import Any

from drift_explorer.ledger import entries
from drift_explorer.sources import log
from drift_explorer.sources.settings import LogSettings
from drift_explorer.sources.shape import Shape

SHOWN_ROWS, SHOWN_COLUMNS = 8, 2_000
# The shape is judged from no more than this, however large the log is.
SAMPLED_ROWS, SAMPLED_COLUMNS, SAMPLED_FILES = 3_000, 100, 30


def preview(settings: LogSettings) -> tuple[dict[str, Any], Shape | None]:
    """What there is to show of the log, and its shape. A ledger has none."""
    with log.unpacked(settings) as unpacked:
        if unpacked.only_path and entries.is_ledger(unpacked.only_path):
            return {"read_as": "ledger", "columns": [], "rows": [], "usual": {}}, None
        with unpacked.opened() as opened:
            seen = {
                "read_as": opened.table.description,
                "columns": opened.header.names,
                "rows": [
                    row for row in _first_rows(opened, 0, SHOWN_ROWS, SHOWN_COLUMNS) if any(row)
                ],
                "usual": dict(opened.table.habits.usual),
            }
            return seen, _shape_of(opened)


def _shape_of(opened: log.Log) -> Shape:
    files = min(len(opened.table.parts), SAMPLED_FILES)
    most = SAMPLED_ROWS // files
    heads = [_first_rows(opened, part, most, SAMPLED_COLUMNS) for part in range(files)]
    is_whole = files == len(opened.table.parts) and all(len(head) < most for head in heads)
    rows = [row for head in heads for row in head if any(row)]
    habits = opened.table.habits
    if any(text.startswith(habits.keep_apart) for text in opened.settings.where or ()):
        habits = habits._replace(values=())  # the user has picked among them
    shape = Shape.of(opened.header.names, rows, habits, is_whole)
    # A long log may be sorted by its plan, which then has one value in all of the first rows.
    constant = [at for at, column in enumerate(shape.columns) if len(column.counts) == 1]
    if is_whole or not constant:
        return shape
    return replace(shape, varying_later=_varying_columns(opened, constant))


def _varying_columns(opened: log.Log, columns: list[int]) -> list[str]:
    """The names of those columns that have more than one value in the whole log."""
    table = opened.table
    extremes: list[set[str | None]] = [set() for _ in columns]
    for place, part in enumerate(table.parts):
        ends = ", ".join(f"[min({cell}), max({cell})]" for cell in table.selection(place, columns))
        (row,) = table.database.execute(f"SELECT {ends} FROM {part.relation}").fetchall()
        for found, own in zip(extremes, row, strict=True):
            found.update(own)
    names = [opened.header.names[column] for column in columns]
    return [
        name for name, found in zip(names, extremes, strict=True) if len(found - {None, ""}) > 1
    ]


def _first_rows(opened: log.Log, part: int, rows: int, columns: int) -> list[list[str]]:
    """The top left corner of one file."""
    table = opened.table
    cells = table.selection(part, range(min(columns, len(table.columns))))
    starts = ", ".join(f"left({cell}, 80)" for cell in cells) or "NULL"
    query = f"SELECT {starts} FROM {table.parts[part].relation} LIMIT {rows}"
    return [[cell or "" for cell in row] for row in table.database.execute(query).fetchall()]
