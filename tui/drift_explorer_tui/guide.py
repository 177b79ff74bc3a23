"""Leading a user through the tour's scenes."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual.app import App

from drift_explorer.display.panels import Note
from drift_explorer.display.view import View
from drift_explorer.tour import SCENES, Scene
from drift_explorer_tui.state.study import StudyTab
from drift_explorer_tui.state.tour import Tour


class Guide:
    """`show_study` brings a study's tab to the front."""

    def __init__(
        self, app: App[None], tour: Tour, show_study: Callable[[str], Awaitable[StudyTab]]
    ) -> None:
        self._app, self._tour, self._show_study = app, tour, show_study

    async def go_on(self) -> None:
        place = 0 if self._tour.place is None else self._tour.place + 1
        if place < len(SCENES):
            await self.play(place)
            return
        self._tour.place = None
        await self._app.run_action("tab('logs')")
        self._app.notify("That was the tour. Now try your own log: o opens one, x an example.")

    async def play(self, place: int) -> None:
        from drift_explorer_tui.screens.question import QuestionScreen

        self._tour.place, self._tour.offered, scene = place, False, SCENES[place]
        tab = await self._show_study(scene.study)
        if tab.pin.request:
            tab.pin_or_unpin()
        tab.staged = tab.subject.preset(scene.preset)
        tab.stage(tab.staged)
        question = QuestionScreen(scene, place + 1, len(SCENES))
        self._app.push_screen(question, partial(self._answered, tab, scene))

    def _answered(self, tab: StudyTab, scene: Scene, guess: int | None) -> None:
        if guess is None:
            self._tour.place = None
        tab.start()
        tab.caption = None if guess is None else partial(_outcome, scene, guess)


def _outcome(scene: Scene, guess: int, view: View[Any]) -> Note:
    if scene.answer(view) == guess:
        return Note(f"As you predicted. {scene.told(view)}", "✓", "green")
    return Note(f"You said “{scene.options[guess].lower()}”. {scene.told(view)}", "!", "orange")
