"""A first look at a log: its columns and its first rows."""

from typing import Any

from drift_explorer.logs import entries
from drift_explorer.logs.reading import log, opening
from drift_explorer.logs.settings import LogSettings
from drift_explorer.result import Result, Verdict
from drift_explorer.settings.request import Request

ROWS = 8
SHOWN_COLUMNS = 2_000


def preview(request: Request[Any]) -> Result:
    """A Result with no cells, whose `input` is what was seen."""
    settings: LogSettings = request.cells[0]
    with opening.local(settings.file) as (path, scratch):
        seen: dict[str, Any] = {"read_as": "ledger", "columns": [], "rows": []}
        if not entries.is_ledger(path):
            with log.at(settings, path, scratch) as opened:
                seen = _seen(opened)
    return request.result(Verdict("preview", seen["read_as"]), [], input=seen)


def _seen(opened: log.Log) -> dict[str, Any]:
    source = opened.source
    cells = ", ".join(source.cells[:SHOWN_COLUMNS]) or "NULL"
    rows = source.database.execute(f"SELECT {cells} FROM {source.relation} LIMIT {ROWS}")
    return {
        "read_as": source.description,
        "columns": opened.header.names,
        "rows": [[(cell or "")[:80] for cell in row] for row in rows.fetchall() if any(row)],
    }
