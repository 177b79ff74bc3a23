"""The panels of a comparison."""

from collections.abc import Callable
from functools import partial
from typing import cast

from drift_explorer.compare.differences import cell_name, clearly_differs, leading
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


def _table(cells: list[Cell]) -> Table:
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
    columns = [Column("", words=True), Column("A"), Column("B"), Column("B − A"), Column("")]
    columns.append(Column("method", spare=3, words=True))
    return Table("A beside B", columns, rows, "≠ the interval misses 0")


def _plot(cell: Cell) -> Plot:
    assert cell.series
    lines = [line(cell, side, side.upper(), tone, band=True) for side, tone in TONES.items()]
    title = " · ".join(filter(None, [cell.notes["label"].capitalize(), cell_name(cell)]))
    style = cast(Style, cell.notes["style"])
    return Plot(title, cell.series.axis, lines, style=style, note="shaded: 95% interval")


def _sides(result: Result) -> Notes:
    sides = result.input or {}
    notes = [
        Note(str(sides[side]["settings"] or "the same settings"), side.upper(), tone)
        for side, tone in TONES.items()
    ]
    return Notes("What differs", notes)


def page(result: Result | None) -> Sheet:
    """None stands for a comparison that is still being computed."""
    panels: dict[str, Callable[[], Panel]] = {
        "sides": lambda: Notes("A beside B", [Note("Running…")])
    }
    if result:
        panels = {"sides": partial(_sides, result), "differences": partial(_table, result.cells)}
        if timed := [cell for cell in result.cells if cell.series]:
            panels["both"] = partial(_plot, leading(timed))
    wide, narrow = {"Compare": "sides / differences / both"}, {"Compare": "sides / differences"}
    return Sheet(result.verdict.text if result else "", panels, wide, narrow)
