"""A text file's rows, copied as UTF-8 for DuckDB."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File

CHUNK = 1 << 18  # stays in the cache
SIGNS = '"%_'  # a log that lacks one is spared the search for it
NO_LETTER = "\udcff"  # stands for bytes that spell none
codecs.register_error("no_letter", lambda error: (NO_LETTER, getattr(error, "end", 0)))
_ALL_BUT_QUOTES_AND_BREAKS = bytes(set(range(256)) - set(b'"\n'))
_BYTES_IN_UTF_16 = re.compile("\u0a0d|[\u0a00-\u0a7e]\\Z")  # what an 8-bit line's end turns into


class Body(NamedTuple):
    """What the copying of a file's rows has shown."""

    most_lines: int
    longest_line: int  # at most so many bytes
    signs: set[str]  # those of `SIGNS` that it has
    has_broken_cells: bool  # a line ends within quotes


def copy_body(
    file: File, skipped: int, target: Path, last_line: str = "", mend: Callable[[str], str] = str
) -> Body:
    """Copy all but the first lines, and then `last_line`.

    An empty line gets a space, so that it still counts when a message names a row.
    """
    lines, longest, signs, has_broken_cells = 0, len(last_line) + 1, set(), False
    ends_in_newline = True
    with (
        file.path.open(encoding=file.encoding, errors="no_letter") as source,
        target.open("wb") as copy,
    ):
        for _ in range(skipped):
            source.readline()
        while text := mend(source.read(CHUNK) + source.readline()):
            _refuse_other_encodings(file, text, skipped + lines)
            chunk = text.replace("\ufeff", "").removesuffix("\x1a").encode()
            breaks = np.frombuffer(b"\n" + chunk, np.uint8) == ord("\n")  # far quicker than find
            if (breaks[1:] & breaks[:-1]).any():
                chunk = re.sub(rb"(?m)^\n", b" \n", chunk)
            lines += int(np.count_nonzero(breaks)) - 1
            ends_in_newline = bool(breaks[-1])
            signs |= {sign for sign in SIGNS if sign in text}
            if '"' in text and not has_broken_cells:
                has_broken_cells = _ends_a_line_in_quotes(chunk)
            longest = max(longest, copy.write(chunk))
        if last_line:
            if not ends_in_newline:
                copy.write(b"\n")
            copy.write(f"{last_line}\n".encode())
    return Body(lines + 1, longest, signs, has_broken_cells)


def _refuse_other_encodings(file: File, text: str, lines_above: int) -> None:
    place = text.find(NO_LETTER)
    is_guessed_utf_16 = file.encoding.lower().startswith("utf-16") and not file.stated_encoding
    if is_guessed_utf_16 and (found := _BYTES_IN_UTF_16.search(text)):
        place = found.start()
    if place >= 0:
        line = lines_above + text.count("\n", 0, place) + 1
        raise InputError(
            f"{file.name}, line {line:,} is cut off or is not {file.encoding.upper()}, as other "
            "lines are. Save all of the file as UTF-8, or give --encoding.",
            "encoding",
        )


def _ends_a_line_in_quotes(chunk: bytes) -> bool:
    quotes_and_breaks = chunk.translate(None, _ALL_BUT_QUOTES_AND_BREAKS)
    return quotes_and_breaks.count(b'"') > 2 * quotes_and_breaks.count(b'""')
