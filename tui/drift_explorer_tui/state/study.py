"""A study, live."""

from collections.abc import Callable, Mapping
from typing import Any

from drift_explorer.display.panels import Note, Sheet
from drift_explorer.display.view import View
from drift_explorer.errors import InputError
from drift_explorer.subject import Subject
from drift_explorer_tui.state.inquiry import Inquiry, Snapshot
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.single_run import SingleRunTab
from drift_explorer_tui.state.tab import Tab


class StudyTab(Tab):
    """`caption`, if set, replaces the sentence once its run has played to the end."""

    inquiry: Inquiry

    def __init__(self, subject: Subject[Any], given: Mapping[str, Any], workers: Workers) -> None:
        try:
            selection = Selection(subject, given)
            subject.work(selection.request, None)
        except InputError:  # remembered by another version, or too large with the grid around it
            selection = Selection(subject, {})
        super().__init__(subject.name, subject, Inquiry(subject, selection, workers), workers)
        self._workers = workers
        self.caption: Callable[[View[Any]], Note] | None = None
        self.staged: Mapping[str, Any] | None = None  # by the tour, and so not the user's own
        self._sweep: Snapshot | None = None  # that the cell on screen was opened from

    def stage(self, given: Mapping[str, Any]) -> None:
        """Set the controls without running."""
        selection = Selection(self.subject, given)
        self.cursor.rest()
        self._wanted_page, self._sweep, self.caption = "", None, None
        self.inquiry.hold(selection)

    def load(self, given: Mapping[str, Any]) -> None:
        """Start afresh with these settings, and play them."""
        self.stage(given)
        self._play_when_ready = not self.view.request.axes
        self.inquiry.run(self.inquiry.selection)

    def start(self) -> None:
        self.load(self.inquiry.selection.given)

    def _source_changed(self) -> None:
        if self.view.chosen != self._last_view.chosen:
            self.caption = None
        super()._source_changed()

    def sentence(self, sheet: Sheet) -> Note:
        ended = self.view.result.complete and self.cursor.position is None
        if self.caption and ended and not self.source.failure:
            return self.caption(self.view)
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

    def remembered(self) -> dict[str, Any] | None:
        """The user's own settings, for the next launch."""
        selection = self.inquiry.selection
        return None if selection.given == self.staged else selection.remembered()
