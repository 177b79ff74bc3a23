"""`track --against`, with its own order and units, but no process."""

import math
import random as chance
from dataclasses import replace
from functools import partial
from itertools import count as endless
from itertools import islice

import numpy as np

from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus import measure, plans
from drift_explorer.track import pairs, settling
from drift_explorer.track.settling import Pair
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
    for order in pairs.balanced_orders(count, 2, chance.Random(int(random.integers(2**32)))):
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


def judge_for(**settings):
    request = instruments.request("versus", baseline="old", **settings)

    def judge(evidence):
        runs = {"old": evidence.old_runs, "new": evidence.new_runs}
        log = plans.of_runs(runs, "", LoggedMetric())
        log = replace(log, warnings=list(evidence.warnings), pairs_watched=evidence.watched)
        return measure.result_of(request, log)

    return judge


def settled(coming, judge, earlier=()):
    return settling.until_settled(iter(coming), earlier, judge, lambda result: None)


# The time of one run, whose mean is 1.
NOISES = {
    "normal": lambda random: random.normal(1, 0.02),
    "skewed": lambda random: 0.98 + random.lognormal(math.log(0.02) - 0.5, 1),
    "outliers": lambda random: (random.normal(1, 0.02) + 0.3 * (random.random() < 0.05)) / 1.015,
}


def timings(slower, noise, random):
    while True:
        yield Pair((1 + slower) * NOISES[noise](random), NOISES[noise](random))


def gated(most_pairs, noise, twin_slower, random, real):
    """One call with a tolerance of 5%, on code that is 5% slower. It claims the twin's answer."""
    slower = twin_slower if real else 0.05
    judge = judge_for(lower_is_better=True, tolerance="5%")
    result = judge(settled(islice(timings(slower, noise, random), most_pairs), judge).evidence)
    claimed = settling.answer_of(result) is (twin_slower < 0.05)
    return Outcome(claimed, covers(result.summary["best_gain"], slower))


def tried_again(tries, pairs_each, is_auto, random, real):
    """Calls until one passes, of code that is 5% slower. Its twin is no slower."""
    judge = judge_for(lower_is_better=True, tolerance="5%")
    coming, earlier = timings(0 if real else 0.05, "normal", random), []
    for _ in range(tries):
        fresh = list(islice(coming, pairs_each))
        if is_auto:
            stop = settled(fresh, judge, earlier)
        else:
            stop = settling.after_count(fresh, earlier, judge)
        if judge(stop.evidence).passed:
            return Outcome(True)
        earlier = stop.evidence.pairs
    return Outcome(False)


def flaky_items(items, most_pairs, random, real):
    """Each plan passes each item with a chance of its own. The twin's are higher by 4 errors."""
    gain = real * 4 * math.sqrt(0.1 / items)
    chances = random.uniform(0, 0.7, (2, items)) + np.array([[gain], [0]])
    coming = (
        Pair(*(random.random((2, items)) < chances).astype(float).tolist()) for _ in endless()
    )
    judge = judge_for()
    result = judge(settled(islice(coming, most_pairs), judge).evidence)
    return Outcome(result.passed, covers(result.summary["best_gain"], gain))


def claims_of_auto():
    for most_pairs, found in ((8, 0.5), (200, 0.99)):  # half within 8 pairs: that is the median
        trial = partial(gated, most_pairs, "normal", 0)
        yield Claim("Until settled: passes at the limit", f"up to {most_pairs} pairs", trial, found)
    for most_pairs, slower, found in ((6, 0.2, 0.9), (100, 0.07, 0.9)):
        size = f"up to {most_pairs} pairs, twin {slower:.0%} slower"
        trial = partial(gated, most_pairs, "normal", slower)
        yield Claim("Until settled: fails at the limit", size, trial, found, 500)
    for noise, most_pairs, found in (
        ("skewed", 8, 0.5),
        ("skewed", 100, 0.95),
        ("outliers", 100, 0.9),
    ):
        size, trial = f"{noise}, up to {most_pairs} pairs", partial(gated, most_pairs, noise, 0)
        yield Claim("Until settled: odd timings", size, trial, found, 500)
    for tries, pairs_each, is_auto, found in (
        (3, 5, False, 0.9),
        (30, 10, False, 0.99),
        (10, 10, True, 0.99),
    ):
        size = f"{tries} calls of {'auto, up to ' if is_auto else ''}{pairs_each} pairs"
        trial = partial(tried_again, tries, pairs_each, is_auto)
        yield Claim("Tried again at the limit", size, trial, found, 1_000 if tries < 10 else 500)
    for items, most_pairs, found in ((100, 4, 0.01), (100, 100, 0.8)):
        size, trial = (
            f"{items} items, up to {most_pairs} pairs",
            partial(flaky_items, items, most_pairs),
        )
        yield Claim("Until settled: flaky items", size, trial, found, 500)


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
    yield from claims_of_auto()
