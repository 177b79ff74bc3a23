"""Several panels in frames, sharing one rectangle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from drift_explorer.display.panels import BarChart, HeatMap, Notes, Panel, Plot, Table
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint.bars import BarPainter
from drift_explorer_tui.paint.heat import HeatPainter
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.plot import PlotPainter
from drift_explorer_tui.paint.spans import Painter, Span, Spans, fitted, shortened, width_of
from drift_explorer_tui.paint.table import TablePainter

TABLE_WEIGHT = 1.2  # beside a plot, which can always be drawn narrower
USUAL_LINES = 13  # a long table gets more only when the others have enough


@dataclass
class Frame:
    name: str
    panel: Panel
    painter: Painter
    x: int
    width: int
    y: int = 0
    height: int = 0

    @property
    def hidden(self) -> int:
        """The lines that do not fit."""
        return 0 if self.painter.stretches else max(0, self.painter.wanted - (self.height - 2))

    def offset(self, scrolled: int | None) -> int:
        """Unless the user has scrolled, the chosen row stays in sight."""
        if scrolled is None:
            lines = self.height - 2
            scrolled = (self.painter.focus or 0) - lines + 1 + (lines > 2)
        return min(max(0, scrolled), self.hidden)

    def paint(self, offset: int) -> list[Spans]:
        inner = self.painter.paint(self.height - 2, offset)
        side = Span("│", "frame")
        body = [
            [
                side,
                *fitted([Span(" "), *(inner[row] if row < len(inner) else [])], self.width - 2),
                side,
            ]
            for row in range(self.height - 2)
        ]
        more = f"↑{offset:,} " * bool(offset) + f"↓{self.hidden - offset:,} " * (
            self.hidden > offset
        )
        title = self._edge("╭╮", Span(self.panel.title, bold=True), "")
        return [title, *body, self._edge("╰╯", Span(self.panel.note, "faint"), more and f" {more}")]

    def _edge(self, corners: str, words: Span, right: str) -> Spans:
        text = shortened(printable(words.text), max(0, self.width - 5 - len(right)))
        start = [Span(corners[0], "frame"), words._replace(text=text and f" {text} ")]
        rule = Span("─" * (self.width - width_of(start) - len(right) - 1), "frame")
        return fitted([*start, rule, Span(right, "blue"), Span(corners[1], "frame")], self.width)


def laid_out(
    rows: Sequence[Mapping[str, Panel]], width: int, height: int, colourless: bool
) -> list[list[Frame]]:
    """Rows that the height cannot hold are left out, from the last."""
    frames = [_across(row, width, colourless) for row in rows[: height // 3]]
    y = 0
    for row, lines in zip(frames, _heights(frames, height), strict=True):
        for frame in row:
            frame.y, frame.height = y, lines
        y += lines
    return frames


def _across(row: Mapping[str, Panel], width: int, colourless: bool) -> list[Frame]:
    weights = [TABLE_WEIGHT if isinstance(panel, Table) else 1 for panel in row.values()]
    edges = [round(width * sum(weights[:index]) / sum(weights)) for index in range(len(row) + 1)]
    return [
        Frame(
            name, panel, _painter(panel, max(1, right - left - 4), colourless), left, right - left
        )
        for (name, panel), left, right in zip(row.items(), edges, edges[1:], strict=False)
    ]


def _painter(panel: Panel, width: int, colourless: bool) -> Painter:
    match panel:
        case Table():
            return TablePainter(panel, width)
        case Plot():
            return PlotPainter(panel, width, colourless)
        case BarChart():
            return BarPainter(panel, width)
        case HeatMap():
            return HeatPainter(panel, width, colourless)
        case Notes():
            return NotesPainter(panel, width)


def _heights(rows: Sequence[Sequence[Frame]], height: int) -> list[int]:
    """Deal out lines in turns: first what each needs, then what it would like, then the rest."""
    painters = [[frame.painter for frame in row] for row in rows]
    least = [2 + max(each.least for each in row) for row in painters]
    whole = [
        2 + max(each.least if each.stretches else each.wanted for each in row) for row in painters
    ]
    ample = [2 + max(each.wanted for each in row) for row in painters]
    open_ended = [height * any(each.stretches for each in row) for row in painters]
    last = [height * (index == len(rows) - 1) for index in range(len(rows))]
    usual = [min(lines, USUAL_LINES + 2) for lines in whole]
    heights = [3] * len(rows)

    def deal(goals: list[int]) -> None:
        while sum(heights) < height and (
            short := [i for i, goal in enumerate(goals) if heights[i] < goal]
        ):
            for index in short[: height - sum(heights)]:
                heights[index] += 1

    for goals in (least, usual, ample):
        deal(goals)
    for index, row in enumerate(painters):
        extra = 2 + max(each.welcome for each in row) - heights[index]
        if 0 < extra <= height - sum(heights):
            heights[index] += extra
    for goals in (open_ended, last):
        deal(goals)
    return heights
