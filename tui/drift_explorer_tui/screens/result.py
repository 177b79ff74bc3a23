"""The screen that shows a Result. Every other one adds a way to get that Result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from drift_explorer.display.panels import Choice, Note, Sheet
from drift_explorer.display.view import View
from drift_explorer.engine.loop import Progress
from drift_explorer.result import Result
from drift_explorer.subject import Subject
from drift_explorer_tui import keys
from drift_explorer_tui.screens import chrome
from drift_explorer_tui.screens.cursor import Cursor
from drift_explorer_tui.screens.steady import Steady
from drift_explorer_tui.widgets.bar import Bar
from drift_explorer_tui.widgets.board import Board
from drift_explorer_tui.widgets.sentence import Sentence

if TYPE_CHECKING:
    from drift_explorer_tui.app import DriftExplorer

WIDE = 88, 26  # a board of this size holds the wide pages


class ResultScreen(Steady[None]):
    BINDINGS = keys.BINDINGS
    AUTO_FOCUS = "Board"
    app: "DriftExplorer"

    def __init__(self, subject: Subject[Any], view: View[Any], tab: str) -> None:
        super().__init__()
        self.subject, self.view, self.tab = subject, view, tab
        self.progress: Progress | None = None
        self.failure: Exception | None = None
        self.page = ""
        self.cursor = Cursor(self, self.redraw)
        self.autoplay = False  # once there is a timeline
        self.board, self.sentence = Board(), Sentence()
        self._bars = Bar("tabs"), Bar("pages", "left"), Bar("hints", "left")
        self._pages: list[str] = []

    def compose(self) -> ComposeResult:
        tabs, pages, hints = self._bars
        yield tabs
        with Horizontal(id="body"):
            yield from self.sidebar()
            yield Vertical(pages, self.board)
        yield from (self.sentence, hints)

    def sidebar(self) -> ComposeResult:
        return ()

    def sheet(self) -> Sheet:
        return self.subject.sheet(replace(self.view, position=self.cursor.position))

    def words(self, sheet: Sheet) -> Note:
        return Note(sheet.sentence, "▌", "blue")

    def timeline(self, sheet: Sheet) -> Sequence[str]:
        return sheet.timeline

    def shown(self) -> Result:
        """What an export or a copied command covers."""
        return self.subject.shown(self.view)

    def redraw(self) -> None:
        sheet = self.sheet()
        self.cursor.length = len(sheet.timeline)
        if self.autoplay and sheet.timeline:
            self.autoplay = False
            if self.app.animation_level != "none":
                self.cursor.play()
                sheet = self.sheet()
        wide = self.board.size.width >= WIDE[0] and self.board.size.height >= WIDE[1]
        pages = sheet.layout(sheet.wide if wide else sheet.narrow)
        self._pages = list(pages)
        page = self.current_page
        self.board.show([{name: sheet.panels[name] for name in row} for row in pages.get(page, [])])
        self.sentence.show(
            Note(str(self.failure), "✗", "red") if self.failure else self.words(sheet)
        )
        tabs, page_bar, _ = self._bars
        status = self.app.tour.status() + chrome.progress(self.progress)
        tabs.show(chrome.tabs(self.tab, self.app.opening.saved is not None), status)
        page_bar.show(chrome.pages(pages, page), chrome.clock(self.cursor, self.timeline(sheet)))
        self._show_hints()

    @property
    def current_page(self) -> str:
        """The wanted page, or the first while this sheet lacks it."""
        return self.page if self.page in self._pages else next(iter(self._pages), "")

    def available(self) -> list[keys.Key]:
        """The keys that do something on this screen now."""
        return [key for key in keys.KEYS if self.check_action(key.action.partition("(")[0], ())]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "play":
            return self.cursor.length > 1
        if action == "turn_page":
            return len(self._pages) > 1
        if action in ("export", "copy"):
            return bool(self.view.result.cells)
        return action.startswith("app.") or hasattr(self, f"action_{action}")

    def hints(self) -> dict[str, str]:
        """Hints that differ from the usual ones, by action."""
        touring = {"app.tour": "next scene"} if self.app.tour.active else {}
        return {"play": "pause" if self.cursor.playing else "play"} | touring

    def _show_hints(self) -> None:
        own = self.hints()
        hinted = [
            key._replace(hint=own.get(key.action, key.hint)) for key in self.available() if key.hint
        ]
        hinted.sort(key=lambda key: not (key.action == "app.tour" and self.app.tour.active))
        left, right = hinted[:-2], hinted[-2:]
        if self.focused not in (self.board, None):
            left, right = list(chrome.IN_FORM), [keys.Key("", "F1", "help", "help", "")]
        self._bars[2].show(list(map(chrome.hint, left)), list(map(chrome.hint, right)))

    def on_descendant_focus(self) -> None:
        self._show_hints()

    def on_board_resized(self) -> None:
        self.redraw()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self.redraw()

    async def on_board_chosen(self, event: Board.Chosen) -> None:
        if self.view.choosing(event.choice).choice != self.view.choice:
            self.board.follow_choice()
            self.choose(event.choice)
        if event.opened:
            await self.run_action("open")

    def choose(self, choice: Choice) -> None:
        self.view = self.view.choosing(choice)
        self.redraw()

    def action_play(self) -> None:
        self.cursor.pause() if self.cursor.playing else self.cursor.play()
        self.redraw()

    def action_move(self, right: int, down: int) -> None:
        if not self.board.step(right, down) and right:
            self.cursor.step(right)

    def action_scroll_board(self, pages: int) -> None:
        self.board.scroll_pages(pages)

    def action_page(self, name: str) -> None:
        self.page = name
        self.redraw()

    def action_turn_page(self, steps: int) -> None:
        self.action_page(
            self._pages[(self._pages.index(self.current_page) + steps) % len(self._pages)]
        )

    def action_help(self) -> None:
        from drift_explorer_tui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen(self.subject, self.available()))

    def action_export(self) -> None:
        from drift_explorer_tui.screens.export import ExportScreen

        self.app.push_screen(ExportScreen(self.shown(), self.view.choice))

    def action_copy(self) -> None:
        self.app.copy_command(f"{self.shown().command} --export table")
