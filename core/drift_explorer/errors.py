"""The failures that users see as a message, never as a traceback."""


class InputError(ValueError):
    """A setting or a file cannot be used. The message names the cause and the remedy."""

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


class WorkerError(RuntimeError):
    """The work could not be finished, through no fault of the input."""
