"""Parquet files and data frames. Their columns have types, which become text like any other."""

import base64
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import duckdb
import msgspec
import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.table import (
    Context,
    TablePart,
    refuse_too_many_rows,
    spelled_out,
)

_ZONE = re.compile(r"[A-Z][\w+-]+(?:/[\w+-]+)*|[+-]\d\d:\d\d", re.ASCII)
ANY_COLUMN = ""
_FIRST_CELLS = 1_000  # that show whether a column of a frame holds lists
_SEQUENCES = (list, tuple, np.ndarray)
_ROWS_ABOVE = "(row_number() OVER () - 1)"


class _NotedColumn(msgspec.Struct):
    """A column, or an index that is a plain range, and so has none."""

    name: Any = None
    metadata: dict[str, Any] | None = None
    start: int = 0
    stop: int = 0
    step: int = 1


class _NoteOfPandas(msgspec.Struct):
    columns: list[_NotedColumn] = []
    index_columns: list[_NotedColumn | str] = []


class _Chunk(NamedTuple):
    """One column of one group of rows."""

    group: int
    rows: int
    path_in_schema: str
    kind: str
    values: int
    size: int  # in bytes, unpacked


def read_parquet(file: File, context: Context) -> TablePart:
    path = file.path.resolve()
    if re.search(r"[*?\[\\\ud800-\udfff]", path.as_posix()):  # DuckDB would take it as a pattern
        path = shutil.copyfile(path, context.unpacker.new_path())
    database, source = context.database, spelled_out(str(path))
    relation = f"read_parquet({source}, hive_partitioning = false)"
    table = database.sql(f"FROM {relation}")
    facts = "row_group_id, row_group_num_rows, path_in_schema, type, num_values"
    query = f"SELECT {facts}, total_uncompressed_size FROM parquet_metadata({source})"
    chunks = [_Chunk._make(chunk) for chunk in database.execute(query).fetchall()]
    rows = sum({chunk.group: chunk.rows for chunk in chunks}.values())
    refuse_too_many_rows(file.name, rows)
    # Parquet stores instants. The writer's zone is in a note of pandas, or in Arrow's schema.
    query = f"SELECT key::VARCHAR, value FROM parquet_kv_metadata({source})"
    notes = dict(database.execute(query).fetchall())
    of_pandas = msgspec.json.decode(notes.get("pandas", "{}"), type=_NoteOfPandas)
    schema = base64.b64decode(notes.get("ARROW:schema", b"")).decode("latin-1")
    zones = _zones_in_schema(database, table, schema)
    zones |= {noted.name: (noted.metadata or {}).get("timezone", "") for noted in of_pandas.columns}
    part = _typed_part(file.name, "Parquet", relation, table, zones)
    for index in of_pandas.index_columns:
        if isinstance(index, str) or not (index.name and index.step):
            continue
        if len(range(index.start, index.stop, index.step)) == rows:
            part.columns.append(str(index.name))
            part.cells.append(f"({index.start} + {index.step} * {_ROWS_ABOVE})::VARCHAR")
    context.unpacker.spend(-file.path.stat().st_size)  # the columns in use count instead
    return replace(part, weigh=partial(_count_size, part, chunks, context))


def _count_size(
    part: TablePart, chunks: Sequence[_Chunk], context: Context, cells: Sequence[str]
) -> None:
    """Count these cells against the limits: a small file may unpack to very many bytes."""
    database = context.database
    names = {name for name, cell in zip(part.columns, part.cells, strict=True) if cell in cells}
    texts = set()
    for _, _, path_in_schema, kind, values, size in chunks:
        if (name := path_in_schema.replace(", ", ".")) in names:
            context.unpacker.spend(size)
            # Its values stand in a dictionary. They cannot be longer than that, but may repeat.
            if kind == "BYTE_ARRAY" and size * values > 1e6:
                texts.add(part.cells[part.columns.index(name)])
    for cell in texts:
        query = f"SELECT sum(strlen({cell})) FROM {part.relation}"
        context.unpacker.spend(database.execute(query).fetchall()[0][0] or 0)


def _zones_in_schema(
    database: duckdb.DuckDBPyConnection, table: Any, schema: str
) -> dict[str, str]:
    """The zone of every column, if the schema names only one."""
    if "WITH TIME ZONE" not in str(table.types):
        return {}
    # DuckDB takes its zone from the machine, and version 1.4 its calendar from the locale.
    database.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'")
    known = {name for (name,) in database.sql("SELECT name FROM pg_timezone_names()").fetchall()}
    named = set(_ZONE.findall(schema)) - set(table.columns)
    zones = {zone for zone in named if zone in known or zone[0] in "+-"}
    return {ANY_COLUMN: zones.pop()} if len(zones) == 1 else {}


