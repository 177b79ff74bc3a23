"""The top of a screen: the question, what is being simulated, and the answer."""

from drift_explorer.display.panels import Note
from drift_explorer_tui.paint.notes import lines_of
from drift_explorer_tui.paint.spans import Span, Spans
from drift_explorer_tui.widgets.painted import Painted

USUAL_LINES, MOST_LINES = 4, 7


class Heading(Painted):
    """It keeps its usual height, so that the panels do not jump while the words change."""

    question, premise, answer = "", "", Note("")

    def show(self, question: str, premise: str, answer: Note) -> None:
        if (question, premise, answer) != (self.question, self.premise, self.answer):
            self.question, self.premise, self.answer = question, premise, answer
            self.repaint()
            self.on_resize()

    def on_resize(self) -> None:
        screen = self.app.size
        wanted = 1 + len(lines_of(self.answer, screen.width - 2))
        height = min(MOST_LINES, max(USUAL_LINES, wanted), max(1, screen.height // 3))
        if not self.question:  # it stands elsewhere
            height = max(1, height - 1)
        if self.styles.height is None or self.styles.height.value != height:
            self.styles.height = height

    def paint(self, width: int, height: int) -> list[Spans]:
        """Where room is short, the premise gives way first, and then the question."""
        lines = lines_of(self.answer, width - 2)
        if self.premise and len(lines) + 2 <= height:
            lines.insert(0, [Span(self.premise, "faint")])
        if self.question and len(lines) < height:
            lines.insert(0, [Span(self.question, "blue", bold=True)])
        return [[Span(" "), *line] for line in lines]
