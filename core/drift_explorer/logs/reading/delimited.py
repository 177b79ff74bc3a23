"""CSV and its kin as a Source."""

import csv
from collections.abc import Collection
from pathlib import Path

import duckdb

from drift_explorer.errors import InputError
from drift_explorer.logs.reading import layout, text
from drift_explorer.logs.reading.source import END, MOST_COLUMNS, Source
from drift_explorer.logs.reading.words import tidy

SPARE_COLUMNS = 3


def of_delimited(
    name: str,
    database: duckdb.DuckDBPyConnection,
    path: Path,
    encoding: str,
    scratch: Path,
    wanted: Collection[str],
    description: str = "",
) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * text.HEAD))
    head = text.head_of(path, encoding)
    found = layout.find(head, wanted, "," if description else "".join(layout.SEPARATORS))
    if not found.header:
        raise InputError(f"{name} is empty. It needs a row of names, and rows below.", "file")
    width = len(found.header)
    if width > MOST_COLUMNS:
        raise InputError(f"{name} has over {MOST_COLUMNS:,} columns, the limit. Drop some.", "file")
    body, seal = scratch / "body.csv", found.separator * width + END
    lines, quotes = text.copy_body(path, encoding, found.lines, body, seal)
    spare = max([width, *map(len, found.rows)]) + SPARE_COLUMNS
    cells = [f"c{index}" for index in range(spare)]
    database.execute("SET VARIABLE path = ?", [str(body)])
    database.execute("SET VARIABLE separator = ?", [found.separator])
    relation = f"""read_csv(
        getvariable('path'), sep = getvariable('separator'), quote = '"', escape = '"',
        header = false, auto_detect = false, null_padding = true, parallel = {not quotes},
        columns = {dict.fromkeys(cells, "VARCHAR")})"""
    if not description:
        spelled = "UTF-8" if encoding in ("ascii", "utf_8") else encoding.replace("_", "-").upper()
        description = f"{layout.SEPARATORS[found.separator]}, {spelled}"
    return Source(
        name,
        description + f", names in row {found.above + 1}" * bool(found.above),
        database,
        relation,
        [tidy(cell) for cell in found.header],
        cells[:width],
        first_row=found.above + 2,
        separator=found.separator,
        beyond=f"coalesce({', '.join(cells[width:])})",
        head=found.rows,
        most_rows=lines,
    )
