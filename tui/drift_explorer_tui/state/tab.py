"""What a tab knows. Its screen, its export and its copied command all read this."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from drift_explorer.display.panels import (
    Choice,
    Entry,
    Note,
    Notes,
    Page,
    Sheet,
    Table,
    panel_names,
)
from drift_explorer.display.view import View, blank
from drift_explorer.result import Result
from drift_explorer.subject import Subject
from drift_explorer.tour import SCENES, Scene
from drift_explorer_tui.state import pin
from drift_explorer_tui.state.cursor import Cursor
from drift_explorer_tui.state.inquiry import Filling, Inquiry
from drift_explorer_tui.state.runner import Failure, Runner, Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.source import Source
from drift_explorer_tui.state.tour import Tour
from drift_explorer_tui.state.wording import in_fields
from drift_explorer_tui.tabs import SAVED


class Tab:
    """A result, and the cell, page and moment in sight. It calls `changed` after every change."""

    def __init__(self, name: str, subject: Subject[Any], source: Source, workers: Workers) -> None:
        self.name, self.subject, self.source = name, subject, source
        self.inquiry = source if isinstance(source, Inquiry) else None  # where it has settings
        self.changed: Callable[[], None] = lambda: None
        self.only_more_runs = False  # during a call of `changed`: nothing else is new
        self.cursor = Cursor()
        self.pin = pin.Pin(Runner(workers, self._on_comparison_failed), lambda: self.changed())
        self.wide = False  # whether there is room for the wide pages
        self.animated = False  # whether anything may play by itself
        self.zoomed: str | None = None  # the panel that has the whole page
        self.row_chosen = 0  # in a table whose rows stand for no settings
        self._scene: Scene | None = None  # of the tour
        self._own: Selection | None = None  # the user's settings, from before the tour
        self._own_pin: pin.Pinned | None = None
        self._guess: int | None = None
        self._veiled = False  # the scene runs, but shows nothing until the user has guessed
        self._play_when_ready = False
        self._wanted_page = ""
        self._last_view = source.view
        source.changed = self._source_changed

    @property
    def view(self) -> View[Any]:
        return self.source.view

    @property
    def busy(self) -> bool:
        return self.source.busy or self.pin.runner.busy

    def stop(self) -> None:
        self.source.stop()
        self.pin.runner.stop()

    def _source_changed(self) -> None:
        before, view = self._last_view, self.view
        self._last_view = view
        if view.request.axes != before.request.axes:
            self._wanted_page = ""
        if self.pin.request and self.pin.compare_with(view):
            self._wanted_page = pin.PAGE
        was_playing = self.cursor.playing
        self._fit_cursor()
        same_cell = before.request is view.request and before.chosen == view.chosen
        had_runs = same_cell and before.cell().n > 0
        self.only_more_runs = had_runs and was_playing and self.busy and not self.source.failure
        self.changed()
        self.only_more_runs = False

    def _fit_cursor(self) -> None:
        sheet = self.sheet()
        self.cursor.length, self.cursor.glides = len(sheet.timeline), sheet.glides
        if self._play_when_ready and sheet.timeline:
            self._play_when_ready = False
            if self.animated:
                self._autoplay()

    def _autoplay(self) -> None:
        self.cursor.play()

    # What there is to see

    def sheet(self) -> Sheet:
        view = replace(self.view, position=self.cursor.position, row_chosen=self.row_chosen)
        if self._veiled:
            view = blank(view.request, view.choice)
        sheet = self._sheet_of(view)
        if self._scene and self._in_scene:
            sheet = self._scene.stage(view, sheet)
        return self.pin.added_to(sheet, self.subject, view)

    def _sheet_of(self, view: View[Any]) -> Sheet:
        return self.subject.sheet(view)

    def pages(self, sheet: Sheet) -> dict[str, Page]:
        return sheet.layout(sheet.wide if self.wide else sheet.narrow)

    def page(self, sheet: Sheet) -> str:
        """The wanted page, or the first while the sheet lacks it."""
        pages = self.pages(sheet)
        return self._wanted_page if self._wanted_page in pages else next(iter(pages), "")

    def _names(self, sheet: Sheet) -> list[str]:
        """The panels of the page."""
        return panel_names(self.pages(sheet).get(self.page(sheet), []))

    def layout(self, sheet: Sheet) -> Page:
        if self.zoomed in self._names(sheet):
            return [[[self.zoomed]]]
        return self.pages(sheet).get(self.page(sheet), [])

    def sentence(self, sheet: Sheet) -> Note:
        if self.source.failure:
            return Note(self._in_form_words(str(self.source.failure)), "✗", "red")
        words = self.pin.words() if self._shows_pin(sheet) else sheet.sentence
        return Note(self._in_form_words(words), "▌", "blue")

    def _shows_pin(self, sheet: Sheet) -> bool:
        """A comparison of two saved results has a page of the same name, but no pin."""
        return self.pin.request is not None and self.page(sheet) == pin.PAGE

    def _in_form_words(self, text: str) -> str:
        return in_fields(text, self.view.request.declared) if self.inquiry else text

    def change(self, sheet: Sheet) -> Sequence[Entry]:
        """What the last change of settings did. A pin's page makes a comparison of its own."""
        return () if self._shows_pin(sheet) or self.source.failure else sheet.change

    def is_stale(self, sheet: Sheet) -> bool:
        """Whether the page is from before the settings changed."""
        return False

    def timeline(self, sheet: Sheet) -> Sequence[str]:
        """Give the moments to step through. A pin's page has none: it compares the ends."""
        return () if self._shows_pin(sheet) else sheet.timeline

    def shown(self) -> tuple[Result, Choice]:
        """What an export or a copied command covers, and the cell in sight."""
        if self.pin.comparison and self._shows_pin(self.sheet()):
            return self.pin.comparison, {}
        return self.subject.result_in_view(self.view), self.view.choice

    def command(self) -> str:
        """Give the command that brings this screen back."""
        result, choice = self.shown()
        return f"{result.command} {shlex.join(self.view.request.flags_for_choice(choice))}".rstrip()

    # Looking around

    def show_page(self, name: str) -> None:
        self._wanted_page, self.zoomed = name, None
        self.changed()

    def choose_row(self, place: int) -> None:
        self.row_chosen = place
        self.changed()

    def zoom(self) -> None:
        """Zoom to the page's next panel, pictures first, and after the last back to them all."""
        sheet = self.sheet()
        names = self._names(sheet)
        names.sort(key=lambda name: isinstance(sheet.panels[name](), Table | Notes))
        later = names[names.index(self.zoomed) + 1 :] if self.zoomed in names else names
        self.zoomed = next(iter(later), None)
        self.changed()

    def turn_page(self, steps: int) -> None:
        sheet = self.sheet()
        if names := list(self.pages(sheet)):
            self.show_page(names[(names.index(self.page(sheet)) + steps) % len(names)])

    def play_or_pause(self) -> None:
        if self.cursor.playing:
            self.cursor.pause()
        else:
            self.cursor.play()
        self.changed()

    def step(self, steps: int) -> None:
        self.cursor.step(steps, self.animated)
        self.changed()

    def jump(self, to_end: bool) -> None:
        if to_end:
            self.cursor.rest()
        else:
            self.cursor.rewind()
        self.changed()

    # In the tour

    def prepare(self, scene: Scene) -> None:
        """Run a scene behind its question, so that the answer need not be waited for."""
        pinned = self.pin.set_aside()
        if not self.is_lent:
            self._own_pin = pinned
            self._keep_own()
        self._scene, self._guess, self._veiled = scene, None, True
        self._wanted_page, self.zoomed = "", None
        self._run_scene(scene)

    def _keep_own(self) -> None:
        """Remember what the user has here, for `give_back`."""
        self._own = self.inquiry.selection if self.inquiry else None

    @property
    def is_lent(self) -> bool:
        """Whether the tour has this tab, and the user has not opened a file in it since."""
        if self._scene is None:
            return False
        return self._in_scene or not self.subject.files_read(self.view.request)

    def give_back(self) -> None:
        """Go back to the pin and the settings, and so to the log, from before the tour."""
        own = self._own if self.is_lent else None
        self._scene, self._own, self._veiled = None, None, False
        if own:
            self.pin.restore(self._own_pin)
            self._begin(own)

    def _begin(self, selection: Selection) -> None:
        """Start afresh with these settings."""
        self._run(selection)

    def _run_scene(self, scene: Scene) -> None:
        raise NotImplementedError

    @property
    def _in_scene(self) -> bool:
        """Whether the settings are still those of the tour's scene."""
        return False

    def unveil(self, guess: int | None) -> None:
        self._veiled, self._guess = False, guess
        self._source_changed()

    def card(self, tour: Tour) -> tuple[Notes | None, Sequence[str]]:
        """What the tour says here, and the panels that hold its evidence."""
        scene, guess = self._scene, self._guess
        on_stage = tour.active and scene is SCENES[tour.place] and self._in_scene
        if not on_stage or scene is None or guess is None or self.source.failure:
            return None, ()
        watched = scene.preset in tour.outcomes or not self.cursor.playing
        if watched and scene.ready(self.view):
            return tour.card(guess, self.view), scene.evidence
        return tour.card(guess, None), ()

    # Where it has settings

    def filling(self) -> Filling:
        assert self.inquiry
        return self.inquiry.filling()

    def edit(self, texts: Mapping[str, str]) -> None:
        """Run with these fields of the form, as they were typed."""
        assert self.inquiry
        self.inquiry.edit({**self.inquiry.draft, **texts}, self._run)

    def _run(self, selection: Selection) -> None:
        assert self.inquiry
        self.inquiry.run_if_needed(selection)

    def can_go_back(self) -> bool:
        return bool(self.zoomed or (self.inquiry and self.inquiry.draft))

    def go_back(self) -> None:
        if self.zoomed:
            self.zoomed = None
            self.changed()
        elif self.inquiry:
            self.inquiry.discard_draft()

    def pin_or_unpin(self) -> None:
        self.pin.toggle(self.view)
        self.changed()

    def _on_comparison_failed(self, error: Failure) -> None:
        self.source.failure = self.source.failure or error
        self.changed()


def tab_of_result(result: Result, subject: Subject[Any], workers: Workers) -> Tab:
    tab = Tab(SAVED, subject, Source(subject.view(result)), workers)
    tab.source.changed()
    return tab
