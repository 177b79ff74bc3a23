"""A list of marked sentences."""

from drift_explorer.display.panels import Notes
from drift_explorer_tui.paint.spans import Painter, Span, Spans, wrapped


class NotesPainter(Painter):
    def __init__(self, notes: Notes, width: int) -> None:
        self._lines: list[Spans] = []
        for note in notes.notes:
            mark = f"{note.mark} " * bool(note.mark)
            tone = "faint" if note.tone == "faint" else "plain"
            for index, line in enumerate(wrapped(note.text, width - len(mark))):
                lead = Span(" " * len(mark) if index else mark, note.tone, bold=True)
                self._lines.append([lead, Span(line, tone)])
        self.wanted = len(self._lines)
        self.least = min(self.wanted, 2)

    def paint(self, height: int, offset: int) -> list[Spans]:
        return self._lines[offset : offset + height]
