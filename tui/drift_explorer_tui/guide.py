"""Leading a user through the tour's scenes."""

from collections.abc import Awaitable, Callable
from functools import partial

from textual.app import App

from drift_explorer.tour import SCENES
from drift_explorer_tui.config import Config
from drift_explorer_tui.state.tab import Tab
from drift_explorer_tui.tabs import LOGS, action_of


class Guide:
    """`show_tab` brings a scene's tab to the front."""

    def __init__(
        self, app: App[None], config: Config, show_tab: Callable[[str], Awaitable[Tab]]
    ) -> None:
        self._app, self._config, self._show_tab = app, config, show_tab
        self._tour = config.tour
        self._home = ""  # the tab in which the user began it

    async def go_on(self) -> None:
        """To the next scene, or to where the tour was left."""
        tour = self._tour
        if not tour.active:
            await self.play(tour.place)
        elif tour.place + 1 < len(SCENES):
            await self.play(tour.place + 1)
        else:
            from drift_explorer_tui.screens.tour import RecapScreen

            self._app.push_screen(RecapScreen(tour.recap()), self._follow_recap)

    async def go_back(self) -> None:
        await self.play(max(0, self._tour.place - 1))

    async def play(self, place: int) -> None:
        from drift_explorer_tui.screens.tour import QuestionScreen

        tour, scene = self._tour, SCENES[place]
        if not (tour.active and self._home):
            at_launch = self._app.current_mode == self._app.DEFAULT_MODE
            self._home = scene.study if at_launch else self._app.current_mode
        tour.place, tour.active, self._config.toured = place, True, True
        tour.outcomes.pop(scene.preset, None)
        tab = await self._show_tab(scene.study)
        tab.prepare(scene)
        question = QuestionScreen(scene, place + 1, len(SCENES))
        self._app.push_screen(question, partial(self._follow_answer, tab))

    async def leave(self) -> None:
        """Go back to the user's own tab, which takes its settings back as it is shown."""
        if self._tour.active:
            self._tour.leave()
            await self._show(self._home)

    async def _show(self, tab: str) -> None:
        await self._app.run_action(action_of(tab))

    def _follow_answer(self, tab: Tab, answer: int | str | None) -> None:
        """`answer` is a guess, "back", or None to leave."""
        tab.unveil(answer if isinstance(answer, int) else None)
        if answer == "back":
            self._app.call_later(self.go_back)
        elif answer is None:
            self._app.call_later(self.leave)

    def _follow_recap(self, answer: str | None) -> None:
        tour = self._tour
        if answer == "back":
            self._app.call_later(self.play, tour.place)
            return
        tour.place, tour.active, tour.outcomes = 0, False, {}
        self._app.call_later(self._show, LOGS if answer == "logs" else self._home)
