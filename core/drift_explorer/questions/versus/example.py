"""A log for `versus`: plans a hair apart on one bump of a still terrain, read with noise."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from drift_explorer.engine.streams import random_stream
from drift_explorer.questions.study_log import StudyLog
from drift_explorer.settings.request import Request
from drift_explorer.studies.drift.draws import draws
from drift_explorer.studies.drift.settings import DriftSettings
from drift_explorer.studies.drift.terrain import Terrain

SETTINGS = {"delta": 0, "noise": 0.05, "runs": 1}
PLANS, ITEMS, HAIR = 21, 30, 0.001


def rows(**changed: Any) -> Iterator[tuple[Any, ...]]:
    (settings,) = Request(DriftSettings, SETTINGS | changed).cells
    return rows_of_run(settings, 0)


def rows_of_run(settings: DriftSettings, run: int) -> Iterator[tuple[Any, ...]]:
    """The plans stand on the first run's terrain, so there is no other run to ask for."""
    luck, random = draws(settings, 0), random_stream(settings.seed, "example")
    terrain = Terrain(luck.centres[..., :1], luck.heights[:, :1], settings.width)
    steps = HAIR * random.standard_normal((PLANS, settings.dimensions, 1))
    truths = np.exp(terrain.log_scores(luck.centres[0, :, :1] + steps))
    scores = truths + settings.noise * random.standard_normal((PLANS, ITEMS))
    yield "plan", "item", "score"
    for plan, own in enumerate(scores.round(4).tolist()):
        yield from ((f"plan {plan}", item, score) for item, score in enumerate(own, 1))


STUDY_LOG = StudyLog(
    "drift",
    rows_of_run,
    takes=("dimensions", "bumps", "width", "noise", "seed"),
    has_runs=False,
    defaults={"noise": SETTINGS["noise"]},
)
