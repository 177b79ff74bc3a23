"""What is known of each plan, whatever it was read from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.evidence.readings import Reading
from drift_explorer.ledger.entries import Score, items
from drift_explorer.questions.split.from_ledger import reading_of
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels


class Scored(NamedTuple):
    """One plan's rows. Arrays are (rows,)."""

    scores: Floats
    labels: dict[str, Labels]  # by "item" and "group", where the log has them


@dataclass(frozen=True)
class Plans:
    readings: dict[str, Reading]  # in the order of the log
    rows_of: Callable[[str], Scored]
    account: dict[str, Any]
    warnings: list[Caution]


def of_scores(scores: Mapping[str, Score], source: str) -> Plans:
    """From scores as a ledger has them."""
    codes: dict[str, int] = {}
    readings = {plan: reading_of(score, codes) for plan, score in scores.items()}

    def rows_of(plan: str) -> Scored:
        own = items(scores[plan])
        labels = {"item": Labels(np.array([codes[item] for item in own]), list(codes))}
        return Scored(np.array(list(own.values())), labels if len(codes) > 1 else {})

    account: dict[str, Any] = {"file": source, "read_as": "scores", "columns": {}}
    account |= {"rows_used": sum(len(items(each)) for each in scores.values()), "rows_left_out": []}
    return Plans(readings, rows_of, account, [])
