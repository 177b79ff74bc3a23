"""The tour's dialogs: a scene's question, and the closing recap."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList, Static

from drift_explorer.display.panels import Note
from drift_explorer.tour import Scene
from drift_explorer_tui.screens.dialog import Dialog
from drift_explorer_tui.widgets.notes import NotesList


class QuestionScreen(Dialog[int | str]):
    """Answers with the guess, or with "back"."""

    BINDINGS = [Binding("b", "back", show=False)]

    def __init__(self, scene: Scene, number: int, scenes: int) -> None:
        keys = "↑↓ predict · ⏎ play · b back · esc leave"
        super().__init__(f"{number} of {scenes} · {scene.title}", keys)
        self._scene = scene

    def contents(self) -> ComposeResult:
        yield Static(self._scene.question, markup=False, id="question")
        yield OptionList(*self._scene.options, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(event.option_index)

    def action_back(self) -> None:
        self.answer("back")


class RecapScreen(Dialog[str]):
    """Answers with where to go: "logs" or "back"."""

    BINDINGS = [
        Binding("enter,t", "go('logs')", show=False),
        Binding("b", "go('back')", show=False),
    ]

    def __init__(self, notes: Sequence[Note]) -> None:
        super().__init__("What the tour showed", "⏎ your logs · b back · esc close")
        self._notes = notes

    def contents(self) -> ComposeResult:
        yield NotesList(self._notes)

    def action_go(self, where: str) -> None:
        self.answer(where)
