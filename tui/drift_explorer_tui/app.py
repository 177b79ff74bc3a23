"""The app. It only wires the screens together."""

import asyncio
import signal
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from drift_explorer import catalog
from drift_explorer.display.spelling import printable
from drift_explorer.tour import SCENES
from drift_explorer_tui import themes
from drift_explorer_tui.config import Config
from drift_explorer_tui.guide import Guide
from drift_explorer_tui.opening import Opening
from drift_explorer_tui.screens.result import ResultScreen
from drift_explorer_tui.screens.study import StudyScreen


class DriftExplorer(App[None]):
    """Each tab is a mode, built when it is first shown."""

    TITLE = "drift-explorer"
    CSS_PATH = "styles.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (64, "-narrow"), (110, "-wide")]
    BINDINGS = [Binding("ctrl+c", "end(130)", show=False, priority=True)]

    def __init__(self, executor: Executor, opening: Opening | None = None) -> None:
        super().__init__()
        self.executor, self.opening = executor, opening or Opening()
        self.config, self.tour = Config.load(), Guide(self)
        self.copied = ""
        self._studies: dict[str, StudyScreen] = {}
        self._instrument = "split"
        self._holding = False
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        self.theme = (
            self.config.theme if self.config.theme in self.available_themes else themes.DARK.name
        )
        for name in (*catalog.STUDIES, *catalog.INSTRUMENTS, "saved"):
            self.add_mode(name, partial(self._screen, name))

    def _screen(self, name: str) -> Screen[None]:
        opening = self.opening
        given = opening.settings if name == opening.tab else {}
        if name in catalog.STUDIES:
            given = given or self.config.settings.get(name, {})
            self._studies[name] = StudyScreen(catalog.subject(name), given, self._holding)
            return self._studies[name]
        if name in catalog.INSTRUMENTS:
            from drift_explorer_tui.screens.logs import LogScreen

            return LogScreen(catalog.subject(name), given, opening.follow and name == opening.tab)
        assert opening.saved
        subject = catalog.subject(opening.saved.study)
        return ResultScreen(subject, subject.view(opening.saved), "saved")

    async def on_mount(self) -> None:
        with suppress(NotImplementedError, RuntimeError):  # on Windows, or off the main thread
            asyncio.get_running_loop().add_signal_handler(
                signal.SIGTERM, self.action_end, 128 + signal.SIGTERM
            )
        if self.opening.scene is None:
            await self.action_tab(self.opening.tab)
        else:
            await self.tour.play(self.opening.scene)

    def on_unmount(self) -> None:
        self.config.theme = self.theme
        self.config.settings |= {
            name: each.selection.remembered()
            for name, each in self._studies.items()
            if each.selection.given != each.staged
        }
        self.config.save()

    async def run_action(self, action: Any, *where: Any, **named: Any) -> bool:
        try:
            return await super().run_action(action, *where, **named)
        except KeyError:
            # Textual's lists fail on these keys while they have no room, or are yet to be drawn.
            if action in ("page_up", "page_down"):
                return True
            raise

    async def action_tab(self, name: str) -> None:
        name = self._instrument if name == "logs" else name
        self._instrument = name if name in catalog.INSTRUMENTS else self._instrument
        if name != "saved" or self.opening.saved:
            await self.switch_mode(name)

    async def next_instrument(self) -> None:
        names = list(catalog.INSTRUMENTS)
        await self.action_tab(names[(names.index(self._instrument) + 1) % len(names)])

    async def study(self, name: str) -> StudyScreen:
        """Bring a study's own screen to the front, for a caller that will give it its settings."""
        self._holding = True
        await self.switch_mode(name)
        self._holding = False
        while self.screen is not self._studies[name]:
            await self.pop_screen()
        return self._studies[name]

    async def load(self, name: str, given: Mapping[str, Any]) -> None:
        (await self.study(name)).load(given)

    def action_tour(self) -> None:
        self.call_later(self.tour.go_on)  # not in the handler of a screen that it may close

    def action_flip_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def action_end(self, code: int) -> None:
        self.exit(return_code=code)

    def copy_command(self, command: str) -> None:
        self.copied = command
        self.copy_to_clipboard(command)
        self.notify(
            printable(command), title="Copied, and printed again when you quit", markup=False
        )

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, ResultScreen):
            for key in screen.available():
                if key.hint or key.action.startswith("app.tab"):
                    yield SystemCommand(
                        key.help, f"Key: {key.shown}", partial(screen.run_action, key.action)
                    )
        for place, scene in enumerate(SCENES):
            yield SystemCommand(
                f"Tour {place + 1}: {scene.preset}", scene.title, partial(self.tour.play, place)
            )
        for name in catalog.STUDIES:
            for preset, (about, values) in catalog.subject(name).presets.items():
                yield SystemCommand(
                    f"Preset: {name} {preset}", about, partial(self.load, name, values)
                )
        yield SystemCommand("Theme", "Choose among all themes", self.action_change_theme)
