"""What a study showed before its settings last changed."""

from dataclasses import replace
from functools import partial
from typing import Any

from drift_explorer.display import ghosts
from drift_explorer.display.panels import Note, Notes, Sheet, text
from drift_explorer.display.view import View
from drift_explorer.subject import Subject

NO_PAGE = Note("These settings have nothing for this page.", "·", "faint")


class Before:
    """The last finished result, so that several quick turns of a dial count as one."""

    def __init__(self, subject: Subject[Any]) -> None:
        self._subject = subject
        self._view: View[Any] | None = None
        self._pages: set[str] = set()  # that the study has had so far

    def forget(self) -> None:
        self._view = None

    def follow(self, old: View[Any], new: View[Any]) -> None:
        """The tab goes from one view to the next."""
        is_turned = old.chosen != new.chosen
        if new.request.axes:  # there the arrows only read one picture
            is_turned = old.request is not new.request
        if old.request.axes != new.request.axes:
            self._view = None
        elif is_turned and old.cell().n:
            has_finished_one = self._view is not None and self._view.result.complete
            if old.result.complete or not has_finished_one:
                self._view = old

    def _earlier(self, now: View[Any]) -> View[Any] | None:
        """Give the earlier view, at the same place in a sweep."""
        if self._view is None or not now.request.axes:
            return self._view
        return self._view.choosing(now.choice)

    def changes(self, now: View[Any]) -> list[tuple[str, str, str]]:
        """The label, the old value and the new, of each setting that has changed."""
        earlier = self._earlier(now)
        return ghosts.changed_settings(earlier, now) if earlier else []

    def stands_in(self, now: View[Any]) -> bool:
        """Whether the earlier pictures are shown, for lack of new numbers."""
        cells = now.result.cells if now.request.axes else [now.cell()]
        has_numbers = now.result.complete or any(cell.n for cell in cells)
        return self._view is not None and not has_numbers

    def sheet(self, now: View[Any]) -> Sheet:
        sheet, earlier, changes = self._subject.sheet(now), self._earlier(now), self.changes(now)
        stands_in = self.stands_in(now)
        if earlier is None or not (changes or stands_in):
            return self._with_every_page(sheet)
        before = self._subject.sheet(earlier)
        same_moment = now.position is None
        if now.position is not None and now.position < len(before.timeline):
            same_moment = stands_in or before.timeline == sheet.timeline
            before = self._subject.sheet(replace(earlier, position=now.position))
        change = [text(", ".join(f"{label} {old} → {new}" for label, old, new in changes))]
        if same_moment:
            change += ghosts.changed_figures(before, sheet)
        if stands_in:
            sheet = replace(before, sentence=_waiting_sentence(changes))
        elif same_moment:
            sheet = ghosts.with_ghosts(sheet, before, running=not now.result.complete)
        return self._with_every_page(replace(sheet, change=change if changes else ()))

    def _with_every_page(self, sheet: Sheet) -> Sheet:
        """A page that these settings leave empty keeps its place, and says so."""
        filled = {*sheet.layout(sheet.wide), *sheet.layout(sheet.narrow)}
        self._pages |= filled
        empty = {page: f"no-{page}" for page in self._pages - filled}
        notes = {name: partial(Notes, page, [NO_PAGE]) for page, name in empty.items()}
        return replace(
            sheet,
            panels={**sheet.panels, **notes},
            wide={page: empty.get(page, layout) for page, layout in sheet.wide.items()},
            narrow={page: empty.get(page, layout) for page, layout in sheet.narrow.items()},
        )


def _waiting_sentence(changes: list[tuple[str, str, str]]) -> str:
    settings = ", ".join(f"{label} {new}" for label, _, new in changes) or "these settings"
    return f"Waiting for the first numbers with {settings}… The grey pictures are from before."
