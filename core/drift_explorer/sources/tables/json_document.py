"""One JSON object with the rows inside it, or with a table as pandas writes it."""

from collections.abc import Iterable, Mapping
from typing import Any

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File, json_objects
from drift_explorer.sources.tables.records import JsonObject, Records, leaves
from drift_explorer.sources.words import column_key


def records(name: str, document: JsonObject, wanted: set[str]) -> Records:
    """Without a flag: the only list of records, or the only one with the wanted columns."""
    if rows := _of_pandas(document, wanted):
        return Records("JSON by pandas", rows)
    lists = _lists(document)
    fits = {path: _fit(rows, wanted) for path, rows in lists.items()}
    best = [path for path, fit in fits.items() if fit == max(fits.values())]
    if not lists or _fit([document], wanted) > max(fits.values()):
        return Records("JSON", [document])
    if len(best) > 1:
        message = f"{name} has several lists of records: {few(best, 8)}. Name one with --rows."
        raise InputError(message, "rows")
    return Records(f"JSON, rows from {best[0]}", lists[best[0]])


def named_rows(file: File, path: str) -> Records:
    if not file.is_json:
        raise InputError(f"--rows names a list in JSON, and {file.name} is none.", "rows")
    rows: list[JsonObject] = []
    seen: dict[str, list[JsonObject]] = {}
    for document in json_objects(file.path.read_text(file.encoding).removeprefix("\ufeff")):
        lists = _lists(document)
        seen |= lists
        rows += next((lists[key] for key in lists if column_key(key) == column_key(path)), [])
    if not rows:
        there = f"It has {few(seen, 8)}." if seen else "Leave out --rows."
        raise InputError(f"{file.name} has no list of records {path!r}. {there}", "rows")
    return Records(f"JSON, rows from {path}", rows)


def _lists(document: Mapping[str, Any]) -> dict[str, list[JsonObject]]:
    return {
        ".".join(keys): value
        for keys, value in leaves(document)
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
    }


def _fit(rows: list[JsonObject], wanted: set[str]) -> int:
    """How many of the wanted columns the first rows have."""
    names = {column_key(".".join(keys)) for row in rows[:200] for keys, _ in leaves(row)}
    return len(names & wanted)


def _of_pandas(document: JsonObject, wanted: set[str]) -> list[JsonObject]:
    """By column, by index, split, or as lists of equal length."""
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        if not all(isinstance(each, list) for each in (*values, *document["data"])):
            return []
        names = list(map(str, document["columns"]))
        rows = [dict(zip(names, row, strict=False)) for row in document["data"]]
        return _indexed(document.get("index", range(len(rows))), rows)
    if values and all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        if any(isinstance(cell, dict) for each in values for cell in each[:1]):
            return []
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(values) < 2 or not all(isinstance(each, dict) for each in values):
        return []
    labels = list(values[0])
    if not labels or any(each.keys() != values[0].keys() for each in values):
        return []
    outer = set(map(column_key, document)) & wanted
    inner = set(map(column_key, labels)) & wanted
    if len(inner) > len(outer) or all(key.isdecimal() for key in document):
        return _indexed(document, values)
    return _indexed(labels, [{name: document[name][at] for name in document} for at in labels])


def _indexed(labels: Iterable[Any], rows: list[JsonObject]) -> list[JsonObject]:
    """With the index as a first column, unless it only counts the rows."""
    labels = list(labels)
    if list(map(str, labels)) == list(map(str, range(len(rows)))):
        return rows
    return [{"index": label} | row for label, row in zip(labels, rows, strict=False)]
