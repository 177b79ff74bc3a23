"""`track --time --against` on a machine that drifts. Its own order and units, with no process."""

import random as chance
from functools import partial

import numpy as np

from drift_explorer.questions.versus import measure, plans
from drift_explorer.track import pairs
from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers


def timed(count, slower, random, real):
    """The machine slows steadily and wanders, and the second of a pair finds a warm cache."""
    runs = 2 * count
    machine = 1 + 0.004 * np.arange(runs) + random.normal(0, 0.01, runs).cumsum()
    times = iter(machine + random.normal(0, 0.02, runs) - 0.01 * (np.arange(runs) % 2))
    by_side = [], []
    for order in pairs.balanced(count, 2, chance.Random(int(random.integers(2**32)))):
        for side in order:
            by_side[side].append(next(times) + slower * real * side)
    scores = dict(zip(("old", "new"), pairs.as_readings(by_side, ""), strict=True))
    request = instruments.request("versus", lower_is_better=True)
    gain = measure.judged(request, plans.of_scores(scores, "")).summary["best_gain"]
    return Outcome(gain.low > 0 or gain.high < 0, covers(gain, slower * real))


def claims():
    for count, slower in ((5, 0.1), (10, 0.05), (30, 0.03)):
        trial = partial(timed, count, slower)
        yield Claim("Equal plans on a drifting machine", f"{count} pairs", trial, 0.9)
