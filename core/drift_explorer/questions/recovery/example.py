"""A log for `recovery`: a run of the controller study."""

from collections.abc import Iterator
from typing import Any

from drift_explorer.questions.study_log import StudyLog
from drift_explorer.settings.request import Request
from drift_explorer.studies.controller import log
from drift_explorer.studies.controller.settings import ControllerSettings

SETTINGS = {"corpus": 4, "runs": 1}  # the published test split has too few episodes to say much


def rows(**changed: Any) -> Iterator[tuple[Any, ...]]:
    (settings,) = Request(ControllerSettings, SETTINGS | changed).cells
    return rows_of_run(settings, 0)


def rows_of_run(settings: ControllerSettings, run: int) -> Iterator[tuple[Any, ...]]:
    yield log.COLUMNS
    yield from log.rows(settings, run)


STUDY_LOG = StudyLog(
    "controller",
    rows_of_run,
    takes=(
        *("horizon", "corpus", "behaviour", "work_price", "schedule", "target", "start_behaviour"),
        *("process_noise", "observation_noise", "persistence", "reach", "seed"),
        *("world", "policy", "episodes", "with_"),
    ),
)
