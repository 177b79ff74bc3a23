"""The line that says how a file is being read."""

from textual.geometry import Size

from drift_explorer_tui.paint.spans import Span, Spans, width_of, wrapped
from drift_explorer_tui.widgets.painted import Painted

_LABEL = [Span("Read as: ", "faint")]
_KEY = [Span(" i", "blue", bold=True), Span(" others ", "faint")]


class ReadAs(Painted):
    """The question that the app took from the file's shape, and the key for the others."""

    DEFAULT_CSS = "ReadAs { height: auto; max-height: 3; }"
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
        room = max(20, width - width_of(_KEY) - 1)
        lines = wrapped(self._question, room - width_of(_LABEL))
        first, *rest = ([Span(line, "blue", bold=True)] for line in lines or [""])
        first = [*_LABEL, *first]
        rest = [[Span(" " * width_of(_LABEL)), *line] for line in rest]
        first = [*first, Span(" " * (room - width_of(first))), *_KEY]
        return [[Span(" "), *line] for line in (first, *rest)]

    async def on_click(self) -> None:
        await self.screen.run_action("other_question")
