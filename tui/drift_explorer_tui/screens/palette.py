"""The command palette.

Textual's own searches in the background, so keys that come quickly meet a stale list, or none.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import Input, OptionList, Static

from drift_explorer_tui.screens.dialog import Dialog

MOVES: dict[str, Callable[[OptionList], None]] = {
    "up": OptionList.action_cursor_up,
    "down": OptionList.action_cursor_down,
    "pageup": OptionList.action_page_up,
    "pagedown": OptionList.action_page_down,
}


class PaletteCommand(NamedTuple):
    title: str
    remark: str
    run: Callable[[], object]


def matching(commands: Sequence[PaletteCommand], search: str) -> list[PaletteCommand]:
    """Give the commands that hold every word, first those that have them in the title."""
    words = search.lower().split()

    def holds_all(text: str) -> bool:
        return all(word in text.lower() for word in words)

    found = [command for command in commands if holds_all(f"{command.title} {command.remark}")]
    return sorted(found, key=lambda command: not holds_all(command.title))


class PaletteScreen(Dialog[PaletteCommand]):
    def __init__(self, commands: Sequence[PaletteCommand]) -> None:
        super().__init__("Commands", "↑↓ choose · ⏎ run · esc close")
        self._commands = commands
        self._found: list[PaletteCommand] = []
        self._line = _SearchLine(self._take_key)
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._status = Static(classes="status")

    def contents(self) -> ComposeResult:
        yield from (self._line, self._status, self._list)

    def on_mount(self) -> None:
        self.set_focus(self._line)  # before the next key, which automatic focus is too late for
        self._search()

    def on_input_changed(self) -> None:
        self._search()

    def _search(self) -> None:
        found = matching(self._commands, self._line.value)
        self._status.update("" if found else "No command has these words.")
        if found != self._found:
            self._found = found
            self._list.set_options(
                Text.assemble(command.title, (f"  {command.remark}", "dim")) for command in found
            )
            self._list.highlighted = 0

    def _take_key(self, key: str) -> None:
        self._search()  # the news of the last letter may still be on its way
        if self._list.highlighted is None:
            return
        if key == "enter":
            self.answer(self._found[self._list.highlighted])
        elif key in ("up", "down") or self._list.scrollable_content_region:  # a page needs a size
            MOVES[key](self._list)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option in self._list.options:  # else the list has changed since the click
            self.answer(self._found[event.option_index])


class _SearchLine(Input):
    """It hands on the list's keys in their order among the letters. A binding would come later."""

    def __init__(self, take_key: Callable[[str], None]) -> None:
        super().__init__(placeholder="Type to search", compact=True, select_on_focus=False)
        self._take_key = take_key

    def on_key(self, event: events.Key) -> None:
        if event.key == "backspace":
            self.action_delete_left()
        elif event.key == "enter" or event.key in MOVES:
            self._take_key(event.key)
        else:
            return
        event.stop()
        event.prevent_default()
