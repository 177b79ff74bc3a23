"""The line that says how a file is being read."""

from textual.geometry import Size

from drift_explorer.display.panels import Note
from drift_explorer_tui.paint.notes import lines_of
from drift_explorer_tui.paint.spans import Span, Spans, width_of
from drift_explorer_tui.widgets.painted import Painted

_KEY = [Span(" i", "blue", bold=True), Span(" change ", "faint")]


class ReadAs(Painted):
    """The question that the app took from the file's shape, and the key for the others."""

    DEFAULT_CSS = "ReadAs { height: auto; max-height: 2; }"
    _question = ""

    def show(self, question: str) -> None:
        self.display = bool(question)
        if question != self._question:
            self._question = question
            self.repaint()
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.paint(width, 0))

    def paint(self, width: int, height: int) -> list[Spans]:
        room = max(10, width - width_of(_KEY) - 1)
        first, *rest = lines_of(Note(self._question, "Read as", "orange"), room)
        first = [*first, Span(" " * (room - width_of(first))), *_KEY]
        return [[Span(" "), *line] for line in (first, *rest)]

    async def on_click(self) -> None:
        await self.screen.run_action("other_question")
