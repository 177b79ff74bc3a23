"""Any file as plain UTF-8 text in a scratch folder."""

import csv
import datetime
import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from charset_normalizer import from_bytes

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.logs.reading.words import bare

HEAD = 1 << 20
CHUNK = 1 << 18  # stays in the cache


def encoding_of(path: Path, name: str) -> str:
    """UTF-8, UTF-16 or Western European, told by the head and the first bytes beyond ASCII."""
    with path.open("rb") as file:
        sample = file.read(HEAD) + file.readline(HEAD)
        while sample.isascii() and b"\0" not in sample and (more := file.read(HEAD)):
            sample = more + file.readline(HEAD)
    if b"\0" in sample[:4096]:
        sample = sample[: len(sample) // 2 * 2]
    found = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"],
        threshold=10,
        preemptive_behaviour=False,
    )
    names = [name for match in found for name in match.could_be_from_charset]
    if not names:
        raise InputError(f"{name} is not a table or text. Save it as CSV in UTF-8.", "file")
    wide = b"\0" in sample[:4] or sample[:2] in (b"\xff\xfe", b"\xfe\xff")
    return min(names, key=lambda each: (("16" in each) != wide, each != "utf_8"))


def head_of(path: Path, encoding: str) -> str:
    with path.open(encoding=encoding, errors="replace") as file:
        return (file.read(HEAD) + file.readline(HEAD)).removeprefix("\ufeff")


class Body(NamedTuple):
    lines: int
    quotes: bool


def copy_body(path: Path, encoding: str, skipped: int, target: Path, last_line: str = "") -> Body:
    """Copy all but the first lines, and then `last_line`.

    An empty line gets a space, so that it still counts when a message names a row.
    """
    lines, quotes, ended = 0, False, True
    with path.open(encoding=encoding) as source, target.open("wb") as copy:
        for _ in range(skipped):
            source.readline()
        while text := source.read(CHUNK) + source.readline():
            chunk = text.removeprefix("\ufeff").removesuffix("\x1a").encode()
            breaks = np.frombuffer(b"\n" + chunk, np.uint8) == ord("\n")  # far quicker than find
            if (breaks[1:] & breaks[:-1]).any():
                chunk = re.sub(rb"(?m)^\n", b" \n", chunk)
            lines += int(np.count_nonzero(breaks))
            quotes, ended = quotes or b'"' in chunk, bool(breaks[-1])
            copy.write(chunk)
        if last_line:
            copy.write(b"\n" * (not ended) + f"{last_line}\n".encode())
    return Body(lines, quotes)


def copy_sheet(path: Path, sheet: str | None, wanted: Collection[str], target: Path) -> str:
    """Write one sheet of a workbook as CSV. Returns its name."""
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        chosen = _chosen(list(book.worksheets), sheet, wanted)
        chosen.reset_dimensions()  # many programs write a wrong size
        with target.open("w", encoding="utf-8", newline="") as copy:
            rows = chosen.iter_rows(values_only=True)
            csv.writer(copy, lineterminator="\n").writerows(map(_cell, row) for row in rows)
        return str(chosen.title)


def _chosen(sheets: list[Any], name: str | None, wanted: Collection[str]) -> Any:
    def promise(sheet: Any) -> tuple[int, bool]:
        rows = list(sheet.iter_rows(max_row=30, values_only=True))
        named = max(
            (len({bare(str(cell)) for cell in row} & set(wanted)) for row in rows), default=0
        )
        return named, sum(sum(cell is not None for cell in row) > 1 for row in rows) > 1

    titles = few((repr(each.title) for each in sheets), 12)
    if name is not None:
        found = [each for each in sheets if bare(each.title) == bare(name)]
        if not found:
            raise InputError(f"There is no sheet {name!r}. There are {titles}.", "sheet")
        return found[0]
    promises = [promise(each) for each in sheets]
    if promises.count(max(promises)) > 1 and max(promises)[1]:
        raise InputError(f"Several sheets hold a table: {titles}. Name one with --sheet.", "sheet")
    return sheets[promises.index(max(promises))]


def _cell(value: Any) -> Any:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value


def copy_stream(source: Any, target: Path, most: int) -> None:
    """Stops just past `most` bytes, so that the caller can refuse it."""
    with target.open("wb") as copy:
        while copy.tell() <= most and (chunk := source.read(HEAD)):
            copy.write(chunk)
