"""How much of a gain is left once the luck of choosing it is taken out."""

import math
from statistics import NormalDist

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.stats.quantiles import normal, normal_tail

LOWEST_SCORE = -3.0  # so that one gain that barely passed cannot outweigh all the others
FARTHEST = 30.0  # standard errors; beyond this a normal tail is 0 in floating point


def search_reach(quantile: float, log_choices: float) -> float:
    """Standard errors that luck may reach, in the best of e^`log_choices` ways to choose.

    It bounds Bonferroni's quantile from above, and is `quantile` where there was no choice.
    """
    return math.sqrt(quantile**2 + 2 * log_choices)


def gate_floor(gains: Floats, errors: Floats, least: Floats, rounds: int, tail: float) -> float:
    """The lowest total that fits gains which were each logged only because they passed a gate.

    Arrays are (changes,). `least` is what a gain had to exceed, and `rounds` counts every try,
    passed or not. The answer is −∞ if the gains would pass a gate whatever the truth.
    """
    quantile, changes = normal(tail), len(gains)

    def ruled_out(total: float) -> bool:
        truth = total / changes
        return _score_beyond_gate((gains - truth) / errors, (least - truth) / errors) > quantile

    high = float(gains.sum())
    low = min(0.0, high) - 10 * float(errors.sum())
    if not ruled_out(low):
        return -math.inf
    for _ in range(30):
        middle = (low + high) / 2
        if ruled_out(middle):
            low = middle
        else:
            high = middle
    return min(low, _floor_of_best(gains, errors, rounds, quantile))


def _score_beyond_gate(scores: Floats, gates: Floats) -> float:
    """Stouffer's sum of each score's place among those that pass its gate: normal under luck.

    With the gate at 0, that place is Φ⁻¹(2Φ(z) − 1).
    """
    places = []
    for score, gate in zip(scores.tolist(), gates.tolist(), strict=True):
        if score > FARTHEST and gate < FARTHEST / 2:
            places.append(score)
        elif gate >= FARTHEST / 2:  # far out, the tail is exponential
            places.append(_normal_score(math.exp(-(score**2 - gate**2) / 2) * gate / score))
        else:
            places.append(_normal_score(normal_tail(score) / normal_tail(gate)))
    return math.fsum(places) / math.sqrt(len(places))


def _normal_score(tail: float) -> float:
    """The normal score that has this tail, or LOWEST_SCORE if that is higher."""
    return normal(min(max(tail, 1e-300), normal_tail(LOWEST_SCORE)))


def _floor_of_best(gains: Floats, errors: Floats, rounds: int, quantile: float) -> float:
    """The lowest total that fits the gains, were they the luckiest of all tries.

    That is the worst that a gate can do, as it may ask for more than a win.
    """
    changes = len(gains)
    if changes == rounds:
        return math.inf
    cut = normal(changes / rounds)
    density, share = NormalDist().pdf(cut), changes / rounds
    excess = density - cut * share  # the mean of (Z − cut)₊
    excess_variance = (1 + cut**2) * share - cut * density - excess**2
    luck = rounds * density + quantile * math.sqrt(rounds * excess_variance)
    return changes * float((np.sum(gains / errors) - luck) / np.sum(1 / errors))
