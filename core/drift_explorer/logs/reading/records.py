"""JSON Lines, or a JSON array, as a Source."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from drift_explorer.errors import InputError
from drift_explorer.logs.reading import layout, text
from drift_explorer.logs.reading.source import MOST_COLUMNS, Source
from drift_explorer.logs.reading.words import bare, tidy


def of_json(
    name: str, database: duckdb.DuckDBPyConnection, path: Path, encoding: str, scratch: Path
) -> Source:
    text.copy_body(path, encoding, 0, body := scratch / "body.json")
    head = text.head_of(body, "utf-8")
    cut_short = head.lstrip().startswith("{") and _drop_unfinished_line(body)
    database.execute("SET VARIABLE path = ?", [str(body)])
    database.execute(
        "CREATE TABLE records AS FROM read_json_objects(getvariable('path'), format = 'auto')"
    )
    shapes = database.execute("SELECT DISTINCT json_keys(json) FROM records").fetchall()
    first = database.execute(f"SELECT json FROM records LIMIT {layout.RECORDS}").fetchall()
    keys = dict.fromkeys(_leaves_in(record for (record,) in first))
    nested = {key[0] for key in keys}
    keys |= dict.fromkeys(
        sorted((key,) for (shape,) in shapes for key in shape if key not in nested)
    )
    if len(keys) > MOST_COLUMNS:
        raise InputError(f"{name} has over {MOST_COLUMNS:,} keys, the limit. Drop some.", "file")
    # Keys that differ only in case or spacing are one column.
    columns: dict[str, tuple[str, list[str]]] = {}
    for index, key in enumerate(keys):
        pointer = "".join("/" + part.replace("~", "~0").replace("/", "~1") for part in key)
        database.execute(f"SET VARIABLE key{index} = ?", [pointer])
        cell = f"json_extract_string(json, getvariable('key{index}'))"
        columns.setdefault(bare(".".join(key)), (".".join(key), []))[1].append(cell)
    names = [tidy(spelled) for spelled, _ in columns.values()]
    cells = [f"coalesce({', '.join(each)})" for _, each in columns.values()]
    return Source(name, "JSON", database, "records", names, cells, cut_short=cut_short)


def _leaves_in(records: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """The paths to the values in some records, in their order. {"a": {"b": 1}} has a.b."""

    def leaves(record: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        for key, value in record.items():
            if isinstance(value, dict) and len(above) < 3:
                yield from leaves(value, (*above, key))
            else:
                yield (*above, key)

    for line in records:
        with suppress(ValueError, RecursionError):
            if isinstance(record := json.loads(line), dict):
                yield from leaves(record, ())


def _drop_unfinished_line(path: Path) -> bool:
    """A writer that was killed, or is still at work, leaves half a line at the end."""
    with path.open("r+b") as file:
        start = file.seek(max(0, path.stat().st_size - text.HEAD))
        before, newline, last = file.read().rpartition(b"\n")
        if not newline or not last.startswith(b"{"):
            return False
        try:
            json.loads(last)
        except (ValueError, RecursionError):
            file.truncate(start + len(before))
            return True
        return False
