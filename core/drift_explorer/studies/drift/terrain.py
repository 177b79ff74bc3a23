"""A landscape of bumps in the box [−1, 1], and how it moves."""

from typing import Any

import numpy as np

from drift_explorer.arrays import Floats, Integers


class Terrain:
    """`centres` is (bumps, dimensions, runs) and `heights` is (bumps, runs)."""

    def __init__(self, centres: Floats, heights: Floats, width: float) -> None:
        self._sharpness = 1 / (2 * width**2)
        # With ‖x − c‖² multiplied out, only x · c has both a plan axis and a bump axis.
        pull = 2 * self._sharpness * centres
        base = np.log(heights) - self._sharpness * _squared_length(centres)
        self._terms: dict[np.dtype[Any], tuple[Floats, Floats]] = {
            np.dtype(precision): (np.asarray(pull, precision), np.asarray(base, precision))
            for precision in (np.float32, np.float64)
        }

    def log_scores(self, plans: Floats) -> Floats:
        """Each score's log, which never underflows: (plans, dimensions, runs) → (plans, runs)."""
        pull, base = self._terms[plans.dtype]
        by_bump = np.einsum("bdr,pdr->bpr", pull, plans)
        by_bump += base[:, None]
        highest: Floats = by_bump.max(axis=0)
        highest -= self._sharpness * _squared_length(plans)
        return highest

    def log_scores_at_origin(self, precision: np.dtype[Any]) -> Floats:
        """What `log_scores` gives at the origin, where all its products vanish: (1, runs)."""
        _, base = self._terms[precision]
        highest: Floats = base.max(axis=0, keepdims=True)
        return highest

    def log_score(self, plan: Floats) -> Floats:
        """The log of one plan's score, in double precision: (dimensions, runs) → (runs,)."""
        only: Floats = self.log_scores(np.ascontiguousarray(plan, float)[None])[0]
        return only


def centres_after(centres: Floats, velocity: Floats, moves: int | Integers) -> Floats:
    """Where the bumps are after so many moves. A wall mirrors them, as often as it takes."""
    shifted = moves * velocity
    shifted += centres
    shifted -= 1
    laps = shifted * 0.25
    np.rint(laps, out=laps)
    laps *= 4
    shifted -= laps
    folded: Floats = np.subtract(1, np.abs(shifted, out=shifted), out=shifted)
    return folded


def headings(direction: str, centres: Floats, first_plan: Floats, at_random: Floats) -> Floats:
    """The unit vector along which each bump moves: (bumps, dimensions, runs)."""
    sign = {"favorable": 1, "adverse": -1}.get(direction)
    heading = sign * (first_plan - centres) if sign else at_random
    return heading / np.sqrt(_squared_length(heading))[:, None]


def _squared_length(vectors: Floats) -> Floats:
    """(count, dimensions, runs) → (count, runs)."""
    squares: Floats = np.einsum("cdr,cdr->cr", vectors, vectors)
    return squares
