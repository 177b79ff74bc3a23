"""Each kind of file as named columns of text that DuckDB can select."""

import csv
import gzip
import json
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import duckdb

from drift_explorer.errors import InputError
from drift_explorer.logs.reading import frames, layout, text
from drift_explorer.logs.reading.words import bare, tidy

MOST_BYTES = 2_000_000_000
MOST_COLUMNS = 5_000
SPARE_COLUMNS = 3
# DuckDB drops all that follows a quote which never closes. This, in a row of our own, shows that
# it has read a delimited file to the end.
END = "the end of the file"


@dataclass(frozen=True)
class Source:
    """`cells` are SQL expressions over `relation`. No text of the user's is ever part of SQL."""

    name: str
    description: str
    database: duckdb.DuckDBPyConnection
    relation: str
    columns: list[str]
    cells: list[str]
    first_row: int = 1
    separator: str = ""
    beyond: str = "NULL::VARCHAR"  # what stands to the right of the last column
    head: list[list[str]] = field(default_factory=list)
    cut_short: bool = False
    most_rows: float = float("inf")


@contextmanager
def local(name: str | None) -> Iterator[tuple[Path, Path]]:
    """A plain file with the log's bytes, and a scratch folder. Failures become messages."""
    if name is None:
        raise InputError("Name a log to read. `drift-explorer example` writes one to try.", "file")
    with tempfile.TemporaryDirectory(prefix="drift-explorer-") as folder:
        scratch = Path(folder)
        try:
            yield (scratch if frames.frame(name) is not None else _unpacked(name, scratch)), scratch
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Cannot read {name}: {cause}. Check the path.", "file") from None
        except UnicodeError:
            raise InputError(f"{name} mixes encodings. Save it as UTF-8.", "file") from None
        except (duckdb.Error, EOFError, zlib.error) as error:
            raise InputError(_explained(name, error), "file") from None


def _unpacked(name: str, scratch: Path) -> Path:
    path = Path(os.path.expanduser(name))  # noqa: PTH111  (unlike Path's, it never raises)
    if name == "-":
        text.copy_stream(sys.stdin.buffer, path := scratch / "input", MOST_BYTES)
    elif not path.is_file():
        with path.open("rb") as stream:
            text.copy_stream(stream, path := scratch / "input", MOST_BYTES)
    if _starts(path, b"\x1f\x8b"):
        with gzip.open(path) as packed:
            text.copy_stream(packed, path := scratch / "unpacked", MOST_BYTES)
    if path.stat().st_size > MOST_BYTES:
        limit = f"{MOST_BYTES // 10**9} GB"
        raise InputError(
            f"{name} is over {limit}, the limit. Keep only the columns in use.", "file"
        )
    return path


def _starts(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


def _explained(name: str, error: Exception) -> str:
    words = str(error)
    if "unterminated quote" in words or "Expected Number of Columns" in words:
        line = words.partition("Original Line:")[2].strip().partition("\n")[0][:60]
        fault = "a quote that does not close" if "quote" in words[:400] else "too many cells"
        return f"{name} has {fault} in the row {line!r}. Put cells with separators in quotes."
    cause = words.partition("\n")[0].rpartition('", ')[2].rstrip(". ")
    return f"{name} is damaged ({cause}). Mend it, or export it again."


def opened(
    name: str, path: Path, scratch: Path, sheet: str | None, wanted: Collection[str]
) -> Source:
    """The kind of file is told by its content, not by its name."""
    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": str(scratch / "spill"),
        }
    )
    database.execute("SET enable_progress_bar = false")
    if (frame := frames.frame(name)) is not None:
        return _of_frame(name, database, frame)
    if _starts(path, b"PAR1"):
        # DuckDB would take * and ? in a path as a pattern.
        (link := scratch / "table.parquet").symlink_to(path.resolve())
        return _typed(name, "Parquet", database, database.read_parquet(str(link)))
    if _starts(path, b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or a locked workbook. Save it as xlsx or CSV.", "file")
    if _starts(path, b"PK\x03\x04"):
        try:
            title = text.copy_sheet(path, sheet, wanted, path := scratch / "sheet")
        except (zipfile.BadZipFile, KeyError, ParseError, OSError):
            raise InputError(f"{name} is not a whole xlsx file. Save it again.", "file") from None
        return _delimited(name, database, path, "utf-8", scratch, wanted, f"xlsx, sheet {title}")
    encoding = text.encoding_of(path, name)
    start = text.head_of(path, encoding).lstrip()
    if start.startswith("{") or (start.startswith("[") and start[1:].lstrip().startswith("{")):
        return _of_json(name, database, path, encoding, scratch)
    return _delimited(name, database, path, encoding, scratch, wanted)


def _of_frame(name: str, database: duckdb.DuckDBPyConnection, frame: Any) -> Source:
    index = getattr(frame, "index", None)
    if hasattr(index, "names") and (any(index.names) or index.dtype.kind != "i"):  # type: ignore[union-attr]
        frame = frame.reset_index(allow_duplicates=True)  # a pandas index that holds labels
    try:
        database.register("frame", frame)
    except duckdb.InvalidInputException:
        kind = type(frame).__name__
        raise InputError(f"A log is a path or a data frame, not {kind}.", "file") from None
    return _typed(name, "data frame", database, database.table("frame"))


def _typed(name: str, kind: str, database: duckdb.DuckDBPyConnection, table: Any) -> Source:
    table.create_view("source")
    cells = [f"c{index}::VARCHAR" for index in range(len(table.columns))]
    relation = f"source AS source({', '.join(cell.partition(':')[0] for cell in cells)})"
    return Source(name, kind, database, relation, list(table.columns), cells)


def _delimited(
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


def _of_json(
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
    keys = dict.fromkeys(_leaves_in(head))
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


def _leaves_in(head: str) -> Iterator[tuple[str, ...]]:
    """The paths to the values in the first lines, in their order. {"a": {"b": 1}} has a.b."""

    def leaves(record: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        for key, value in record.items():
            if isinstance(value, dict) and len(above) < 3:
                yield from leaves(value, (*above, key))
            else:
                yield (*above, key)

    for line in head.split("\n", layout.RECORDS)[: layout.RECORDS]:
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
