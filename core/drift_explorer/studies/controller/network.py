"""A Deep Sets network from features to the value of each action."""

import math
from functools import cache

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.studies.controller.actions import ACTIONS
from drift_explorer.studies.controller.features import SLOT_FEATURES, Features

WIDTH, HIDDEN = 32, 64


def initial_parameters(context: int, random: np.random.Generator) -> Floats:
    """All parameters as one vector, which the optimiser moves in a few operations."""
    parameters = np.zeros(sum(math.prod(shape) for shape in _shapes(context)), np.float32)
    matrices = _layers(parameters, context)[::2]
    for matrix in matrices:
        matrix[:] = random.normal(0, len(matrix) ** -0.5, matrix.shape)
    matrices[2][2 * WIDTH :] = 0  # context that training never varied then has no effect
    return parameters


def _shapes(context: int) -> list[tuple[int, ...]]:
    """The shape of each layer's matrix, and then of its bias."""
    layers = [
        (SLOT_FEATURES, WIDTH),
        (WIDTH, WIDTH),
        (2 * WIDTH + context, HIDDEN),
        (HIDDEN, len(ACTIONS)),
    ]
    shapes: list[tuple[int, ...]] = []
    for inputs, outputs in layers:
        shapes += [(inputs, outputs), (outputs,)]
    return shapes


def _layers(parameters: Floats, context: int) -> list[Floats]:
    """Views of each layer's matrix and bias."""
    return [parameters[place].reshape(shape) for place, shape in _places(context)]


@cache
def _places(context: int) -> list[tuple[slice, tuple[int, ...]]]:
    places, first = [], 0
    for shape in _shapes(context):
        places.append((slice(first, first + math.prod(shape)), shape))
        first += math.prod(shape)
    return places


def _forward(layers: list[Floats], seen: Features) -> list[Floats]:
    """The input of each layer, the slots' codes, and last the values: (states, actions)."""
    states, slots = seen.slots.shape[:2]
    flat = seen.slots.reshape(states * slots, -1)
    first = _layer(flat, layers[0], layers[1])
    codes = _layer(first, layers[2], layers[3])
    pooled = seen.pools @ codes.reshape(states, slots, -1)
    joined = np.concatenate([pooled.reshape(states, -1), seen.context], axis=1)
    hidden = _layer(joined, layers[4], layers[5])
    return [flat, first, codes, joined, hidden, hidden @ layers[6] + layers[7]]


def _layer(given: Floats, matrix: Floats, bias: Floats) -> Floats:
    output: Floats = given @ matrix
    output += bias
    np.tanh(output, out=output)
    return output


def _through_tanh(at_output: Floats, output: Floats) -> Floats:
    """The slope before a tanh, from the slope after it and the value that it gave."""
    slope: Floats = np.square(output)
    np.subtract(1, slope, out=slope)
    slope *= at_output
    return slope


def values(parameters: Floats, seen: Features) -> Floats:
    return _forward(_layers(parameters, seen.context.shape[1]), seen)[-1]


def choose(parameters: Floats, seen: Features) -> Integers:
    return np.asarray(values(parameters, seen).argmin(axis=1))


def gradient(parameters: Floats, seen: Features, targets: Floats) -> Floats:
    """The gradient of the mean squared error, as one vector like the parameters."""
    layers = _layers(parameters, seen.context.shape[1])
    flat, first, codes, joined, hidden, output = _forward(layers, seen)
    at_output = (output - targets) * (2 / targets.size)
    at_hidden = _through_tanh(at_output @ layers[6].T, hidden)
    at_pools = (at_hidden @ layers[4][: 2 * WIDTH].T).reshape(-1, 2, WIDTH)
    at_codes = _through_tanh((seen.pools.mT @ at_pools).reshape(codes.shape), codes)
    at_first = _through_tanh(at_codes @ layers[2].T.copy(), first)
    pairs = (flat, at_first), (first, at_codes), (joined, at_hidden), (hidden, at_output)
    ones = np.ones(len(flat), flat.dtype)  # a product with these is much quicker than a sum
    slopes = []
    for given, at in pairs:
        slopes += [(given.T @ at).ravel(), ones[: len(at)] @ at]
    return np.concatenate(slopes)
