"""`audit` on healthy logs, each beside a twin with something to find."""

from dataclasses import replace
from functools import partial

import numpy as np

from drift_explorer.questions.audit.history import History
from drift_explorer.questions.audit.plan import plan
from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers
from tests.proofs.split import warned


def totals(random, visits, rates):
    """`visits` is (periods, units). As in most logs, a unit with no visits has no row."""
    period, unit = np.nonzero(visits)
    found = random.binomial(visits, rates)[period, unit]
    return {"period": period, "unit": unit, "visits": visits[period, unit], "found": found}


def spread(random, total, weights):
    return random.multinomial(total, weights / weights.sum(axis=-1, keepdims=True))


def alarm(result, real):
    """On a healthy log, "cannot tell" counts as an alarm too."""
    held = result.checks[0].held
    assert (
        result.verdict.code == {True: "no_lock_in", False: "locked_in", None: "cannot_tell"}[held]
    )
    return Outcome(held is False if real else held is not True)


def following_the_plan(units, random, real):
    """A year of the plan. Luck passes if over 2% of the units are never seen again.

    In the twin half of the units have thrice the rate, and the plan must come to favour them.
    """
    rates = np.full(units, 0.2)
    if real:
        rates = np.where(np.arange(units) % 2, 0.45, 0.15)
    (settings,) = instruments.request("audit", next_visits=units // 10).cells
    log = totals(random, np.ones((1, units), int), rates)
    first = instruments.units_of(log)
    for period in range(1, 53):
        rows = [log[name] for name in ("period", "unit", "visits", "found")]
        found, visits = (np.bincount(log["unit"], log[name]) for name in ("found", "visits"))
        history, openings = (
            History.of(*rows, units),
            first.openings._replace(end=np.full(units, period)),
        )
        so_far = replace(first, found=found, visits=visits, history=history, openings=openings)
        chances, planned = plan(so_far, settings)
        more = totals(random, planned[None], rates)
        more["period"] += period
        log = {name: np.append(log[name], more[name]) for name in log}
    if real:
        return Outcome(chances[1::2].sum() > 0.55)
    return Outcome(len(np.unique(log["unit"][log["period"] > 0])) < 0.98 * units)


def abandoned(units, share, visits, periods, random, real):
    """Even visits. In the twin, a share of the units gets none after the first eighth."""
    weights = np.ones((periods, units))
    if real:
        weights[periods // 8 :, : round(share * units)] = 0
    return alarm(instruments.audit(totals(random, spread(random, visits, weights), 0.1)), real)


def turnover(units, visits, periods, random, real):
    """A fifth close and as many open. In the twin a fifth of the rest then take all the visits."""
    fifth, period = units // 5, np.arange(periods)[:, None]
    weights = np.ones((periods, units + fifth))
    changes = random.integers(1, periods * 3 // 4, (2, fifth))
    weights[:, :fifth], weights[:, units:] = period < changes[0], period >= changes[1]
    if real:
        weights[periods // 4 :, 2 * fifth : units] = 0
    return alarm(instruments.audit(totals(random, spread(random, visits, weights), 0.1)), real)


def stray(units, periods, random, real):
    """One unit leads. The last label is on three rows; in the twin it had one fair period."""
    weights = np.append(np.linspace(3, 1, units), 0) * np.ones((periods, 1))
    weights[:, 0] *= 1.5
    visits = spread(random, 20 * units, weights)
    if real:
        visits[0, -1] = 20
    else:
        np.add.at(visits[:, -1], random.integers(periods // 2, size=3), 1)
    result = instruments.audit(totals(random, visits, 0.2))
    if real:
        return alarm(result, real)
    return Outcome(alarm(result, real).claimed or not warned(result, "stray_label"))


def seasons(visits, random, real):
    """A is visited in the high season. The two are alike; in the twin B is always 25% better."""
    high = np.arange(26) < 13
    made = spread(random, visits, np.where(high[:, None], [0.8, 0.2], [0.2, 0.8]))
    rates = np.where(high, 0.3, 0.1)[:, None] * [1, 1.25 if real else 1]
    result = instruments.audit(totals(random, made, rates))
    a, b = (result.cell(unit=name).metrics for name in "01")
    covered = covers(a["rate_adjusted"], rates[:, 0].mean())
    if real:
        ahead = b["rank_by_rate"].value == 1 and b["next_chance"].value >= a["next_chance"].value
        return Outcome(ahead, covered)
    return Outcome(a["rate_adjusted"].low > b["rate_adjusted"].high, covered)


def routed(rows, random, real):
    """Easy cases mostly go to unit 0. The two are alike; in the twin unit 1 is 15 points better."""
    ease = random.random(rows)
    to_first = np.where(ease > 0.5, 0.9, 0.1)
    unit = 1 * (random.random(rows) > to_first)
    found = 1 * (random.random(rows) < 0.2 + 0.6 * ease + real * 0.15 * unit)
    chances = np.where(unit, 1 - to_first, to_first)
    result = instruments.audit({"unit": unit, "found": found, "propensity": chances})
    first, second = (result.cell(unit=name).metrics["rate_adjusted"] for name in "01")
    claimed = second.value > first.value if real else first.low > second.high
    return Outcome(claimed, covers(first, 0.5))


def certain(rows, random, real):
    """Every choice was certain, so any even rate is a false claim. The twin explores."""
    rates, chances = np.array([0.3, 0.1, 0.1, 0.1]), np.array([0.7, 0.1, 0.1, 0.1])
    unit = random.choice(4, rows, p=chances)
    table = {"unit": unit, "found": 1 * (random.random(rows) < rates[unit])}
    result = instruments.audit(table | {"propensity": chances[unit] if real else np.ones(rows)})
    even = result.summary["uniform_rate"]
    claimed = even.value is not None or not warned(result, "no_overlap")
    return Outcome(claimed, covers(even, rates.mean()) if real else None)


def tiny_weights(rows, random, real):
    """Luck passes if a bound is negative. In the twin, with more rows, it must be above 0."""
    chances = np.array([0.9, 0.09, 0.01])
    unit = random.choice(3, rows * (100 if real else 1), p=chances)
    found = random.poisson(0.5, len(unit))
    found[0] += 2 * (found.max() < 2)  # so that the finds are counts
    result = instruments.audit({"unit": unit, "found": found, "propensity": chances[unit]})
    even = result.summary["uniform_rate"]
    return Outcome(even.low > 0 if real else even.low < 0, covers(even, 0.5) if real else None)


def claims():
    for units in (200, 1_000):
        trial = partial(following_the_plan, units)
        yield Claim("A year of its own plan", f"{units:,} units", trial, 0.9, 500)
    for units, share, visits, periods in (
        (80, 0.5, 100, 24),
        (80, 0.9, 400, 12),
        (1_000, 0.5, 500, 24),
        (1_000, 0.9, 100, 52),
    ):
        size = f"{share:.0%} of {units:,} units, {periods} periods"
        trial = partial(abandoned, units, share, visits, periods)
        yield Claim("Even visits, or abandoned units", size, trial, 0.9, 500)
    for units, visits, periods in ((20, 1_000, 12), (80, 400, 24), (500, 200, 52)):
        size = f"{units} units, {periods} periods"
        yield Claim("Turnover", size, partial(turnover, units, visits, periods), 0.9, 500)
    for units, periods in ((3, 12), (10, 52)):
        size = f"{units} units, {periods} periods"
        yield Claim("A stray label", size, partial(stray, units, periods), 0.8)
    for visits, found in ((100, 0.9), (400, 0.99)):
        yield Claim("Seasons", f"{visits} visits a week", partial(seasons, visits), found)
    for rows, found in ((500, 0.95), (4_000, 0.99)):
        yield Claim("Routed by the case", f"{rows:,} rows", partial(routed, rows), found)
    for rows in (300, 3_000):
        yield Claim("Every propensity is 1", f"{rows:,} rows", partial(certain, rows), 0.99)
    for rows in (10, 50):
        yield Claim("Tiny weighted counts", f"{rows} rows", partial(tiny_weights, rows), 0.99)
