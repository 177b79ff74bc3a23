"""Reading each file by its kind, and joining them all by the names of their columns."""

import csv
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from urllib.parse import unquote

from drift_explorer.cautions import sources as cautions
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import FRAME, Input, without_ending
from drift_explorer.sources import tools
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables import (
    delimited,
    json_document,
    json_lines,
    records,
    typed,
    workbook,
)
from drift_explorer.sources.tables.table import Context, LogTable, TablePart
from drift_explorer.sources.words import column_key


def joined_table(given: Input, files: Sequence[File], context: Context) -> LogTable:
    csv.field_size_limit(max(csv.field_size_limit(), delimited.LONGEST_ROW))
    of_tools, files = (
        ({}, files) if context.settings.rows else tools.read_tool_logs(given, files, context)
    )
    if context.settings.sheet and not any(file.kind == "archive" for file in files):
        raise InputError(f"--sheet names a sheet of a workbook, and {given} is none.", "sheet")
    parts = [of_tools.get(file.name) or _read_part(file, context) for file in files]
    parts += [typed.read_frame(FRAME, frame, context) for frame in given.frames]
    if context.settings.no_header and not all(part.separator for part in parts):
        raise InputError(f"{given} names its own columns. Leave out --no-header.", "no_header")

    is_several = given.is_several or len(parts) > 1
    columns, sources = _joined_columns(parts, is_several)
    description = parts[0].description
    if is_several:
        kinds = few(dict.fromkeys(part.description for part in parts), 2)
        description = f"{plural(len(parts), 'file')}: {kinds}"
    habits = tools.habits_of(parts, columns)
    warnings = _encoding_warnings(files)
    if skipped := context.unpacker.skipped:
        names = few(sorted({PurePath(name).name for name in skipped}))
        warnings.append(cautions.FILES_SKIPPED.to_caution(names=names))
    return LogTable(
        str(given), description, context.database, columns, parts, sources, habits, warnings
    )


def _read_part(file: File, context: Context) -> TablePart:
    if file.kind == "parquet":
        return typed.read_parquet(file, context)
    if file.kind == "archive":
        return workbook.read_sheet(file, context)
    if path := context.settings.rows:
        return records.read(file.name, json_document.named_rows(file, path), context)
    if (document := file.take_document()) is not None:
        inside = json_document.rows_inside(file.name, document, context.wanted)
        return records.read(file.name, inside, context)
    if file.is_json:
        return json_lines.read(file, context)
    json_lines.refuse_text_above(file)
    return delimited.read_delimited(file, context)


def _joined_columns(
    parts: Sequence[TablePart], is_several: bool
) -> tuple[list[str], list[list[int | str | None]]]:
    """The names of all columns, and the `LogTable.sources` of each part.

    Names match whatever their case and spacing. Two of one name match in their order.
    """
    names: dict[tuple[str, int], str] = {}
    by_part = []
    for part in parts:
        seen = Counter[str]()
        own: dict[tuple[str, int], int | str] = {}
        for place, name in enumerate(part.columns):
            key = column_key(name)
            seen[key] += 1
            own[key, seen[key]] = place
            names.setdefault((key, seen[key]), name)
        by_part.append(own)
    for part, own in zip(parts, by_part, strict=True):
        for name, value in _columns_of_path(part.name, is_several).items():
            own.setdefault((column_key(name), 1), value)
            names.setdefault((column_key(name), 1), name)
    return list(names.values()), [[own.get(key) for key in names] for own in by_part]


def _columns_of_path(name: str, is_several: bool) -> dict[str, str]:
    """The columns that a file's place gives: its name, its folder's, and each key=value folder."""
    if not is_several or name == FRAME:
        return {}
    keyed = (folder.partition("=") for folder in PurePath(name).parts[:-1] if "=" in folder[1:])
    columns = {
        key: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "") for key, _, value in keyed
    }
    path = PurePath(os.path.abspath(name))  # noqa: PTH100  (unlike resolve, it follows no link)
    return columns | {"file": without_ending(path.name), "folder": path.parent.name}


def _encoding_warnings(files: Sequence[File]) -> list[Caution]:
    guessed = [
        f"{file.name} as {file.encoding}"
        for file in files
        if file.kind == "text" and not file.stated_encoding
        if not file.encoding.lower().startswith(("utf", "ascii"))
    ]
    return [cautions.ENCODING_GUESSED.to_caution(files=few(guessed, 2))] if guessed else []
