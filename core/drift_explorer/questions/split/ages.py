"""What a plan loses as it ages, and so what it costs to retrain less often."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from drift_explorer.evidence.lead import Lead, lead
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Cell, Estimate, Estimates, Series
from drift_explorer.stats.steps import serial_mean

OLDEST = 400  # rounds, the most points that a series has


def with_losses(cells: list[Cell], overall: Judgement, unpaired: bool) -> list[Cell]:
    """The cells, of which the last has the series by age, if any old plan was scored again."""
    by_age = _losses_by_age(overall.terms, unpaired)
    if not by_age:
        return cells
    ages = sorted(by_age)
    losses = [serial_mean(np.array(by_age[age])) for age in ages]
    if overall.selection:  # a winner's luck would count as the others' age
        losses = [Estimate(loss.value) for loss in losses]
    metrics = {
        "loss_by_age": _as_series(losses),
        "retraining_cost": _as_series(_retraining_costs(ages, losses)),
    }
    return [*cells[:-1], replace(cells[-1], series=Series("age", list(ages), metrics))]


def _losses_by_age(terms: Terms, unpaired: bool) -> dict[int, list[float]]:
    """An old plan's score minus the new plan's, in each round that has a new plan."""
    losses = defaultdict(list)
    born = {terms.rounds[0].plan: 0}  # the round in which each name first went live
    previous_born = 0
    # A re-score alone shows a greater age only of a plan that was kept, perhaps as it aged well.
    oldest = OLDEST if any(today.older for today in terms.later) else 1
    rounds = zip(terms.rounds, terms.later, terms.leads, strict=False)
    for number, (before, today, over_previous) in enumerate(rounds, 1):
        if today.rescore is today.score:
            continue
        if today.plan and today.plan != before.plan and today.plan in born:  # a rollback
            previous_born = born[today.plan]
            continue
        leads = {age: lead(today.score, old) for age, old in today.older.items() if age <= oldest}
        if today.rescore and not today.after_gap and number - previous_born <= oldest:
            leads[number - previous_born] = over_previous
        for age, compared in leads.items():
            losses[age].append(0.0 - _lead_value(compared, unpaired))
        born[today.plan] = previous_born = number
    return losses


def _lead_value(over_old: Lead, unpaired: bool) -> float:
    """A lead's size: the difference of the two means if they are unpaired."""
    if unpaired and over_old.new and over_old.old:
        return over_old.new.value - over_old.old.value
    return over_old.quantity.value


def _retraining_costs(ages: list[int], losses: list[Estimate]) -> list[Estimate]:
    """The mean loss over the ages from 0 to each, where all of those are known.

    The losses share their plans and periods, so their bounds are averaged as if they erred alike.
    """
    parts = np.array([(loss.value, loss.low, loss.high) for loss in losses], float)  # (ages, 3)
    means = parts.cumsum(axis=0) / (np.array(ages)[:, None] + 1)
    means[np.array(ages) != np.arange(1, len(ages) + 1)] = np.nan
    return [Estimate(*(None if np.isnan(part) else part for part in row)) for row in means.tolist()]


def _as_series(points: list[Estimate]) -> Estimates:
    return Estimates(
        [point.value for point in points],
        [point.low for point in points],
        [point.high for point in points],
    )
