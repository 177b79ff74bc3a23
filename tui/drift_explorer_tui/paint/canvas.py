"""A grid of characters to draw on, in braille dots."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence

from drift_explorer.display.panels import Bins, Line, Numbers
from drift_explorer_tui.paint.spans import Span, Spans

_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_BLANK = Span(" ")
# A band's edge within one character, by the first and last row of dots that it covers.
_BAND_EDGES = {(3, 3): "▂", (2, 3): "▄", (0, 0): "▔", (0, 1): "▀"}
Range = tuple[float, float]


class Canvas:
    """Two dots across and four down in each character.

    A span runs from the middle of the first character to the middle of the last, where the ticks
    are. With `from_floor`, heights start at the very bottom instead.
    """

    def __init__(
        self, columns: int, rows: int, x_span: Range, y_span: Range, from_floor: bool = False
    ) -> None:
        self.columns, self._rows, self.x_span, self._y_span = columns, rows, x_span, y_span
        self._floor = 0.0 if from_floor else 0.5
        self._cells: dict[tuple[int, int], Span] = {}
        self._dots: dict[tuple[int, int], tuple[str, int]] = {}
        self._backs: dict[tuple[int, int], str] = {}

    def _x(self, value: float) -> int:
        return int(2 * (0.5 + _fraction(value, self.x_span) * (self.columns - 1)) - 1e-6)

    def _level(self, value: float) -> float:
        """Give the height of a value, in rows from the bottom."""
        return self._floor + _fraction(value, self._y_span) * (self._rows - 0.5 - self._floor)

    def _y(self, value: float) -> int:
        return 4 * self._rows - 1 - int(4 * self._level(value) + 1e-6)

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """The column and the row of a point."""
        return self._x(x) // 2, self._y(y) // 4

    def _trace(self, xs: Sequence[float], ys: Numbers) -> Iterator[tuple[int, int]]:
        """The dots along a line. A missing value breaks it."""
        points = [
            None if y is None else (self._x(x), self._y(y)) for x, y in zip(xs, ys, strict=False)
        ]
        for start, end in zip(points, [*points[1:], None], strict=False):
            if start:
                across, down = (end[0] - start[0], end[1] - start[1]) if end else (0, 0)
                steps = max(abs(across), abs(down), 1)
                for step in range(steps):
                    yield (
                        start[0] + round(across * step / steps),
                        start[1] + round(down * step / steps),
                    )

    def path(self, line: Line) -> None:
        for x, y in self._trace(line.x, line.y):
            if line.guide and x % 2:
                continue
            place = x // 2, y // 4
            tone, dots = self._dots.get(place, (line.tone, 0))
            if tone != line.tone:
                dots = 0
            dots |= _DOTS[y % 4][x % 2]
            self._dots[place] = line.tone, dots
            self._cells[place] = Span(chr(0x2800 + dots), line.tone, bold=True)

    def write(self, column: int, row: int, words: Span) -> None:
        for place, letter in enumerate(words.text, column):
            self._cells[place, row] = words._replace(text=letter)

    def points(self, line: Line, marker: str) -> None:
        for x, y in zip(line.x, line.y, strict=True):
            if y is not None:
                self.write(*self.cell(x, y), Span(marker, line.tone))

    def markers(self, line: Line, marker: str, first: int, apart: int) -> None:
        """Mark some of the line's own points: a mark between two would pass for a reading.

        Where the points are dense, only those in the middle of a character, to sit on the line.
        """
        points = zip(line.x, line.y, strict=True)
        dots = [(self._x(x), self._y(y)) for x, y in points if y is not None]
        is_dense = len(dots) > self.columns
        column, placed = first, False
        for x, y in dots:
            if x // 2 >= column and (y % 4 in (1, 2) or not is_dense):
                self.write(x // 2, y // 4, Span(marker, line.tone))
                column, placed = x // 2 + apart, True
        if dots and not placed:  # one at its end, or it would be known by its colour alone
            self.write(dots[-1][0] // 2, dots[-1][1] // 4, Span(marker, line.tone))

    def whiskers(self, line: Line) -> None:
        for x, low, high in zip(line.x, line.low, line.high, strict=False):
            if low is not None and high is not None:
                column, top = self.cell(x, high)
                for row in range(top, self.cell(x, low)[1] + 1):
                    self._cells[column, row] = Span("│", line.tone)

    def band(self, line: Line, shade: str) -> None:
        """To the nearest row of dots. One that is narrower than that hides behind its line."""
        bottoms = {x // 2: y for x, y in self._trace(line.x, line.low)}
        tops = {x // 2: y for x, y in self._trace(line.x, line.high)}
        for column in bottoms.keys() & tops.keys():
            top, bottom = tops[column], bottoms[column]
            for row in range(top // 4, bottom // 4 + 1):
                first, last = max(0, top - 4 * row), min(3, bottom - 4 * row)
                if last - first >= 2:
                    self._backs[column, row] = line.tone
                    self._cells.setdefault((column, row), Span(shade, "frame"))
                elif bottom > top and shade == " " and (first, last) in _BAND_EDGES:
                    glyph = Span(_BAND_EDGES[first, last], f"pale {line.tone}")
                    self._cells.setdefault((column, row), glyph)

    def rule(self, x: float) -> None:
        self._cells |= {(self._x(x) // 2, row): Span("┊", "green") for row in range(self._rows)}

    def fill(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        """The ground below a curve."""
        for column in range(self.columns):
            x = self._middle_of(column)
            right = bisect.bisect_left(xs, x, 1, len(xs) - 1)
            part = (x - xs[right - 1]) / (xs[right] - xs[right - 1])
            eighths = round(8 * self._level((1 - part) * ys[right - 1] + part * ys[right]))
            for row, filled in self._column_of_blocks(column, max(1, eighths), "ground"):
                if filled >= 6:  # what is drawn there later stands on the ground
                    self._backs[column, row] = "ground"

    def histogram(self, histogram: Bins) -> None:
        _, edges, heights = histogram
        # Where bins outnumber the columns, the tallest of a column's bins shows.
        tallest = {
            column: heights[bisect.bisect_left(edges, self._middle_of(column), 1, len(heights)) - 1]
            for column in range(self._x(edges[-1]) // 2 + 1)
        }
        for left, right, height in zip(edges, edges[1:], heights, strict=False):
            column = self._x((left + right) / 2) // 2
            tallest[column] = max(tallest[column], height)
        for column, height in tallest.items():
            if height > 0:
                eighths = 8 * (self._level(height) - self._floor) * self._rows / (self._rows - 0.5)
                self._column_of_blocks(column, math.ceil(eighths), "blue")

    def _middle_of(self, column: int) -> float:
        low, high = self.x_span
        return low + (high - low) * column / max(1, self.columns - 1)

    def _column_of_blocks(self, column: int, eighths: int, tone: str) -> list[tuple[int, int]]:
        """Gives each row that it drew in, with the eighths that it filled there."""
        drawn = []
        for level in range(min(self._rows, math.ceil(eighths / 8))):
            row, filled = self._rows - 1 - level, min(8, eighths - 8 * level)
            self._cells[column, row] = Span(_EIGHTHS[filled], tone)
            drawn.append((row, filled))
        return drawn

    def line(self, row: int) -> Spans:
        def style(column: int) -> tuple[str, bool, str]:
            cell = self._cells.get((column, row), _BLANK)
            behind = "" if cell.tone == "ground" else self._backs.get((column, row), "")
            return cell.tone, cell.bold, cell.back or behind

        return [
            Span(
                "".join(self._cells.get((column, row), _BLANK).text for column in columns), *shared
            )
            for shared, columns in itertools.groupby(range(self.columns), style)
        ]


def _fraction(value: float, span: Range) -> float:
    low, high = span
    return min(1, max(0, (value - low) / (high - low)))
