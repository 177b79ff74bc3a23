"""Ordinary logs: intervals must cover neither too seldom nor too often, and alarms fire."""

from functools import partial

import numpy as np

from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.questions.split.rounds import LoggedRound
from drift_explorer.questions.split.terms import Terms
from drift_explorer.stats import adjusted, allocation
from drift_explorer.stats.recovery import ratios
from drift_explorer.studies.inspection import model
from drift_explorer.studies.inspection.settings import EQUAL, InspectionSettings
from tests.proofs import instruments
from tests.proofs.claims import covers

SCORES, RESCORES = np.linspace(0.5, 0.7, 6), np.linspace(0.42, 0.62, 6)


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
        return Reading.of(Scores(1.0 * values, np.arange(count)))

    rounds = [LoggedRound(index, read(SCORES[index]), read(RESCORES[index])) for index in range(6)]
    truth = {"learning": SCORES[1:] - RESCORES[1:], "environment": RESCORES[1:] - SCORES[:-1]}
    return covers(estimate_of(Terms.of(rounds).totals[term]), truth[term].sum())


def rate_cover(counts, random):
    rate = random.uniform(0.05, 0.3)
    found = random.poisson(300 * rate) if counts else random.binomial(300, rate)
    return covers(allocation.rate_intervals(found, 300, counts).estimate(), rate)


def uniform_rate_cover(random):
    """Twenty units; the best is chosen ten times as often as the worst."""
    rates, chances = np.linspace(0.05, 0.2, 20), np.linspace(1, 10, 20) / 110
    visits = random.multinomial(5_000, chances)
    found = random.binomial(visits, rates)
    rate, size = adjusted.weighted_rates(
        adjusted.weighted_sums(np.zeros(20, int), found, visits, chances, 1), False
    )
    return covers(allocation.rate_intervals(rate * size, size, False).estimate(), rates.mean())


def recovery_cover(groups, method, random):
    oracle_gain = random.gamma(8, 1, groups)
    gain = 0.6 * oracle_gain + random.normal(0, 2, groups)
    return covers(ratios(gain[None], oracle_gain[None], method, random).interval.estimate(), 0.6)


def curse_fires(fresh, random):
    """Twelve rounds, each of which deploys the best of 48 readings of pure noise."""
    score = random.normal(size=(12, 1 if fresh else 48)).max(axis=1)
    rescore, frozen = random.normal(size=(2, 12))
    table = {"round": np.arange(12), "score": score, "rescore": rescore, "frozen": frozen}
    return instruments.split(table).verdict.code == "winners_curse"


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
        instruments.units_of(
            {"period": period, "unit": unit, "visits": visits.ravel(), "found": finds.ravel()}
        ).lock_in.wronged.any()
        for visits, finds in zip(made, found, strict=True)
    ]
    return float(np.mean(alarms))


COVERS = {
    "split, learning, 30 scored items": partial(split_cover, "learning", "scores"),
    "split, world, 30 scored items": partial(split_cover, "environment", "scores"),
    "split, learning, 200 pass/fail items": partial(split_cover, "learning", "passes"),
    "split, world, standard errors": partial(split_cover, "environment", "errors"),
    "audit, rate, 300 visits": partial(rate_cover, False),
    "audit, counts, 300 visits": partial(rate_cover, True),
    "audit, uniform_rate, 5,000 visits": uniform_rate_cover,
    "recovery, Fieller, 5 groups": partial(recovery_cover, 5, "analytic"),
    "recovery, Fieller, 35 groups": partial(recovery_cover, 35, "analytic"),
    "recovery, bootstrap, 100 groups": partial(recovery_cover, 100, "bootstrap"),
}

ALARMS = {
    "winners_curse, the best of 48 readings of noise": (
        partial(rate_of, partial(curse_fires, False)),
        0.9,
        1,
    ),
    "winners_curse, fresh readings": (partial(rate_of, partial(curse_fires, True)), 0, 0.05),
    "no_lock_in fails, a year of greedy": (partial(lock_in_rate, "greedy"), 0.9, 1),
    "no_lock_in fails, per-visit": (partial(lock_in_rate, "per-visit"), 0, 0.05),
    "no_lock_in fails, even visits": (partial(lock_in_rate, "uniform"), 0, 0.05),
}
# Each is a function of the number of trials, and the least and the most that it may give.
RATES = {f"Cover: {name}": (partial(rate_of, trial), 0.93, 0.97) for name, trial in COVERS.items()}
RATES |= ALARMS
