"""Paths side by side on one scale, each with a marker at its head."""

from collections.abc import Sequence

from drift_explorer.display.panels import Lanes, Line
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.canvas import Canvas
from drift_explorer_tui.paint.plot import MARKERS
from drift_explorer_tui.paint.spans import Painter, Span, Spans, padded, width_of

GAP = Span(" │ ", "frame")


class LanesPainter(Painter):
    least, share, stretch = 5, 0.5, 2

    def __init__(self, lanes: Lanes, width: int) -> None:
        self._lanes, self._width = lanes, width

    def paint(self, height: int, offset: int) -> list[Spans]:
        lanes = self._lanes
        legend = [self._legend()] if height > self.least else []  # the paths need the line more
        rows = height - 1 - len(legend)
        if not lanes.sides:
            return [[Span("Nothing to draw yet.", "faint")]]
        y_span = axes.span_of(lanes.heights)
        ticks: list[float] = []
        if rows >= 2 and not lanes.edges:  # else the lane is the scale
            y_span, ticks = axes.upright(*y_span, rows, rounded=False)
        names = [f"{axes.tick_label(tick)} " for tick in ticks]
        gutter = max(map(len, names), default=0)
        columns = (self._width - gutter + len(GAP.text)) // len(lanes.sides) - len(GAP.text)
        if rows < 2 or columns < 8:
            return [[Span("Too small to draw.", "faint")]]
        canvases = [
            self._canvas_with(paths, columns, rows, y_span) for paths in lanes.sides.values()
        ]
        labels = {canvases[0].cell(0, at)[1]: name for at, name in zip(ticks, names, strict=True)}
        captions = [
            [Span(padded(printable(caption), columns), paths[0].tone, bold=True)]
            for caption, paths in lanes.sides.items()
        ]
        body = [
            _side_by_side(
                labels.get(row, "").rjust(gutter), [canvas.line(row) for canvas in canvases]
            )
            for row in range(rows)
        ]
        return [_side_by_side(" " * gutter, captions), *body, *legend]

    def _canvas_with(
        self, paths: Sequence[Line], columns: int, rows: int, y_span: tuple[float, float]
    ) -> Canvas:
        x_span = axes.span_of(paths[0].x)
        canvas = Canvas(columns, rows, x_span, y_span)
        for edge in self._lanes.edges:
            canvas.path(Line("", x_span, (edge, edge), "faint", guide=True))
        end = sum(x <= self._lanes.until for x in paths[0].x)
        so_far = [path._replace(x=path.x[:end], y=path.y[:end]) for path in paths]
        for path in reversed(so_far):
            canvas.path(path)
        taken: set[tuple[int, int]] = set()
        for path, marker in zip(so_far, MARKERS, strict=False):
            column, row = canvas.cell(path.x[-1], path.y[-1] or 0)
            away = 1 if column < len(paths) else -1
            while (column, row) in taken:  # heads in one place queue up
                column += away
            taken.add((column, row))
            canvas.write(column, row, Span(marker, path.tone, bold=True))
        return canvas

    def _legend(self) -> Spans:
        """Give the legend. A path that changes colour between the sides has a marker in each."""
        legend = []
        alike = zip(*self._lanes.sides.values(), strict=True)
        for paths, marker in zip(alike, MARKERS, strict=False):
            tones = dict.fromkeys(path.tone for path in paths)
            legend += [Span(marker, tone, bold=True) for tone in tones]
            legend.append(Span(f" {printable(paths[0].label)}  "))
        edges = [Span("···", "faint", bold=True), Span(" the lane's edges")]
        if self._lanes.edges and width_of(legend + edges) <= self._width:
            legend += edges
        return legend


def _side_by_side(gutter: str, parts: Sequence[Spans]) -> Spans:
    first, *others = parts
    return [Span(gutter, "faint"), *first, *(span for part in others for span in (GAP, *part))]
