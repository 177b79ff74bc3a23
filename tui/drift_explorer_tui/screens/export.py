"""Exporting what is on screen to a file."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static

from drift_explorer.display.panels import Choice
from drift_explorer.display.spelling import printable
from drift_explorer.errors import InputError
from drift_explorer.export import files, protected
from drift_explorer.result import Result
from drift_explorer.settings import inputs
from drift_explorer_tui import faults, formats
from drift_explorer_tui.screens.dialog import Dialog


class ExportScreen(Dialog[None]):
    BINDINGS = [Binding("up", "turn(-1)", show=False), Binding("down", "turn(1)", show=False)]
    AUTO_FOCUS = "Input"

    def __init__(self, result: Result, choice: Choice, read: Sequence[inputs.Input]) -> None:
        super().__init__("Export", "↑↓ format · ⏎ save · esc cancel")
        self._result, self._choice, self._read = result, choice, read
        self._formats = OptionList(
            *(Text(f"{name:10}{format.use}") for name, format in formats.FORMATS.items()),
            compact=True,
        )
        self._formats.can_focus = False
        self._path = Input(f"{result.study}.json", compact=True)
        self._path.cursor_blink = False
        status = "" if result.complete else "The runs are not finished; the file will say so."
        self._status = Static(status, markup=False, classes="status")
        self._replacing: Path | None = None
        self._format = 0

    def contents(self) -> ComposeResult:
        yield from (self._formats, self._path, self._status)

    def action_turn(self, steps: int) -> None:
        self._formats.highlighted = ((self._formats.highlighted or 0) + steps) % len(
            formats.FORMATS
        )

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index != self._format:
            self._format = event.option_index
            stem = self._path.value.removesuffix(Path(self._path.value).suffix)
            self._path.value = stem + list(formats.FORMATS.values())[self._format].endings[0]

    def on_input_submitted(self) -> None:
        path = Path(os.path.expanduser(self._path.value.strip()))  # noqa: PTH111  (never raises)
        try:
            name = formats.implied_by(path)
            files.check_writable(path)
            protected.refuse_kept(path, self._read)
        except InputError as error:
            self._status.update(f"✗ {printable(str(error))}")
            return
        if path.exists() and path != self._replacing:
            self._replacing = path
            self._status.update("That file exists. Press ⏎ again to replace it.")
        else:
            self._status.update("Writing…")
            self._write(path, name)

    @work(exclusive=True)
    async def _write(self, path: Path, name: str) -> None:
        try:
            await asyncio.to_thread(
                lambda: files.write(path, formats.render(self._result, name, self._choice))
            )
        except InputError as error:
            self._status.update(f"✗ {printable(str(error))}")
        except Exception as error:  # the result is still there, to be saved in another format
            self._status.update(f"✗ {faults.message_for(error)}")
        else:
            self.app.notify(f"Saved {printable(str(path))}", markup=False)
            self.answer(None)
