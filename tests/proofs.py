"""The instruments on known truth: how often intervals cover it and alarms fire. Run: make proofs"""

from functools import partial

import numpy as np

from drift_explorer.logs.audit.lock_in import History, lock_in
from drift_explorer.logs.split.curse import curse
from drift_explorer.logs.split.readings import Reading, Round
from drift_explorer.logs.split.terms import Terms
from drift_explorer.stats import allocation
from drift_explorer.stats.recovery import ratios
from drift_explorer.studies.inspection import model
from drift_explorer.studies.inspection.settings import EQUAL, InspectionSettings

SCORES, RESCORES = np.linspace(0.5, 0.7, 6), np.linspace(0.42, 0.62, 6)


def covers(found, truth):
    return found.low is not None and found.low <= truth <= found.high


def split_cover(term, kind, random):
    """Six rounds. Items differ in difficulty, which all readings share."""
    count = {"errors": 0, "scores": 30, "passes": 200}[kind]
    difficulty = random.uniform(-0.25, 0.25, count)

    def read(truth):
        if kind == "errors":
            return Reading(random.normal(truth, 0.02), 0.02)
        chance = truth + difficulty
        values = (
            random.normal(chance, 0.1)
            if kind == "scores"
            else 1.0 * (random.random(count) < chance)
        )
        return Reading.of_items(np.arange(count), values)

    rounds = [Round(index, read(SCORES[index]), read(RESCORES[index])) for index in range(6)]
    truth = {"learning": SCORES[1:] - RESCORES[1:], "environment": RESCORES[1:] - SCORES[:-1]}
    return covers(Terms.of(rounds).summed(term).estimate(), truth[term].sum())


def rate_cover(counts, random):
    rate = random.uniform(0.05, 0.3)
    found = random.poisson(300 * rate) if counts else random.binomial(300, rate)
    return covers(allocation.rates(found, 300, counts).estimate(), rate)


def uniform_rate_cover(random):
    """Twenty units; the best is chosen ten times as often as the worst."""
    rates, chances = np.linspace(0.05, 0.2, 20), np.linspace(1, 10, 20) / 110
    visits = random.multinomial(5_000, chances)
    found = random.binomial(visits, rates)
    return covers(
        allocation.under_even_visits(found, visits, chances, False).estimate(), rates.mean()
    )


def recovery_cover(groups, method, random):
    oracle_gain = random.gamma(8, 1, groups)
    gain = 0.6 * oracle_gain + random.normal(0, 2, groups)
    return covers(ratios(gain[None], oracle_gain[None], method, random).interval.estimate(), 0.6)


def curse_fires(fresh, random):
    """Twelve rounds, each of which deploys the best of 48 readings of pure noise."""

    def score():
        return Reading(random.normal() if fresh else random.normal(size=48).max())

    rounds = [
        Round(index, score(), Reading(random.normal()), Reading(random.normal()))
        for index in range(12)
    ]
    warning = curse(Terms.of(rounds), 1)
    return bool(warning and warning.code == "winners_curse")


def rate_of(trial, trials):
    random = np.random.default_rng(0)
    return float(np.mean([trial(random) for _ in range(trials)]))


def lock_in_rate(rule, trials):
    """Year-long logs of the inspection study, in two equal districts."""
    days = [
        (day.made, day.found) for day in model.days(InspectionSettings(rule=rule, rates=EQUAL), 0)
    ]
    made, found = np.array(days, float).transpose(1, 3, 0, 2)[:, :trials]  # (runs, days, districts)
    period, unit = np.indices(made.shape[1:]).reshape(2, -1)
    alarms = [
        lock_in(
            History.of(period, unit, visits.ravel(), 2),
            finds.sum(0),
            visits.sum(0),
            np.full(2, 0.5),
            False,
        ).doubted.any()
        for visits, finds in zip(made, found, strict=True)
    ]
    return float(np.mean(alarms))


COVERS = {
    "split, learning, 30 scored items": partial(split_cover, "learning", "scores"),
    "split, environment, 30 scored items": partial(split_cover, "environment", "scores"),
    "split, learning, 200 pass/fail items": partial(split_cover, "learning", "passes"),
    "split, environment, standard errors": partial(split_cover, "environment", "errors"),
    "audit, rate, 300 visits": partial(rate_cover, False),
    "audit, counts, 300 visits": partial(rate_cover, True),
    "audit, uniform_rate, 5,000 visits": uniform_rate_cover,
    "recovery, Fieller, 5 groups": partial(recovery_cover, 5, "analytic"),
    "recovery, Fieller, 35 groups": partial(recovery_cover, 35, "analytic"),
    "recovery, bootstrap, 100 groups": partial(recovery_cover, 100, "bootstrap"),
}

if __name__ == "__main__":
    others = {
        "recovery, bootstrap, 5 groups (not claimed)": partial(recovery_cover, 5, "bootstrap"),
        "recovery, bootstrap, 35 groups": partial(recovery_cover, 35, "bootstrap"),
        "winners_curse, best of noise": partial(curse_fires, False),
        "winners_curse, fresh readings": partial(curse_fires, True),
    }
    for name, trial in (COVERS | others).items():
        print(f"{rate_of(trial, 10_000):7.1%}  {name}")
    for rule in ("greedy", "per-visit", "uniform", "explore"):
        print(f"{lock_in_rate(rule, 2_000):7.1%}  no_lock_in fails, {rule}")
