"""CSV and its kin."""

import csv
from pathlib import Path

from drift_explorer.errors import InputError
from drift_explorer.sources.files import text
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables import head
from drift_explorer.sources.tables.table import END, MOST_COLUMNS, Context, TablePart, spelled_out
from drift_explorer.sources.words import without_invisibles

SPARE_COLUMNS = 3
LONGEST_ROW = 8_000_000  # bytes
# DuckDB's threads read pieces as long as the longest row may be. Small pieces are shared more
# evenly, but those of under 122,880 rows are copied once more.
ROWS_A_PIECE = 130_000
# A cell that is wholly in quotes, where quotes are otherwise plain text.
_UNQUOTED = """CASE WHEN {0} LIKE '"%"' THEN replace({0}[2:-2], '""', '"') ELSE {0} END"""


def read_delimited(file: File, context: Context, description: str = "") -> TablePart:
    """A file as a part of the table.

    A `description` marks a file that we wrote ourselves, with commas.
    """
    separators = "," if description else "".join(head.SEPARATORS)
    has_names = not context.settings.no_header
    found = head.find(file.head, context.wanted if has_names else None, separators)
    if not found.header:
        raise InputError(f"{file.name} is empty. It needs a row of names, and rows below.", "file")
    width = len(found.header)
    if width > MOST_COLUMNS:
        message = f"{file.name} has over {MOST_COLUMNS:,} columns, the limit. Drop some."
        raise InputError(message, "file")
    body = context.unpacker.new_path()
    end_row = found.separator * width + END
    lines, longest_line, signs, has_broken_cells = text.copy_body(file, found.lines, body, end_row)
    longest = LONGEST_ROW
    if '"' not in signs:  # then each line is a row
        longest = min(longest, max(longest_line, ROWS_A_PIECE * body.stat().st_size // lines))
    widest = max([width, *map(len, found.rows)])
    names = [f"c{index}" for index in range(widest + SPARE_COLUMNS)]
    cells, quote = [f"nullif({name}, '')" for name in names], '"'
    if '"' in signs and found.separator == "\t" and _quotes_are_text(file.name, body, width):
        cells, quote = [_UNQUOTED.format(cell) for cell in cells], ""
    is_short = "false" if description else f"{names[width - 1]} IS NULL"
    if not description:
        encoding = "UTF-8" if file.encoding == "ascii" else file.encoding.upper()
        description = f"{head.SEPARATORS[found.separator]}, {encoding.removesuffix('-SIG')}"
    if found.first_row > 2:
        description += f", names in row {found.first_row - 1}"
    return TablePart(
        file.name,
        description,
        relation(body, names, found.separator, quote, not has_broken_cells, longest),
        [without_invisibles(cell) for cell in found.header],
        cells[:width],
        first_row=found.first_row,
        separator=found.separator,
        beyond=f"coalesce({', '.join(cells[width:])})",
        is_short=is_short,
        in_no_cell={*text.SIGNS, *("" if '"' in signs else found.separator)} - signs,
        head=found.rows,
        most_rows=lines,
    )


def relation(
    path: Path,
    names: list[str],
    separator: str,
    quote: str,
    parallel: bool,
    longest: int = LONGEST_ROW,
) -> str:
    """The file's rows in SQL. An empty cell is '', and one that its row stops short of is NULL."""
    # DuckDB sets up its buffers anew for each file, so a small file gets small ones.
    # With Hive's partitions, a folder called c0=x in the path would overwrite column c0.
    longest = min(longest, path.stat().st_size + 100)
    return f"""read_csv(
        {spelled_out(str(path))}, sep = '{separator}', quote = '{quote}', escape = '{quote}',
        header = false, auto_detect = false, null_padding = true, parallel = {parallel},
        hive_partitioning = false, nullstr = chr(1),
        max_line_size = {longest}, buffer_size = {4 * longest},
        columns = {dict.fromkeys(names, "VARCHAR")})"""


def _quotes_are_text(name: str, body: Path, width: int) -> bool:
    """Whether every line is a whole row, as where a program writes tabs with no quoting."""
    with body.open("rb") as lines:
        tabs = [line.count(b"\t") for line in lines if line.strip(b" \n")][:-1]
    if all(count == width - 1 for count in tabs):
        return True
    with body.open(encoding="utf-8", newline="") as text_lines:
        for row in csv.reader(text_lines, delimiter="\t"):
            inner_lines = (line for cell in row for line in cell.split("\n")[1:])
            if any(line.count("\t") >= width - 1 and END not in line for line in inner_lines):
                raise InputError(
                    f"{name} has a quote in the row {row[0][:40]!r} that may swallow the rows "
                    "after it. Remove it, or save the file as CSV.",
                    "file",
                )
    return False
