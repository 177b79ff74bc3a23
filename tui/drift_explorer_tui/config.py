"""What the app remembers. Headless runs never read it, and no fault in it stops the app."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from drift_explorer.errors import InputError
from drift_explorer.export import files
from drift_explorer.settings.code import Code
from drift_explorer_tui.state.tour import Tour


class Config(msgspec.Struct):
    theme: str = ""
    toured: bool = False
    tour: Tour = msgspec.field(default_factory=Tour)
    log_folder: str = ""  # of the last log that was opened
    settings: dict[str, dict[str, Any]] = {}

    def __post_init__(self) -> None:
        # In another folder mine.py may be someone else's code, so a launch never runs it unasked.
        self.settings = {tab: own for tab, own in self.settings.items() if not _names_code(own)}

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


def _names_code(value: object) -> bool:
    """Whether a user's code is named anywhere in it, also in a list or a text that is one."""
    if isinstance(value, dict):
        return any(map(_names_code, [*value, *value.values()]))
    if isinstance(value, list | tuple):
        return any(map(_names_code, value))
    return any(Code.from_text(part.strip()) for part in re.split("[,;]", str(value)))


def folder() -> Path:
    return Path(click.get_app_dir("drift-explorer"))
