"""The app. It only wires the screens together."""

import asyncio
import signal
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from textual.binding import Binding
from textual.screen import Screen
from textual.worker import WorkerFailed

from drift_explorer import catalog
from drift_explorer.display.spelling import printable
from drift_explorer.errors import InputError
from drift_explorer.settings.inputs import Input
from drift_explorer.tour import SCENES
from drift_explorer_tui import config, themes
from drift_explorer_tui.config import Config
from drift_explorer_tui.guide import Guide
from drift_explorer_tui.opening import Opening
from drift_explorer_tui.screens.messages import (
    CopyCommand,
    FromThread,
    LoadStudy,
    ShowAnswer,
    ShowInstrument,
    ShowSaved,
)
from drift_explorer_tui.screens.palette import PaletteCommand, PaletteScreen
from drift_explorer_tui.screens.study import StudyScreen
from drift_explorer_tui.screens.tab import Shared, TabScreen
from drift_explorer_tui.screens.workarounds import AppWorkarounds
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.study import StudyTab
from drift_explorer_tui.state.tab import Tab, tab_of_result
from drift_explorer_tui.tabs import LOGS, SAVED

if TYPE_CHECKING:
    from drift_explorer_tui.state.game import Sitting
    from drift_explorer_tui.state.log import LogTab

# A variant has other settings than its study, and so a mode of its own, under the same tab.
VARIANTS = {f"variant of {study}": study for study in catalog.VARIANTS}


def _mode_of(study: str, given: Mapping[str, Any]) -> str:
    is_variant = study in catalog.VARIANTS and catalog.VARIANTS[study].switch in given
    return f"variant of {study}" if is_variant else study


