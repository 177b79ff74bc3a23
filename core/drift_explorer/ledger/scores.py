"""A ledger's scores, as the readings that a comparison takes."""

from collections.abc import Sequence

import numpy as np

from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.ledger.entries import Score, items


class ScoreReader:
    """Numbers the items and runs, so that those of one name pair up."""

    def __init__(self) -> None:
        self._items: dict[str, int] = {}
        self._runs: dict[tuple[str, int], int] = {}

    @property
    def item_names(self) -> list[str]:
        return list(self._items)

    def reading(self, runs: Sequence[Score], occasion: str) -> Reading | None:
        """The nth runs of one occasion were made side by side. An item that a run lacks erred."""
        numbers = [
            self._runs.setdefault((occasion, at), len(self._runs)) for at in range(len(runs))
        ]
        by_run = [items(run) for run in runs]
        names = list(dict.fromkeys(name for run in by_run for name in run))
        table = np.array([[run.get(name, np.nan) for run in by_run] for name in names])
        if len(names) == 1 and len(runs) > 1:
            # Below 0, so that no run is taken for an item of another round.
            return Reading.of(Scores(table[0], np.array(numbers) - (1 << 31), unit="runs"))
        codes = np.array([self._items.setdefault(name, len(self._items)) for name in names])
        order = codes.argsort()
        of_row = np.tile(numbers, len(names)) if len(runs) > 1 else None
        return Reading.of(Scores(table[order].ravel(), codes[order].repeat(len(runs)), runs=of_row))
