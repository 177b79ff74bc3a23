"""Picking a file."""

import os
import re
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from drift_explorer.display.spelling import printable
from drift_explorer_tui.screens.dialog import Dialog

MOST_LISTED = 500


class PathInput(Input):
    """Acts on each key in its turn.

    Textual types a letter at once, but runs a binding only when its key has reached the app. So in
    a burst, Ctrl+U would wipe the name that was typed after it.
    """

    async def on_key(self, event: events.Key) -> None:
        active = self.screen.active_bindings.get(event.key)
        if active and await self.app.run_action(active.binding.action, active.node):
            event.stop()
            event.prevent_default()

    async def action_submit(self) -> None:
        await self.screen.run_action("open")


class FileScreen(Dialog[list[str]]):
    """The list shows what the typed path could go on to. It answers with files, or a folder."""

    BINDINGS = [
        Binding("up", "turn(-1)", show=False),
        Binding("down", "turn(1)", show=False),
        Binding("tab", "tick", show=False),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, folder: str) -> None:
        """It starts in `folder`, if that is still there."""
        super().__init__("Open a log", "a path or pattern · ↑↓ · tab tick several · ⏎ open")
        elsewhere = os.path.isdir(folder) and Path(folder) != Path.cwd()  # noqa: PTH112  (never raises)
        start = f"{printable(folder).rstrip('/')}/" if elsewhere else ""
        self._typed = PathInput(start, "a file or a folder", compact=True, select_on_focus=False)
        self._typed.cursor_blink = False
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._listed_for: str | None = None
        self._ticked: list[str] = []

    def contents(self) -> ComposeResult:
        yield from (self._typed, self._list)

    def on_mount(self) -> None:
        self._typed.cursor_position = len(self._typed.value)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        """List what fits the path. A key calls this too, since it may outrun the message."""
        # A whole path, typed after the folder, replaces it.
        if anew := re.search(r"(?<=/)(/.*|~/.*)", self._typed.value):
            self._typed.value = anew[0]
        if self._listed_for == self._typed.value:
            return
        self._listed_for = self._typed.value
        folder, slash, start = self._typed.value.rpartition("/")
        try:
            with os.scandir(Path(folder + slash).expanduser()) as found:
                names = [
                    f"{entry.name}/" if entry.is_dir() else entry.name
                    for entry in found
                    if entry.is_dir() or entry.is_file()  # no socket, pipe or device
                ]
        except (OSError, RuntimeError, ValueError):
            names = []
        names = [
            name
            for name in names
            if start.casefold() in name.casefold()
            and (start.startswith(".") or not name.startswith("."))
        ]
        names.sort(
            key=lambda name: (name.rstrip("/") != start, name.endswith("/"), name.casefold())
        )
        names = names[:MOST_LISTED]
        if "..".startswith(start):
            names.append("../")
        entries = [folder + slash + name for name in names]
        options = [Option(self._prompt(entry), entry) for entry in entries]
        if slash and not start:
            options.insert(0, Option(Text("  all logs in this folder", "italic"), f"{folder}/."))
        self._list.set_options(options)
        self._list.highlighted = 0 if options else None

    def _prompt(self, entry: str) -> Text:
        name = entry.removesuffix("/").rpartition("/")[2] + ("/" if entry.endswith("/") else "")
        return Text(f"{'✓' if entry in self._ticked else ' '} {printable(name)}")

    def action_tick(self) -> None:
        self.on_input_changed()
        if option := self._list.highlighted_option:
            if (entry := str(option.id)) in self._ticked:
                self._ticked.remove(entry)
            else:
                self._ticked.append(entry)
            self._list.replace_option_prompt(entry, self._prompt(entry))
            self.action_turn(1)

    def action_turn(self, steps: int) -> None:
        self.on_input_changed()
        if count := self._list.option_count:
            self._list.highlighted = ((self._list.highlighted or 0) + steps) % count

    def action_open(self) -> None:
        self.on_input_changed()
        option = self._list.highlighted_option
        if self._ticked:
            self.answer(self._ticked)
        else:
            self._take(self._typed.value if option is None else str(option.id))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._take(str(event.option_id))

    def _take(self, entry: str) -> None:
        if entry.endswith("/"):
            self._typed.value = printable(entry)
            self._typed.cursor_position = len(self._typed.value)
        else:
            self.answer([str(Path(entry))])
