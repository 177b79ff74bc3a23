"""`versus` on plans that are equal, and on their twins with one clear winner."""

from functools import partial

import numpy as np

from tests.proofs import instruments, runs
from tests.proofs.claims import Claim, Outcome, covers


def judged(scores, truths, **settings):
    """`scores` is (plans, items), and the first plan is the baseline."""
    plans, items = scores.shape
    table = {"plan": np.arange(plans).repeat(items), "score": scores.ravel()}
    if items > 1:
        table["item"] = np.tile(np.arange(items), plans)
    result = instruments.versus(table, **settings)
    gain = truths[int(result.input["winner"])] - truths[0]
    return Outcome(result.checks[0].held is True, covers(result.summary["best_gain"], gain))


def with_a_winner(plans, lead):
    truths = np.zeros(plans)
    truths[-1] = lead
    return truths


def graded(random, real, plans, items, lead):
    """Items differ in difficulty, and plans in how noisy they are."""
    truths = with_a_winner(plans, lead * real)
    noise = random.uniform(0.5, 1.5, (plans, 1)) * random.standard_normal((plans, items))
    return judged(truths[:, None] + random.standard_normal(items) + noise, truths)


def passed(random, real, plans, items, lead):
    truths = with_a_winner(plans, lead * real)
    chances = truths[:, None] + random.uniform(0.2, 0.7, items)
    return judged(1.0 * (random.random((plans, items)) < chances), truths)


def trials(random, real, plans, lead):
    truths = with_a_winner(plans, lead * real)
    return judged((truths + random.standard_normal(plans))[:, None], truths, noise=1)


def claims():
    # A clear winner leads by four standard errors among 2 plans, five among 20 and six among 200.
    for log, trial, error in (
        ("Graded items", partial(graded, items=200), 0.11),
        ("Items that pass or fail", partial(passed, items=400), 0.034),
        ("One number a plan", trials, 1.42),
    ):
        for plans, errors in ((2, 4), (20, 5), (200, 6)):
            own = partial(trial, plans=plans, lead=errors * error)
            yield Claim(log, f"{plans} plans", own, 0.9, 500 if plans > 100 else 1_000)
    for plans, folds in ((20, 5), (50, 3)):
        trial = partial(graded, plans=plans, items=folds, lead=6 if folds > 3 else 20)
        yield Claim("A few folds", f"{plans} plans, {folds} folds", trial, 0.9)
    yield from runs.claims()
