"""A study, live."""

from collections.abc import Mapping
from typing import Any

from drift_explorer.display.panels import Choice, Note, Sheet
from drift_explorer.errors import InputError
from drift_explorer.subject import Study
from drift_explorer.tour import Scene
from drift_explorer_tui.state.inquiry import Inquiry, Snapshot
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.single_run import SingleRunTab
from drift_explorer_tui.state.tab import Tab

TOUR_PLAY_SECONDS = 3.5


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
        self._sweep: Snapshot | None = None  # that the cell on screen was opened from

    def start(self) -> None:
        self._begin(self.inquiry.selection)

    def load(self, given: Mapping[str, Any]) -> None:
        """Start afresh with these settings, and play them."""
        self._scene, self._veiled = None, False
        self._begin(Selection(self.subject, given))

    def _begin(self, selection: Selection) -> None:
        self.cursor.rest()
        self._wanted_page, self.zoomed, self._sweep, self._guess = "", None, None, None
        self._play_when_ready = not selection.request.axes
        self.inquiry.run(selection)

    def _run_scene(self, scene: Scene) -> None:
        self._begin(Selection(self.subject, self.subject.preset(scene.preset)))

    @property
    def _in_scene(self) -> bool:
        """Whether the settings are still those of the tour's scene."""
        scene = self._scene
        return bool(scene and self.inquiry.selection.given == self.subject.preset(scene.preset))

    def _autoplay(self) -> None:
        if self._guess is None:
            self.cursor.play()
        elif self._scene and self._scene.plays:
            self.cursor.play(TOUR_PLAY_SECONDS)

    def sentence(self, sheet: Sheet) -> Note:
        """While time plays, the answer stays that of the end, so that it can be read."""
        if self.cursor.playing:
            sheet = self.pin.added_to(self.subject.sheet(self.view))
        return super().sentence(sheet)

    def can_go_back(self) -> bool:
        return super().can_go_back() or self._sweep is not None

    def go_back(self) -> None:
        if super().can_go_back() or self._sweep is None:
            super().go_back()
            return
        sweep, self._sweep = self._sweep, None
        if sweep.view.result.complete:
            self.inquiry.stop()
            self.inquiry.restore(sweep)
        else:
            self.inquiry.run(sweep.selection)

    def open_cell(self) -> None:
        """The chosen cell of a sweep, alone."""
        declared = self.view.request.declared
        self._sweep = self.inquiry.snapshot()
        self.edit({name: declared[name].spell((each,)) for name, each in self.view.choice.items()})

    def single_runs(self) -> SingleRunTab:
        """A tab for the chosen cell's runs, one at a time."""
        request = self.view.request.narrowed(self.view.choice)
        return SingleRunTab(self.subject, request, self._workers)

    def double_runs(self) -> None:
        self.edit({"runs": str(2 * self.view.chosen.runs)})

    def remembered(self) -> dict[str, Any]:
        """The user's own settings, for the next launch."""
        own = self._own if self.is_lent else None
        return (own or self.inquiry.selection).remembered()
