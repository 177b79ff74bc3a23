"""Records that Python holds, such as those of a tool's log or from inside a JSON object."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from drift_explorer.errors import InputError
from drift_explorer.sources.tables import delimited
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.table import MOST_COLUMNS, Context, TablePart
from drift_explorer.sources.words import column_key, without_invisibles

DEEPEST = 12  # objects within each other, whose keys become names such as a.b
JsonObject = dict[str, Any]


class Records(NamedTuple):
    description: str
    rows: Iterable[Mapping[str, Any]]
    habits: Habits = Habits()


def leaves(
    record: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value with the keys that lead to it."""
    for key, value in record.items():
        if isinstance(value, dict) and len(above) < DEEPEST:
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key), value


def within_limit(names: Sequence[str], wanted: set[str]) -> list[str]:
    """Of very many keys, those in use and the first of the others."""
    return [
        name
        for index, name in enumerate(names)
        if index < MOST_COLUMNS or column_key(name) in wanted
    ]


def read(name: str, records: Records, context: Context) -> TablePart:
    """The records as a table, by way of a scratch CSV file."""
    description, nested, habits = records
    rows = [{".".join(keys): value for keys, value in leaves(row)} for row in nested]
    if not any(rows):
        raise InputError(f"{name} has no rows ({description}). Export it whole.", "file")
    keys = within_limit(list(dict.fromkeys(key for row in rows for key in row)), context.wanted)
    path = context.unpacker.new_path()
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        lines = ([_cell_text(row.get(key)) for key in keys] for row in rows)
        csv.writer(file, lineterminator="\n").writerows(lines)
    aliases = [f"c{index}" for index in range(len(keys))]
    relation = delimited.relation(path, aliases, ",", '"', parallel=False)
    names = [without_invisibles(key) for key in keys]
    cells = [f"nullif({alias}, '')" for alias in aliases]
    return TablePart(
        name,
        description,
        relation,
        names,
        cells,
        may_hold_lists=True,
        most_rows=len(rows),
        habits=habits,
    )


def _cell_text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\r", "\n")
