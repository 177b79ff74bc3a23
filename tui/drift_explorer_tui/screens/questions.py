"""Choosing what to ask of a file."""

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from drift_explorer import catalog
from drift_explorer.display.spelling import printable
from drift_explorer.questions.offers import Offer
from drift_explorer_tui.screens.dialog import Dialog
from drift_explorer_tui.state.look import Look

SHOWN_ROWS, SHOWN_COLUMNS, WIDEST_CELL = 2, 12, 18
SEVERAL_FILES = "Here, esc and o open the list of files, in which Tab ticks several."
MOST_OFFERS = 9  # each has a digit


class OffersScreen(Dialog[Offer | str]):
    """Answers with an offer, or with an instrument whose columns the user will name."""

    BINDINGS = [
        Binding(str(place + 1), f"take({place})", show=False) for place in range(MOST_OFFERS)
    ]

    def __init__(self, look: Look, current: Offer | None) -> None:
        super().__init__("What do you want to know?", "↑↓ choose · ⏎ answer · esc close")
        self._look, self._current = look, current
        self._offers = look.offers[:MOST_OFFERS]

    def contents(self) -> ComposeResult:
        if self._look.columns:
            yield Static(self._head(), id="head")
        if not self._offers:
            words = f"{printable(self._look.why_none_fits)} {SEVERAL_FILES}"
            yield Static(words, markup=False, id="question")
        options = OptionList(compact=True)
        for place, offer in enumerate(self._offers, 1):
            mark = "✓" if offer == self._current else str(place)
            options.add_option(_with_mark(mark, offer.question))
        if self._offers:
            options.add_option(None)
        options.add_option(Option(Text("  Or name the columns yourself, to ask:"), disabled=True))
        for name in catalog.INSTRUMENTS:
            options.add_option(
                Option(_with_mark(" ", f"{catalog.subject(name).title} ({name})"), name)
            )
        options.action_first()
        yield options

    def _head(self) -> Text:
        """The file's top left corner, so that the questions can be checked against it."""
        rows = [self._look.columns, *self._look.rows[:SHOWN_ROWS]]
        lines = [Text(style="bold"), *(Text(style="dim") for _ in rows[1:])]
        for column in list(zip(*rows, strict=False))[:SHOWN_COLUMNS]:
            cells = [Text(printable(cell)) for cell in column]
            width = min(WIDEST_CELL, max(cell.cell_len for cell in cells))
            for line, cell in zip(lines, cells, strict=True):
                cell.truncate(width, overflow="ellipsis", pad=True)
                line.append(f"  {cell.plain}")
        return Text("\n").join(lines)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(event.option_id or self._offers[event.option_index])

    def action_take(self, place: int) -> None:
        if place < len(self._offers):
            self.answer(self._offers[place])


def _with_mark(mark: str, words: str) -> Table:
    """Lines after the first keep clear of the mark."""
    grid = Table.grid(padding=(0, 1))
    grid.add_row(Text(mark, "bold"), Text(printable(words)))
    return grid
