"""A first look at a log: its columns and its first rows."""

from typing import Any

from drift_explorer.ledger import entries
from drift_explorer.result import Result, Verdict
from drift_explorer.settings.request import Request
from drift_explorer.sources import log
from drift_explorer.sources.settings import LogSettings

ROWS = 8
SHOWN_COLUMNS = 2_000


def preview(request: Request[Any]) -> Result:
    """A Result with no cells, whose `input` is what was seen."""
    settings: LogSettings = request.cells[0]
    seen: dict[str, Any] = {"read_as": "ledger", "columns": [], "rows": [], "usual": {}}
    with log.unpacked(settings) as unpacked:
        if not (unpacked.only_path and entries.is_ledger(unpacked.only_path)):
            with unpacked.opened() as opened:
                seen = _seen(opened)
    return request.result(Verdict("preview", seen["read_as"]), [], input=seen)


def _seen(opened: log.Log) -> dict[str, Any]:
    table = opened.table
    cells = table.selection(0, range(min(SHOWN_COLUMNS, len(table.columns))))
    starts = ", ".join(f"left({cell}, 80)" for cell in cells) or "NULL"
    query = f"SELECT {starts} FROM {table.parts[0].relation} LIMIT {ROWS}"
    rows = table.database.execute(query).fetchall()
    return {
        "read_as": table.description,
        "columns": opened.header.names,
        "rows": [[cell or "" for cell in row] for row in rows if any(row)],
        "usual": dict(table.habits.usual),
    }
