"""A list of marked sentences."""

from drift_explorer.display.panels import Note, Notes
from drift_explorer_tui.paint.spans import Painter, Span, Spans, wrapped


class NotesPainter(Painter):
    def __init__(self, notes: Notes, width: int) -> None:
        self._lines = [line for note in notes.notes for line in lines_of(note, width)]
        self.wanted = len(self._lines)
        self._kept = lines_of(notes.notes[-1], width) if notes.keeps_last else []
        self.least = min(self.wanted, max(2, len(self._kept) + 1))

    def paint(self, height: int, offset: int) -> list[Spans]:
        if height >= self.wanted or not self._kept:
            return self._lines[offset : offset + height]
        if height <= len(self._kept):  # the last note comes first, and the others follow it
            others = self._lines[: -len(self._kept)]
            return [*self._kept, *others][offset : offset + height]
        return [*self._lines[offset : offset + height - len(self._kept)], *self._kept]


def lines_of(note: Note, width: int, bold: bool = False) -> list[Spans]:
    mark = f"{note.mark} " if note.mark else ""
    tone = "faint" if note.tone == "faint" else "plain"
    text = note.text
    if note.styled:
        text = text.replace("`", "").replace("**", "*")
    lines, stressed = [], False
    for index, line in enumerate(wrapped(text, width - len(mark))):
        spans = [Span(" " * len(mark) if index else mark, note.tone, bold=True)]
        first, *others = line.split("*") if note.styled else [line]
        spans.append(Span(first, tone, bold or stressed))
        for part in others:
            stressed = not stressed
            spans.append(Span(part, tone, bold or stressed))
        lines.append(spans)
    return lines
