"""Getting at a log, and telling what kind of file it is."""

import gzip
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import duckdb

from drift_explorer.errors import InputError
from drift_explorer.logs.reading import frames, text
from drift_explorer.logs.reading.delimited import of_delimited
from drift_explorer.logs.reading.records import of_json
from drift_explorer.logs.reading.source import Source

MOST_BYTES = 2_000_000_000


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
        return of_delimited(name, database, path, "utf-8", scratch, wanted, f"xlsx, sheet {title}")
    encoding = text.encoding_of(path, name)
    start = text.head_of(path, encoding).lstrip()
    if start.startswith("{") or (start.startswith("[") and start[1:].lstrip().startswith("{")):
        return of_json(name, database, path, encoding, scratch)
    return of_delimited(name, database, path, encoding, scratch, wanted)


def _of_frame(name: str, database: duckdb.DuckDBPyConnection, frame: Any) -> Source:
    if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        frame = _plain_pandas(frame)
    try:
        database.register("frame", frame)
    except duckdb.InvalidInputException:
        kind = type(frame).__name__
        raise InputError(
            f"A log is a path or a data frame with columns. This {kind} is not.", "file"
        ) from None
    return _typed(name, "data frame", database, database.table("frame"))


def _plain_pandas(frame: Any) -> Any:
    """An index that holds labels becomes a column, and what DuckDB would refuse or shift, text."""
    index = frame.index
    square = len(index) <= len(frame.columns) and set(map(str, index)) <= set(
        map(str, frame.columns)
    )
    if any(index.names) or index.dtype.kind != "i" or (square and len(index)):
        frame = frame.reset_index(allow_duplicates=True)
    kinds = ("period", "interval", "category")
    special = (
        name
        for name, kind in frame.dtypes.items()
        if str(kind).startswith(kinds) or getattr(kind, "tz", None)
    )
    return frame.astype(dict.fromkeys(special, "string"))


def _typed(name: str, kind: str, database: duckdb.DuckDBPyConnection, table: Any) -> Source:
    table.create_view("source")
    cells = [f"c{index}::VARCHAR" for index in range(len(table.columns))]
    relation = f"source AS source({', '.join(cell.partition(':')[0] for cell in cells)})"
    return Source(name, kind, database, relation, list(table.columns), cells)
