"""What a screen or a thread asks of the app."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from textual.message import Message

from drift_explorer.settings.inputs import Input


@dataclass
class CopyCommand(Message):
    command: str


@dataclass
class LoadStudy(Message):
    name: str
    settings: Mapping[str, Any]


@dataclass
class ShowInstrument(Message):
    name: str
    file: Input | None  # that it takes over


@dataclass
class FromThread(Message):
    """Of Textual's methods, only `post_message` is safe in another thread and does not wait."""

    call: Callable[[], None]


class LeaveTour(Message):
    pass


class PreviousScene(Message):
    pass
