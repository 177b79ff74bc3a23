"""A filled curve under a dotted one, with lettered points."""

import itertools
from collections.abc import Sequence

from drift_explorer.display.panels import Line, Point, Profile
from drift_explorer_tui.paint.canvas import Canvas
from drift_explorer_tui.paint.spans import Painter, Span, Spans, width_of


class ProfilePainter(Painter):
    share, stretch = 0.57, 2

    def __init__(self, profile: Profile, width: int) -> None:
        self._profile, self._width = profile, width
        self.least = 5 + 2 * len(profile.captions)
        self.glide = 1.0  # how far through its stills it is

    def paint(self, height: int, offset: int) -> list[Spans]:
        profile, captions = self._profile, self._captions()
        if not profile.stills:
            return [[Span(profile.waiting, "faint")]]
        rows = height - len(captions) - 1
        if rows < 2 or self._width < 16:
            return [[Span("Too small to draw.", "faint")]]
        heights, points = profile.stills[round(self.glide * (len(profile.stills) - 1))]
        canvas = Canvas(self._width, rows, profile.x_range, profile.y_range, from_floor=True)
        places = _even_places(profile.x_range, len(heights))
        canvas.fill(places, heights)
        canvas.path(Line("", places, profile.outline, "plain", guide=True))
        for start, end in itertools.pairwise(points):
            canvas.path(Line("", (start.x, end.x), (start.y, end.y), end.tone))
        _write_letters(canvas, points)
        dotted, filled = profile.names
        key = [
            Span("···", bold=True),
            Span(f" {dotted}  ", "faint"),
            Span("██", "ground"),
            Span(f" {filled}", "faint"),
        ]
        return [key, *map(canvas.line, range(rows)), *captions]

    def _captions(self) -> list[Spans]:
        """Give the captions' lines: one, where they fit side by side."""
        captions = [Span(f"{note.text}   ", note.tone) for note in self._profile.captions]
        if captions and width_of(captions) - 3 <= self._width:
            return [captions]
        return [[span] for span in captions]


def _even_places(span: tuple[float, float], count: int) -> list[float]:
    low, high = span
    return [low + (high - low) * index / max(1, count - 1) for index in range(count)]


def _write_letters(canvas: Canvas, points: Sequence[Point]) -> None:
    """Write each point's letter. One whose place is taken goes to the right of the other."""
    taken: set[tuple[int, int]] = set()
    for point in points:
        column, row = canvas.cell(point.x, point.y)
        column = min(column, canvas.columns - len(point.mark))
        while (column, row) in taken:
            column += 1
        taken.add((column, row))
        canvas.write(column, row, Span(point.mark, point.tone, bold=True, back="paper"))
