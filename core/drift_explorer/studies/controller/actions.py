"""The six ways to take in an observation, from no work to much."""

from functools import cache, partial

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.controller import mixture
from drift_explorer.studies.controller.world import Dynamics, least_exponent, log_likelihood

ACTIONS = ("skip", "gaussian", "tempered-0.5", "tempered-0.75", "tempered-1", "branch")
SKIP, GAUSSIAN, BRANCH = 0, 1, 5
WORK = np.array([216, 216, 9_816, 9_816, 9_816, 19_416])  # a tariff, not a measurement
TRUST = {2: 0.5, 3: 0.75, 4: 1.0}  # β, the power of the likelihood
WINDOW = 0.7
REACH = 5  # of the nodes, in standard deviations
_CENTRES = {1: (0,), 3: (-1.5, 0, 1.5), 5: (-2, -1, 0, 1, 2)}


def outcomes(
    actions: list[int],
    predicted: Floats,
    step: Dynamics,
    observed: Floats,
    precision: type = np.float64,
) -> list[Floats]:
    """The belief after each of these actions. `precision` is that of the sums over nodes."""
    update = partial(_update_belief, step=step, observed=observed, precision=precision)
    beliefs = {SKIP: predicted}
    if GAUSSIAN in actions:
        (beliefs[GAUSSIAN],) = update(predicted, [1], nodes=48, branches=1)
    if tempered := {action: TRUST[action] for action in actions if action in TRUST}:
        three = mixture.merge_down(predicted, 3)
        updated = update(three, list(tempered.values()), nodes=48, branches=3)
        beliefs |= dict(zip(tempered, updated, strict=True))
    if BRANCH in actions:
        (beliefs[BRANCH],) = update(predicted, [1], nodes=96, branches=5)
    return [beliefs[action] for action in actions]


def _update_belief(
    belief: Floats,
    trusts: list[float],
    *,
    nodes: int,
    branches: int,
    step: Dynamics,
    observed: Floats,
    precision: type,
) -> list[Floats]:
    """Weigh nodes across each component, split it into branches, and merge those down again."""
    places, projection = _quadrature(nodes, branches, precision)
    live = belief[..., belief[:, 0].any(axis=0)]
    weight, mean, variance = (part[..., None] for part in mixture.parts(live))
    # (states, components, nodes)
    hidden = mean.astype(precision) + np.sqrt(variance).astype(precision) * places
    evidence = log_likelihood(step, observed, hidden.reshape(len(belief), -1)).reshape(hidden.shape)
    with np.errstate(divide="ignore"):
        prior = np.log(weight).astype(precision) - places**2 / 2

    def branched(trust: float) -> Floats:
        mass = prior + trust * evidence
        mass -= mass.max(axis=(1, 2), keepdims=True)
        np.exp(mass.clip(least_exponent(mass), 0, out=mass), out=mass)
        sums = (mass.reshape(-1, nodes) @ projection).reshape(*mass.shape[:2], -1).astype(float)
        total, first, second = np.split(sums, 3, axis=-1)  # each (states, components, branches)
        centre = first / total
        spread = np.maximum(second / total - centre**2, (2 * REACH / (nodes - 1)) ** 2 / 12)
        total = total / total.sum(axis=(1, 2), keepdims=True)
        split = np.stack([total, mean + np.sqrt(variance) * centre, variance * spread], axis=1)
        return split.reshape(len(belief), 3, -1)

    merged = mixture.merge_down(np.concatenate([branched(trust) for trust in trusts]), branches)
    return np.split(mixture.drop_negligible(merged), len(trusts))


@cache
def _quadrature(nodes: int, branches: int, precision: type) -> tuple[Floats, Floats]:
    """The nodes u, and the matrix that turns their masses into each branch's Σ1, Σu and Σu²."""
    places = np.linspace(-REACH, REACH, nodes)
    shares = np.exp(-((places[:, None] - _CENTRES[branches]) ** 2) / (2 * WINDOW**2))
    shares /= shares.sum(axis=1, keepdims=True)
    projection = np.hstack([shares * places[:, None] ** power for power in range(3)])
    return places.astype(precision), projection.astype(precision)
