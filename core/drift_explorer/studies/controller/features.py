"""What the controller sees: its own mixture, the step and the observation. Never the grid."""

from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.controller import mixture
from drift_explorer.studies.controller.decision import Branching
from drift_explorer.studies.controller.world import LINEAR, TANH, Dynamics, expected, slope

SLOT_FEATURES = 8


class Features(NamedTuple):
    slots: Floats  # (states, slots, 8)
    pools: Floats  # (states, 2, slots): by weight, and evenly over the live slots
    context: Floats  # (states, 12)


def features(predicted: Floats, step: Dynamics, observed: Floats) -> Features:
    weight, mean, variance = mixture.parts(predicted)
    centre, spread = mixture.moments(predicted)
    noise = step.noise[:, None]
    signal = slope(step, mean) ** 2 * variance / noise
    surprise = (observed[:, None] - expected(step, mean)) / np.sqrt(noise * (1 + signal))
    slots = [
        weight,
        np.log(weight + 1e-4) / 5,
        (mean - centre[:, None]) / 5,
        np.log(variance) / 2,
        np.sin(mean),
        np.cos(mean),
        np.log1p(signal),
        np.arcsinh(surprise),
    ]
    context = [
        np.abs(step.gain),
        np.abs(observed),
        step.frequency,
        step.shape == LINEAR,
        step.shape == TANH,
        np.log(step.noise / 0.1),
        np.log(step.process_noise / 0.1),
        10 * (1 - step.persistence),
        np.log(spread) / 2,
        -(weight * np.log(np.maximum(weight, 1e-300))).sum(axis=1),
        step.nearness,
        step.hazard,
    ]
    return Features(
        np.stack(slots, axis=-1, dtype=np.float32),
        np.stack([weight, (weight > 0) / mixture.SLOTS], axis=1, dtype=np.float32),
        np.stack(context, axis=-1, dtype=np.float32),
    )


def seen_in(decision: Branching) -> Features:
    return features(decision.predicted, decision.moment.step, decision.moment.observed)


def privileged_features(decision: Branching) -> Floats:
    """What only the positive control is told, from the exact belief: (states, 3 + basins)."""
    grid, exact = decision.grid, decision.moment.exact
    mean = exact @ grid.points
    variance = np.maximum(exact @ grid.points**2 - mean**2, 1e-6)
    divergence = grid.cross_entropy(exact, decision.predicted) - decision.moment.entropy
    shift = (mean - mixture.moments(decision.predicted)[0]) / 5
    columns = [shift, np.log(variance) / 2, np.log1p(divergence), grid.basins(exact)]
    return np.column_stack(columns).astype(np.float32)
