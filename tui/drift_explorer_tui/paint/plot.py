"""Lines in braille dots, with bands, or the bars of a histogram."""

import bisect
import itertools
from collections.abc import Sequence

from drift_explorer.display.panels import Line, Plot
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.canvas import Canvas
from drift_explorer_tui.paint.spans import Painter, Span, Spans, shortened, width_of

MARKERS = "●▲■◆▼○△□◇▽"  # so that no line is known by its colour alone
MARKS_ON_A_LINE = 8


class PlotPainter(Painter):
    least, share, stretch = 6, 0.37, 2

    def __init__(self, plot: Plot, width: int, colourless: bool) -> None:
        self._plot, self._width, self._colourless = plot, width, colourless
        self.least = max(self.least, plot.room)
        self._spanned = [*plot.lines, *plot.ghosts, *plot.alongside]  # the axes hold them all

    def paint(self, height: int, offset: int) -> list[Spans]:
        plot, legend = self._plot, self._legend(height - 3)
        rows = height - 2 - len(legend)
        if not (plot.histogram or any(len(line.x) for line in (*plot.lines, *plot.ghosts))):
            return [[Span("Nothing to draw yet.", "faint")]]
        if rows < 2 or self._width < 16:
            return [[Span("Too small to draw.", "faint")]]
        rounded = not (plot.y_range or plot.alongside)
        y_span, y_ticks = axes.upright(*self._y_span(), rows, rounded)
        names = [axes.tick_label(tick, plot.style == "percent") for tick in y_ticks]
        gutter = min(max(map(len, names), default=0), self._width // 2)
        columns = self._width - gutter - 1
        x_span, x_ticks = self._x_ticks(columns)
        canvas = Canvas(columns, rows, x_span, y_span)
        self._draw(canvas)
        labels = {canvas.cell(0, tick)[1]: name for tick, name in zip(y_ticks, names, strict=True)}
        body = [
            [
                Span(labels.get(row, "").rjust(gutter), "faint"),
                Span("┤" if row in labels else "│", "frame"),
                *canvas.line(row),
            ]
            for row in range(rows)
        ]
        return [*legend, *body, *self._x_axis(canvas, gutter, x_ticks)]

    def _draw(self, canvas: Canvas) -> None:
        plot = self._plot
        if plot.mark is not None:
            canvas.rule(plot.mark)
        if plot.histogram:
            canvas.histogram(plot.histogram)
        last = max((x for line in plot.lines for x in line.x), default=0)
        is_at_end = plot.until is None or plot.until >= last
        for ghost in plot.ghosts:  # one that ran for longer shows whole at the end
            so_far = _up_to(ghost, None if is_at_end else plot.until, canvas.columns)
            canvas.path(so_far._replace(tone="faint"))
        shown = [
            (_up_to(line, plot.until, canvas.columns), marker)
            for line, marker in self._lines_with_markers()
        ]
        if not plot.joined:
            for line, _ in shown:
                canvas.whiskers(line)
            for line, marker in reversed(shown):
                if line.guide:
                    canvas.path(line)
                else:
                    canvas.points(line, marker)
            return
        for line, _ in shown:
            canvas.band(line, "░" if self._colourless else " ")
        for line, _ in reversed(shown):
            canvas.path(line)
        apart = max(2, canvas.columns // MARKS_ON_A_LINE)
        for index, (line, marker) in reversed(list(enumerate(shown))):
            if marker != "·":  # each line starts at another column, so that all of them show
                canvas.markers(line, marker, index * apart // len(shown), apart)

    def _lines_with_markers(self) -> list[tuple[Line, str]]:
        markers, dashes = itertools.cycle(MARKERS), itertools.cycle("·×")
        return [(line, next(dashes if line.guide else markers)) for line in self._plot.lines]

    def _legend(self, rows: int) -> list[Spans]:
        items: list[Spans] = []
        low, high = self._y_span()
        marked = self._lines_with_markers()
        for index, (line, marker) in enumerate(marked):
            label = shortened(printable(line.label), 20)
            # Twins need legends of one height, to keep one scale.
            for other, other_marker in () if self._plot.alongside else marked[:index]:
                if self._plot.joined and _hides(other, line, (high - low) / max(1, 2 * rows)):
                    label += f" (under {other_marker})"
                    break
            if difference := self._plot.differences.get(line.label):
                label += f" {difference}"
            key = "···" if marker == "·" else marker
            items.append([Span(key, line.tone, bold=True), Span(f" {label}  ")])
        if self._plot.ghosts:
            items.append([Span("──", "faint", bold=True), Span(" before  ", "faint")])
        lines: list[Spans] = []
        for item in items:
            if not lines or width_of(lines[-1] + item) > self._width + 2:
                lines.append([])
            lines[-1] += item
        return lines[:3]

    def _y_span(self) -> tuple[float, float]:
        plot = self._plot
        values = [y for line in self._spanned for y in (*line.y, *line.low, *line.high)]
        if plot.histogram:
            values += [0, *plot.histogram.heights]
        return axes.span_of(plot.y_range or values)

    def _x_ticks(self, columns: int) -> tuple[tuple[float, float], list[tuple[float, str]]]:
        plot = self._plot
        xs = [x for line in self._spanned for x in line.x]
        if plot.histogram:
            xs += plot.histogram.edges
        whole = all(x == int(x) for x in xs)
        if not plot.joined:
            xs += [min(xs) - 0.5, max(xs) + 0.5]
        low, high = axes.span_of(xs)
        if plot.x_names:
            places = axes.thinned(plot.x_names, columns)
            named = [(float(at), plot.x_names[at]) for at in places]
            return axes.widened(low, high, places.step, columns), named
        step = axes.tick_step(low, high, max(2, columns // 8))
        if whole:
            step = max(1, 5 if step == 2.5 else step)
        numbered = [(tick, axes.tick_label(tick)) for tick in axes.ticks(low, high, step)]
        return axes.widened(low, high, step, columns), numbered

    def _x_axis(
        self, canvas: Canvas, gutter: int, ticks: Sequence[tuple[float, str]]
    ) -> list[Spans]:
        plot, columns = self._plot, canvas.columns
        row, kept = axes.label_row([(canvas.cell(at, 0)[0], name) for at, name in ticks], columns)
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


def _hides(upper: Line, lower: Line, gap: float) -> bool:
    """Whether the lower line runs within `gap` of the upper for most of its way."""
    heights = {x: y for x, y in zip(upper.x, upper.y, strict=True) if y is not None}
    own = [(x, y) for x, y in zip(lower.x, lower.y, strict=True) if y is not None]
    near = sum(x in heights and abs(heights[x] - y) < gap for x, y in own)
    return near > 0.75 * len(own)


def _up_to(line: Line, until: float | None, columns: int) -> Line:
    """As far as the cursor, and with no more points than there are dots to show them."""
    end = len(line.x) if until is None else bisect.bisect_right(line.x, until)
    part = slice(0, end, 1 + len(line.x) // (8 * columns))
    return line._replace(x=line.x[part], y=line.y[part], low=line.low[part], high=line.high[part])
