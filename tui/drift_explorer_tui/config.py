"""What the app remembers. Headless runs never read it, and no fault in it stops the app."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from drift_explorer.errors import InputError
from drift_explorer.export import files
from drift_explorer_tui.state.tour import Tour


class Config(msgspec.Struct):
    theme: str = ""
    toured: bool = False
    tour: Tour = msgspec.field(default_factory=Tour)
    log_folder: str = ""  # of the last log that was opened
    settings: dict[str, dict[str, Any]] = {}

    def __post_init__(self) -> None:
        # In another folder mine.py may be someone else's code, so a launch never runs it unasked.
        self.settings = {tab: own for tab, own in self.settings.items() if ".py:" not in str(own)}

    @classmethod
    def load(cls) -> "Config":
        try:
            return msgspec.json.decode((folder() / "config.json").read_bytes(), type=cls)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            return cls()

    def save(self) -> None:
        with suppress(OSError, InputError):
            folder().mkdir(parents=True, exist_ok=True)
            files.write(folder() / "config.json", msgspec.json.encode(self).decode())


def folder() -> Path:
    return Path(click.get_app_dir("drift-explorer"))
