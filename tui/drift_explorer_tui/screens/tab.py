"""The screen of a tab. It shows what the tab knows, and passes keys and clicks on to it."""

import time
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget

from drift_explorer.display.panels import ROW
from drift_explorer_tui import keys
from drift_explorer_tui.config import Config
from drift_explorer_tui.screens import chrome
from drift_explorer_tui.screens.messages import CopyCommand, LeaveTour, PreviousScene
from drift_explorer_tui.screens.workarounds import Workarounds
from drift_explorer_tui.state.tab import Tab
from drift_explorer_tui.widgets.board import Board
from drift_explorer_tui.widgets.card import Card
from drift_explorer_tui.widgets.fields import Field, keys_of
from drift_explorer_tui.widgets.form import Form
from drift_explorer_tui.widgets.heading import Heading
from drift_explorer_tui.widgets.toolbar import Toolbar

WIDE = 88, 26  # a board of this size holds the wide pages
ALL_PAGES = 100_000
T = TypeVar("T", bound=Tab)


@dataclass
class Shared:
    """What every tab's screen shows of the app as a whole."""

    config: Config
    has_saved: bool


class TabScreen(Workarounds, Screen[None], Generic[T]):
    # Where the form is folded away, Tab would find nothing to go to.
    BINDINGS = [*keys.BINDINGS, Binding("tab", "unfold", show=False), *Screen.BINDINGS]
    AUTO_FOCUS = "Board"

    def __init__(self, tab: T, shared: Shared, *pickers: Widget) -> None:
        super().__init__()
        self.tab, self.shared, self.tour = tab, shared, shared.config.tour
        tab.animated = self.app.animation_level != "none"
        self.heading, self.card, self.board = Heading(), Card(), Board()
        self.heading.glossary = self.board.glossary = tab.subject.glossary
        self.form: Form | None = None
        if tab.inquiry:
            self.form = Form(tab.view.request.declared, tab.filling(), *pickers)
        self._tabs, self._pages = Toolbar("tabs"), Toolbar("pages", "left")
        self._hints = Toolbar("hints", "left")
        self._clock: Timer | None = None
        self._tick_seconds: float | None = None
        self._last_tick = 0.0
        self._page_count = 0
        self._scrolled_in = tab.view.request, tab.view.choice

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self.heading, self.card)
        with Horizontal(id="body"):
            if self.form:
                yield self.form
            yield Vertical(self._pages, self.board)
        yield self._hints

    def on_mount(self) -> None:
        self.tab.changed = self._changed

    def on_unmount(self) -> None:
        self.tab.changed = lambda: None
        self.tab.stop()

    def _changed(self) -> None:
        """While the picture glides, more runs wait for its next step. A key never waits."""
        tab = self.tab
        if not (tab.only_more_runs and tab.cursor.playing and tab.cursor.glide < 1):
            self.redraw()

    def redraw(self) -> None:
        if not self.is_current:  # it is drawn again when it comes back
            return
        tab, size = self.tab, self.board.size
        tab.wide = size.width >= WIDE[0] and size.height >= WIDE[1]
        tab.animated = self.app.animation_level != "none"
        sheet = tab.sheet()
        pages, page = tab.pages(sheet), tab.page(sheet)
        self._page_count = len(pages)
        if self._scrolled_in != (tab.view.request, tab.view.choice):
            self._scrolled_in = tab.view.request, tab.view.choice
            self.board.follow_choice()
        card, evidence = tab.card(self.tour)
        self.card.show(card)
        self.heading.display = card is None
        self.heading.show(self._title(), sheet.premise, tab.sentence(sheet), tab.change(sheet))
        builders = [
            [{name: sheet.panels[name] for name in stack} for stack in row]
            for row in tab.layout(sheet)
        ]
        self.board.show(builders, evidence, tab.cursor.glide, tab.is_stale(sheet))
        if self.form:
            self.form.show(tab.filling())
        status = chrome.status(self.shared.config, tab.source.progress)
        self._tabs.show(chrome.tabs(tab.name, self.shared.has_saved), status)
        self._pages.show(
            chrome.pages(pages, page, settings_folded=self._form_is_folded),
            chrome.clock(tab.cursor, tab.timeline(sheet)),
        )
        self._show_hints()
        self._set_clock()

    def _title(self) -> str:
        return self.tab.subject.title

    @property
    def _form_is_folded(self) -> bool:
        return self.form is not None and not self.form.display

    def _set_clock(self) -> None:
        """Have the clock run only while something moves, and the screen is in front."""
        seconds = self.tab.cursor.tick_seconds if self.is_active else None
        if seconds == self._tick_seconds:
            return
        if self._clock:
            self._clock.stop()
        self._tick_seconds, self._last_tick = seconds, time.monotonic()
        self._clock = self.set_interval(seconds, self._tick) if seconds else None

    def _tick(self) -> None:
        if self._tick_seconds is None:  # it was on its way when the clock stopped
            return
        before, self._last_tick = self._last_tick, time.monotonic()
        if self.tab.cursor.tick(self._last_tick - before):
            self.redraw()
        else:
            self.board.glide_to(self.tab.cursor.glide)
            self._set_clock()

    def on_screen_suspend(self) -> None:
        self._set_clock()

    def available(self) -> list[keys.Shortcut]:
        """The keys that do something on this screen now."""
        return [key for key in keys.KEYS if self.check_action(key.action.partition("(")[0], ())]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        tab, has_cells = self.tab, bool(self.tab.view.result.cells)
        if action == "play":
            return tab.cursor.length > 1
        if action == "turn_page":
            return self._page_count > 1
        if action in ("export", "copy"):
            return has_cells
        if action == "previous_scene":
            return self.tour.active
        if action == "unfold":
            return self._form_is_folded
        if action == "settings":
            return self.form is not None
        if action == "pin":
            return self.form is not None and (has_cells or tab.pin.request is not None)
        if action == "back":
            return self._in_form or tab.can_go_back() or self.tour.active
        return action.startswith("app.") or hasattr(self, f"action_{action}")

    @property
    def _in_form(self) -> bool:
        return self.focused not in (self.board, None)

    def hints(self) -> dict[str, str]:
        """Give the hints that differ from the usual ones, by action. An empty one is not shown."""
        return {
            "app.choose_file": "",  # the tab of logs is in sight, and says it
            "settings": "" if self._form_is_folded else "settings",  # it stands beside the pages
            "play": "pause" if self.tab.cursor.playing else "play",
            "pin": "unpin" if self.tab.pin.request else "compare",
            "zoom": "next panel" if self.tab.zoomed else "zoom",
            "app.tour": "next scene" if self.tour.active else "tour",
        }

    def _show_hints(self) -> None:
        if self._in_form:
            self._hints.show(*chrome.form_hints(keys_of(self.focused)))
        else:
            self._hints.show(*chrome.hints(self.available(), self.hints(), self.tour))

    def on_descendant_focus(self) -> None:
        if not self._in_form:
            self.remove_class("-editing")
        self._show_hints()

    def on_board_resized(self) -> None:
        self.redraw()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self.redraw()

    async def on_board_chosen(self, event: Board.Chosen) -> None:
        view = self.tab.view
        if self.board.is_stale:  # its rows are those of the earlier settings
            return
        if ROW in event.choice:
            self.board.follow_choice()
            self.tab.choose_row(event.choice[ROW])
        elif view.choosing(event.choice).choice != view.choice:
            self.tab.source.choose(event.choice)
        if event.opened:
            await self.run_action("open")

    def on_field_edited(self, event: Field.Edited) -> None:
        assert self.form
        self.tab.edit({event.name: event.text})
        self.form.refill(self.tab.filling())  # even if nothing changed, as for 0.160

    def action_play(self) -> None:
        self.tab.play_or_pause()

    def action_move(self, right: int, down: int) -> None:
        if not self.board.step(right, down) and right:
            self.tab.step(right)

    def action_jump(self, to_end: bool) -> None:
        """In time, or else in a long table."""
        if len(self.tab.timeline(self.tab.sheet())) > 1:
            self.tab.jump(to_end)
        else:
            self.board.scroll_pages(ALL_PAGES if to_end else -ALL_PAGES)

    def action_scroll_board(self, pages: int) -> None:
        self.board.scroll_pages(pages)

    def action_page(self, name: str) -> None:
        self.tab.show_page(name)

    def action_turn_page(self, steps: int) -> None:
        self.tab.turn_page(steps)

    def action_back(self) -> None:
        if self._in_form:
            self.set_focus(self.board)
        elif self.tab.can_go_back():
            self.tab.go_back()
        else:
            self.post_message(LeaveTour())

    def action_settings(self) -> None:
        assert self.form
        if self._form_is_folded:
            self.add_class("-editing")
        self.form.focus_first()

    def action_unfold(self) -> None:
        self.action_settings()

    def action_zoom(self) -> None:
        self.tab.zoom()

    def action_previous_scene(self) -> None:
        self.post_message(PreviousScene())

    def action_pin(self) -> None:
        self.tab.pin_or_unpin()
        if self.tab.pin.request:
            self.notify("Pinned. Change a setting, or choose another row, to compare.")

    def action_help(self) -> None:
        from drift_explorer_tui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen(self.tab.subject, self.available()))

    def action_export(self) -> None:
        from drift_explorer_tui.screens.export import ExportScreen

        read = self.tab.subject.files_read(self.tab.view.request)
        self.app.push_screen(ExportScreen(*self.tab.shown(), read))

    def action_copy(self) -> None:
        self.post_message(CopyCommand(self.tab.command()))
