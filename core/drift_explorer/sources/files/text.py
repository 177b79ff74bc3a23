"""Bytes as text."""

import re
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np

HEAD = 1 << 20
CHUNK = 1 << 18  # stays in the cache
# With other Latin code pages among them, small Western files would be taken for those.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5hkscs"),
)


def encoding_of(path: Path) -> str:
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=max(1, len(data)), include_encodings=ENCODINGS)
    return found["encoding"] or "utf-8"  # it takes text with control characters for binary


def head_of(path: Path, encoding: str) -> str:
    with path.open(encoding=encoding, errors="replace") as file:
        return (file.read(HEAD) + file.readline(HEAD)).removeprefix("\ufeff")


class Body(NamedTuple):
    lines: int
    has_quotes: bool
    has_broken_cells: bool  # a line ends within quotes


def copy_body(path: Path, encoding: str, skipped: int, target: Path, last_line: str = "") -> Body:
    """Copy all but the first lines, and then `last_line`.

    An empty line gets a space, so that it still counts when a message names a row.
    """
    lines = 0
    has_quotes = has_broken_cells = False
    ends_in_newline = True
    with path.open(encoding=encoding) as source, target.open("wb") as copy:
        for _ in range(skipped):
            source.readline()
        while text := source.read(CHUNK) + source.readline():
            chunk = text.removeprefix("\ufeff").removesuffix("\x1a").encode()
            breaks = np.frombuffer(b"\n" + chunk, np.uint8) == ord("\n")  # far quicker than find
            if (breaks[1:] & breaks[:-1]).any():
                chunk = re.sub(rb"(?m)^\n", b" \n", chunk)
            lines += int(np.count_nonzero(breaks))
            ends_in_newline = bool(breaks[-1])
            if b'"' in chunk:
                has_quotes = True
                has_broken_cells = has_broken_cells or _ends_a_line_in_quotes(chunk)
            copy.write(chunk)
        if last_line:
            if not ends_in_newline:
                copy.write(b"\n")
            copy.write(f"{last_line}\n".encode())
    return Body(lines, has_quotes, has_broken_cells)


def _ends_a_line_in_quotes(chunk: bytes) -> bool:
    characters = np.frombuffer(chunk + b"\n", np.uint8)
    quotes = np.flatnonzero(characters == ord('"'))
    line_ends = np.flatnonzero(characters == ord("\n"))
    quotes_before = np.searchsorted(quotes, line_ends)
    return bool((quotes_before % 2).any())
