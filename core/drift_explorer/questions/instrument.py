"""The work of measuring a log. Only the process that reads it imports a table library."""

from collections.abc import Callable, Collection
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from drift_explorer.engine.gather import Gather
from drift_explorer.errors import DeclarationError, InputError
from drift_explorer.result import Result
from drift_explorer.settings.request import Request
from drift_explorer.sources.settings import ColumnName

TRY = " Try: "  # a command follows it, to the end of the message


def measuring(module: str) -> Callable[[Request[Any], Any], Gather]:
    """An instrument's `work`, from the name of a module with a function `measure(request)`."""
    if find_spec(module) is None:
        raise DeclarationError(f"There is no module {module}. It needs `measure(request)`.")
    return lambda request, first: Gather(request, [partial(_measure, module, request)])


def _measure(module: str, request: Request[Any]) -> Result:
    from drift_explorer.sources.columns.header import MissingColumnError
    from drift_explorer.sources.suggestion import command_to_try

    try:
        result: Result = import_module(module).measure(request)
    except MissingColumnError as error:
        command = command_to_try(request, error)
        message = f"{error}{TRY}{command}" if command else str(error)
        raise InputError(message, error.setting) from None
    if result.input is None:
        raise DeclarationError(
            f"{module}.measure must say what it read: give its Result input=rows.account()."
        )
    _refuse_unused_columns(request, result.input["columns"])
    return result


def _refuse_unused_columns(request: Request[Any], used: Collection[str]) -> None:
    """Refuse a flag that names a column which was not used, so that none is ignored."""
    for name, spec in request.declared.items():
        (given,) = request.values[name]
        if isinstance(spec.kind, ColumnName) and given not in (None, "none") and name not in used:
            message = f"A log that is laid out like this has no use for {spec.flag}. Leave it out."
            raise InputError(message, name)
