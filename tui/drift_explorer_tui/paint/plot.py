"""Lines in braille dots, with bands, or the bars of a histogram."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence

from drift_explorer.display.panels import Bars, Line, Numbers, Plot
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.spans import Painter, Span, Spans, shortened, width_of

MARKERS = "●▲■◆▼○△□◇▽"  # so that no line is known by its colour alone
MARKS_ON_A_LINE = 8
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_BLANK = Span(" ")


class PlotPainter(Painter):
    wanted, least, stretches = 11, 7, True

    def __init__(self, plot: Plot, width: int, colourless: bool) -> None:
        self._plot, self._width, self._colourless = plot, width, colourless

    def paint(self, height: int, offset: int) -> list[Spans]:
        plot, legend = self._plot, self._legend()
        rows = height - 2 - len(legend)
        if not (plot.bars or any(len(line.x) for line in plot.lines)):
            return [[Span("Nothing to draw yet.", "faint")]]
        if rows < 2 or self._width < 16:
            return [[Span("Too small to draw.", "faint")]]
        y_span, y_ticks = self._y_axis(rows)
        names = [axes.tick_label(tick, plot.style == "percent") for tick in y_ticks]
        gutter = min(max(map(len, names), default=0), self._width // 2)
        xs = [*(x for line in plot.lines for x in line.x), *(plot.bars.edges if plot.bars else ())]
        canvas = _Canvas(self._width - gutter - 1, rows, axes.span_of(xs), y_span)
        self._draw(canvas)
        labels = {canvas.y(tick) // 4: name for tick, name in zip(y_ticks, names, strict=True)}
        body = [
            [
                Span(labels.get(row, "").rjust(gutter), "faint"),
                Span("┤" if row in labels else "│", "frame"),
                *canvas.line(row),
            ]
            for row in range(rows)
        ]
        return [*legend, *body, *self._x_axis(canvas, gutter, xs)]

    def _draw(self, canvas: "_Canvas") -> None:
        plot = self._plot
        if plot.mark is not None:
            canvas.rule(plot.mark)
        if plot.bars:
            canvas.bars(plot.bars)
        shown = [
            (_up_to(line, plot.until, canvas.columns), marker) for line, marker in self._marked()
        ]
        for line, _ in shown:
            canvas.band(line, "░" if self._colourless else " ")
        for line, _ in reversed(shown):
            canvas.path(line)
        for line, marker in reversed(shown):
            canvas.markers(line, marker)

    def _marked(self) -> list[tuple[Line, str]]:
        markers, dashes = itertools.cycle(MARKERS), itertools.cycle("·×")
        return [(line, next(dashes if line.guide else markers)) for line in self._plot.lines]

    def _legend(self) -> list[Spans]:
        lines: list[Spans] = []
        for line, marker in self._marked():
            key = "···" if marker == "·" else marker
            item = [
                Span(key, line.tone, bold=True),
                Span(f" {shortened(printable(line.label), 20)}  "),
            ]
            if not lines or width_of(lines[-1] + item) > self._width + 2:
                lines.append([])
            lines[-1] += item
        return lines[:3]

    def _y_axis(self, rows: int) -> tuple[tuple[float, float], list[float]]:
        plot = self._plot
        values = [y for line in plot.lines for y in (*line.y, *line.low, *line.high)]
        low, high = axes.span_of(
            plot.y_range or [*values, *((0, *plot.bars.heights) if plot.bars else ())]
        )
        step = axes.tick_step(low, high, min(5, max(2, rows // 2)))
        if not plot.y_range:
            low, high = step * math.floor(low / step + 1e-9), step * math.ceil(high / step - 1e-9)
        return (low, high), axes.ticks(low, high, step)

    def _x_axis(self, canvas: "_Canvas", gutter: int, xs: Sequence[float]) -> list[Spans]:
        plot, columns = self._plot, canvas.columns
        if plot.x_names:
            marks = [(float(at), plot.x_names[at]) for at in axes.thinned(plot.x_names, columns)]
        else:
            step = axes.tick_step(*canvas.x_span, max(2, columns // 7))
            if all(x == int(x) for x in xs):
                step = max(1, 5 if step == 2.5 else step)
            marks = [(tick, axes.tick_label(tick)) for tick in axes.ticks(*canvas.x_span, step)]
        row, kept = axes.label_row([(canvas.x(at) // 2, name) for at, name in marks], columns)
        rule = "".join("┬" if column in kept else "─" for column in range(columns))
        name = shortened(f" {printable(plot.x_label)} ", columns - 2)
        start = (columns - len(name)) // 2
        return [
            [
                Span(" " * gutter + "└" + rule[:start], "frame"),
                Span(name, "faint"),
                Span(rule[start + len(name) :], "frame"),
            ],
            [Span(" " * (gutter + 1) + row, "faint")],
        ]


def _up_to(line: Line, until: float | None, columns: int) -> Line:
    """As far as the cursor, and with no more points than there are dots to show them."""
    end = len(line.x) if until is None else bisect.bisect_right(line.x, until)
    part = slice(0, end, 1 + len(line.x) // (8 * columns))
    return line._replace(x=line.x[part], y=line.y[part], low=line.low[part], high=line.high[part])


class _Canvas:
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

    def markers(self, line: Line, marker: str) -> None:
        last = -self.columns
        for x, y in zip(line.x, line.y, strict=True) if marker != "·" else ():
            if (
                y is not None
                and (column := self.x(x) // 2) - last >= self.columns // MARKS_ON_A_LINE
            ):
                self._cells[(last := column), self.y(y) // 4] = Span(marker, line.tone)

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
