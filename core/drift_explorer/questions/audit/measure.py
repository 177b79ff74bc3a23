"""`audit`, from a log to a Result."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from drift_explorer.arrays import Array, Floats
from drift_explorer.questions.audit import findings
from drift_explorer.questions.audit.doubts import cautions, label_with_kind
from drift_explorer.questions.audit.kinds import read_kinds
from drift_explorer.questions.audit.plan import Plan, plans_by_kind
from drift_explorer.questions.audit.prospects import mean_yield
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.units import Units
from drift_explorer.questions.ladder import apply_trust
from drift_explorer.result import Cell, Estimate, Result, Series
from drift_explorer.settings.request import Request
from drift_explorer.stats import adjusted, allocation
from drift_explorer.stats.intervals import Interval, finite_list

MOST_POINTS = 400
UNITS_WITH_SERIES = 4
TIE = 1e-9  # adjusted rates are fitted, so equal ones differ in their last digits


def measure(request: Request[AuditSettings]) -> Result:
    return result_of(request, *read_kinds(request.cells[0]))


def result_of(request: Request[AuditSettings], *kinds: Units) -> Result:
    """The Result for the units of a whole log, or for those of each kind of case."""
    (settings,) = request.cells
    planned, counts = plans_by_kind(list(kinds), settings), any(units.counts for units in kinds)
    answers, warnings, cells, to_change = {}, [], [], []
    summary = _summary(kinds, counts) | _yields(kinds, planned, counts)
    for units, plan in zip(kinds, planned, strict=True):
        cautions_of_kind = apply_trust(cautions(units, plan.basis.first), settings.trust)
        answers[units.kind or ""] = findings.verdict_and_check(units, cautions_of_kind, plan.price)
        warnings += label_with_kind(units, cautions_of_kind)
        cells += _cells(units, plan)
        if units.kind is not None:
            yields = _yields((units,), [plan], counts)
            summary |= {f"{name}_{units.kind}": estimate for name, estimate in yields.items()}
            if plan.price and plan.price.is_better:
                to_change.append(units.kind)

    account: dict[str, Any] = kinds[0].log.account | {"counts": counts}
    if periods := kinds[0].all_periods:
        account["periods"] = [str(name) for name in periods[:: _stride(kinds[0])]]
    if kinds[0].kind is None:
        verdict, check = answers[""]
    else:
        verdict, check = findings.verdict_and_check_of_kinds(answers, to_change)
        account["kinds"] = {kind: verdict.code for kind, (verdict, _) in answers.items()}
    if "yield_now" in summary:
        price = findings.yield_sentence(summary["yield_now"], summary["yield_planned"], counts)
        verdict = replace(verdict, text=f"{verdict.text} {price}")
    return request.result(
        verdict,
        cells,
        summary=summary,
        checks=[check],
        warnings=list(dict.fromkeys(warnings)),
        input=account,
    )


def _cells(units: Units, plan: Plan) -> list[Cell]:
    rate, size = plan.basis.rates
    figures: dict[str, Array] = {
        "visits": units.visits,
        "found": units.found,
        "share": units.visits / units.visits.sum(),
        "share_now": plan.recent,
        "rate_shrunk": allocation.shrunk_rates(
            np.nan_to_num(rate * size), np.nan_to_num(size), units.counts
        ),
        "next_visits": plan.visits,
        "next_chance": plan.chances,
        "rank_by_count": _ranks(units.found),
        "rank_by_rate": _ranks(units.comparable.rate),
    }
    columns = {
        name: list(map(Estimate, finite_list(values.astype(float))))
        for name, values in figures.items()
    }
    intervals = {
        "rate": units.rates,
        "rate_adjusted": units.adjusted_rates,
        "reference_rate": units.reference_rates,
    }
    for name, interval in intervals.items():
        if interval:
            value, low, high = np.where(np.isnan(interval.value), np.nan, interval)
            columns[name] = list(
                map(Estimate, finite_list(value), finite_list(low), finite_list(high))
            )
    series, notes = _share_series(units), _unit_notes(units)
    key = {} if units.kind is None else {"by": units.kind}
    return [
        Cell(
            key | {"unit": units.names[unit]},
            int(units.visits[unit]),
            {name: column[unit] for name, column in columns.items()},
            series.get(unit),
            notes=notes[unit],
        )
        for unit in np.argsort(-units.visits, kind="stable").tolist()
    ]


def _ranks(values: Floats) -> Floats:
    """Each value's rank, with 1 for the highest. Ties share the better rank."""
    known = np.sort(-values[~np.isnan(values)])
    higher = np.searchsorted(known, -values * (1 + TIE))
    return np.where(np.isnan(values), np.nan, higher + 1)


