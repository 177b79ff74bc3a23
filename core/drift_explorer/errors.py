"""The failures that users see as a message, never as a traceback."""

from collections.abc import Sequence


class InputError(ValueError):
    """A setting or a file cannot be used. The message names the cause and the remedy."""

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


class CommandError(InputError):
    """A command of the user's gave no score. `output` has its last lines."""

    def __init__(self, message: str, output: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.output = output


class DeclarationError(InputError):
    """A study or an instrument lacks something. The message is for whoever is writing it."""


class WorkerError(RuntimeError):
    """The work could not be finished, through no fault of the input."""


class CrashError(WorkerError):
    """The code of a task ended its worker. Unlike a worker that was killed, it will recur."""
