"""The rule `model`: the same loop in the form that real systems have."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.inspection.rules import Record, all_to_the_highest, with_exploration

FEATURE_NOISE = 0.3
RIDGE = 1.0
LARGEST_CHANGE = 1.0  # of a day's logits: an undamped Newton step can overshoot for good


class Learner:
    """A ridge logistic model of a district's rate, moved by one Newton step a day."""

    def __init__(self, rates: Floats, runs: int, random: np.random.Generator) -> None:
        bounded = rates.clip(1e-6, 1 - 1e-6)
        # (runs, districts, 4): a noisy logit, two of pure noise, and the intercept.
        self._features = random.standard_normal((runs, len(rates), 4))
        self._features[..., 0] *= FEATURE_NOISE
        self._features[..., 0] += np.log(bounded / (1 - bounded))
        self._features[..., 3] = 1
        self._weights = np.zeros((runs, 4, 1))

    def __call__(self, record: Record) -> Floats:
        found, made = record.found.T[..., None] - 1, record.made.T[..., None] - 1
        features, across = self._features, self._features.mT
        chance = 0.5 + 0.5 * np.tanh(features @ self._weights / 2)
        slope = across @ (found - made * chance) - RIDGE * self._weights
        curvature = across @ (made * chance * (1 - chance) * features) + RIDGE * np.eye(4)
        step = np.linalg.solve(curvature, slope)
        change = np.abs(features @ step).max(axis=1, keepdims=True)
        self._weights += step / np.maximum(1, change / LARGEST_CHANGE)
        logits = np.ascontiguousarray((features @ self._weights)[..., 0].T)
        return with_exploration(all_to_the_highest(logits), record.epsilon)
