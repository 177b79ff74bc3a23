"""One sheet of an xlsx workbook."""

import csv
import datetime
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.files.unpacking import DAMAGED, zipfile
from drift_explorer.sources.tables import delimited
from drift_explorer.sources.tables.table import Context, TablePart
from drift_explorer.sources.words import UNCALCULATED, column_key

MOST_SHEET_ROWS = 1_048_576  # as in Excel itself
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell [^>]*ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read_sheet(file: File, context: Context) -> TablePart:
    is_stale = _check_workbook(file, context)
    path = context.unpacker.new_path()
    try:
        with file.path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            sheet = _chosen_sheet(_sheets(stream, values=True), context)
            merged, has_formulas = _merges_and_formulas(file.name, sheet)
            rows = _rows(sheet)
            if has_formulas:
                twin = _sheets(stream, values=False)[sheet.title]
                rows = _with_formulas_marked(rows, _rows(twin), is_stale)
            with path.open("w", encoding="utf-8", newline="") as copy:
                lines = (map(_without_midnight, row) for row in _with_merges_filled(rows, merged))
                csv.writer(copy, lineterminator="\n").writerows(lines)
    except (*DAMAGED, TypeError, ValueError, LookupError, SyntaxError, OSError) as error:
        if isinstance(error, InputError) or getattr(error, "errno", None):
            raise
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{file.name} is not a whole xlsx file, or has a cell or a style that cannot be read "
            f"({cause}). Save it again in a spreadsheet, or as CSV.",
            "file",
        ) from None
    return delimited.read_delimited(
        File(file.name, path, "utf-8"), context, f"xlsx, sheet {sheet.title}"
    )


def _check_workbook(file: File, context: Context) -> bool:
    """Refuse what is no plain xlsx, and give whether its formulas are yet to be calculated."""
    with zipfile.ZipFile(file.path) as archive:
        context.unpacker.spend(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in (names := archive.namelist()):
            what = "an OpenDocument file" if "mimetype" in names else "no xlsx workbook"
            raise InputError(f"{file.name} is {what}. Save its table as xlsx or CSV.", "file")
        book = archive.read("xl/workbook.xml")
    if b"purl.oclc.org/ooxml" in book:
        message = f"{file.name} is a Strict Open XML workbook. Save it as a plain xlsx, or as CSV."
        raise InputError(message, "file")
    return bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))


def _sheets(stream: Any, values: bool) -> dict[str, Any]:
    import openpyxl

    book = openpyxl.load_workbook(stream, read_only=True, data_only=values)
    return {sheet.title: sheet for sheet in book.worksheets}


def _chosen_sheet(sheets: dict[str, Any], context: Context) -> Any:
    def fit(sheet: Any) -> tuple[int, bool]:
        """How many wanted columns it names, and whether it holds a table at all."""
        rows = list(itertools.islice(_rows(sheet), 30))
        named = (len({column_key(str(cell)) for cell in row} & context.wanted) for row in rows)
        filled = sum(sum(cell is not None for cell in row) > 1 for row in rows)
        return max(named, default=0), filled > 1

    if (name := context.settings.sheet) is not None:
        for title, sheet in sheets.items():
            if column_key(title) == column_key(name):
                return sheet
        titles = few(map(repr, sheets), 12)
        raise InputError(f"There is no sheet {name!r}. There are {titles}.", "sheet")
    fits = {title: fit(sheet) for title, sheet in sheets.items() if sheet.sheet_state == "visible"}
    best = [title for title in fits if fits[title] == max(fits.values())]
    _, holds_a_table = fits[best[0]]
    if holds_a_table and len(best) > 1:
        titles = few(map(repr, best), 12)
        raise InputError(f"Several sheets hold a table: {titles}. Name one with --sheet.", "sheet")
    return sheets[best[0]]


def _merges_and_formulas(name: str, sheet: Any) -> tuple[set[str], bool]:
    """A sheet's merged ranges, and whether it has formulas.

    openpyxl tells neither when it streams.
    """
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
    return merged, has_formulas


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # many programs write a wrong size
    return map(list, sheet.iter_rows(values_only=True))


def _with_formulas_marked(
    values: Iterable[list[Any]], formulas: Iterable[list[Any]], is_stale: bool
) -> Iterator[list[Any]]:
    """The rows, with UNCALCULATED where a program left a formula with no value, or 0."""
    for row, written in zip(values, formulas, strict=True):
        for place, (value, formula) in enumerate(zip(row, written, strict=True)):
            if formula != value and is_stale and value in (None, 0):
                row[place] = UNCALCULATED
        yield row


def _with_merges_filled(rows: Iterable[list[Any]], merged: set[str]) -> Iterator[list[Any]]:
    """The rows, with a merged cell repeated in each of its rows. A wide title stays one cell."""
    from openpyxl.utils import range_boundaries

    starting: dict[int, list[tuple[int, int]]] = {}
    for cells in merged:
        column, top, _, bottom = (bound or 0 for bound in range_boundaries(cells))
        starting.setdefault(top, []).append((column - 1, bottom))
    held: dict[int, tuple[int, Any]] = {}  # by column: until which row, and what
    for number, row in enumerate(rows, 1):
        held = {column: hold for column, hold in held.items() if hold[0] >= number}
        for column, (_, value) in held.items():
            row += [None] * (column + 1 - len(row))
            row[column] = value
        for column, bottom in starting.get(number, ()):
            value = row[column] if column < len(row) else None
            held[column] = (bottom, value)
        yield row


def _without_midnight(value: Any) -> Any:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value
