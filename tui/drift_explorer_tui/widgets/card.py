"""The tour's card: your guess, the answer and the reason."""

from drift_explorer.display.panels import Notes
from drift_explorer_tui.paint.frame import BORDERS, Frame
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.spans import Spans
from drift_explorer_tui.widgets.painted import Painted

USUAL_LINES = 4


class Card(Painted):
    notes: Notes | None = None

    def show(self, notes: Notes | None) -> None:
        if notes != self.notes:
            self.notes, self.display = notes, notes is not None
            self.repaint()
            self.on_resize()

    def on_resize(self) -> None:
        if self.notes:
            wanted = NotesPainter(self.notes, max(1, self.app.size.width - 4)).wanted
            self.styles.height = BORDERS + max(USUAL_LINES, wanted)

    def paint(self, width: int, height: int) -> list[Spans]:
        if self.notes is None or height <= BORDERS:
            return []
        painter = NotesPainter(self.notes, max(1, width - 4))
        return Frame("card", self.notes, painter, 0, width, 0, height, marked=True).paint(0)
