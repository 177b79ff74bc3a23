"""The rates that a plan rests on: those that speak best of the next period."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, sums_by
from drift_explorer.questions.audit.dispersion import BEYOND_LUCK
from drift_explorer.questions.audit.history import History
from drift_explorer.questions.audit.lock_in import FEWEST_PERIODS
from drift_explorer.questions.audit.prospects import Prospects
from drift_explorer.questions.audit.units import LATELY, Units
from drift_explorer.questions.audit.windows import LUCK, SHORTEST, window_lengths
from drift_explorer.stats.adjusted import EquivalentSample, fitted_finds, mean_rate
from drift_explorer.stats.allocation import divergence
from drift_explorer.stats.posterior import Belief, Posterior

USUAL_PLAN = 100  # visits, where the log has no periods


class Basis(NamedTuple):
    rates: EquivalentSample
    first: int  # the periods before it are left out, as rates have changed since


def basis_of(units: Units) -> Basis:
    """The rates for a plan: the log's since they last changed, with those of the reference."""
    basis = _basis_of_log(units)
    for gap in units.lock_in.gaps[:1] if units.lock_in else ():
        # The plan must not rest on a record that the check has just found to be out of date.
        better, favoured = (
            mean_rate(basis.rates, weights).rate[0]
            for weights in (1.0 * gap.better, gap.window.visits * gap.window.over)
        )
        if not better > favoured and not gap.by_reference:
            basis = Basis(gap.rates, gap.window.first)
    if units.reference_sample is None:
        return basis
    return basis._replace(rates=_with_reference(basis.rates, units.reference_sample, units))


def _basis_of_log(units: Units) -> Basis:
    """The rates since the units last changed their standing, adjusted as far as the log allows."""
    if not units.history:
        return Basis(units.comparable, 0)
    first, trust = _steady_stretch(units.history, len(units.names), units.dispersion)
    if units.is_routed:
        return Basis(units.record.since(first).comparable, first)
    record = units.record
    if record.is_weighted:
        record = replace(record, log=replace(units.log, chances=None))
    rates = record.since(first) if first else record.whole
    plain, adjusted = np.array(rates.plain), np.array(rates.comparable)
    return Basis(EquivalentSample(*plain + trust * (adjusted - plain)), first)


def _steady_stretch(history: History, units: int, dispersion: float) -> tuple[int, float]:
    """The period since which the units have kept their standing, and its `_trust_in_seasons`."""
    first = 0
    while True:
        pairs = history.since(first)
        pairs = pairs.only(pairs.scored > 0)
        fitted = fitted_finds(pairs.period, pairs.unit, pairs.found, pairs.scored, units)
        change = _change_point(pairs, fitted, units, dispersion)
        if change is None:
            return first, _trust_in_seasons(pairs, fitted, units, dispersion)
        first += change


def _change_point(pairs: History, fitted: Floats, units: int, dispersion: float) -> int | None:
    """The period at which some unit's finds most clearly part from its level, if any do."""
    if pairs.periods < FEWEST_PERIODS:
        return None

    def misfit(weights: Floats) -> Floats:
        found, due = (sums_by(pairs.unit, weights * part, units) for part in (pairs.found, fitted))
        return divergence(found, due, counts=True) / dispersion

    strengths = {}
    for length in window_lengths(pairs.periods):
        late = 1.0 * (pairs.period >= pairs.periods - length)
        strengths[pairs.periods - length] = (misfit(late) + misfit(1 - late)).max()
    likeliest = max(strengths, key=lambda period: strengths[period])
    return likeliest if strengths[likeliest] > math.log(units * len(strengths) / LUCK) else None


def _trust_in_seasons(pairs: History, fitted: Floats, units: int, dispersion: float) -> float:
    """How far to go from the plain rates to those within periods: from 0 to 1.

    That weighs the seasons' size against the error of taking them out. The error is large in a
    locked-in log, whose leader met the others only in the few periods in which it had its luck.
    """
    found, scored = (sums_by(pairs.unit, part, units) for part in (pairs.found, pairs.scored))
    plain = found[pairs.unit] / scored[pairs.unit] * pairs.scored
    has_finds = pairs.found > 0
    deviance = (
        2 * pairs.found[has_finds] @ np.log(fitted[has_finds] / plain[has_finds]) / dispersion
    )
    degrees = len(np.unique(pairs.period)) - 1
    if not degrees or deviance <= degrees + BEYOND_LUCK * math.sqrt(2 * degrees):
        return 0.0
    seasons = (deviance - degrees) * dispersion / found.sum()  # a relative variance, as is `error`
    own_share = fitted / sums_by(pairs.period, fitted)[pairs.period].clip(1e-300)
    in_company = sums_by(pairs.unit, fitted * (1 - own_share), units) / dispersion
    error = ((found / found.sum()) ** 2 / in_company.clip(0.5)).sum()
    return float(seasons / (seasons + error))


def _with_reference(
    own: EquivalentSample, sampled: EquivalentSample, units: Units
) -> EquivalentSample:
    """The log's rates and the reference's, pooled; the latter alone where they contradict."""
    own_size = np.where(units.contradicted | np.isnan(own.rate), 0, own.size)
    found = np.nan_to_num(own.rate) * own_size + np.nan_to_num(sampled.rate) * sampled.size
    return EquivalentSample.of(found, own_size + sampled.size, dispersion=1)


def prospects_of(units: Units, basis: Basis) -> Prospects | None:
    """What the log leaves possible for its open units. None if no unit is open."""
    is_open = units.plannable
    if not is_open.any():
        return None
    history, fair = units.history, units.openings.fair[is_open]
    visits, first, usual = units.visits, 0, USUAL_PLAN * units.part
    if history:
        lately = max(SHORTEST, math.ceil(LATELY * history.periods))
        first = max(basis.first, history.periods - lately)
        recent = history.since(first)
        visits = sums_by(recent.unit, recent.visits, len(units.names))
        usual = units.visits.sum() / len(units.all_periods)
    visits = visits[is_open] if visits[is_open].any() else fair
    rates = EquivalentSample(basis.rates.rate[is_open], basis.rates.size[is_open])
    return Prospects(
        units.kind,
        [units.names[unit] for unit in np.flatnonzero(is_open)],
        fair / fair.sum(),
        visits / visits.sum(),
        units.last_period[is_open] < (history.periods - 1 if history else -1),
        Posterior.of(rates, units.counts),
        units.dispersion,
        _recent_rate(units, first) if units.is_routed else None,
        usual,
    )


def _recent_rate(units: Units, first: int) -> Belief:
    """The rate of all visits from this period on, or of the whole log if none has an outcome."""
    found, scored = units.found.sum(), units.scored.sum()
    if units.history and (recent := units.history.since(first)).scored.any():
        found, scored = recent.found.sum(), recent.scored.sum()
    jeffreys = Belief(np.array(0.5), np.array(0.0 if units.counts else 0.5), units.counts)
    return jeffreys.after(found / units.dispersion, scored / units.dispersion)