def read_frame(name: str, frame: Any, context: Context) -> TablePart:
    if isinstance(frame, Mapping):
        raise InputError("Only versus takes a dict of scores. Give a path or a data frame.", "file")
    path = context.unpacker.new_path()
    if writer := getattr(frame, "sink_parquet", None) or getattr(frame, "write_parquet", None):
        writer(str(path))  # DuckDB would need pyarrow to look into a frame of Polars
        context.unpacker.spend(path.stat().st_size)
        return read_parquet(File(name, path), context)
    if hasattr(frame, "reset_index"):
        frame = _plain_pandas(frame)
    view = f"frame_{path.name}"
    try:
        context.database.register(view, frame)
    except duckdb.InvalidInputException:
        message = (
            f"A log is a path or a data frame with columns. This {type(frame).__name__} is not."
        )
        raise InputError(message, "file") from None
    table = context.database.table(view)
    zones = _zones_in_schema(context.database, table, str(getattr(frame, "schema", "")))
    return _typed_part(name, "data frame", view, table, zones)


def _plain_pandas(frame: Any) -> Any:
    """A copy that DuckDB can read.

    An index that holds labels becomes a column, and what DuckDB would refuse or round, text.
    """
    index, columns = frame.index, frame.columns
    is_matrix = 0 < len(index) <= len(columns) and set(map(str, index)) <= set(map(str, columns))
    if any(index.names) or index.dtype.kind != "i" or is_matrix:
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.copy(deep=False)
    for place in np.flatnonzero([kind.kind == "O" for kind in frame.dtypes]):
        column = frame.iloc[:, place]
        if any(isinstance(cell, _SEQUENCES) for cell in column.iloc[:_FIRST_CELLS]):
            frame.isetitem(place, column.astype(object).map(_spelled_if_a_list))
    # DuckDB also misplaces the missing values of a nullable column in a slice.
    special = (
        name
        for name, kind in frame.dtypes.items()
        if not isinstance(kind, np.dtype) or kind.kind == "O"
    )
    return frame.astype(dict.fromkeys(special, "string")).copy()  # and fails on a reversed one


def _spelled_if_a_list(cell: Any) -> Any:
    """A sequence as JSON would have it, since numpy would round it and leave out its middle."""
    return f"[{', '.join(map(str, cell))}]" if isinstance(cell, _SEQUENCES) else cell


def _typed_part(
    name: str, description: str, source: str, table: Any, zones: Mapping[str, str]
) -> TablePart:
    aliases = [f"c{index}" for index in range(len(table.columns))]
    typed = zip(table.columns, aliases, table.types, strict=True)
    leaves = [leaf for column in typed for leaf in _leaves(*column, zones)]
    relation = f"{source} AS source({', '.join(aliases)})"
    columns, cells = [leaf[0] for leaf in leaves], [leaf[1] for leaf in leaves]
    return TablePart(name, description, relation, columns, cells, may_hold_lists=True)


def _leaves(name: str, sql: str, kind: Any, zones: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each column's name and its cell in SQL. A struct has a column a.b for each field."""
    if kind.id == "struct":
        for place, (field, inner) in enumerate(kind.children, 1):
            part = f"struct_extract_at({sql}, {place})"
            yield from _leaves(f"{name}.{field}", part, inner, zones)
    elif kind.id == "timestamp with time zone":
        yield name, _zoned_time_sql(sql, zones.get(name, zones.get(ANY_COLUMN, "")))
    else:
        yield name, f"{sql}::VARCHAR"


def _zoned_time_sql(sql: str, zone: str) -> str:
    """SQL for a time as the writer's clock showed it, with its offset."""
    utc = f"make_timestamp(epoch_us({sql}))"
    if not _ZONE.fullmatch(zone):
        return f"{utc}::VARCHAR || 'Z'"
    if zone[0] in "+-":
        return f"({utc} {zone[0]} INTERVAL '{zone[1:]}:00')::VARCHAR || '{zone}'"
    local = f"timezone('{zone}', {sql})"
    minutes = f"date_diff('minute', {utc}, {local})"
    offset = f"printf('%02d:%02d', abs({minutes}) // 60, abs({minutes}) % 60)"
    return f"{local}::VARCHAR || if({minutes} < 0, '-', '+') || {offset}"
