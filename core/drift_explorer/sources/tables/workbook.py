"""One sheet of an xlsx workbook."""

import csv
import datetime
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.files.unpacking import DAMAGED, zipfile
from drift_explorer.sources.tables import delimited
from drift_explorer.sources.tables.table import Context, TablePart
from drift_explorer.sources.words import UNCALCULATED, column_key

MOST_SHEET_ROWS = 1_048_576  # as in Excel itself
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell [^>]*ref="([A-Z]+\d+:[A-Z]+\d+)"')


class _Survey(NamedTuple):
    merged: set[str]
    has_formulas: bool


def read(file: File, context: Context) -> TablePart:
    is_stale = _checked(file, context)
    path = context.unpacker.new_path()
    with file.path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        sheet = _chosen(_sheets(file.name, stream, values=True), context)
        survey = _surveyed(file.name, sheet)
        rows = _rows(sheet)
        if survey.has_formulas:
            with_formulas = _sheets(file.name, stream, values=False)
            twin = next(each for each in with_formulas if each.title == sheet.title)
            rows = _with_formulas_marked(rows, _rows(twin), is_stale)
        with path.open("w", encoding="utf-8", newline="") as copy:
            lines = (map(_cell, row) for row in _filled(rows, survey.merged))
            csv.writer(copy, lineterminator="\n").writerows(lines)
    return delimited.read(File(file.name, path, "utf-8"), context, f"xlsx, sheet {sheet.title}")


def _checked(file: File, context: Context) -> bool:
    """Refuse what is no plain xlsx. Returns whether its formulas are yet to be calculated."""
    with zipfile.ZipFile(file.path) as archive:
        context.unpacker.spend(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            what = (
                "an OpenDocument file" if "mimetype" in archive.namelist() else "no xlsx workbook"
            )
            raise InputError(f"{file.name} is {what}. Save its table as xlsx or CSV.", "file")
        book = archive.read("xl/workbook.xml")
    if b"purl.oclc.org/ooxml" in book:
        message = f"{file.name} is a Strict Open XML workbook. Save it as a plain xlsx, or as CSV."
        raise InputError(message, "file")
    return bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))


def _sheets(name: str, stream: Any, values: bool) -> list[Any]:
    import openpyxl

    try:
        return list(openpyxl.load_workbook(stream, read_only=True, data_only=values).worksheets)
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"{name} has styles or properties that cannot be read ({str(error).splitlines()[0]}). "
            "Save it again in a spreadsheet, or as CSV.",
            "file",
        ) from None
    except (*DAMAGED, KeyError, SyntaxError, OSError):
        raise InputError(f"{name} is not a whole xlsx file. Save it again.", "file") from None


def _chosen(sheets: list[Any], context: Context) -> Any:
    def fit(sheet: Any) -> tuple[int, bool]:
        """How many wanted columns it names, and whether it holds a table at all."""
        rows = list(itertools.islice(_rows(sheet), 30))
        named = (len({column_key(str(cell)) for cell in row} & context.wanted) for row in rows)
        filled = sum(sum(cell is not None for cell in row) > 1 for row in rows)
        return max(named, default=0), filled > 1

    name = context.settings.sheet
    titles = few((repr(each.title) for each in sheets), 12)
    if name is not None:
        found = [each for each in sheets if column_key(each.title) == column_key(name)]
        if not found:
            raise InputError(f"There is no sheet {name!r}. There are {titles}.", "sheet")
        return found[0]
    fits = [fit(each) for each in sheets]
    best = max(fits)
    _, holds_a_table = best
    if holds_a_table and fits.count(best) > 1:
        raise InputError(f"Several sheets hold a table: {titles}. Name one with --sheet.", "sheet")
    return sheets[fits.index(best)]


def _surveyed(name: str, sheet: Any) -> _Survey:
    """A quick pass over the sheet's XML, for what openpyxl does not tell when it streams."""
    merged = set()
    has_formulas = False
    rows = 0
    overlap = b""  # a tag may lie across two chunks
    with sheet._get_source() as xml:
        while chunk := xml.read(1 << 20):
            rows += chunk.count(b"row>")
            if rows > 2 * MOST_SHEET_ROWS:  # with no attributes, a row has that twice
                message = f"{name} has over {MOST_SHEET_ROWS:,} rows in a sheet. Save it as CSV."
                raise InputError(message, "file")
            chunk, overlap = overlap + chunk, chunk[-100:]
            if b"f>" in chunk and re.search(rb"</(\w+:)?f>", chunk):
                has_formulas = True
            if b"mergeCell " in chunk:
                merged |= {found.decode() for found in _MERGED.findall(chunk)}
    return _Survey(merged, has_formulas)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # many programs write a wrong size
    return map(list, sheet.iter_rows(values_only=True))


def _with_formulas_marked(
    values: Iterable[list[Any]], formulas: Iterable[list[Any]], is_stale: bool
) -> Iterator[list[Any]]:
    """A program that calculates nothing leaves no value, or 0."""
    for row, written in zip(values, formulas, strict=True):
        for place, (value, formula) in enumerate(zip(row, written, strict=True)):
            if formula != value and is_stale and value in (None, 0):
                row[place] = UNCALCULATED
        yield row


def _filled(rows: Iterable[list[Any]], merged: set[str]) -> Iterator[list[Any]]:
    """A cell that is merged over several rows holds for each. A wide title stays one cell."""
    from openpyxl.utils import range_boundaries

    starting: dict[int, list[tuple[int, int]]] = {}
    for cells in merged:
        column, top, _, bottom = (each or 0 for each in range_boundaries(cells))
        starting.setdefault(top, []).append((column - 1, bottom))
    held: dict[int, tuple[int, Any]] = {}  # by column: until which row, and what
    for number, row in enumerate(rows, 1):
        held = {column: each for column, each in held.items() if each[0] >= number}
        for column, (_, value) in held.items():
            row += [None] * (column + 1 - len(row))
            row[column] = value
        for column, bottom in starting.get(number, ()):
            value = row[column] if column < len(row) else None
            held[column] = (bottom, value)
        yield row


def _cell(value: Any) -> Any:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value
