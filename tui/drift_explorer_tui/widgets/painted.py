"""A widget that shows a painter's spans in the theme's colours."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.strip import Strip
from textual.widget import Widget

from drift_explorer.display.panels import ON_DARK, ON_LIGHT
from drift_explorer_tui.paint.spans import Spans, fitted

TINT, FRAME = 0.16, 0.55


@lru_cache(maxsize=4096)
def _style(tone: str, bold: bool, back: str, ground: Color, dark: bool) -> Style:
    tones: dict[str, str] = {**(ON_DARK if dark else ON_LIGHT)}  # type: ignore[dict-item]
    solid = ground if ground.ansi is None else Color(0, 0, 0) if dark else Color(255, 255, 255)
    tones["frame"] = solid.blend(Color.parse(tones["faint"]), FRAME).hex
    if back in tones:
        ground = solid.blend(Color.parse(tones[back]), TINT)
    elif back:
        ground = Color.parse(back)
    return Style(color=tones.get(tone, tone), bgcolor=ground.rich_color, bold=bold)


class Painted(Widget):
    ALLOW_SELECT = False
    _painted: tuple[tuple[int, int], list[Spans]] | None = None

    def paint(self, width: int, height: int) -> list[Spans]:
        raise NotImplementedError

    def repaint(self) -> None:
        self._painted = None
        self.refresh()

    @property
    def lines(self) -> list[Spans]:
        if self._painted is None or self._painted[0] != self.size:
            self._painted = self.size, self.paint(*self.size)
        return self._painted[1]

    @property
    def text(self) -> str:
        return "\n".join("".join(span.text for span in line) for line in self.lines)

    def render_line(self, y: int) -> Strip:
        lines, width = self.lines, self.size.width
        ground, dark = self.background_colors[1], self.app.current_theme.dark
        spans = fitted(lines[y] if y < len(lines) else [], width)
        segments = [Segment(text, _style(*ink, ground, dark)) for text, *ink in spans if text]
        return Strip(segments, width)
