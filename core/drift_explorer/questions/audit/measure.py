"""`audit`, from a log to a Result."""

import math
from typing import Any

import numpy as np

from drift_explorer.arrays import Array, Floats
from drift_explorer.questions.audit import findings
from drift_explorer.questions.audit.doubts import cautions
from drift_explorer.questions.audit.plan import plan
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.units import Units, gathered
from drift_explorer.questions.audit.visits import read_log, read_reference
from drift_explorer.questions.ladder import unsettled
from drift_explorer.result import Cell, Estimate, Result, Series
from drift_explorer.settings.request import Request
from drift_explorer.stats import adjusted, allocation
from drift_explorer.stats.intervals import Interval, listed

MOST_POINTS = 400
UNITS_WITH_SERIES = 4
TIE = 1e-9  # adjusted rates are fitted, so equal ones differ in their last digits


def measure(request: Request[AuditSettings]) -> Result:
    (settings,) = request.cells
    log = read_log(settings)
    sample = read_reference(settings) if settings.reference else None
    return judged(request, gathered(settings, log, sample))


def judged(request: Request[AuditSettings], units: Units) -> Result:
    (settings,) = request.cells
    warnings = unsettled(cautions(units), settings.trust)
    verdict, check = findings.judged(units, warnings)
    account: dict[str, Any] = units.log.account | {"counts": units.counts}
    if periods := units.log.periods:
        account["periods"] = [str(name) for name in periods.names[:: _stride(units)]]
    return request.result(
        verdict,
        _cells(units, settings),
        summary=_summary(units),
        checks=[check],
        warnings=warnings,
        input=account,
    )


def _cells(units: Units, settings: AuditSettings) -> list[Cell]:
    chances, visits = plan(units, settings)
    spread = units.dispersion
    figures: dict[str, Array] = {
        "visits": units.visits,
        "found": units.found,
        "share": units.visits / units.visits.sum(),
        "rate_shrunk": allocation.shrunk(units.found / spread, units.scored / spread, units.counts),
        "next_visits": visits,
        "next_chance": chances,
        "rank_by_count": _ranks(units.found),
        "rank_by_rate": _ranks(units.comparable.rate),
    }
    columns = {
        name: list(map(Estimate, listed(values.astype(float)))) for name, values in figures.items()
    }
    intervals = {
        "rate": units.rates,
        "rate_adjusted": units.adjusted_rates,
        "reference_rate": units.reference_rates,
    }
    for name, interval in intervals.items():
        if interval:
            value, low, high = np.where(np.isnan(interval.value), np.nan, interval)
            columns[name] = list(map(Estimate, listed(value), listed(low), listed(high)))
    series, notes = _series(units), _notes(units)
    return [
        Cell(
            {"unit": units.names[unit]},
            int(units.visits[unit]),
            {name: column[unit] for name, column in columns.items()},
            series.get(unit),
            notes=notes[unit],
        )
        for unit in np.argsort(-units.visits, kind="stable").tolist()
    ]


def _ranks(values: Floats) -> Floats:
    """1 for the highest. Ties share the better rank."""
    known = np.sort(-values[~np.isnan(values)])
    higher = np.searchsorted(known, -values * (1 + TIE))
    return np.where(np.isnan(values), np.nan, higher + 1)


def _notes(units: Units) -> list[dict[str, str]]:
    flags = {
        "stray": units.strays,
        "closed": units.closed,
        "starved": units.starved,
        "written off": units.written_off,
        "contradicted": units.contradicted,
    }
    if units.lock_in:
        flags = {"leader": units.lock_in.leaders, "may be better": units.lock_in.wronged} | flags
    notes = [
        {"status": ", ".join(word for word, flag in zip(flags, own, strict=True) if flag)}
        for own in np.transpose(list(flags.values())).tolist()
    ]
    if periods := units.log.periods:
        for note, last in zip(notes, units.last_period.tolist(), strict=True):
            note["last_visited"] = str(periods.names[last]) if last >= 0 else "never"
    return notes


def _stride(units: Units) -> int:
    """The periods that make one point of a series."""
    return math.ceil(units.history.periods / MOST_POINTS) if units.history else 1


def _series(units: Units) -> dict[int, Series]:
    """The most visited units' shares over time."""
    if not units.history:
        return {}
    history, stride = units.history, _stride(units)
    point = history.period // stride
    points = math.ceil(history.periods / stride)
    everyone = np.bincount(point, history.visits, points)
    series = {}
    for unit in np.argsort(-units.visits, kind="stable")[:UNITS_WITH_SERIES].tolist():
        own = np.bincount(point, history.visits * (history.unit == unit), points)
        share = own / np.where(everyone > 0, everyone, np.nan)
        shares = Interval.without_bounds(share).estimates()
        series[unit] = Series("period", list(range(points)), {"share": shares})
    return series


def _summary(units: Units) -> dict[str, Estimate]:
    found, visits, record = units.found.sum(), units.visits.sum(), units.record

    def rate_of(found: float, visits: float, dispersion: float) -> Estimate:
        return allocation.rates(found / dispersion, visits / dispersion, units.counts).estimate()

    summary = {
        "visits": Estimate(float(visits)),
        "found": Estimate(float(found)),
        "rate": rate_of(found, units.scored.sum(), units.dispersion),
        "effective_units": Estimate(allocation.effective_units(units.visits)),
        "starved_units": Estimate(float(units.starved.sum())),
    }
    if record.no_overlap:
        summary["uniform_rate"] = Estimate()
    elif record.is_weighted:
        as_one = record.weighted_sums.sum(axis=1, keepdims=True) / units.dispersion
        rate, size = adjusted.weighted(as_one, units.counts)
        summary["uniform_rate"] = allocation.rates(rate * size, size, units.counts).estimate()
    if units.reference:
        found, visits = (each.sum() for each in units.reference)
        summary["reference_rate"] = rate_of(found, visits, units.reference_dispersion)
    return summary
