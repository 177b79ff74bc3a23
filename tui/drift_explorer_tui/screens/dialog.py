"""What all dialogs share."""

from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

from drift_explorer_tui.screens.workarounds import Workarounds

T = TypeVar("T")


class Dialog(Workarounds, ModalScreen[T | None]):
    """A titled box. Escape closes it with no answer."""

    # The hints behind it still offer q. A field of text takes that key first.
    BINDINGS = [Binding("escape", "close", show=False), Binding("q", "app.quit", show=False)]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self._box = Vertical(id="box")
        # A bare string would be read as markup.
        self._box.border_title, self._box.border_subtitle = Text(title), Text(keys)

    def compose(self) -> ComposeResult:
        self.app.clear_notifications()  # they would cover it
        with self._box:
            yield from self.contents()

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def answer(self, value: T | None) -> None:
        if self.is_active:  # keys that were already on their way must not close it twice
            self.dismiss(value)

    def action_close(self) -> None:
        self.answer(None)
