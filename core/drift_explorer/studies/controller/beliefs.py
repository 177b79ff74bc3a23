"""The true belief and the controller's, in one rollout."""

from collections.abc import Sequence

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.result import Shape, Specimen
from drift_explorer.studies.controller.rollouts import Move

VISIBLE_MASS = 1e-4
KEPT_POINTS = 200


def densities(moves: Sequence[Move], index: int, most_points: int) -> list[Shape]:
    """For each step of one rollout: both beliefs, over the stretch where either has mass."""
    grid = moves[0].before.grid
    exact = np.stack([move.before.moment.exact[index] for move in moves])
    kept = grid.masses(np.stack([move.after.belief[index] for move in moves]))
    visible = np.flatnonzero(np.maximum(exact, kept).max(axis=0) > VISIBLE_MASS)
    shown = slice(visible[0], visible[-1] + 1, 1 + (visible[-1] - visible[0]) // most_points)

    def listed(values: Floats) -> list[float]:
        rounded: list[float] = values[shown].astype(float).round(4).tolist()
        return rounded

    return [
        {
            "at": listed(grid.points),
            "exact": listed(true * grid.per_unit),
            "mixture": listed(own * grid.per_unit),
        }
        for true, own in zip(exact, kept, strict=True)
    ]


def specimen(moves: Sequence[Move], mode_drop: Floats) -> Specimen:
    """The first rollout that ends with a mode lost, or else the first.

    `mode_drop` is (steps, rollouts).
    """
    index = int(mode_drop[-1].argmax())
    return Specimen(
        run=index,
        shows="mode_drop" if mode_drop[-1, index] else "",
        readings={"mode_drop": mode_drop[:, index].tolist()},
        shapes=densities(moves, index, KEPT_POINTS),
    )
