"""Lines in braille dots, with bands, or the bars of a histogram."""

import bisect
import itertools
import math
from collections.abc import Sequence

from drift_explorer.display.panels import Line, Plot
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.canvas import Canvas
from drift_explorer_tui.paint.spans import Painter, Span, Spans, shortened, width_of

MARKERS = "●▲■◆▼○△□◇▽"  # so that no line is known by its colour alone
MARKS_ON_A_LINE = 8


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
        xs += [] if plot.joined else [min(xs) - 0.5, max(xs) + 0.5]
        canvas = Canvas(self._width - gutter - 1, rows, axes.span_of(xs), y_span)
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

    def _draw(self, canvas: Canvas) -> None:
        plot = self._plot
        if plot.mark is not None:
            canvas.rule(plot.mark)
        if plot.bars:
            canvas.bars(plot.bars)
        shown = [
            (_up_to(line, plot.until, canvas.columns), marker) for line, marker in self._marked()
        ]
        if not plot.joined:
            for line, _ in shown:
                canvas.whiskers(line)
            for line, marker in reversed(shown):
                canvas.path(line) if line.guide else canvas.markers(line, marker, 0)
            return
        for line, _ in shown:
            canvas.band(line, "░" if self._colourless else " ")
        for line, _ in reversed(shown):
            canvas.path(line)
        for line, marker in reversed(shown):
            canvas.markers(line, marker, canvas.columns // MARKS_ON_A_LINE)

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

    def _x_axis(self, canvas: Canvas, gutter: int, xs: Sequence[float]) -> list[Spans]:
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
