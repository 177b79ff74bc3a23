"""What one run of the command measured for a report card: the rows of each metric."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from drift_explorer.display.spelling import few
from drift_explorer.errors import CommandError
from drift_explorer.questions.measures import MEMBER, SLICE, Measure
from drift_explorer.result import Caution
from drift_explorer.track.settings import TrackSettings

if TYPE_CHECKING:
    from drift_explorer.sources.log import Log

# By metric, a table as plain JSON: "columns" has a list of numbers for each of the metric's
# columns, with None for an error; "item", "group", SLICE and MEMBER a list of names, if any.
Measured = dict[str, dict[str, list[Any]]]
KEYS = "item"  # what --by and --suite call the keys of a printed object
_Cells = dict[str | None, list[float | None]]  # by key, its repeats; None is a lone number's key


def of_json(text: bytes, settings: TrackSettings) -> Measured | None:
    """None if the text holds no scores."""
    try:
        printed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    measured = {}
    for measure in settings.card_measures:
        names = measure.columns if settings.metric else (settings.score,)
        columns = [_cells_of(_value_at(printed, name)) for name in names]
        if None in columns:
            return None
        measured[measure.name] = _rows_of(measure, [own for own in columns if own], settings)
    if KEYS in (settings.by, settings.suite) and not any(map(_has_parts, measured.values())):
        raise CommandError("The score is one number, which --by and --suite cannot part.")
    return measured


def _has_parts(rows: Mapping[str, Any]) -> bool:
    return SLICE in rows or MEMBER in rows


def _value_at(printed: Any, key: str | None) -> Any:
    """A key's value; or, from an object of objects, its value in each."""
    if key is None:
        return printed
    if not isinstance(printed, dict):
        raise CommandError(f"The score is no JSON object, and so has no {key!r}.")
    if key in printed:
        return printed[key]
    inner = [value for value in printed.values() if isinstance(value, dict)]
    if len(inner) == len(printed) and any(key in value for value in inner):
        return {name: value.get(key) for name, value in printed.items()}
    raise CommandError(f"The score has no {key!r}. It has {few(map(repr, printed), 8)}.")


def _cells_of(value: Any) -> _Cells | None:
    """None unless it is a number, or a list or an object of numbers or of lists of them."""
    by_key: Mapping[Any, Any] = {None: value}
    if isinstance(value, list):
        by_key = {str(place): cell for place, cell in enumerate(value)}
    elif isinstance(value, dict):
        by_key = value
    cells = {key: cell if isinstance(cell, list) else [cell] for key, cell in by_key.items()}
    try:
        "".join(key or "" for key in cells).encode()  # a name may be no UTF-8
        numbers = {key: list(map(_number, own or [None])) for key, own in cells.items()}
    except (TypeError, ValueError, OverflowError):
        return None
    return numbers if any(own is not None for cell in numbers.values() for own in cell) else None


def _number(cell: Any) -> float | None:
    if cell is None or math.isnan(cell):
        return None
    if math.isinf(cell):
        raise ValueError
    return float(cell)


def _rows_of(
    measure: Measure, columns: Sequence[_Cells], settings: TrackSettings
) -> dict[str, Any]:
    sizes = [{key: len(cell) for key, cell in column.items()} for column in columns]
    if sizes[0] != sizes[-1]:
        raise CommandError(f"The two keys of {measure.name} do not have the same items.")
    keys = [key for key, size in sizes[0].items() for _ in range(size)]
    values = [[number for key in sizes[0] for number in column[key]] for column in columns]
    binary = measure.formula.binary if measure.formula else ()
    for name, own, is_binary in zip(measure.columns, values, binary, strict=False):
        if is_binary and not set(own) <= {0, 1, None}:
            raise CommandError(f"{measure.name} needs 0 or 1 in {name!r}, which has other values.")
    rows: dict[str, Any] = {"columns": values}
    if keys != [None]:
        rows[MEMBER if settings.suite == KEYS else "item"] = keys
        if settings.by == KEYS:
            rows[SLICE] = keys
    return rows


def of_log(log: "Log", settings: TrackSettings) -> tuple[Measured, list[Caution]]:
    """From a table that the command wrote."""
    from drift_explorer.questions import card_columns, of_timings

    header = log.header
    parts = card_columns.of_parts(header, settings)
    columns = card_columns.of_metrics(header, settings) or [[header.one("score", settings.score)]]
    named = {"item": header.several("item", settings.item)}
    if named["item"] == parts.get(MEMBER):
        named["item"] = []
    named["group"] = header.several("group", settings.group) if settings.group else []
    named = {kind: own for kind, own in named.items() if own}
    numeric = [column for own in columns for column in own]
    rows = log.rows([*numeric, *(at for own in (parts | named).values() for at in own)])
    values = {column: rows.numbers(column) for column in numeric}
    labels = {kind: rows.labels(own) for kind, own in named.items()}
    for kind, own in named.items():
        rows.require(labels[kind].codes < 0, own)
    used = rows.kept.copy()
    labels |= card_columns.part_labels(rows, used, parts)
    names = {kind: list(map(str, own.names_at(own.codes[used]))) for kind, own in labels.items()}
    if log.table.habits.timed:
        rows.warnings += of_timings.doubts_of_averaging(rows)
    places = rows.cells.places_among(used)
    is_repeats = MEMBER in parts or log.table.habits.timed or not places.any()
    if "item" not in names and (not is_repeats or "group" in names):
        names["item"] = list(map(str, places.tolist()))
    measured: Measured = {}
    for measure, own in zip(settings.card_measures, columns, strict=True):
        card_columns.refuse_all_but_0_and_1(rows, measure, own, values)
        if np.isnan(values[own[-1]][used]).all():
            raise CommandError(f"What the command wrote has no value for {measure.name}.")
        numbers = [list(map(_number, values[column][used].tolist())) for column in own]
        measured[measure.name] = {"columns": numbers, **names}
    return measured, rows.warnings
