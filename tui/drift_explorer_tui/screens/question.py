"""A scene of the tour asks for a prediction."""

from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from drift_explorer.tour import Scene
from drift_explorer_tui.screens.dialog import Dialog


class QuestionScreen(Dialog[int]):
    def __init__(self, scene: Scene, number: int, scenes: int) -> None:
        super().__init__(
            f"{number} of {scenes} · {scene.title}", "↑↓ predict · ⏎ play · esc leave the tour"
        )
        self._scene = scene

    def contents(self) -> ComposeResult:
        yield Static(self._scene.question, markup=False, id="question")
        yield OptionList(*self._scene.options, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(event.option_index)
