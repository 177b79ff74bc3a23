"""A first look at a log: its columns, its first rows, and a guess at which column is which."""

import re
from collections.abc import Sequence
from typing import Any

from drift_explorer.logs import entries
from drift_explorer.logs.reading import log, opening
from drift_explorer.logs.reading.columns import Header
from drift_explorer.logs.settings import Column, LogSettings
from drift_explorer.result import Result, Verdict
from drift_explorer.settings.model import declared
from drift_explorer.settings.request import Request

ROWS = 30
SHOWN_COLUMNS = 40


def preview(request: Request[Any]) -> Result:
    """A Result with no cells, whose `input` is what was seen."""
    settings: LogSettings = request.cells[0]
    with opening.local(settings.file) as (path, scratch):
        seen: dict[str, Any] = {"read_as": "ledger", "columns": [], "rows": [], "guesses": {}}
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
        "guesses": guesses(type(opened.settings), opened.header),
    }


def guesses(model: type[LogSettings], header: Header) -> dict[str, Any]:
    """For each setting with no column of its own name, the first that has a hint in its name."""
    specs = {
        name: spec.kind for name, spec in declared(model).items() if isinstance(spec.kind, Column)
    }
    free = [name for name in header.names if not any(Header("", [name]).has(own) for own in specs)]
    found: dict[str, Any] = {}
    for name, kind in specs.items():
        if not header.has(name) and (guess := _hinted(kind.hints, free)):
            found[name] = guess
            free.remove(guess)
    return model.guessed(found, header.names)


def _hinted(hints: Sequence[str], names: Sequence[str]) -> str | None:
    words = {
        name: re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        for name in names
    }
    matches = (name for hint in hints for name in names if set(hint.split()) <= set(words[name]))
    return next(matches, None)
