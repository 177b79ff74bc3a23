"""A log for `split`: the first run of the drift study."""

from collections.abc import Iterator
from typing import Any

from drift_explorer.settings.request import Request
from drift_explorer.studies.drift import model
from drift_explorer.studies.drift.settings import DriftSettings

# On the published terrain one run often scores next to nothing, which makes a poor example.
SETTINGS = {
    "direction": "random",
    "delta": 0.16,
    "width": 0.4,
    "rounds": 12,
    "refresh_parent": True,
    "runs": 1,
}


def rows(**changed: Any) -> Iterator[tuple[Any, ...]]:
    (settings,) = Request(DriftSettings, SETTINGS | changed).cells
    read = model.scores(settings, 0)
    yield "round", "score", "rescore", "frozen", "score_error", "rescore_error"
    error = settings.noise  # the study's readings are exact, unless it is told otherwise
    columns = (each[:, 0].tolist() for each in (read.deployed, read.rescore, read.frozen))
    for number, (score, rescore, frozen) in enumerate(zip(*columns, strict=True), 1):
        yield number, score, rescore if number > 1 else "", frozen, error, error
