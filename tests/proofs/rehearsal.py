"""`audit`'s plans and their rehearsal, against a plain loop that follows them in the true world."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from drift_explorer.engine.blocks import BlockWork
from drift_explorer.engine.loop import finish
from drift_explorer.engine.workers import InProcess
from drift_explorer.questions.audit.plan import plans_by_kind
from drift_explorer.rehearsal.findings import gain_range
from drift_explorer.rehearsal.reading import outset_of
from drift_explorer.rehearsal.study import SUBJECT, simulation
from drift_explorer.stats.adjusted import EquivalentSample
from drift_explorer.stats.allocation import draw_visits
from drift_explorer.stats.posterior import Posterior
from tests.proofs import instruments
from tests.proofs.audit import alarm, exploring, spread, totals
from tests.proofs.claims import Claim, Outcome, covers


def extended(log, random, visits, rates):
    """The log, with one more period of these visits."""
    more = totals(random, visits[None], rates)
    more["period"] += log["period"].max() + 1
    return {name: np.append(log[name], more[name]) for name in log}


def even_start(random, rates, visits):
    return totals(random, np.full((1, len(rates)), max(1, visits // len(rates))), rates)


def greedy_period(log, random, rates, visits):
    """All visits go to the unit with the most finds."""
    finds = np.bincount(log["unit"], log["found"], len(rates))
    leader = np.argmax(finds + random.random(len(rates)) / 2)
    return extended(log, random, visits * (np.arange(len(rates)) == leader), rates)


def planned_period(log, random, rates, visits, goal):
    units = instruments.units_of(log)
    (plan,) = plans_by_kind(
        [units], instruments.request("audit", next_visits=visits, goal=goal).cells[0]
    )
    assert units.names == [str(unit) for unit in range(len(rates))]
    return extended(log, random, plan.visits, rates)


def like_districts(random, units):
    return random.beta(3, 21, units)


def a_few_hot_spots(random, units):
    """Nothing like a Beta: a fifth of the units have five times the rate."""
    return np.where(np.arange(units) % 5 == 4, 0.25, 0.05) * random.uniform(0.9, 1.1, units)


@cache
def only_find(visits, periods):
    given = {"from_log": "log.csv", "days": periods, "next_visits": visits, "runs": 200}
    return SUBJECT.request(given).for_one_cell({"rule": "find"})


def rehearsed(outset, visits, periods, seed):
    """The Result for the rule `find`, as `inspection --from` gives it."""
    request = only_find(visits, periods).with_settings(seed=seed)
    return finish(BlockWork(simulation(outset), request, None), InProcess())


def found_by_the_plan(log, prospects, random, rates, visits, periods):
    """The finds of the next periods, with the prior fitted anew and a plan drawn for each."""
    found, made = (np.bincount(log["unit"], log[name]) for name in ("found", "visits"))
    for _ in range(periods):
        planned = draw_visits(prospects.planned_shares("find", None, visits), visits, random)
        found, made = found + random.binomial(planned, rates), made + planned
        posterior = Posterior.of(EquivalentSample(found / made, made), counts=False)
        prospects = replace(prospects, posterior=posterior, skipped=planned == 0)
    return found.sum() - log["found"].sum()


def rehearsal(world, units, visits, periods, by_habit, random, real):
    """A log that has locked in: on the unit with the most early finds, or by habit on any.

    Luck passes if `find` is said to gain where all units are alike. In the twin they differ.
    Either way, the range must hold the gain that comes when the plan is followed.
    """
    rates = world(random, units) if real else np.full(units, 0.125)
    log = even_start(random, rates, 8 * visits if by_habit else visits)
    favourite = visits * (np.arange(units) == random.integers(units))
    for _ in range(periods):
        if by_habit:
            log = extended(log, random, favourite, rates)
        else:
            log = greedy_period(log, random, rates, visits)
    leader = log["unit"][-1]
    if real and instruments.audit(log).checks[0].held is not False:
        return rehearsal(world, units, visits, periods, by_habit, random, real)
    outset = outset_of([instruments.units_of(log)])
    result = rehearsed(outset, visits, periods, int(random.integers(10**9)))
    as_today = max(1, random.binomial(periods * visits, rates[leader]))
    gain = found_by_the_plan(log, *outset.kinds, random, rates, visits, periods) / as_today - 1
    found = gain_range(result.cells[0].estimate)
    return Outcome(result.verdict.code == "finds_more", covers(found, gain))


def following(goal, world, units, visits, random, real):
    """The plan, for 4 to 20 periods, and then an audit. The twin follows the most finds."""
    rates = world(random, units)
    log = even_start(random, rates, visits)
    for _ in range(random.integers(4, 21)):
        if real:
            log = greedy_period(log, random, rates, visits)
        else:
            log = planned_period(log, random, rates, visits, goal)
    return alarm(instruments.audit(log), real)


def priced(units, visits, random, real):
    """Even visits to like units, where a change gains nothing. In the twin the rates differ."""
    rates = like_districts(random, units) if real else np.full(units, 0.125)
    result = instruments.audit(totals(random, spread(random, visits, np.ones((12, units))), rates))
    chances = [result.cell(unit=str(unit)).metrics["next_chance"].value for unit in range(units)]
    covered = covers(result.summary["yield_planned"], np.dot(chances, rates))
    return Outcome(not result.verdict.next.startswith("Carry on"), covered)


def by_kind(kinds, random, real):
    """Uneven visits to like units. In the twin, for one kind a little-used unit finds double."""
    parts = []
    for kind in range(kinds):
        rates = np.array([0.2, 0.4 if real and not kind else 0.2, 0.2])
        part = totals(random, spread(random, 200, exploring(3, 12, 0.7)), rates)
        parts.append(part | {"by": np.full(len(part["unit"]), kind)})
    table = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return alarm(instruments.audit(table, by="by"), real)


def claims():
    for size, arguments, found in (
        (
            "10 units, 8 periods, by habit, a few hot spots",
            (a_few_hot_spots, 10, 50, 8, True),
            0.6,
        ),
        # With five visits to each other unit, a gain is seldom sure. This row is for the cover.
        ("40 units, 26 periods, on the most finds", (like_districts, 40, 200, 26, False), 0.01),
    ):
        yield Claim("A locked-in log, rehearsed", size, partial(rehearsal, *arguments), found, 500)
    for goal in ("find", "learn"):
        for size, arguments in (
            ("10 units, 15 visits, a few hot spots", (a_few_hot_spots, 10, 15)),
            ("40 units, 200 visits", (like_districts, 40, 200)),
        ):
            trial = partial(following, goal, *arguments)
            yield Claim(f"Following the plan to {goal}", size, trial, 0.9, 500)
    for units, visits in ((5, 500), (40, 400)):
        size = f"{units} units, {visits} visits"
        yield Claim("Carry on, or the plan", size, partial(priced, units, visits), 0.9, 500)
    for kinds in (2, 12):
        yield Claim("Each kind of case", f"{kinds} kinds", partial(by_kind, kinds), 0.9, 500)
