"""The panels of a comparison."""

from collections.abc import Callable
from functools import partial
from typing import cast

from drift_explorer.compare.differences import LETTERS, cell_name, clearly_differs, leading_cell
from drift_explorer.display.panels import (
    Column,
    Note,
    Notes,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, scale_of
from drift_explorer.display.view import line
from drift_explorer.result import Cell, Result
from drift_explorer.terms import Style

# The other colours each stand for something in the pictures.
TONES: dict[str, Tone] = {"a": "faint", "b": "plain"}


def _title(names: tuple[str, str]) -> str:
    return f"{names[0].capitalize()} beside {names[1]}"


def _table(cells: list[Cell], names: tuple[str, str]) -> Table:
    rows, place = [], ""
    for cell in cells:
        if cell_name(cell) != place:
            place = cell_name(cell)
            rows.append(Row((), heading=place))
        style = cast(Style, cell.notes["style"])
        scale = max(0.1, scale_of(cell.estimate(side).value for side in "ab"))
        scale = 0.1 if style == "percent" else scale
        sides = [entry(cell.estimate(side), style, scale) for side in "ab"]
        gap = entry(cell.estimate("difference"), "signed" if style == "plain" else style, scale)
        mark = text("≠", "orange") if clearly_differs(cell) else text("")
        method = text(cell.notes["method"], "faint")
        rows.append(
            Row(
                [
                    text(cell.notes["label"]),
                    *(side._replace(texts=side.texts[-1:]) for side in sides),
                    gap,
                    mark,
                    method,
                ]
            )
        )
    a, b = names
    columns = [Column("", words=True), Column(a), Column(b), Column(f"{b} − {a}"), Column("")]
    columns.append(Column("method", spare=3, words=True))
    return Table(_title(names), columns, rows, "≠ the interval misses 0")


def _plot(cell: Cell, names: tuple[str, str]) -> Plot:
    assert cell.series
    lines = [
        line(cell, side, name, TONES[side], band=True)
        for side, name in zip("ab", names, strict=True)
    ]
    title = " · ".join(filter(None, [cell.notes["label"].capitalize(), cell_name(cell)]))
    style = cast(Style, cell.notes["style"])
    return Plot(title, cell.series.axis, lines, style=style, note="shaded: 95% interval")


def _settings_notes(result: Result, names: tuple[str, str]) -> Notes:
    sides = result.input or {}
    notes = [
        Note(f"{name}: {sides[side]['settings'] or 'the same settings'}", tone=TONES[side])
        for side, name in zip("ab", names, strict=True)
    ]
    return Notes("What differs", notes)


def page(result: Result | None, names: tuple[str, str] = LETTERS) -> Sheet:
    """The sheet of a comparison, which is None while it is still being computed."""
    panels: dict[str, Callable[[], Panel]] = {
        "sides": lambda: Notes(_title(names), [Note("Running…")])
    }
    if result:
        panels = {
            "sides": partial(_settings_notes, result, names),
            "differences": partial(_table, result.cells, names),
        }
        if timed := [cell for cell in result.cells if cell.series]:
            panels["both"] = partial(_plot, leading_cell(timed), names)
    wide, narrow = {"Compare": "sides / differences / both"}, {"Compare": "sides / differences"}
    return Sheet(result.verdict.text if result else "", panels, wide, narrow)
