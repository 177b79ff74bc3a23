"""The exact belief: probability masses (states, points) on a grid."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.errors import InputError
from drift_explorer.studies.controller import mixture
from drift_explorer.studies.controller.world import Step, log_likelihood

EDGE_MASS = 1e-6
STATES_AT_ONCE = 32  # their slots on the grid stay in the cache


@dataclass(frozen=True)
class Grid:
    reach: int = 24
    per_unit: int = 10
    floor: float = 1e-6  # ε: spread evenly, so that one lost mode cannot cost without bound
    precision: type = np.float64

    @property
    def points(self) -> Floats:
        count = 2 * self.reach * self.per_unit + 1
        return np.linspace(-self.reach, self.reach, count).astype(self.precision)

    def masses(self, belief: Floats) -> Floats:
        """A mixture on the grid."""
        live: Floats = belief[..., belief[:, 0].any(axis=0)].astype(self.precision)
        weight, mean, variance = mixture.parts(live)
        height, sharpness = (weight / np.sqrt(variance))[:, None], -0.5 / variance[..., None]
        exponent = self.points - mean[..., None]
        exponent *= exponent
        exponent *= sharpness
        np.maximum(exponent, -60 if self.floor else -700, out=exponent)
        density: Floats = (height @ np.exp(exponent, out=exponent))[:, 0]
        density /= density.sum(axis=1, keepdims=True)
        return density

    def cross_entropy(self, exact: Floats, belief: Floats) -> Floats:
        """−Σ p log Q′: (states,). Less the entropy of p, it is the divergence."""
        found = np.empty(len(exact))
        for first in range(0, len(exact), STATES_AT_ONCE):
            rows = slice(first, first + STATES_AT_ONCE)
            masses = self.masses(belief[rows])
            masses *= 1 - self.floor
            masses += self.floor / masses.shape[1]
            found[rows] = -np.vecdot(exact[rows], np.log(masses, out=masses))
        return found

    def filtered(self, masses: Floats, step: Step, observed: Floats) -> tuple[Floats, Floats]:
        """The exact belief one step on, and its entropy."""
        moved = np.empty_like(masses)
        for persistence in np.unique(step.persistence):
            rows = step.persistence == persistence
            moved[rows] = masses[rows] @ _transition(self, persistence, step.process_noise[0])
        logs = np.log(np.maximum(moved, np.finfo(self.precision).tiny, out=moved), out=moved)
        logs += log_likelihood(step, observed, self.points[None])
        logs -= logs.max(axis=1, keepdims=True)
        exact = np.exp(np.maximum(logs, -300, out=logs))
        total = exact.sum(axis=1)
        exact /= total[:, None]
        self.guard(exact)
        return exact, np.log(total) - np.vecdot(exact, logs)

    def guard(self, masses: Floats) -> None:
        if masses[:, np.abs(self.points) > self.reach - 1].sum(axis=1).max() > EDGE_MASS:
            raise InputError(
                f"The belief runs off the grid, which ends at ±{self.reach}. Raise reach, or lower "
                "process_noise, persistence or horizon.",
                "reach",
            )

    def sample(self, masses: Floats, random: np.random.Generator) -> Floats:
        below = masses.cumsum(axis=1)
        drawn: Floats = self.points[
            (below < random.random((len(masses), 1)) * below[:, -1:]).sum(axis=1)
        ]
        return drawn

    def basins(self, masses: Floats) -> Floats:
        """The mass around each multiple of 2π: (states, basins)."""
        basin = np.rint(self.points / (2 * np.pi))
        return np.add.reduceat(masses, np.unique(basin, return_index=True)[1], axis=1)


@lru_cache(maxsize=4)
def _transition(grid: Grid, persistence: float, process_noise: float) -> Floats:
    """(from, to). Tiny entries are zero, because subnormal numbers are very slow."""
    exponent = -((grid.points - persistence * grid.points[:, None]) ** 2) / (2 * process_noise)
    exponent -= exponent.max(axis=1, keepdims=True)
    matrix = np.where(exponent > -200, np.exp(np.maximum(exponent, -200)), 0)
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True), grid.precision)
