"""`recovery` on policies that do nothing, each beside a twin that does something."""

import math
from functools import partial

import numpy as np

from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers

ROUTER = {"actions": "weak,strong", "chosen": "chosen", "baseline": "weak"}


def costs(random, gains):
    """The oracle saves about 4 in each row, and the policy `gains`, give or take 1."""
    baseline = random.normal(20, 3, len(gains))
    policy, oracle = baseline - random.normal(gains), baseline - random.gamma(16, 0.25, len(gains))
    return {"baseline": baseline, "policy": policy, "oracle": oracle}


def segments(count, random, real):
    """The policy does nothing. In the twin it harms one segment by five standard errors."""
    by = np.arange(count).repeat(40)
    gains = np.where(real & (by == 0), -5 / math.sqrt(40), 0)
    result = instruments.recovery(costs(random, gains) | {"by": by})
    truths = (gains[40 * int(cell.key["by"])] / 4 for cell in result.cells)
    joint = (cell.metrics["recovery_joint"] for cell in result.cells)
    return Outcome(result.verdict.code == "harmful", all(map(covers, joint, truths)))


def rare_timeouts(rows, random, real):
    """One row in `rows` times out, which makes the policy harmful. No method can see the unseen.

    So luck passes only if the log says "it helps" and that such timeouts could not erase the gain.
    """
    timeout = 1.5 * rows
    gains = 1 - np.where(random.random(rows) < 1 / rows, 0 if real else timeout, 0)
    result = instruments.recovery(costs(random, gains))
    found = result.cells[0].metrics
    helps = result.verdict.code == "useful"
    if real:
        return Outcome(helps)
    owned_up = (
        found["hidden_rate"].value >= 1 / rows and (found["break_even"].value or 0) <= timeout
    )
    return Outcome(helps and not (owned_up and "erase the gain" in result.verdict.text))


def router(rows, random, real):
    """A coin picks the strong model 60% of the time. The twin mostly picks it for hard rows."""
    hard = random.random(rows) < 0.5
    to_strong = np.where(hard, 0.9, 0.3) if real else 0.6
    chosen = np.where(random.random(rows) < to_strong, "strong", "weak")
    table = {"weak": 1.0 * hard, "strong": np.full(rows, 0.1), "chosen": chosen}
    result = instruments.recovery(table, **ROUTER)
    covered = covers(result.cells[0].metrics["gain_over_mix"], 0.15 if real else 0)
    return Outcome(result.verdict.code == "useful", covered)


def no_oracle(rows, random, real):
    """Two models that each fail some rows. In the twin the policy fails fewer."""
    fails = 0.5 - (2.5 / math.sqrt(rows) if real else 0)
    baseline, policy = 1.0 * (random.random((2, rows)) < [[0.5], [fails]])
    result = instruments.recovery({"baseline": baseline, "policy": policy})
    truth = (0.5 - fails) / (0.5 * (1 - fails))
    covered = covers(result.cells[0].metrics["recovery"], truth)
    return Outcome(result.verdict.code == "useful", covered)


def few_wins(rows, sizes, random, real):
    """The oracle gains in 3% of the rows, and the policy wins 80% of those: just not enough.

    The twin wins 99%. It has about 30 rows at stake, since six could never show that.
    """
    at_stake = random.random(rows) < (30 / rows if real else 0.03)
    stakes = at_stake * (random.exponential(size=rows) if sizes == "uneven" else 1.0)
    share = 0.99 if real else 0.8
    policy = np.where(random.random(rows) < share, 0, stakes)
    table = {"baseline": stakes, "policy": policy, "oracle": np.zeros(rows)}
    result = instruments.recovery(table, promote_at=0.8)
    found = result.cells[0].metrics["recovery"]
    return Outcome(result.passed, None if found.low is None else covers(found, share))


def claims():
    for count in (10, 50):
        trial = partial(segments, count)
        yield Claim("The worst segment", f"{count} segments", trial, 0.85, 500)
    for rows in (50, 200):
        yield Claim("Rare timeouts", f"{rows} rows", partial(rare_timeouts, rows), 0.99)
    for rows in (60, 500):
        yield Claim("A coin for a router", f"{rows} rows", partial(router, rows), 0.95)
    for rows in (60, 500):
        yield Claim("No oracle column", f"{rows} rows", partial(no_oracle, rows), 0.9)
    for rows, sizes, found in ((200, "even", 0.8), (1_000, "even", 0.8), (1_000, "uneven", 0.4)):
        trial = partial(few_wins, rows, sizes)
        yield Claim("Few wins", f"{rows:,} rows, {sizes} stakes", trial, found)
