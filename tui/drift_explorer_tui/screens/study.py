"""A study, live."""

from collections.abc import Callable, Mapping
from typing import Any

from drift_explorer.display.panels import Note, Sheet
from drift_explorer.display.view import View
from drift_explorer.errors import InputError
from drift_explorer.subject import Subject
from drift_explorer_tui.screens.result import ResultScreen
from drift_explorer_tui.screens.settable import SettableScreen, State, blank
from drift_explorer_tui.screens.single_run import SingleRunScreen
from drift_explorer_tui.selection import Selection


class StudyScreen(SettableScreen):
    """`caption`, if set, replaces the sentence once its run has played to the end."""

    def __init__(self, subject: Subject[Any], given: Mapping[str, Any], held: bool = False) -> None:
        try:
            selection = Selection(subject, given)
            subject.work(selection.request, None)
        except InputError:  # remembered by another version, or too large with the grid around it
            selection = Selection(subject, {})
        super().__init__(subject, selection)
        self.caption: Callable[[View[Any]], Note] | None = None
        self._sweep: State | None = None  # that the cell on screen was opened from
        self._held = held
        self.staged: Mapping[str, Any] | None = None  # by the tour, and so not the user's own

    def on_mount(self) -> None:
        if not self._held:
            self.load(self.selection.given)

    def stage(self, given: Mapping[str, Any]) -> None:
        """Set the controls without running."""
        selection = Selection(self.subject, given)
        self.runner.stop()
        self.cursor.rest()
        self.page, self._sweep, self.caption = "", None, None
        self.adopt(State(selection, blank(selection), None))

    def load(self, given: Mapping[str, Any]) -> None:
        """Start afresh with these settings, and play them."""
        self.stage(given)
        self.autoplay = not self.selection.request.axes
        self.launch(self.selection)

    def adopt(self, state: State) -> None:
        if state.view.chosen != self.view.chosen:
            self.caption = None
        if state.view.request.axes != self.view.request.axes:
            self.page = ""
        super().adopt(state)

    def words(self, sheet: Sheet) -> Note:
        if self.caption and self.view.result.complete and self.cursor.position is None:
            return self.caption(self.view)
        return super().words(sheet)

    def hints(self) -> dict[str, str]:
        assert self.subject.single_run
        opens = "open cell" if self.view.request.axes else f"one {self.subject.single_run.noun}"
        return super().hints() | {"open": opens}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "map":
            return "map" in self.subject.presets
        if action == "open":
            return self.focused is self.board
        return super().check_action(action, parameters)

    def can_go_back(self) -> bool:
        return super().can_go_back() or self._sweep is not None or self.app.tour.active

    def go_back(self) -> None:
        if super().can_go_back():
            super().go_back()
        elif self._sweep and self._sweep.view.result.complete:
            self.runner.stop()
            state, self._sweep = self._sweep, None
            self.adopt(state)
        elif self._sweep:
            selection, self._sweep = self._sweep.selection, None
            self.launch(selection)
        else:
            self.app.tour.leave()
            self.caption = None
            self.redraw()

    def action_open(self) -> None:
        request, choice = self.view.request, self.view.choice
        if request.axes:
            self._sweep = State(self.selection, self.view, self.progress)
            self.edit(
                {name: request.declared[name].spell((value,)) for name, value in choice.items()}
            )
        elif isinstance(self.app.screen, ResultScreen) and self.is_active:
            self.app.push_screen(SingleRunScreen(self.subject, request.narrowed(choice)))

    def action_more_runs(self) -> None:
        self.edit({"runs": str(2 * self.view.chosen.runs)})

    def action_map(self) -> None:
        self.load(self.subject.preset("map"))

    def action_reset(self) -> None:
        self.load({})
