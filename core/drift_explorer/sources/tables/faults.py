"""What the libraries raise on a bad file, as messages that name the cause."""

import binascii
import csv
import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from msgspec import DecodeError

from drift_explorer.errors import InputError
from drift_explorer.sources.files.unpacking import DAMAGED
from drift_explorer.sources.tables import delimited, json_lines

_OF_PARSERS = (duckdb.Error, csv.Error, DecodeError, binascii.Error)
_NO_ROOM = "The temporary folder has no room for a copy of {}. Free some, or set TMPDIR."


@contextmanager
def as_messages(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(_NO_ROOM.format(name), "file") from None
        culprit, cause = error.filename or name, error.strerror or error
        raise InputError(f"Cannot read {culprit}: {cause}. Check the path.", "file") from None
    except UnicodeError:
        message = f"{name} is no text in a known encoding. Give --encoding, or save it as UTF-8."
        raise InputError(message, "encoding") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. Export it flat.", "file") from None
    except (*_OF_PARSERS, *DAMAGED, MemoryError) as error:
        raise InputError(message_for(name, error), "file") from None
    except RuntimeError as error:
        if "TProtocol" in str(error):  # as DuckDB 1.4 reports damaged Parquet
            raise InputError(message_for(name, error), "file") from None
        if "interrupted" not in str(error):
            raise
        # DuckDB wraps what a signal's handler raised.
        raise error.__cause__ or error.__context__ or KeyboardInterrupt from None


def message_for(name: str, error: Exception) -> str:
    words = str(error)
    if re.search("No space left|File too large|quota", words):
        return _NO_ROOM.format(name)
    if isinstance(error, duckdb.OutOfMemoryException | MemoryError):
        return f"{name} does not fit in memory. Take a part of it."
    if re.search("Maximum line size|field larger|maximum_object_size", words):
        limit = json_lines.LARGEST_RECORD if "object" in words else delimited.LONGEST_ROW
        return f"{name} has a row of over {limit // 10**6} MB, the limit. Drop its long cells."
    if "unterminated quote" in words or "Expected Number of Columns" in words:
        line = words.partition("Original Line:")[2].strip().partition("\n")[0][:60]
        fault = "a quote that does not close" if "quote" in words[:400] else "too many cells"
        return f"{name} has {fault} in the row {line!r}. Put cells with separators in quotes."
    cause = words.partition("\n")[0].rpartition('", ')[2].rstrip(". ")
    return f"{name} is damaged ({cause}). Mend it, or export it again."
