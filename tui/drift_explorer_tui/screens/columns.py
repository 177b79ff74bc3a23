"""Picking several columns for one field."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import SelectionList

from drift_explorer.display.spelling import printable
from drift_explorer_tui.screens.dialog import Dialog


class ColumnsScreen(Dialog[list[str]]):
    """Answers with the columns in the order in which they were ticked."""

    BINDINGS = [Binding("enter", "done", show=False, priority=True)]

    def __init__(self, label: str, columns: Sequence[str], chosen: Sequence[str]) -> None:
        super().__init__(f"Columns for {label}", "space tick · ⏎ done · esc cancel")
        options = ((Text(printable(name)), name, name in chosen) for name in columns)
        self._list = SelectionList[str](*options, compact=True)

    def contents(self) -> ComposeResult:
        yield self._list

    def action_done(self) -> None:
        self.answer(self._list.selected)
