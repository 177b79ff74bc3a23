"""Imitating the oracle, a few batches at a time."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.controller import network
from drift_explorer.studies.controller.corpus import States
from drift_explorer.studies.controller.features import Features

BATCHES, BATCH, CHECK_EVERY = 1_000, 128, 50
RATE, DECAY = 3e-3, 0.3
MOMENTUM, SMOOTHING = 0.9, 0.999


class Training:
    """Adam with decoupled weight decay. `best` is the checkpoint that validation prefers."""

    def __init__(
        self,
        model: str,
        target: str,
        train: States,
        validation: States,
        random: np.random.Generator,
    ) -> None:
        self._seen = train.seen_by(model)
        self._targets = getattr(train, target)
        self._held_out = validation.seen_by(model)
        self._validation = validation
        self._random = random
        self._parameters = self.best = network.initial_parameters(
            self._seen.context.shape[1], random
        )
        self._mean, self._square = np.zeros((2, len(self.best)), np.float32)
        self._done = 0
        self.curve: list[Floats] = []  # the cost of each validation state at each checkpoint

    def advance(self, batches: int = BATCHES) -> "Training":
        for _ in range(batches):
            self._learn()
            if self._done % CHECK_EVERY == 0:
                chosen = network.choose(self._parameters, self._held_out)
                self.curve.append(self._validation.cost_of(chosen))
                if self.best_checkpoint == len(self.curve) - 1:
                    self.best = self._parameters.copy()
        return self

    @property
    def best_checkpoint(self) -> int:
        return int(np.sum(self.curve, axis=1).argmin())

    def _learn(self) -> None:
        rows = self._random.integers(len(self._targets), size=BATCH)
        seen = Features(*(part.take(rows, axis=0) for part in self._seen))
        slope = network.gradient(self._parameters, seen, self._targets.take(rows, axis=0))
        self._done += 1
        self._mean += (1 - MOMENTUM) * (slope - self._mean)
        self._square += (1 - SMOOTHING) * (slope * slope - self._square)
        mean = self._mean / (1 - MOMENTUM**self._done)
        scale = np.sqrt(self._square / (1 - SMOOTHING**self._done)) + 1e-8
        self._parameters -= RATE * (mean / scale + DECAY * self._parameters)
