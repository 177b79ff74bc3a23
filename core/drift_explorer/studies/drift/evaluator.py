"""What a system is told of the terrain."""

from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.drift.terrain import Terrain


class Evaluation(NamedTuple):
    """Each is (runs,)."""

    merit: Floats  # ranks plans as their readings do
    reading: Floats
    truth: Floats


class Evaluator:
    """One arm's evaluations in one round. Each takes the next of `errors` (evaluations, runs).

    Without errors, merit is the logarithm of the score, whose order survives underflow.
    """

    def __init__(self, terrain: Terrain, errors: Floats | None) -> None:
        self._terrain, self._errors, self._spent = terrain, errors, 0

    def merits(self, plans: Floats) -> Floats:
        """The merit of each plan: (plans, dimensions, runs) → (plans, runs)."""
        return self._as_read(self._terrain.log_scores(plans))

    def merit_at_origin(self, precision: np.dtype[Any]) -> Floats:
        only: Floats = self._as_read(self._terrain.log_scores_at_origin(precision))[0]
        return only

    def readings(self, merits: Floats) -> Floats:
        """The scores that these merits stand for."""
        return np.exp(merits) if self._errors is None else merits

    def _as_read(self, log_scores: Floats) -> Floats:
        if self._errors is None:
            return log_scores
        return np.exp(log_scores) + self._next_errors(len(log_scores))

    def evaluate(self, plan: Floats) -> Evaluation:
        exact = self._exact(plan)
        if self._errors is None:
            return exact
        reading = exact.truth + self._next_errors(1)[0]
        return Evaluation(reading, reading, exact.truth)

    def recall(self, plan: Floats, merit: Floats) -> Evaluation:
        """The evaluation that gave a plan this merit. It is not paid for again."""
        exact = self._exact(plan)
        return exact if self._errors is None else Evaluation(merit, merit, exact.truth)

    def _exact(self, plan: Floats) -> Evaluation:
        log_score = self._terrain.log_score(plan)
        score = np.exp(log_score)
        return Evaluation(log_score, score, score)

    def _next_errors(self, count: int) -> Floats:
        assert self._errors is not None
        self._spent += count
        return self._errors[self._spent - count : self._spent]
