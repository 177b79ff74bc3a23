"""A grid of characters to draw on, in braille dots."""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from drift_explorer.display.panels import Bars, Line, Numbers
from drift_explorer_tui.paint.spans import Span, Spans

_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_BLANK = Span(" ")


class Canvas:
    """Two dots across and four down in each character."""

    def __init__(
        self, columns: int, rows: int, x_span: tuple[float, float], y_span: tuple[float, float]
    ) -> None:
        self.columns, self._rows, self.x_span, self._y_span = columns, rows, x_span, y_span
        self._cells: dict[tuple[int, int], Span] = {}
        self._dots: dict[tuple[int, int], tuple[str, int]] = {}
        self._tints: dict[tuple[int, int], str] = {}

    def x(self, value: float) -> int:
        return _scaled(value, self.x_span, 2 * self.columns)

    def y(self, value: float) -> int:
        return 4 * self._rows - 1 - _scaled(value, self._y_span, 4 * self._rows)

    def _trace(self, xs: Sequence[float], ys: Numbers) -> Iterator[tuple[int, int]]:
        """The dots along a line. A missing value breaks it."""
        points = [
            None if y is None else (self.x(x), self.y(y)) for x, y in zip(xs, ys, strict=False)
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
            if not (line.guide and x % 2):
                place = x // 2, y // 4
                tone, dots = self._dots.get(place, (line.tone, 0))
                dots = dots * (tone == line.tone) | _DOTS[y % 4][x % 2]
                self._dots[place] = line.tone, dots
                self._cells[place] = Span(chr(0x2800 + dots), line.tone, bold=True)

    def markers(self, line: Line, marker: str, apart: int) -> None:
        last = -self.columns
        for x, y in zip(line.x, line.y, strict=True) if marker != "·" else ():
            if y is not None and (column := self.x(x) // 2) - last >= apart:
                self._cells[(last := column), self.y(y) // 4] = Span(marker, line.tone)

    def whiskers(self, line: Line) -> None:
        for x, low, high in zip(line.x, line.low, line.high, strict=False):
            if low is not None and high is not None:
                for row in range(self.y(high) // 4, self.y(low) // 4 + 1):
                    self._cells[self.x(x) // 2, row] = Span("│", line.tone)

    def band(self, line: Line, shade: str) -> None:
        bottoms = {x // 2: y // 4 for x, y in self._trace(line.x, line.low)}
        tops = {x // 2: y // 4 for x, y in self._trace(line.x, line.high)}
        for column in bottoms.keys() & tops.keys():
            for row in range(tops[column], bottoms[column] + 1):
                self._tints[column, row] = line.tone
                self._cells.setdefault((column, row), Span(shade, "frame"))

    def rule(self, x: float) -> None:
        self._cells |= {(self.x(x) // 2, row): Span("┊", "green") for row in range(self._rows)}

    def bars(self, bars: Bars) -> None:
        low, high = self.x_span
        # Where bins outnumber the columns, the tallest of a column's bins shows.
        tallest = {
            column: bars.heights[bisect.bisect_left(bars.edges, x, 1, len(bars.heights)) - 1]
            for column in range(self.columns)
            for x in [low + (high - low) * (column + 0.5) / self.columns]
        }
        for left, right, height in zip(bars.edges, bars.edges[1:], bars.heights, strict=False):
            column = self.x((left + right) / 2) // 2
            tallest[column] = max(tallest[column], height)
        for column, height in tallest.items():
            eighths = max(height > 0, round(8 * self._rows * height / self._y_span[1]))
            for level in range(min(self._rows, -(-eighths // 8))):
                block = _EIGHTHS[min(8, eighths - 8 * level)]
                self._cells[column, self._rows - 1 - level] = Span(block, "blue")

    def line(self, row: int) -> Spans:
        def style(column: int) -> tuple[str, bool, str]:
            cell = self._cells.get((column, row), _BLANK)
            return cell.tone, cell.bold, self._tints.get((column, row), "")

        return [
            Span(
                "".join(self._cells.get((column, row), _BLANK).text for column in columns), *shared
            )
            for shared, columns in itertools.groupby(range(self.columns), style)
        ]


def _scaled(value: float, span: tuple[float, float], dots: int) -> int:
    low, high = span
    return round(min(1, max(0, (value - low) / (high - low))) * (dots - 1))
