"""A study, live."""

from collections.abc import Mapping
from typing import Any

from drift_explorer.display.panels import Choice, Sheet
from drift_explorer.display.view import View, blank
from drift_explorer.errors import InputError
from drift_explorer.subject import Study
from drift_explorer.tour import Scene
from drift_explorer_tui.state import pin
from drift_explorer_tui.state.before import Before
from drift_explorer_tui.state.inquiry import Inquiry, Snapshot
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.single_run import SingleRunTab
from drift_explorer_tui.state.tab import Tab

AUTOPLAY_SECONDS = 3.5  # the answer waits for its end; space plays it more slowly


class StudyTab(Tab):
    subject: Study[Any]
    inquiry: Inquiry

    def __init__(
        self,
        subject: Study[Any],
        given: Mapping[str, Any],
        workers: Workers,
        choice: Choice | None = None,
    ) -> None:
        try:
            selection = Selection(subject, given, choice)
            subject.work(selection.request, None)
        except InputError:  # remembered by another version, or too large with the grid around it
            selection = Selection(subject, {})
        super().__init__(subject.name, subject, Inquiry(subject, selection, workers), workers)
        self._workers = workers
        self.before = Before(subject)
        self._way_back: list[Snapshot] = []  # what a map, or one of its cells, was opened from

    def start(self) -> None:
        self._begin(self.inquiry.selection)

    def load(self, given: Mapping[str, Any]) -> None:
        """Start afresh with these settings, and play them."""
        self._scene, self._veiled = None, False
        self._begin(Selection(self.subject, given))

    def _begin(self, selection: Selection) -> None:
        self.cursor.rest()
        self._wanted_page, self.zoomed, self._way_back, self._guess = "", None, [], None
        self._play_when_ready = not selection.request.axes
        self.before.forget()
        self._last_view = blank(selection.request, selection.choice)  # so it leaves no ghost
        self.inquiry.run(selection)

    def _source_changed(self) -> None:
        if self.cursor.playing and self._last_view.chosen != self.view.chosen:
            self.cursor.rest()  # a difference cannot be read while it moves
        self.before.follow(self._last_view, self.view)
        super()._source_changed()

    def _sheet_of(self, view: View[Any]) -> Sheet:
        return self.before.sheet(view)

    def is_stale(self, sheet: Sheet) -> bool:
        return self.before.stands_in(self.view) and not self._shows_pin(sheet)

    @property
    def has_ghosts(self) -> bool:
        on_pins_page = self.pin.request is not None and self._wanted_page == pin.PAGE
        return not on_pins_page and bool(self.before.changes(self.view))

    def pin_or_unpin(self) -> None:
        self.before.forget()  # there is one thing to compare with at a time
        super().pin_or_unpin()

    def _run_scene(self, scene: Scene) -> None:
        self._begin(Selection(self.subject, self.subject.preset(scene.preset)))

    @property
    def _in_scene(self) -> bool:
        """Whether the settings are still those of the tour's scene."""
        scene = self._scene
        return bool(scene and self.inquiry.selection.given == self.subject.preset(scene.preset))

    def _autoplay(self) -> None:
        if self._guess is None or (self._scene and self._scene.plays):
            self.cursor.play(AUTOPLAY_SECONDS)

    def can_go_back(self) -> bool:
        in_sweep = bool(self._way_back or self.view.request.axes)
        return super().can_go_back() or self.has_ghosts or in_sweep

    def go_back(self) -> None:
        if super().can_go_back():
            super().go_back()
        elif self.has_ghosts:
            self.before.forget()
            self.changed()
        elif self._way_back:
            self._return_to(self._way_back.pop())
        else:  # the swept settings go back to their defaults
            self.edit(dict.fromkeys(self.view.request.axes, ""))

    def _return_to(self, earlier: Snapshot) -> None:
        if earlier.view.result.complete:
            self.inquiry.stop()
            self.inquiry.restore(earlier)
        else:
            self.inquiry.run(earlier.selection)

    def open_map(self) -> None:
        way_back = self._way_back if self.view.request.axes else [self.inquiry.snapshot()]
        self.load(self.subject.preset("map"))
        self._way_back = way_back
        self.changed()

    def open_cell(self) -> None:
        """Run the chosen cell of a sweep alone."""
        declared = self.view.request.declared
        self._way_back.append(self.inquiry.snapshot())
        self.edit(
            {name: declared[name].spell((value,)) for name, value in self.view.choice.items()}
        )

    def single_runs(self) -> SingleRunTab:
        """A tab for the chosen cell's runs, one at a time, from the one that is drawn."""
        request = self.view.request.for_one_cell(self.view.choice)
        return SingleRunTab(self.subject, request, self._workers, self.sheet().drawn_run)

    def double_runs(self) -> None:
        self.edit({"runs": str(2 * self.view.chosen.runs)})

    def settings_to_remember(self) -> dict[str, Any]:
        """The user's own settings, for the next launch."""
        own = self._own if self.is_lent else None
        return (own or self.inquiry.selection).settings_to_remember()
