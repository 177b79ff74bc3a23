"""JSON Lines, or a JSON array. DuckDB reads them, since they may have millions of rows."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path

from drift_explorer.errors import InputError
from drift_explorer.sources.files import text
from drift_explorer.sources.files.file import HEAD, File, json_objects
from drift_explorer.sources.tables import records
from drift_explorer.sources.tables.table import Context, TablePart, spelled_out
from drift_explorer.sources.words import column_key, quoted, without_invisibles

FIRST_RECORDS = 200
LARGEST_RECORD = 64_000_000  # bytes
# Half of an escaped pair, as where a program cut a text within an emoji.
_HALF_PAIR = re.compile(
    r"\\u[dD]([89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F]..)"
)
_FIRST_RECORD = re.compile(r'(?m)^[ \t]*(\[\s*)?\{\s*"')
MOST_LINES_ABOVE = 50
Keys = tuple[str, ...]


def read(file: File, context: Context) -> TablePart:
    """The file as a table, with a column for each path of keys."""
    body = context.unpacker.new_path()
    text.copy_body(file, 0, body, mend=_without_half_letters)
    cut_short = file.head.lstrip().startswith("{") and _drop_unfinished_line(body)
    largest = min(LARGEST_RECORD, body.stat().st_size + 100)
    relation = f"""read_json_objects(
        {spelled_out(str(body))}, maximum_object_size = {largest}, format = 'auto',
        hive_partitioning = false)"""
    first = list(itertools.islice(json_objects(file.head), FIRST_RECORDS))
    paths = dict.fromkeys(keys for record in first for keys, _ in records.leaves(record))
    seen_all = len(first) == len(file.head.split("\n")) - 1 and file.path.stat().st_size < HEAD
    if not seen_all:
        context.database.execute(f"CREATE TABLE records_{body.name} AS FROM {relation}")
        relation = f"records_{body.name}"
        parents = {keys[:depth] for keys in paths for depth in range(1, len(keys))}
        paths |= dict.fromkeys(_late_keys(relation, (), parents, context))
    # Keys that differ only in case or spacing are one column.
    first_spelling: dict[str, str] = {}
    sources: dict[str, list[str]] = {}
    for keys in paths:
        spelling = ".".join(keys)
        name = first_spelling.setdefault(column_key(spelling), without_invisibles(spelling))
        sources.setdefault(name, []).append(f"json_extract_string(json, {_pointer(keys)})")
    cells = {name: f"coalesce({', '.join(extracts)})" for name, extracts in sources.items()}
    names = records.within_limit(list(cells), context.wanted)
    in_use = [cells[name] for name in names]
    return TablePart(
        file.name, "JSON", relation, names, in_use, cut_short=cut_short, may_hold_lists=True
    )


def refuse_text_above(file: File) -> None:
    """Raise if the file is JSON below some lines of text, which would be taken for a CSV file."""
    start = _FIRST_RECORD.search(file.head)
    above = file.head[: start.start()].splitlines() if start else []
    texts = [line.strip() for line in above if line.strip()]
    if not start or not texts or len(texts) > MOST_LINES_ABOVE:
        return
    rest = file.head[start.start() :].lstrip()
    try:
        end = json.JSONDecoder().raw_decode(rest)[1]
    except ValueError:
        return
    # A table's cell may hold an object, but then it stands in quotes, or its row goes on.
    is_in_quotes = file.head.count('"', 0, start.start()) % 2
    if not is_in_quotes and not rest[end:].partition("\n")[0].strip():
        raise InputError(
            f"{file.name} is JSON from line {len(above) + 1:,} on, below {quoted(texts[0])}. JSON "
            "has no comments or titles: remove what stands above that line.",
            "file",
        )


def _without_half_letters(lines: str) -> str:
    """The lines with a stand-in for each half of a letter.

    DuckDB refuses a whole file for one. One at the very end belongs to an unfinished line.
    """
    return _HALF_PAIR.sub(r"\\ufffd", lines).rstrip(text.NO_LETTER)


def _pointer(keys: Keys) -> str:
    """SQL for the JSON pointer to these keys."""
    return spelled_out("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def _late_keys(relation: str, above: Keys, parents: set[Keys], context: Context) -> Iterator[Keys]:
    """All keys at the top, and those below that lead to a wanted column, wherever they appear."""
    inside = f", {_pointer(above)}" if above else ""
    query = f"SELECT DISTINCT unnest(json_keys(json{inside})) AS key FROM {relation} ORDER BY key"
    for (key,) in context.database.execute(query).fetchall():
        keys = (*above, key)
        start = column_key(".".join(keys)) + "."
        if len(keys) <= records.DEEPEST and any(name.startswith(start) for name in context.wanted):
            yield from _late_keys(relation, keys, parents, context)
        if keys not in parents:
            yield keys


def _drop_unfinished_line(path: Path) -> bool:
    """Cut off an unfinished last line, and give whether there was one.

    A writer that was killed, or is still at work, leaves half a line at the end.
    """
    with path.open("r+b") as file:
        start = file.seek(max(0, path.stat().st_size - HEAD))
        before, newline, last = file.read().rpartition(b"\n")
        if not newline or not last.startswith(b"{"):
            return False
        try:
            json.loads(last)
        except (ValueError, RecursionError):
            file.truncate(start + len(before))
            return True
        return False
