"""One JSON object with the rows inside it, or with a table as pandas writes it."""

from collections.abc import Iterable, Mapping
from typing import Any

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File, json_objects
from drift_explorer.sources.tables.records import JsonObject, Records, leaves
from drift_explorer.sources.words import column_key


def rows_inside(name: str, document: JsonObject, wanted: set[str]) -> Records:
    """The document's only list of records, or the only one with the wanted columns."""
    if rows := _rows_of_pandas(document, wanted):
        return Records("JSON by pandas", rows)
    lists = _lists_of_records(document)
    counts = {path: _count_wanted(rows, wanted) for path, rows in lists.items()}
    best = [path for path, count in counts.items() if count == max(counts.values())]
    if not lists or _count_wanted([document], wanted) > max(counts.values()):
        return Records("JSON", [document])
    if len(best) > 1:
        message = f"{name} has several lists of records: {few(best, 8)}. Name one with --rows."
        raise InputError(message, "rows")
    return Records(f"JSON, rows from {best[0]}", lists[best[0]])


def named_rows(file: File, path: str) -> Records:
    """The records in the list that --rows names, from each object in the file."""
    if not file.is_json:
        raise InputError(f"--rows names a list in JSON, and {file.name} is none.", "rows")
    rows: list[JsonObject] = []
    seen: dict[str, list[JsonObject]] = {}
    for document in json_objects(file.path.read_text(file.encoding).removeprefix("\ufeff")):
        lists = _lists_of_records(document)
        seen |= lists
        rows += next((lists[key] for key in lists if column_key(key) == column_key(path)), [])
    if not rows:
        there = f"It has {few(seen, 8)}." if seen else "Leave out --rows."
        raise InputError(f"{file.name} has no list of records {path!r}. {there}", "rows")
    return Records(f"JSON, rows from {path}", rows)


def _lists_of_records(document: Mapping[str, Any]) -> dict[str, list[JsonObject]]:
    """The document's lists of objects, by their paths."""
    return {
        ".".join(keys): value
        for keys, value in leaves(document)
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    }


def _count_wanted(rows: list[JsonObject], wanted: set[str]) -> int:
    """How many of the wanted columns the first rows have."""
    names = {column_key(".".join(keys)) for row in rows[:200] for keys, _ in leaves(row)}
    return len(names & wanted)


def _rows_of_pandas(document: JsonObject, wanted: set[str]) -> list[JsonObject]:
    """The rows of a table by column, by index, split, or as lists of equal length; or none."""
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        if not all(isinstance(part, list) for part in (*values, *document["data"])):
            return []
        names = list(map(str, document["columns"]))
        rows = [dict(zip(names, row, strict=False)) for row in document["data"]]
        return _with_index(document.get("index", range(len(rows))), rows)
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        if any(isinstance(cell, dict) for value in values for cell in value[:1]):
            return []
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(values) < 2 or not all(isinstance(value, dict) for value in values):
        return []
    labels = list(values[0])
    if not labels or any(value.keys() != values[0].keys() for value in values):
        return []
    outer = set(map(column_key, document)) & wanted
    inner = set(map(column_key, labels)) & wanted
    if len(inner) > len(outer) or all(key.isdecimal() for key in document):
        return _with_index(document, values)
    return _with_index(labels, [{name: document[name][at] for name in document} for at in labels])


def _with_index(labels: Iterable[Any], rows: list[JsonObject]) -> list[JsonObject]:
    """The rows with the index as a first column, unless it only counts them."""
    labels = list(labels)
    if list(map(str, labels)) == list(map(str, range(len(rows)))):
        return rows
    return [{"index": label} | row for label, row in zip(labels, rows, strict=False)]
