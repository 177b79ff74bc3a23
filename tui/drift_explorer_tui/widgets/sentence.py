"""The sentence that says what the result means, or what went wrong."""

from drift_explorer.display.panels import Note, Notes
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.spans import Span, Spans
from drift_explorer_tui.widgets.painted import Painted

MOST_LINES = 5


class Sentence(Painted):
    note = Note("")

    def show(self, note: Note) -> None:
        if note != self.note:
            self.note = note
            self.repaint()
            self.on_resize()

    def _painter(self) -> NotesPainter:
        return NotesPainter(Notes("", [self.note]), (self.size.width or self.app.size.width) - 2)

    def on_resize(self) -> None:
        # It keeps a usual height, so that the panels do not jump while the words change.
        usual = 2 if self.app.size.width >= 110 else 3
        height = min(
            MOST_LINES, max(usual, self._painter().wanted), max(1, self.app.size.height // 4)
        )
        if self.styles.height is None or self.styles.height.value != height:
            self.styles.height = height

    def paint(self, width: int, height: int) -> list[Spans]:
        return [[Span(" "), *line] for line in self._painter().paint(height, 0)]
