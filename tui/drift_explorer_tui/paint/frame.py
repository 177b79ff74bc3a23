"""A panel in its border."""

from dataclasses import dataclass

from rich.cells import cell_len

from drift_explorer.display.panels import PARTS, Panel
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint.spans import Painter, Span, Spans, fitted, shortened, width_of

BORDERS = 2  # lines, above and below
PLAIN, MARKED = "╭╮╰╯─│", "┏┓┗┛━┃"


@dataclass
class Frame:
    name: str
    panel: Panel
    painter: Painter
    x: int
    width: int
    y: int = 0
    height: int = 0
    marked: bool = False  # it holds the evidence for what the tour says

    @property
    def hidden(self) -> int:
        """The lines that do not fit."""
        return max(0, self.painter.wanted - (self.height - BORDERS))

    def offset(self, scrolled: int | None) -> int:
        """Give the first line in sight. Unless the user has scrolled, the chosen row shows."""
        if scrolled is None:
            lines = self.height - BORDERS
            scrolled = (self.painter.focus or 0) - lines + 1
            if lines > 2:  # so that the row below it shows too
                scrolled += 1
        return min(max(0, scrolled), self.hidden)

    def paint(self, offset: int) -> list[Spans]:
        lines = self.height - BORDERS
        inner = self.painter.paint(lines, offset)[:lines]
        inner += [[]] * (lines - len(inner))
        glyphs, tone = (MARKED, "orange") if self.marked else (PLAIN, "frame")
        side = Span(glyphs[5], tone)
        body = [[side, *fitted([Span(" "), *line], self.width - 2), side] for line in inner]
        more = []
        if offset:
            more.append(f"↑{offset:,}")
        if self.hidden > offset:
            more.append(f"↓{self.hidden - offset:,}")
        title, note = Span(self.panel.title, bold=True), Span(self.panel.note, "faint")
        return [
            edge(glyphs[0] + glyphs[4] + glyphs[1], tone, title, "", self.width),
            *body,
            edge(glyphs[2] + glyphs[4] + glyphs[3], tone, note, " ".join(more), self.width),
        ]


def edge(glyphs: str, tone: str, words: Span, right: str, width: int) -> Spans:
    """A top or bottom border. `glyphs` are its left corner, its rule and its right corner."""
    left_corner, rule, right_corner = list(glyphs)
    room = max(0, width - 4 - len(right))
    text = printable(words.text)
    while cell_len(text) > room and PARTS in text:
        text = text.rpartition(PARTS)[0]
    start = [Span(left_corner, tone)]
    if text:
        start.append(words._replace(text=f" {shortened(text, room)} "))
    filler = Span(rule * (width - width_of(start) - len(right) - 1), tone)
    return fitted([*start, filler, Span(right, "blue"), Span(right_corner, tone)], width)
