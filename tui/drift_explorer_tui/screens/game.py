"""The screen of the game. It shows the sitting, and passes keys and clicks on to it."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from drift_explorer.game import views
from drift_explorer.game.play import Answer
from drift_explorer_tui.keys import GAME_KEYS, Shortcut
from drift_explorer_tui.paint.spans import Span
from drift_explorer_tui.screens import chrome
from drift_explorer_tui.screens.tab import WIDE, Shared
from drift_explorer_tui.screens.workarounds import Workarounds
from drift_explorer_tui.state.game import Sitting
from drift_explorer_tui.widgets.board import Board
from drift_explorer_tui.widgets.heading import Heading
from drift_explorer_tui.widgets.toolbar import Item, Toolbar

WHILE_VISITING = ("shift", "visit", "finish")
AFTER_THE_ANSWER = ("turn_page", "next_rule", "new_game", "scroll_board")


class GameScreen(Workarounds, Screen[None]):
    BINDINGS = [Binding(key.keys, key.action, show=False) for key in GAME_KEYS]
    AUTO_FOCUS = "Board"

    def __init__(self, sitting: Sitting, shared: Shared) -> None:
        super().__init__()
        self.sitting, self._shared = sitting, shared
        self.heading, self.board = Heading(), Board()
        self.heading.glossary = self.board.glossary = views.WORDS
        self._pages, self._hints = Toolbar("pages"), Toolbar("hints", "left")

    def compose(self) -> ComposeResult:
        yield from (self.heading, self._pages, self.board, self._hints)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self.sitting.changed = self.redraw
        self.redraw()

    def on_board_resized(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if not (self.is_attached and self.is_current):  # it is drawn again when it comes back
            return
        sitting, game, size = self.sitting, self.sitting.game, self.board.size
        sheet = sitting.sheet()
        is_wide = size.width >= WIDE[0] and size.height >= WIDE[1]
        pages = sheet.layout(sheet.wide if is_wide else sheet.narrow)
        page = sitting.page or next(iter(pages))
        builders = [
            [{name: sheet.panels[name] for name in stack} for stack in row] for row in pages[page]
        ]
        self.heading.show(views.TITLE, sheet.premise, sitting.sentence(sheet), change=())
        self.board.show(builders, (), 1.0, stale=False)
        left = [Item([Span(f" day {len(game.days)} of {game.settings.days}", bold=True)])]
        if game.answer:
            left = chrome.pages(pages, page, settings_folded=False)
        self._pages.show(left, [Item([Span(f"seed {game.seed} ", "faint")])])
        self._hints.show(*chrome.hints(self.available(), {}, self._shared.config.tour))

    def available(self) -> list[Shortcut]:
        """The keys that do something at this stage of the game."""
        return [key for key in GAME_KEYS if self.check_action(key.action.partition("(")[0], ())]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        game = self.sitting.game
        if action in WHILE_VISITING:
            return game.days_left > 0
        if action == "name":
            return not game.days_left and game.answer is None
        if action in AFTER_THE_ANSWER:
            return game.answer is not None
        return True

    def on_board_chosen(self, event: Board.Chosen) -> None:
        self.sitting.choose_rule(event.choice["rule"])

    def action_shift(self, steps_to_a: int) -> None:
        self.sitting.shift(steps_to_a)

    def action_visit(self, days: int) -> None:
        self.sitting.visit(days)

    def action_finish(self) -> None:
        self.sitting.visit(self.sitting.game.days_left)

    def action_name(self, answer: Answer) -> None:
        self.sitting.name(answer)

    def action_page(self, name: str) -> None:
        if self.sitting.game.answer:
            self.sitting.show_page(name)

    def action_turn_page(self, steps: int) -> None:
        self.sitting.turn_page(steps)

    def action_next_rule(self, steps: int) -> None:
        self.sitting.next_rule(steps)

    def action_scroll_board(self, pages: int) -> None:
        self.board.scroll_pages(pages)

    def action_new_game(self) -> None:
        self.sitting.begin()

    def action_back(self) -> None:
        if self.is_active:  # keys that were already on their way must not close it twice
            self.dismiss()

    def action_help(self) -> None:
        from drift_explorer_tui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen(views.EXPLAINED, self.available()))
