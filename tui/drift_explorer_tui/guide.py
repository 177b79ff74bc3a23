"""Leading a user through the tour's scenes."""

from functools import partial
from typing import TYPE_CHECKING, Any

from drift_explorer.display.panels import Note
from drift_explorer.display.view import View
from drift_explorer.tour import SCENES, Scene
from drift_explorer_tui.paint.spans import Span
from drift_explorer_tui.screens.study import StudyScreen
from drift_explorer_tui.widgets.bar import Item

if TYPE_CHECKING:
    from drift_explorer_tui.app import DriftExplorer


class Guide:
    def __init__(self, app: "DriftExplorer") -> None:
        self._app = app
        self._place: int | None = None

    @property
    def active(self) -> bool:
        return self._place is not None

    def status(self) -> list[Item]:
        if self._place is not None:
            return [
                Item([Span(f"scene {self._place + 1} of {len(SCENES)}  ", "orange")], "app.tour")
            ]
        offer = Item(
            [Span("New here? ", "faint"), Span("t", "orange", True), Span(" tour  ", "faint")],
            "app.tour",
        )
        return [] if self._app.config.toured else [offer]

    def leave(self) -> None:
        self._place = None

    async def go_on(self) -> None:
        place = 0 if self._place is None else self._place + 1
        if place < len(SCENES):
            await self.play(place)
            return
        self.leave()
        await self._app.action_tab("logs")
        self._app.notify("That was the tour. Now try your own log: o opens one, x an example.")

    async def play(self, place: int) -> None:
        from drift_explorer_tui.screens.question import QuestionScreen

        self._place, self._app.config.toured, scene = place, True, SCENES[place]
        screen = await self._app.study(scene.study)
        if screen.pin.request:
            screen.action_pin()
        screen.staged = screen.subject.preset(scene.preset)
        screen.stage(screen.staged)
        question = QuestionScreen(scene, place + 1, len(SCENES))
        self._app.push_screen(question, partial(self._answered, screen, scene))

    def _answered(self, screen: StudyScreen, scene: Scene, guess: int | None) -> None:
        if guess is None:
            self.leave()
        screen.load(screen.selection.given)
        screen.caption = None if guess is None else partial(_outcome, scene, guess)


def _outcome(scene: Scene, guess: int, view: View[Any]) -> Note:
    if scene.answer(view) == guess:
        return Note(f"As you predicted. {scene.told(view)}", "✓", "green")
    return Note(f"You said “{scene.options[guess].lower()}”. {scene.told(view)}", "!", "orange")
