"""A log for `recovery`: the first run of the controller study."""

from collections.abc import Iterator
from typing import Any

from drift_explorer.settings.request import Request
from drift_explorer.studies.controller import log
from drift_explorer.studies.controller.settings import ControllerSettings

SETTINGS = {"corpus": 4, "runs": 1}  # the published test split has too few episodes to say much


def rows(**changed: Any) -> Iterator[tuple[Any, ...]]:
    (settings,) = Request(ControllerSettings, SETTINGS | changed).cells
    yield log.COLUMNS
    yield from log.rows(settings)
