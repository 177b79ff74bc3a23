"""`audit` on healthy logs, each beside a twin with something to find."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas

from drift_explorer.questions.audit.basis import Basis, prospects_of
from drift_explorer.questions.audit.plan import plan_of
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
    (settings,) = instruments.request("audit", goal="learn").cells
    log = totals(random, np.ones((1, units), int), rates)
    first = instruments.units_of(log)
    for period in range(1, 53):
        openings = first.openings._replace(end=np.full(units, period))
        so_far = replace(first, unit_of_row=log["unit"], openings=openings)
        so_far = so_far.with_outcomes(instruments.visit_log(log))
        basis = Basis(so_far.record.whole.plain, 0)  # these rates have no season, and never change
        plan = plan_of(so_far, basis, prospects_of(so_far, basis), units // 10, settings)
        more = totals(random, plan.visits[None], rates)
        more["period"] += period
        log = {name: np.append(log[name], more[name]) for name in log}
    if real:
        return Outcome(plan.chances[1::2].sum() > 0.55)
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


def exploring(units, periods, lead=0.9):
    """(periods, units): weights that give unit 0 its `lead`, and spread the rest evenly."""
    return np.tile([lead, *[(1 - lead) / (units - 1)] * (units - 1)], (periods, 1))


def no_pass(result, real):
    """For a log where "cannot tell" is as right as a failure."""
    return Outcome(result.checks[0].held is not True)


def leader_decays(units, visits, periods, random, real):
    """The leader's rate falls in the last quarter. The healthy log then moves to the next best."""
    rates = np.tile([0.6, 0.35, *[0.1] * (units - 2)], (periods, 1))
    weights, fall = exploring(units, periods), periods * 3 // 4
    rates[fall:, 0] = 0.05
    if not real:
        weights[fall:, [0, 1]] = weights[fall:, [1, 0]]
    return alarm(instruments.audit(totals(random, spread(random, visits, weights), rates)), real)


def worse_leader(units, visits, random, real):
    """Nobody is starved, and the leader is the best. In the twin another finds twice as much."""
    rates = np.array([0.2, 0.4 if real else 0.15, *[0.1] * (units - 2)])
    made = spread(random, visits, exploring(units, 20, 0.7))
    return alarm(instruments.audit(totals(random, made, rates)), real)


def equal_units(units, visits, random, real):
    """Uneven visits to units that are all alike. In the twin, one gets none in the later half."""
    weights = exploring(units, 24, 0.7)
    if real:
        weights[12:, -1] = 0
    made = spread(random, visits, weights)
    made[:12, -1] = made[:12, -1].clip(max=1)
    made[0, -1] = visits // units
    rates = np.append(np.full(units - 1, 0.2), 0.3 if real else 0.2)
    return alarm(instruments.audit(totals(random, made, rates)), real)


def few_dropped(units, visits, last, random, real):
    """Even visits of uneven volume to unlike units. The twin drops the best for `last` periods."""
    weights = random.gamma(10, size=(24, units))
    if real:
        weights[-last:, -1] = 0
    rates = np.linspace(0.05, 0.3, units)
    return alarm(instruments.audit(totals(random, spread(random, visits, weights), rates)), real)


