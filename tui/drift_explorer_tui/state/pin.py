"""A pinned result, and its comparison with the one on screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from drift_explorer.display.panels import Sheet
from drift_explorer.display.view import View
from drift_explorer.engine.loop import Update
from drift_explorer.result import Result
from drift_explorer.settings.request import Request
from drift_explorer.subject import Subject
from drift_explorer_tui.state.runner import Runner

PAGE = "Compare"


class Pinned(NamedTuple):
    request: Request[Any]
    view: View[Any]


class Pin:
    def __init__(self, runner: Runner, changed: Callable[[], None]) -> None:
        self.runner, self._changed = runner, changed
        self.request: Request[Any] | None = None
        self._view: View[Any] | None = None  # for its pictures
        self.comparison: Result | None = None
        self._other: dict[str, Any] | None = None

    def toggle(self, view: View[Any]) -> None:
        self.request = None if self.request else view.request.for_one_cell(view.choice)
        self._view = view
        self._forget()

    def set_aside(self) -> Pinned | None:
        """Unpin, and give what was pinned, for `restore`."""
        pinned = Pinned(self.request, self._view) if self.request and self._view else None
        self.restore(None)
        return pinned

    def restore(self, pinned: Pinned | None) -> None:
        self.request, self._view = pinned or (None, None)
        self._forget()

    def _forget(self) -> None:
        self.runner.stop()
        self.comparison = self._other = None

    def compare_with(self, view: View[Any]) -> bool:
        """Whether a new comparison has begun."""
        if self._view and self._view.chosen == view.chosen and not self._view.result.complete:
            self._view = view  # it was pinned before all its runs were in
        other = view.request.for_one_cell(view.choice)
        if self.request is None or other.settings() == self._other:
            return False
        self._forget()
        if other.cells == self.request.cells:
            return False
        from drift_explorer.compare.differences import comparison_work

        self._other = other.settings()
        self.runner.start(comparison_work(self.request, other), self._on_update)
        return True

    def _on_update(self, update: Update) -> None:
        if update.final:
            self.comparison = update.result
            self._changed()

    def words(self) -> str:
        if self.comparison is None:
            return "Running both, to compare them…"
        from drift_explorer.compare.differences import verdict
        from drift_explorer.compare.side_by_side import NAMES

        return verdict(self.comparison.cells, NAMES).text

    def added_to(self, sheet: Sheet, subject: Subject[Any], view: View[Any]) -> Sheet:
        if self._view is None or not (self.comparison or self.runner.busy):
            return sheet
        from drift_explorer.compare.side_by_side import pinned_page

        own = pinned_page(subject, self._view, view, self.comparison)
        return replace(
            sheet,
            panels={**sheet.panels, **own.panels},
            wide={**own.wide, **sheet.wide},
            narrow={**own.narrow, **sheet.narrow},
        )
