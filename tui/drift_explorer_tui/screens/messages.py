"""What a screen asks of the app."""

from collections.abc import Mapping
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


class PreviousScene(Message):
    pass
