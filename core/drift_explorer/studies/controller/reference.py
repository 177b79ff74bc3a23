"""The exact belief: probability masses (states, points) on a grid."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.controller import mixture
from drift_explorer.studies.controller.world import Dynamics, least_exponent, log_likelihood

STATES_AT_ONCE = 64  # their slots on the grid stay in the cache


@dataclass(frozen=True)
class BeliefGrid:
    reach: int = 24
    per_unit: int = 10
    floor: float = 1e-6  # ε: spread evenly, so that one lost mode cannot cost without bound
    precision: type = np.float64

    @cached_property
    def points(self) -> Floats:
        count = 2 * self.reach * self.per_unit + 1
        return np.linspace(-self.reach, self.reach, count).astype(self.precision)

    @cached_property
    def _powers(self) -> Floats:
        """The rows 1, z and z²: (3, points)."""
        return np.stack([self.points**power for power in range(3)])

    def masses(self, belief: Floats) -> Floats:
        """A mixture on the grid."""
        density = self._density(*_bells(belief, self.precision))
        density /= density.sum(axis=1, keepdims=True)
        return density

    def _density(self, heights: Floats, parabolas: Floats) -> Floats:
        """A mixture's density, up to a factor: (states, slots), (…, 3) → (states, points)."""
        live = heights.any(axis=0)
        # One matrix product is several times as quick as to subtract, square and scale.
        exponent = parabolas[:, live].reshape(-1, 3) @ self._powers
        exponent.clip(-80 if self.floor else -1_000, 1, out=exponent)
        bells = np.exp2(exponent, out=exponent).reshape(len(heights), -1, len(self.points))
        density: Floats = (heights[:, None, live] @ bells)[:, 0]
        return density

    def cross_entropy(self, exact: Floats, belief: Floats) -> Floats:
        """−Σ p log Q′: (states,). Less the entropy of p, it is the divergence."""
        heights, parabolas = _bells(belief, self.precision)
        # States with few live slots go together, so that empty slots take no work.
        by_slots = np.argsort((heights > 0).sum(axis=1), kind="stable")
        found = np.empty(len(exact))
        for first in range(0, len(exact), STATES_AT_ONCE):
            rows = by_slots[first : first + STATES_AT_ONCE]
            masses = self._density(heights[rows], parabolas[rows])
            masses *= ((1 - self.floor) / (masses @ self._powers[0]))[:, None]
            masses += self.floor / masses.shape[1]
            found[rows] = -np.vecdot(exact[rows], np.log(masses, out=masses))
        return found

    def filter_step(
        self, masses: Floats, step: Dynamics, observed: Floats
    ) -> tuple[Floats, Floats]:
        """The exact belief one step on, and its entropy."""
        moved: Floats = np.empty(masses.shape, self.precision)
        for persistence in np.unique(step.persistence):
            rows = step.persistence == persistence
            moved[rows] = masses[rows] @ _transition(self, persistence, step.process_noise[0])
        logs = np.log(moved.clip(np.finfo(self.precision).tiny, 2, out=moved), out=moved)
        logs += log_likelihood(step, observed, self.points[None])
        logs -= logs.max(axis=1, keepdims=True)
        exact = np.exp(logs.clip(least_exponent(logs), 0, out=logs))
        total = exact.sum(axis=1)
        exact /= total[:, None]
        return exact, np.log(total) - np.vecdot(exact, logs)

    def edge_mass(self, masses: Floats) -> Floats:
        """The mass within one unit of either end: (states,)."""
        mass: Floats = masses[:, np.abs(self.points) > self.reach - 1].sum(axis=1)
        return mass

    def sample(self, masses: Floats, random: np.random.Generator) -> Floats:
        below = masses.cumsum(axis=1, dtype=float)
        chances = random.random((len(masses), 1)) * below[:, -1:]
        places = (below < chances).sum(axis=1)
        drawn: Floats = self.points.astype(float)[places]
        return drawn

    def basins(self, masses: Floats) -> Floats:
        """The mass around each multiple of 2π: (states, basins)."""
        basin = np.rint(self.points / (2 * np.pi))
        return np.add.reduceat(masses, np.unique(basin, return_index=True)[1], axis=1)


def _bells(belief: Floats, precision: type) -> tuple[Floats, Floats]:
    """Each slot's height (states, slots), and its exponent, a parabola in z (states, slots, 3)."""
    weight, mean, variance = mixture.parts(belief)
    parabolas = np.stack([-(mean**2) / 2, mean, np.full_like(mean, -0.5)], axis=-1)
    parabolas /= np.log(2) * variance[..., None]  # powers of 2 are quicker than those of e
    return (weight / np.sqrt(variance)).astype(precision), parabolas.astype(precision)


@lru_cache(maxsize=4)
def _transition(grid: BeliefGrid, persistence: float, process_noise: float) -> Floats:
    """Each move's chance: (from, to). Tiny entries are zero, since subnormals are very slow."""
    points, least = grid.points.astype(float), least_exponent(grid.points)
    exponent = -((points - persistence * points[:, None]) ** 2) / (2 * process_noise)
    exponent -= exponent.max(axis=1, keepdims=True)
    matrix = np.where(exponent > least, np.exp(np.maximum(exponent, least)), 0)
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True), grid.precision)