class DriftExplorer(AppWorkarounds):
    """Each tab is a mode, built when it is first shown."""

    TITLE = "drift-explorer"
    CSS_PATH = "styles.tcss"
    # Ctrl-C quits, so a selection could not be copied; and our screens have no style to draw one.
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (64, "-narrow"), (100, "-medium"), (110, "-wide")]
    BINDINGS = [
        Binding("ctrl+c", "end(130)", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(self, executor: Executor, opening: Opening | None = None) -> None:
        super().__init__()
        self.opening, self.config = opening or Opening(), Config.load()
        self.tour = self.config.tour
        self.guide = Guide(self, self.config, self._show_scene)
        self.copied = ""
        self.fatal_error: BaseException | None = None  # for the command to report
        self._runs_on = Workers(executor, lambda call: self.post_message(FromThread(call)))
        self._shared = Shared(self.config, self.opening.saved is not None)
        self._studies: dict[str, StudyTab] = {}
        self._logs: dict[str, LogTab] = {}
        self._sitting: Sitting | None = None
        self._instrument = next(iter(catalog.INSTRUMENTS))
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        self.theme = (
            self.config.theme if self.config.theme in self.available_themes else themes.DARK.name
        )
        self._in_front: dict[str, str] = {}  # for a study's tab, the mode that it last showed
        if self.opening.tab in catalog.STUDIES:
            self._in_front[self.opening.tab] = _mode_of(self.opening.tab, self.opening.settings)
        self._opened_on = self._in_front.get(self.opening.tab, self.opening.tab)
        for name in (*catalog.STUDIES, *VARIANTS, *catalog.INSTRUMENTS, SAVED):
            self.add_mode(name, partial(self._screen, name))

    def _given(self, name: str) -> Mapping[str, Any]:
        return self.opening.settings if name == self._opened_on else {}

    def _study(self, name: str) -> StudyTab:
        if name not in self._studies:
            given = self._given(name)
            choice = self.opening.choice if name == self._opened_on else None
            if not given and not choice:
                given = self.config.settings.get(name, {})
            study = catalog.variant(VARIANTS[name]) if name in VARIANTS else catalog.study(name)
            self._studies[name] = StudyTab(study, given, self._runs_on, choice)
        return self._studies[name]

    def _screen(self, name: str) -> Screen[None]:
        if name in catalog.STUDIES or name in VARIANTS:
            if name not in self._studies:  # else whoever made it gives it its settings
                self._study(name).start()
            return StudyScreen(self._study(name), self._shared)
        if name in catalog.INSTRUMENTS:
            from drift_explorer_tui.screens.logs import LogScreen
            from drift_explorer_tui.state.log import LogTab

            tab = LogTab(
                catalog.instrument(name), self._given(name), self._runs_on, config.folder()
            )
            self._logs[name] = tab
            tab.following = self.opening.follow and name == self.opening.tab
            tab.start(any_question=self.opening.any_question and name == self.opening.tab)
            return LogScreen(tab, self._shared)
        result = self.opening.saved
        assert result
        return TabScreen(
            tab_of_result(result, catalog.subject(result.study, result.settings), self._runs_on),
            self._shared,
        )

    async def on_mount(self) -> None:
        # After Ctrl-Z and fg the terminal is blank, and Textual would draw only what changes.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        with suppress(NotImplementedError, RuntimeError):  # on Windows, or off the main thread
            asyncio.get_running_loop().add_signal_handler(
                signal.SIGTERM, self.action_end, 128 + signal.SIGTERM
            )
        if self.opening.scene is None:
            await self.action_tab(self.opening.tab)
        else:
            await self.guide.play(self.opening.scene)
        if self.opening.plays:
            self.on_take_turn()

    def on_unmount(self) -> None:
        self.config.theme = self.theme
        self.tour.leave()
        for name, tab in self._studies.items():
            if name in catalog.STUDIES:
                self.config.settings[name] = tab.settings_to_remember()
        self.config.save()
        if self._sitting:
            self._sitting.stop()

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback with every local variable, and has no public hook."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        self.fatal_error = self.fatal_error or cause
        super()._handle_exception(error)
        self._exit_renderables.clear()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual calls this with a drawn traceback if it cannot read the keyboard."""
        self.fatal_error = self.fatal_error or InputError(
            "The terminal's input cannot be read. Start the app in a new terminal."
        )
        super().panic()

    async def run_action(self, action: Any, *where: Any, **named: Any) -> bool:
        try:
            return await super().run_action(action, *where, **named)
        except KeyError:
            # Textual's lists fail on these keys while they have no room, or are yet to be drawn.
            if action in ("page_up", "page_down"):
                return True
            raise

    async def action_tab(self, name: str) -> None:
        if name == LOGS:
            name = self._instrument
        elif name in catalog.INSTRUMENTS:
            self._instrument = name
        if name != SAVED or self.opening.saved:
            await self.switch_mode(self._in_front.get(name, name))
            # Only now, so that a study that nobody looks at is not run again.
            if not self.tour.active and (tab := self._tab_in_front()):
                tab.give_back()

    def _tab_in_front(self) -> Tab | None:
        return self._studies.get(self.current_mode) or self._logs.get(self.current_mode)

    async def show_study(self, name: str, for_tour: bool = False) -> StudyTab:
        """Bring a study's own screen to the front, for a caller that will give it its settings."""
        tab = self._study(name)
        if not for_tour:
            self._in_front[tab.name] = name
        await self.switch_mode(name)
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        return tab

    async def _show_scene(self, name: str) -> Tab:
        if name in catalog.STUDIES:
            return await self.show_study(name, for_tour=True)
        await self.switch_mode(name)  # "Your logs" stays with the user's own instrument
        return self._logs[name]

    async def load(self, name: str, given: Mapping[str, Any]) -> None:
        (await self.show_study(_mode_of(name, given))).load(given)

    def on_from_thread(self, message: FromThread) -> None:
        message.call()

    async def on_load_study(self, message: LoadStudy) -> None:
        await self.load(message.name, message.settings)

    def action_choose_file(self) -> None:
        from drift_explorer_tui.screens.files import FileScreen

        if not self.screen.is_modal:  # keys that were already on their way must not open two
            self.push_screen(FileScreen(self.config.log_folder), self._files_chosen)

    def _files_chosen(self, paths: list[str] | None) -> None:
        if paths:
            self.config.log_folder = str(Path(paths[0]).absolute().parent)
            self.call_later(self._open_log, Input(tuple(paths)))

    async def _open_log(self, file: Input) -> None:
        await self.action_tab(LOGS)
        self._logs[self._instrument].open_file(file, any_question=True)

    async def on_show_instrument(self, message: ShowInstrument) -> None:
        await self.action_tab(message.name)
        tab = self._logs[message.name]
        if message.file and message.file != tab.file:
            tab.open_file(message.file)

    async def on_show_answer(self, message: ShowAnswer) -> None:
        await self.action_tab(message.name)
        tab = self._logs[message.name]
        tab.following = message.following
        if message.offer:
            tab.take(message.look, message.offer)
        else:
            tab.take_to_name(message.look)

    async def on_show_saved(self, message: ShowSaved) -> None:
        self.opening, self._shared.has_saved = replace(self.opening, saved=message.result), True
        if self.current_mode == SAVED:  # a mode in use cannot be replaced
            await self.action_tab(LOGS)
        await self.remove_mode(SAVED)
        self.add_mode(SAVED, partial(self._screen, SAVED))
        await self.action_tab(SAVED)

    def on_take_turn(self) -> None:
        from drift_explorer_tui.screens.game import GameScreen
        from drift_explorer_tui.state.game import Sitting

        if isinstance(self.screen, StudyScreen):  # keys on their way must not open it twice
            self._sitting = self._sitting or Sitting(self._runs_on, self.opening.game_seed)
            self.push_screen(GameScreen(self._sitting, self._shared))

    async def on_previous_scene(self) -> None:
        await self.guide.go_back()

    async def on_leave_tour(self) -> None:
        await self.guide.leave()

    def action_tour(self) -> None:
        self.call_later(self.guide.go_on)  # not in the handler of a screen that it may close

    def action_flip_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def action_end(self, code: int) -> None:
        self.exit(return_code=code)

    def on_copy_command(self, message: CopyCommand) -> None:
        self.copied = message.command
        self.copy_to_clipboard(self.copied)
        title = "Copied, and printed again when you quit"
        self.notify(printable(self.copied), title=title, markup=False)

    async def action_command_palette(self) -> None:  # type: ignore[override]
        if not isinstance(self.screen, PaletteScreen):
            await self.push_screen(PaletteScreen(list(self._commands())), self._run_command)

    def _run_command(self, command: PaletteCommand | None) -> None:
        if command:
            self.call_later(command.run)

    def _commands(self) -> Iterable[PaletteCommand]:
        if isinstance(screen := self.screen, TabScreen):
            for key in screen.available():
                if key.hint or key.action.startswith("app.tab"):
                    yield PaletteCommand(
                        key.help, key.shown, partial(screen.run_action, key.action)
                    )
        for place, scene in enumerate(SCENES):
            yield PaletteCommand(
                f"Tour {place + 1}: {scene.preset}", scene.title, partial(self.guide.play, place)
            )
        for name in catalog.STUDIES:
            for preset, (about, values) in catalog.subject(name).presets.items():
                yield PaletteCommand(
                    f"Preset: {name} {preset}", about, partial(self.load, name, values)
                )
        for theme in self.available_themes:
            yield PaletteCommand(f"Theme: {theme}", "", partial(setattr, self, "theme", theme))
