"""A widget that shows a painter's spans in the theme's colours."""

import re
from collections.abc import Mapping
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.color import Color
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from drift_explorer.display.panels import ON_DARK, ON_LIGHT
from drift_explorer_tui.paint.spans import Spans, fitted

TINT, GROUND, FRAME = 0.16, 0.3, 0.55


@lru_cache(maxsize=4096)
def _style(tone: str, bold: bool, back: str, ground: Color, dark: bool) -> Style:
    tones: dict[str, str] = {**(ON_DARK if dark else ON_LIGHT)}  # type: ignore[dict-item]
    solid = ground
    if ground.ansi is not None:  # the terminal's own colour, which cannot be blended
        solid = Color(0, 0, 0) if dark else Color(255, 255, 255)
    tones["frame"] = solid.blend(Color.parse(tones["faint"]), FRAME).hex
    tones["ground"] = solid.blend(Color.parse(tones["blue"]), GROUND).hex
    tones["paper"] = solid.hex
    if tone.startswith("pale "):
        tones[tone] = solid.blend(Color.parse(tones[tone.removeprefix("pale ")]), TINT).hex
    if back == "ground" or back.startswith("solid "):
        ground = Color.parse(tones[back.removeprefix("solid ")])
    elif back in tones and back != "paper":
        ground = solid.blend(Color.parse(tones[back]), TINT)
    elif back and back != "paper":
        ground = Color.parse(back)
    return Style(color=tones.get(tone, tone), bgcolor=ground.rich_color, bold=bold)


def term_at(line: str, column: int, glossary: Mapping[str, str]) -> str | None:
    """The longest term that stands at this column, with its meaning."""
    for term in sorted(glossary, key=len, reverse=True):
        for found in re.finditer(rf"(?<![\w-]){re.escape(term)}s?(?![\w-])", line, re.IGNORECASE):
            if cell_len(line[: found.start()]) <= column < cell_len(line[: found.end()]):
                return f"{term}: {glossary[term]}"
    return None


class Painted(Widget):
    """The words of its `glossary` explain themselves under the pointer."""

    ALLOW_SELECT = False
    glossary: Mapping[str, str] = {}
    _painted: tuple[tuple[int, int], list[Spans]] | None = None

    def paint(self, width: int, height: int) -> list[Spans]:
        raise NotImplementedError

    def repaint(self, *changed: Region) -> None:
        self._painted = None
        self.refresh(*changed)

    @property
    def lines(self) -> list[Spans]:
        if self._painted is None or self._painted[0] != self.size:
            self._painted = self.size, self.paint(*self.size)
        return self._painted[1]

    @property
    def text(self) -> str:
        return "\n".join("".join(span.text for span in line) for line in self.lines)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.glossary and 0 <= event.y < len(self.lines):
            line = "".join(span.text for span in self.lines[event.y])
            words = term_at(line, event.x, self.glossary)
            self.tooltip = Text(words) if words else None

    def render_lines(self, crop: Region) -> list[Strip]:
        # Looked up once for all lines, since Textual walks the widget's ancestors for each.
        ground, dark = self.background_colors[1], self.app.current_theme.dark
        self._being_drawn = self.lines, self.size.width, ground, dark
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        lines, width, ground, dark = self._being_drawn
        spans = fitted(lines[y] if y < len(lines) else [], width)
        segments = [Segment(text, _style(*ink, ground, dark)) for text, *ink in spans if text]
        return Strip(segments, width)
