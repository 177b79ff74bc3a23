"""`track --against`, with its own order and units, but no process."""

import math
import random as chance
from functools import partial

import numpy as np

from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus import measure, plans
from drift_explorer.track import pairs
from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers


def compared(by_side, **settings):
    log = plans.of_runs(dict(zip(("old", "new"), by_side, strict=True)), "", LoggedMetric())
    return measure.result_of(instruments.request("versus", baseline="old", **settings), log)


def timed(count, slower, random, real):
    """The machine slows steadily and wanders, and the second of a pair finds a warm cache."""
    runs = 2 * count
    machine = 1 + 0.004 * np.arange(runs) + random.normal(0, 0.01, runs).cumsum()
    times = iter(machine + random.normal(0, 0.02, runs) - 0.01 * (np.arange(runs) % 2))
    by_side = [], []
    for order in pairs.balanced(count, 2, chance.Random(int(random.integers(2**32)))):
        for side in order:
            by_side[side].append(next(times) + slower * real * side)
    gain = compared(by_side, lower_is_better=True).summary["best_gain"]
    return Outcome(gain.low > 0 or gain.high < 0, covers(gain, slower * real))


def repeated(items, repeats, errors, random, real):
    """Each plan suits some items, and a repeat wavers a little. The twin gains so many errors."""
    gain = real * errors * math.sqrt(2 / items)
    scores = random.standard_normal((2, 1, items)) + random.normal(0, 0.3, (2, repeats, items))
    scores[1] += gain
    result = compared(scores.tolist())
    return Outcome(result.passed, covers(result.summary["best_gain"], gain))


def copied(items, random, real):
    """Ten repeats print one accuracy. Only --sample-size can tell. The twin gains 4 errors."""
    gain = real * 4 * math.sqrt(2 * 0.24 / items)
    by_side = [[rate] * 10 for rate in (random.binomial(items, [0.5, 0.5 + gain]) / items).tolist()]
    assert not compared(by_side).passed
    result = compared(by_side, sample_size=items)
    return Outcome(result.passed, covers(result.summary["best_gain"], gain))


def claims():
    for count, slower in ((5, 0.1), (10, 0.05), (30, 0.03)):
        trial = partial(timed, count, slower)
        yield Claim("Equal plans on a drifting machine", f"{count} pairs", trial, 0.9)
    # One repeat finds a gain of 3.4 errors nine times in ten.
    for items, repeats, errors, found in (
        (100, 10, 4, 0.9),
        (100, 30, 4, 0.9),
        (500, 2, 3.4, 0.67),
    ):
        trial = partial(repeated, items, repeats, errors)
        yield Claim("Items, repeated", f"{items} items, {repeats} times", trial, found, 500)
    for items in (200, 2_000):
        yield Claim("One accuracy, ten times", f"{items:,} items", partial(copied, items), 0.9)
