"""A log for `split`: a run of the drift study."""

from collections.abc import Iterable, Iterator
from typing import Any

from drift_explorer.questions.study_log import StudyLog
from drift_explorer.settings.request import Request
from drift_explorer.studies.drift import model
from drift_explorer.studies.drift.draws import block_size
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
    return rows_of_run(settings, 0)


def rows_of_run(settings: DriftSettings, run: int) -> Iterator[tuple[Any, ...]]:
    block, index = divmod(run, block_size(settings))
    scores, numbers = model.scores(settings, block), range(1, settings.rounds + 1)
    errors = [settings.noise] * settings.rounds  # readings are exact, unless it is told otherwise
    columns: dict[str, Iterable[Any]] = {
        "round": numbers,
        "score": scores.deployed[:, index].tolist(),
        "rescore": ["", *scores.rescore[1:, index].tolist()],
        "frozen": scores.frozen[:, index].tolist(),
        "score_error": errors,
        "rescore_error": errors,
    }
    change = settings.ruler_round
    if settings.ruler_shift or settings.bridge:
        columns["evaluator"] = ["old" if number < change else "new" for number in numbers]
    if settings.bridge:
        bridge = float(scores.bridge[change - 1, index])
        columns["bridge"] = [bridge if number == change else "" for number in numbers]
    yield tuple(columns)
    yield from zip(*columns.values(), strict=True)


STUDY_LOG = StudyLog(
    "drift",
    rows_of_run,
    takes=(
        *("direction", "delta", "rounds", "budget", "dimensions", "bumps", "width", "noise"),
        *("readings", "refresh_parent", "margin", "ruler_shift", "ruler_round", "bridge"),
        *("published", "searcher", "with_", "seed"),
    ),
)
