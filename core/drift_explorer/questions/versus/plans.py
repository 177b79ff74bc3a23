"""What is known of each plan, whatever it was read from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.ledger.entries import Score, items
from drift_explorer.ledger.scores import ScoreReader
from drift_explorer.questions import names
from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.words import quoted


class Scored(NamedTuple):
    """One plan's rows. Arrays are (rows,)."""

    scores: Floats
    labels: dict[str, Labels]  # by "item" and "group", where the log has them


@dataclass(frozen=True)
class Plans:
    readings: dict[str, Reading | None]  # from the earliest; None for a plan with no score
    rows_of: Callable[[str], Scored]
    account: dict[str, Any]
    warnings: list[Caution]
    metric: LoggedMetric = field(default_factory=LoggedMetric)
    first_is_chance: bool = False
    evaluators: Mapping[str, frozenset[str]] = field(default_factory=dict)
    pairs_watched: int = 0  # as in Comparison


def of_runs(runs: Mapping[str, Sequence[Score]], source: str, metric: LoggedMetric) -> Plans:
    """From each plan's scores as a ledger has them, one for each run."""
    reader = ScoreReader()
    readings = {plan: reader.reading(own, "") for plan, own in runs.items()}
    warnings = [
        each for own in runs.values() for each in names.doubts_of_items(list(items(own[0])))
    ]
    rows = sum(len(items(each)) for own in runs.values() for each in own)
    return Plans(
        readings, _rows_of(readings, reader.item_names), _account(source, rows), warnings, metric
    )


def of_sequences(scores: Mapping[Any, Any], folds: int | None) -> Plans:
    """From each plan's plain sequence of scores, paired by position."""
    arrays = {}
    for plan, values in scores.items():
        try:
            arrays[str(plan)] = np.array(values, float, ndmin=1)
        except (TypeError, ValueError):
            arrays[str(plan)] = np.full(1, np.inf)
        if arrays[str(plan)].ndim > 1 or np.isinf(arrays[str(plan)]).any():
            message = f"The scores of {quoted(str(plan))} are no sequence of finite numbers."
            raise InputError(
                f"{message} Give one for each item, and NaN or None where it has none."
            )
    lengths = {len(each) for each in arrays.values()}
    if len(lengths) != 1:
        raise InputError("The plans' scores are paired by position. Give each plan as many.")
    places = np.arange(*lengths)
    readings = {plan: Reading.of(Scores(own, places, folds=folds)) for plan, own in arrays.items()}
    rows = sum(int(np.isfinite(each).sum()) for each in arrays.values())
    return Plans(readings, _rows_of(readings, places.tolist()), _account("a dict", rows), [])


def _rows_of(readings: Mapping[str, Reading | None], names: list[Any]) -> Callable[[str], Scored]:
    def rows_of(plan: str) -> Scored:
        reading = readings[plan]
        if not (reading and reading.has_items and reading.scores):
            return Scored(np.zeros(0), {})
        return Scored(reading.scores.values, {"item": Labels(reading.scores.items, names)})

    return rows_of


def _account(source: str, rows: int) -> dict[str, Any]:
    return {
        "file": source,
        "read_as": "scores",
        "columns": {},
        "rows_used": rows,
        "rows_left_out": [],
    }
