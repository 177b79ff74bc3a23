"""What makes a measurement of a log into a Subject."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from drift_explorer.engine.gather import Gather
from drift_explorer.errors import InputError
from drift_explorer.result import Result
from drift_explorer.settings.request import Request

TRY = " Try: "  # a command follows it, to the end of the message


def job(module: str, function: str, request: Request[Any]) -> Gather:
    """Work that calls `function(request)`. Only the process that reads imports a table library."""
    return Gather(request, [partial(_call, f"drift_explorer.logs.{module}", function, request)])


def measuring(instrument: str) -> Callable[[Request[Any], Any], Gather]:
    return lambda request, first: job(f"{instrument}.measure", "measure", request)


def _call(module: str, function: str, request: Request[Any]) -> Result:
    from drift_explorer.logs.reading.columns.header import MissingColumnError
    from drift_explorer.logs.suggestion import command_to_try

    try:
        result: Result = getattr(import_module(module), function)(request)
    except MissingColumnError as error:
        command = command_to_try(request, error)
        raise InputError(
            f"{error}{TRY}{command}" if command else str(error), error.setting
        ) from None
    return result