def hard_cases(visits, random, real):
    """Unit 1 mostly gets the hard cases, and is worse at all. In the twin it is better at all."""
    period, kind, unit = np.indices((8, 2, 2)).reshape(3, -1)
    chances = np.array([[0.95, 0.05], [0.1, 0.9]])
    made = random.multinomial([visits, visits // 10], chances, (8, 2)).ravel()
    rates = np.array([[0.3, 0.7 if real else 0.2], [0.02, 0.04 if real else 0.01]])
    table = {"period": period, "unit": unit, "visits": made, "propensity": chances[kind, unit]}
    table["found"] = random.binomial(made, rates[kind, unit])
    return alarm(instruments.audit(table), real)


def referenced(sample, random, real):
    """A unit was dropped for its low rate. In the twin, a sample shows that it has risen."""
    made = np.tile([200, 0], (12, 1))
    made[0, 1] = 200
    sampled = totals(random, np.full((1, 2), sample), [0.2, 0.5 if real else 0.03])
    del sampled["period"]
    log = totals(random, made, [0.2, 0.03])
    return alarm(instruments.audit(log, reference=pandas.DataFrame(sampled)), real)


def visit_rows(made):
    """The period and the unit of each visit."""
    period, unit = np.indices(made.shape).reshape(2, -1).repeat(made.ravel(), axis=1)
    return {"period": period, "unit": unit}


def pending(units, visits, random, real):
    """Even visits, with no outcomes yet in the last half. In the twin those go to one unit."""
    weights = np.ones((12, units))
    if real:
        weights[6:, 1:] = 0
    table = visit_rows(spread(random, visits, weights))
    found = random.random(len(table["unit"])) < 0.3
    table["found"] = np.where(table["period"] < 6, found, np.nan)
    return alarm(instruments.audit(table), real)


def new_unit(units, tries, random, real):
    """A late label on a few rows is a slip. In the twin it finds nearly always."""
    made = spread(random, 30 * units, np.append(np.ones(units), 0) * np.ones((20, 1)))
    made[random.integers(1, 20), -1] = tries
    rates = np.append(np.full(units, 0.1), 0.95 if real else 0.1)
    return no_pass(instruments.audit(totals(random, made, rates)), real)


def graded(visits, scale, random, real):
    """Skewed rewards, where the two units are alike. In the twin the less visited gets double."""
    table = visit_rows(spread(random, visits, exploring(2, 20)))
    means = np.array([1, 2 if real else 1])[table["unit"]]
    return alarm(instruments.audit(table | {"found": scale * random.gamma(2, means / 2)}), real)


def idle_periods(units, visits, random, real):
    """Weekends have rows of no visits. In the twin, one unit has all visits after the first day."""
    weights = exploring(units, 28, 1 / units)
    if real:
        weights[1:, 1:] = 0
    made = spread(random, visits, weights) * (np.arange(28) % 7 < 5)[:, None]
    period, unit = np.indices(made.shape).reshape(2, -1)
    found = random.binomial(made, np.linspace(0.1, 0.2, units)).ravel()
    table = {"period": period, "unit": unit, "visits": made.ravel(), "found": found}
    return alarm(instruments.audit(table), real)


def lock_ins():
    """Each kind of lock-in, with the arguments of its trial at each size."""
    yield (
        "The leader decays",
        leader_decays,
        {
            "2 units, 40 periods": (2, 200, 40),
            "8 units, 12 periods": (8, 2_000, 12),
        },
    )
    yield "The leader is worse", worse_leader, {"2 units": (2, 100), "10 units": (10, 500)}
    yield "Uneven visits to like units", equal_units, {"3 units": (3, 60), "20 units": (20, 600)}
    yield (
        "The best unit is dropped",
        few_dropped,
        {
            "of 10 units, for 22 of 24 periods": (10, 200, 22),
            "of 50 units, for 4 of 24 periods": (50, 1_000, 4),
        },
    )
    yield (
        "Better by the propensities",
        hard_cases,
        {
            "330 visits a period": (300,),
            "3,300 visits a period": (3_000,),
        },
    )
    yield (
        "Better by the reference",
        referenced,
        {
            "a sample of 200": (100,),
            "a sample of 2,000": (1_000,),
        },
    )
    yield "Pending outcomes", pending, {"3 units": (3, 30), "20 units": (20, 200)}
    yield "A good new unit, or a slip", new_unit, {"4 visits": (2, 4), "6 visits": (10, 6)}
    yield (
        "Graded rewards",
        graded,
        {
            "50 visits a period, near 0.1": (50, 0.1),
            "200 visits a period, near 1,000": (200, 1_000),
        },
    )
    yield "Rows of no visits", idle_periods, {"2 units": (2, 20), "10 units": (10, 100)}


def claims():
    for log, trial, sizes in lock_ins():
        for size, arguments in sizes.items():
            yield Claim(log, size, partial(trial, *arguments), 0.95, 500)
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
