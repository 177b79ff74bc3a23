"""The formats that a Result can be written in."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from drift_explorer.display.panels import Choice
from drift_explorer.errors import InputError
from drift_explorer.export.report import Report
from drift_explorer.result import Result


class Format(NamedTuple):
    endings: tuple[str, ...]
    use: str


FORMATS = {
    "json": Format((".json",), "everything; opens again"),
    "html": Format((".html", ".htm"), "a report with plots"),
    "markdown": Format((".md", ".markdown"), "for a pull request"),
    "csv": Format((".csv",), "a row for each number"),
    "table": Format((".txt",), "plain text"),
}
_REPORTERS = {
    "html": "drift_explorer.export.html",
    "markdown": "drift_explorer.export.markdown",
    "table": "drift_explorer_tui.paint.plain",
}


def implied_by(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix.lower() in format.endings:
            return name
    endings = ", ".join(format.endings[0] for format in FORMATS.values())
    raise InputError(f"The ending of {path} names no format. End it in one of {endings}.")


def render(
    result: Result, name: str, choice: Choice | None = None, flags: Sequence[str] = ()
) -> str:
    """A report shows the chosen cell, and echoes `flags`. Writers are imported on use."""
    if name == "json":
        return result.to_json()
    if name == "csv":
        return str(import_module("drift_explorer.export.long_table").text(result))
    return str(import_module(_REPORTERS[name]).text(Report.of(result, choice, flags)))
