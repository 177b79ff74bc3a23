"""A heat map in half blocks. Its ramp rises in lightness, so it needs no colour vision."""

import itertools
import math
from typing import NamedTuple

from drift_explorer.display.panels import Choice, HeatMap
from drift_explorer.display.spelling import number, printable, scale_of
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.spans import Painter, Span, Spans, padded

_STOPS = ((38, 24, 92), (48, 92, 150), (32, 150, 140), (120, 204, 88), (252, 232, 60))
_SHADES = "·░▒▓█"
LEVELS = 32
LEGEND = 16


def _colour(level: int | None) -> str:
    if level is None:
        return "#808080"
    place = level / (LEVELS - 1) * (len(_STOPS) - 1)
    index = min(int(place), len(_STOPS) - 2)
    mixed = (a + (b - a) * (place - index) for a, b in zip(*_STOPS[index : index + 2], strict=True))
    return "#" + "".join(f"{round(part):02x}" for part in mixed)


_COLOURS = {level: _colour(level) for level in (None, *range(LEVELS))}


class _RowSpacing(NamedTuple):
    """Whole rows for whole values, so that the labels at the side are evenly spaced."""

    rows: int
    rows_a_step: int
    values_a_step: int

    def row_of(self, y: int) -> int:
        return self.rows - 1 - (y // self.values_a_step * self.rows_a_step + self.rows_a_step // 2)

    def values_in(self, row: int) -> tuple[int, int]:
        """Those of the row's lower half and its upper."""
        lower = (self.rows - 1 - row) // self.rows_a_step * self.values_a_step
        return lower, lower + self.values_a_step // 2


class HeatPainter(Painter):
    least, share, stretch = 7, 0.5, 2

    def __init__(self, heat: HeatMap, width: int, colourless: bool) -> None:
        self._heat, self._colourless = heat, colourless
        self._gutter = min(10, max(map(len, [*heat.y_names, heat.y_label])))
        self._columns = max(1, width - self._gutter - 1)
        self._span = low, high = axes.span_of(value for row in heat.values for value in row)
        self._levels = [
            [
                None if value is None else round((value - low) / (high - low) * (LEVELS - 1))
                for value in row
            ]
            for row in heat.values
        ]

    def _x(self, column: int) -> int:
        return (2 * column + 1) * len(self._heat.x_names) // (2 * self._columns)

    def _grid(self, height: int) -> _RowSpacing:
        count, room = len(self._heat.y_names), max(1, height - 2)
        if count <= room:
            return _RowSpacing(count * (room // count), room // count, 1)
        values = 2 * math.ceil(count / (2 * room))  # an even number, for the two halves of a row
        return _RowSpacing(math.ceil(count / values), 1, values)

    def _column_of(self, x: int) -> int:
        return (2 * x + 1) * self._columns // (2 * len(self._heat.x_names))

    def paint(self, height: int, offset: int) -> list[Spans]:
        heat, grid = self._heat, self._grid(height)
        if height < 3:
            return []
        count = len(heat.y_names)
        labels = {grid.row_of(y): heat.y_names[y] for y in range(0, count, grid.values_a_step)}
        cursor = self._column_of(heat.chosen[0]), grid.row_of(heat.chosen[1])
        lines = [self._legend()]
        for row in range(grid.rows):
            lower, upper = (self._levels[min(y, count - 1)] for y in grid.values_in(row))
            cells = [self._cell(upper[x], lower[x]) for x in map(self._x, range(self._columns))]
            if row == cursor[1]:
                cells[cursor[0]] = Span("◆", "#000000", back="#ffffff")
            label = padded(printable(labels.get(row, "")), self._gutter, right=True)
            runs = (
                cell._replace(text=cell.text * len(list(same)))
                for cell, same in itertools.groupby(cells)
            )
            lines.append([Span(f"{label} ", "faint"), *runs])
        room = self._columns - len(heat.x_label) - 1
        marks = [
            (self._column_of(x), heat.x_names[x]) for x in axes.thinned(heat.x_names, self._columns)
        ]
        row_of_labels, _ = axes.label_row(
            [mark for mark in marks if mark[0] + len(mark[1]) < room], room
        )
        x_axis = Span(" " * (self._gutter + 1) + padded(row_of_labels, room + 1), "faint")
        return [*lines, [x_axis, Span(heat.x_label, bold=True)]]

    def _cell(self, upper: int | None, lower: int | None) -> Span:
        if upper is None and lower is None:
            return Span(" ")
        if self._colourless:
            return Span(" " if upper is None else _SHADES[upper * len(_SHADES) // LEVELS])
        return Span("▀", _COLOURS[upper], back=_COLOURS[lower])

    def _legend(self) -> Spans:
        low, high = (
            number(end, self._heat.style, max(0.1, scale_of(self._span))) for end in self._span
        )
        levels = (step * (LEVELS - 1) // (LEGEND - 1) for step in range(LEGEND))
        room = self._columns + 1 - LEGEND - len(high) - 2
        return [
            Span(padded(self._heat.y_label, self._gutter, right=True), bold=True),
            Span(low.rjust(room) + " "),
            *(self._cell(level, level) for level in levels),
            Span(f" {high}"),
        ]

    def pick(self, x: int, y: int, height: int, offset: int) -> Choice | None:
        column, row, grid = x - self._gutter - 1, y - 1, self._grid(height)
        if not (0 <= column < self._columns and 0 <= row < grid.rows):
            return None
        return self._heat.choices[grid.values_in(row)[0]][self._x(column)]

    def step(self, right: int, down: int) -> Choice | None:
        heat = self._heat
        x = min(max(heat.chosen[0] + right, 0), len(heat.x_names) - 1)
        y = min(max(heat.chosen[1] - down, 0), len(heat.y_names) - 1)
        return heat.choices[y][x]
