"""What a screen or a thread asks of the app."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from textual.message import Message

from drift_explorer.result import Result
from drift_explorer.settings.inputs import Input

if TYPE_CHECKING:
    from drift_explorer.questions.offers import Offer
    from drift_explorer_tui.state.look import Look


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
class ShowAnswer(Message):
    """Have an instrument measure a file that has been looked at."""

    name: str
    look: "Look"
    offer: "Offer | None"
    following: bool


@dataclass
class ShowSaved(Message):
    result: Result


@dataclass
class FromThread(Message):
    """Of Textual's methods, only `post_message` is safe in another thread and does not wait."""

    call: Callable[[], None]


class LeaveTour(Message):
    pass


class PreviousScene(Message):
    pass


class TakeTurn(Message):
    pass
