"""Marked sentences, as high as they need."""

from collections.abc import Sequence

from textual.geometry import Size

from drift_explorer.display.panels import Note
from drift_explorer_tui.paint.notes import lines_of
from drift_explorer_tui.paint.spans import Spans
from drift_explorer_tui.widgets.painted import Painted


class NotesList(Painted):
    def __init__(self, notes: Sequence[Note]) -> None:
        super().__init__()
        self._notes = notes

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.paint(width, 0))

    def paint(self, width: int, height: int) -> list[Spans]:
        return [line for note in self._notes for line in lines_of(note, width)]
