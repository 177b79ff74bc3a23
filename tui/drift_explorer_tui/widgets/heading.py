"""The top of a screen: the question, what is being simulated, and the answer."""

from collections.abc import Sequence

from drift_explorer.display.panels import PARTS, Entry, Note
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint.notes import lines_of
from drift_explorer_tui.paint.spans import Span, Spans, shortened, width_of
from drift_explorer_tui.widgets.painted import Painted

USUAL_LINES, MOST_LINES = 4, 7


class Heading(Painted):
    """It keeps its usual height, so that the panels do not jump while the words change."""

    question, premise, answer = "", "", Note("")
    change: Sequence[Entry] = ()

    def show(self, question: str, premise: str, answer: Note, change: Sequence[Entry]) -> None:
        words = question, premise, answer, change
        if words != (self.question, self.premise, self.answer, self.change):
            self.question, self.premise, self.answer, self.change = words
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
        if self.change:
            lines.append(self._change_line(width - 2))
        if self.premise and len(lines) + 2 <= height:
            lines.insert(0, [Span(self.premise, "faint")])
        if self.question and len(lines) < height:
            lines.insert(0, [Span(self.question, "blue", bold=True)])
        return [[Span(" "), *line] for line in lines]

    def _change_line(self, width: int) -> Spans:
        """The settings, and as many of the figures as fit. Its mark is the key to the ghosts."""
        settings, *figures = self.change
        words = shortened(printable(settings.texts[0]), width - 2)
        line = [Span("▄ ", "frame"), Span(words, bold=True)]
        room = width - width_of(line) - len(": ")
        spelled = [figure.texts[0] for figure in figures]
        for index in reversed(range(len(figures))):
            if len(PARTS.join(spelled[:2])) > room:  # two short ones say more than one in full
                spelled[index] = figures[index].texts[-1]
        while len(PARTS.join(spelled)) > room and spelled:
            spelled.pop()
        return [*line, Span(f": {PARTS.join(spelled)}")] if spelled else line
