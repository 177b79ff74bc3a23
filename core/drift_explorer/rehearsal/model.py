"""The periods ahead. Each run draws its own true rates, and all rules face the same ones.

Arrays are (units, runs), unless they are said to be otherwise.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.engine.metrics import Metric, Readings
from drift_explorer.engine.streams import random_stream
from drift_explorer.questions.audit.prospects import Prospects, visits_by_kind
from drift_explorer.rehearsal.metrics import METRICS, pack_gains
from drift_explorer.rehearsal.outset import Outset
from drift_explorer.rehearsal.settings import RehearsalSettings
from drift_explorer.settings.code import Code
from drift_explorer.studies.inspection.model import misled
from drift_explorer.studies.inspection.own_rule import OwnRule
from drift_explorer.studies.inspection.rules import RULES, Record

IN_A_BLOCK = 8_000  # units × runs, so that a period's arrays stay in the cache
LARGEST_BLOCK = 500
MOST_POINTS = 52


class Period(NamedTuple):
    shares: Floats
    made: Integers
    found: Floats
    believed_rates: Floats  # the rates by the record, with this period in it


class KindOutcome(NamedTuple):
    """How one kind of case went under one rule."""

    found: Floats  # (periods, runs)
    found_today: Floats  # the same, under today's allocation
    findable: Floats  # (runs,): by always visiting the best unit
    shares: Floats  # of the visits of all periods
    errors: Floats  # of the record at the end
    unvisited: Flags  # in the later half of the periods
    is_misled: Flags  # (runs,)


def simulate(outset: Outset, settings: RehearsalSettings, block: int) -> Readings:
    """The readings of one block of runs, under one rule."""
    visits = visits_by_kind(outset.kinds, settings.next_visits)
    runs = block_size(outset, settings)
    kinds = [
        _play_kind(prospects, own_visits, settings, block, runs)
        for prospects, own_visits in zip(outset.kinds, visits, strict=True)
    ]
    at = np.array(times(settings))
    found = np.sum([kind.found for kind in kinds], axis=0).cumsum(axis=0)[at - 1]
    today = np.sum([kind.found_today for kind in kinds], axis=0).cumsum(axis=0)[at - 1]
    # A mean of each run's own share would be too high where today's finds are few.
    usual = np.dot(visits, [kind.yield_now.mean for kind in outset.kinds]) * at[:, None]
    one_find = min(kind.dispersion for kind in outset.kinds)
    readings: Readings = {
        "gain_over_current": (found - today) / usual,
        "gain": pack_gains((found - today) / today.clip(one_find)),
        "ahead": found > today,
        "found_total": found,
        "missed": np.sum([kind.findable for kind in kinds], axis=0) - found[-1],
        "rate_error": np.concatenate([kind.errors for kind in kinds]).mean(axis=0),
        "unvisited": np.concatenate([kind.unvisited for kind in kinds]).mean(axis=0),
        "mostly_worse": np.logical_or.reduce([kind.is_misled for kind in kinds]),
    }
    for label, kind, unit in outset.shown:
        readings[f"share_of_{label}"] = kinds[kind].shares[unit]
    return readings


def _play_kind(
    prospects: Prospects, visits: int, settings: RehearsalSettings, block: int, runs: int
) -> KindOutcome:
    def stream(name: str) -> np.random.Generator:
        return random_stream(settings.seed, f"{name} {prospects.kind}", block)

    rates = prospects.posterior.draw_rates(runs, stream("rates"))
    found: list[Floats] = []
    made: Floats = np.zeros_like(rates)
    unvisited = np.ones(rates.shape, bool)
    for period in _play_periods(
        prospects, rates, visits, settings, stream("visits"), stream("rule")
    ):
        found.append(period.found.sum(axis=0))
        made += period.made
        if len(found) > settings.days // 2:
            unvisited &= period.made == 0
    today = _found_today(prospects, rates, (settings.days, runs), visits, stream("today"))
    return KindOutcome(
        today if settings.rule == "current" else np.array(found),
        today,
        settings.days * visits * rates.max(axis=0),
        made / max(1, settings.days * visits),
        np.abs(period.believed_rates - rates),
        unvisited,
        misled(period.shares, rates),
    )


def _found_today(
    prospects: Prospects,
    rates: Floats,
    shape: tuple[int, int],
    visits: int,
    random: np.random.Generator,
) -> Floats:
    """(periods, runs): the finds of today's allocation, in these worlds."""
    rate: Floats = prospects.recent @ rates
    if routed := prospects.routed:
        rate = routed._replace(a=np.full(len(rate), routed.a)).draw_rates(random)
    return _draw_finds(prospects, np.full(shape, visits), rate, random)


