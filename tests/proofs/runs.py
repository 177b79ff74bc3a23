"""`versus` where runs, folds or errors are a source of noise too."""

import math
from functools import partial

import numpy as np

from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers


def outcome(table, gain, **settings):
    result = instruments.versus(table, **settings)
    covered = None if gain is None else covers(result.summary["best_gain"], gain)
    return Outcome(result.passed, covered)


def long_table(scores, runs_are_named=False):
    """`scores` is (plans, items, repeats). No two plans share a run."""
    plan, item, repeat = (each.ravel() for each in np.indices(scores.shape))
    table = {"plan": plan, "item": item, "score": 1.0 * scores.ravel()}
    return table | {"run": plan * scores.shape[2] + repeat} if runs_are_named else table


def seeds(items, random, real):
    """Each of five seeds moves the pass rate by 2 points. The twin gains 4 standard errors."""
    gain = real * 4 * math.sqrt(2 * (0.02**2 + 0.24 / items) / 5)
    chances = random.uniform(0.3, 0.6, (items, 1)) + random.normal(0, 0.02, (2, 1, 5))
    chances[1] += gain
    return outcome(long_table(random.random(chances.shape) < chances, True), gain)


def folds(count, random, real):
    """Nearest centroids on two sets of 5 features, in 5 cross-validations on 200 coin flips.

    In the twin, one feature of the second set tells of the coin.
    """
    coins = random.permutation(200) % 2
    features = random.standard_normal((2, 200, 5))
    features[1, :, 0] += real * 1.5 * coins
    scores = []
    for _ in range(5):
        for tested in random.permutation(200).reshape(count, -1):
            trained = ~np.isin(np.arange(200), tested)
            tails, heads = (features[:, trained & (coins == side)].mean(axis=1) for side in (0, 1))
            centred = features[:, tested] - (heads + tails)[:, None] / 2
            guesses = np.einsum("prf,pf->pr", centred, heads - tails) > 0
            scores.append((guesses == coins[tested]).mean(axis=1))
    return outcome(long_table(np.transpose(scores)[:, :, None]), None, folds=count)


def errs_at_random(share, random, real):
    """Either plan errs on this share of 1,000 items. The twin gains 3.4 standard errors."""
    gain = real * 3.4 * math.sqrt(2 * 0.21 / 1_000)
    chances = random.uniform(0.5, 0.8, (1_000, 1)) + np.array([0, gain])[:, None, None]
    scores = 1.0 * (random.random(chances.shape) < chances)
    scores[random.random(scores.shape) < share] = np.nan
    return outcome(long_table(scores), gain)


def errs_where_it_fails(items, random, real):
    """The new plan errs on 30% of the repeats that it would fail. So does its twin."""
    gain = real * 4 * math.sqrt(2 * 0.22 / (5 * items))
    chances = random.uniform(0.3, 0.7, (items, 1)) + np.array([0, gain])[:, None, None]
    scores = 1.0 * (random.random((2, items, 5)) < chances)
    scores[1][(scores[1] == 0) & (random.random((items, 5)) < 0.3)] = np.nan
    return outcome(long_table(scores), None)


def few_runs(runs, random, real):
    """`runs` has the number of each plan's. In the twin the last gains 3 deviations of a run."""
    plan = np.arange(len(runs)).repeat(runs)
    scores = random.standard_normal(len(plan)) + 3 * real * (plan == plan[-1])
    result = instruments.versus({"plan": plan, "score": scores})
    gain = 3 * real * (result.input["winner"] == str(plan[-1]))
    return Outcome(result.passed, covers(result.summary["best_gain"], gain))


def ranked(plans, random, real):
    """A plan leads by a hair, and in the twin by 7 standard errors. Does any get the star?

    The cover is how often that plan's best rank is 1.
    """
    scores = random.standard_normal((100, 1)) + random.standard_normal((plans, 100, 1))
    scores[-1] += 7 * math.sqrt(2 / 100) if real else 1e-6
    cells = instruments.versus(long_table(scores)).cells
    (best,) = (cell for cell in cells if cell.key["plan"] == str(plans - 1))
    is_starred = any(cell.metrics["rank_worst"].value == 1 for cell in cells)
    return Outcome(is_starred, best.metrics["rank_best"].value == 1)


def claims():
    for items in (1_000, 5_000):
        yield Claim("Five seeds", f"{items:,} items", partial(seeds, items), 0.87, 500)
    for count in (10, 5):
        yield Claim("Folds on coin flips", f"5 × {count} folds", partial(folds, count), 0.9, 500)
    for share, found in ((0.02, 0.79), (0.05, 0.73)):
        trial = partial(errs_at_random, share)
        yield Claim("Items err at random", f"{share:.0%} of 1,000", trial, found)
    for items in (100, 400):
        trial = partial(errs_where_it_fails, items)
        yield Claim("It errs where it would fail", f"{items} items, 5 times", trial, 0.9)
    yield Claim("Few runs", "10 against 1", partial(few_runs, [10, 1]), 0.68)
    yield Claim("Few runs", "10 plans, 2 each", partial(few_runs, [2] * 10), 0.4)
    for plans in (5, 50):
        yield Claim("A plan gets the star", f"{plans} plans", partial(ranked, plans), 0.9, 500)