def _unit_notes(units: Units) -> list[dict[str, str]]:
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
    return max(1, math.ceil(len(units.all_periods) / MOST_POINTS))


def _share_series(units: Units) -> dict[int, Series]:
    """The most visited units' shares over time."""
    if not units.history or not units.log.periods:
        return {}
    history, stride = units.history, _stride(units)
    places = {name: place for place, name in enumerate(units.all_periods)}
    point = np.array([places[name] for name in units.log.periods.names])[history.period] // stride
    points = math.ceil(len(places) / stride)
    everyone = np.bincount(point, history.visits, points)
    series = {}
    for unit in np.argsort(-units.visits, kind="stable")[:UNITS_WITH_SERIES].tolist():
        own = np.bincount(point, history.visits * (history.unit == unit), points)
        share = own / np.where(everyone > 0, everyone, np.nan)
        shares = Interval.without_bounds(share).estimates()
        series[unit] = Series("period", list(range(points)), {"share": shares})
    return series


def _yields(kinds: Sequence[Units], planned: list[Plan], counts: bool) -> dict[str, Estimate]:
    """Finds for each visit, today and under the plan. Each kind of case counts by its visits."""
    prices = [plan.price for plan in planned if plan.price]
    if not prices or not any(units.found.any() for units in kinds):
        return {}
    parts = np.array([units.part for units, plan in zip(kinds, planned, strict=True) if plan.price])
    return {
        "yield_now": mean_yield([price.now for price in prices], parts).estimate(counts),
        "yield_planned": mean_yield([price.planned for price in prices], parts).estimate(counts),
    }


def _summary(kinds: Sequence[Units], counts: bool) -> dict[str, Estimate]:
    """The figures of the whole log. Under --by, a unit counts once for each kind of case."""
    dispersion = max(units.dispersion for units in kinds)

    def rate_of(found: float, visits: float, dispersion: float) -> Estimate:
        return allocation.rate_intervals(found / dispersion, visits / dispersion, counts).estimate()

    visits = np.concatenate([units.visits for units in kinds])
    found = float(sum(units.found.sum() for units in kinds))
    summary = {
        "visits": Estimate(float(visits.sum())),
        "found": Estimate(found),
        "rate": rate_of(found, sum(units.scored.sum() for units in kinds), dispersion),
        "effective_units": Estimate(allocation.effective_units(visits)),
        "starved_units": Estimate(float(sum(units.starved.sum() for units in kinds))),
    }
    if len(kinds) > 1:
        return summary
    units, record = kinds[0], kinds[0].record
    if record.no_overlap:
        summary["uniform_rate"] = Estimate()
    elif record.is_weighted:
        as_one = record.weighted_sums.sum(axis=1, keepdims=True) / dispersion
        rate, size = adjusted.weighted_rates(as_one, counts)
        summary["uniform_rate"] = allocation.rate_intervals(rate * size, size, counts).estimate()
    if units.reference:
        found, sampled = (part.sum() for part in units.reference)
        summary["reference_rate"] = rate_of(found, sampled, units.reference_dispersion)
    return summary