def _play_periods(
    prospects: Prospects,
    rates: Floats,
    visits: int,
    settings: RehearsalSettings,
    luck: np.random.Generator,
    of_rule: np.random.Generator,
) -> Iterator[Period]:
    rule = _Rule(prospects, visits, settings, rates.shape[1], of_rule)
    for period in range(1, settings.days + 1):
        shares = rule.shares(period)
        made = _whole_visits(shares, visits, luck)
        found = _draw_finds(prospects, made, rates, luck)
        rule.learn(shares, made, found)
        yield Period(shares, made, found, rule.believed_rates)


def _whole_visits(shares: Floats, visits: int, random: np.random.Generator) -> Integers:
    """Each unit's share of the visits, rounded up or down at random, as `audit`'s plan is."""
    ends = np.floor(visits * shares.cumsum(axis=0) + random.random(shares.shape[1])).clip(0, visits)
    ends[-1] = visits
    made: Integers = np.diff(ends, axis=0, prepend=0).astype(np.int64)
    return made


def _draw_finds(
    prospects: Prospects, made: Integers, rates: Floats, random: np.random.Generator
) -> Floats:
    if prospects.counts:  # they vary as much as the log's do
        return prospects.dispersion * random.poisson(made * rates / prospects.dispersion)
    return 1.0 * random.binomial(made, rates.clip(0, 1))


class _Rule:
    """One rule, with the record that it goes by. That starts as the log's."""

    def __init__(
        self,
        prospects: Prospects,
        visits: int,
        settings: RehearsalSettings,
        runs: int,
        random: np.random.Generator,
    ) -> None:
        self._prospects, self._visits, self._settings = prospects, visits, settings
        self._random, posterior = random, prospects.posterior
        self._found = posterior.found[:, None].repeat(runs, axis=1)
        self._made = posterior.visits[:, None].repeat(runs, axis=1)
        self._skipped = prospects.skipped[:, None].repeat(runs, axis=1)
        # Each find, divided by the share under which it was made.
        self._weighted = self.believed_rates * posterior.visits.sum() * prospects.dispersion
        self._own = (
            OwnRule(settings.rule, settings.with_) if isinstance(settings.rule, Code) else None
        )

    @property
    def believed_rates(self) -> Floats:
        return self._prospects.posterior.prior.after(self._found, self._made).mean

    def shares(self, period: int) -> Floats:
        prospects, name = self._prospects, self._settings.rule
        if name == "current":
            return np.broadcast_to(prospects.recent[:, None], self._found.shape)
        if name in ("find", "learn", "thompson"):
            goal, floor = ("find", 0.0) if name == "thompson" else (name, self._settings.floor)
            least = prospects.least_shares(goal, floor, self._visits, self._skipped)
            return prospects.next_shares(goal, least, self._found, self._made)
        return (self._own or RULES[name])(self._record(period))

    def _record(self, period: int) -> Record:
        """The record as the study's rules take it.

        As in the study, each unit opens with one visit and one find, or else a usual reward.
        """
        prospects = self._prospects
        opening = float(prospects.posterior.prior.mean) if prospects.counts else 1.0
        found, made = (prospects.dispersion * part for part in (self._found, self._made))
        epsilon = self._settings.epsilon
        return Record(found + opening, made + 1, 0.0, self._weighted, period, epsilon, self._random)

    def learn(self, shares: Floats, made: Integers, found: Floats) -> None:
        self._found += found / self._prospects.dispersion
        self._made += made / self._prospects.dispersion
        self._skipped = made == 0
        if self._settings.rule == "reweighted":
            self._weighted += found / shares


def metrics(outset: Outset, settings: RehearsalSettings) -> list[Metric]:
    shares = (Metric(f"share_of_{label}", label, "", "percent") for label, *_ in outset.shown)
    return [*METRICS, *shares]


def times(settings: RehearsalSettings) -> list[int]:
    stride = math.ceil(settings.days / MOST_POINTS)
    return sorted({*range(stride, settings.days, stride), settings.days})


def block_size(outset: Outset, settings: RehearsalSettings) -> int:
    return min(LARGEST_BLOCK, max(2, IN_A_BLOCK // outset.units))


def block_seconds(outset: Outset, settings: RehearsalSettings) -> float:
    per_unit = 5e-7 if settings.rule in ("find", "thompson") else 1.5e-7
    return settings.days * outset.units * per_unit * block_size(outset, settings)
