"""The loop: the record sets the shares, the shares set the visits, the visits add to the record."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, in_cache_lines
from drift_explorer.engine.buffers import buffer_of
from drift_explorer.engine.metrics import Metric, Readings
from drift_explorer.engine.streams import random_stream
from drift_explorer.settings.code import Code
from drift_explorer.studies.inspection import world
from drift_explorer.studies.inspection.learner import Learner
from drift_explorer.studies.inspection.metrics import HEADLINE, district_metrics
from drift_explorer.studies.inspection.own_rule import OwnRule
from drift_explorer.studies.inspection.rules import PUBLISHED_RULES, RULES, Record, Rule, reweighted
from drift_explorer.studies.inspection.settings import InspectionSettings
from drift_explorer.studies.inspection.visits import MOST_SINGLY, VisitLuck

BLOCK, SMALLEST_BLOCK = 4_000, 200
BUFFER = 1_024
LOCKED = 0.95
CLOSE = 0.1
ROUNDING = 1e-6  # explore sits exactly on the line of 0.95
# Up to so many visits in a run, single precision tells any two rates of finds per visit apart.
MOST_VISITS_IN_SINGLE = 4_000
SINGLE_DIGITS = 6


class Day(NamedTuple):
    """Arrays are (districts, runs); the rates are (districts, 1)."""

    rates: Floats
    shares: Floats
    made: Integers
    found: Integers
    record: Record  # with this day's visits in it; it changes in place


def days(settings: InspectionSettings, block: int) -> Iterator[Day]:
    runs = _runs_needed(settings, block)
    # Visits and finds are in one array, so that one addition counts both.
    totals = in_cache_lines((2, settings.districts, runs), _precision(settings))
    totals[...] = 1
    made, found = totals
    weighted = np.ones_like(found)
    random = random_stream(settings.seed, "rule", block)
    record = Record(found, made, 0.0, weighted, 0, settings.epsilon, random)
    rule = _rule(settings, block)
    visits = VisitLuck(settings, block, block_size(settings), runs)
    reports = random_stream(settings.seed, "reports", block)
    rates, pressure = world.rates_on(settings, 0), np.zeros(found.shape)
    changes = set(world.days_of_change(settings))
    for day in range(1, settings.days + 1):
        record.day = day
        if day in changes:
            rates = world.rates_on(settings, record.day)
        actual = rates * (1 - settings.deterrence * pressure) if settings.deterrence else rates
        shares = rule(record)
        counts = visits.next_day(shares, world.chances(settings, actual, record))
        sent, finds = counts[0], counts[1]  # to unpack an array takes as long as to add it
        if settings.half_life:
            _fade(record, 0.5 ** (1 / settings.half_life))
        totals += counts.astype(totals.dtype)
        if rule is reweighted:
            record.weighted += finds / shares
        if settings.reports:
            record.reported += reports.binomial(settings.reports, actual, found.shape)
        if settings.deterrence:
            pressure += (sent / settings.visits - pressure) / world.PRESSURE_DAYS
        yield Day(rates, shares, sent, finds, record)


def _precision(settings: InspectionSettings) -> type[np.floating[Any]]:
    """The precision of the record.

    Single is a third faster. It serves where the record holds small whole numbers.
    """
    is_whole = settings.rule in PUBLISHED_RULES and not (settings.half_life or settings.reports)
    is_small = settings.days * settings.visits <= MOST_VISITS_IN_SINGLE
    return np.float32 if is_whole and is_small else np.float64


def _runs_needed(settings: InspectionSettings, block: int) -> int:
    """How many runs of a block to simulate.

    A whole block, unless a run's only luck is its own column of the visits' uniforms.
    """
    whole = block_size(settings)
    if settings.rule in PUBLISHED_RULES and settings.visits <= MOST_SINGLY and not settings.reports:
        return min(whole, settings.runs - block * whole)
    return whole


def _rule(settings: InspectionSettings, block: int) -> Rule:
    if settings.rule == "model":
        random = random_stream(settings.seed, "features", block)
        return Learner(world.rates_on(settings, 0)[:, 0], block_size(settings), random)
    if isinstance(settings.rule, Code):
        return OwnRule(settings.rule, settings.with_)
    return RULES[settings.rule]


def _fade(record: Record, kept: float) -> None:
    """Fade what was learned. The opening record stays, so no rule ever divides by nothing."""
    for counts in (record.found, record.made, record.weighted):
        counts *= kept
        counts += 1 - kept
    record.reported *= kept


def simulate(settings: InspectionSettings, block: int) -> Readings:
    return _readings(settings, block, with_record=False)


def trace(settings: InspectionSettings, block: int) -> Readings:
    """The readings with the record too, for one run's view: A's, and the others' together."""
    return _readings(settings, block, with_record=True)


def _readings(settings: InspectionSettings, block: int, with_record: bool) -> Readings:
    on_record, counts_misled = set(times(settings)), settings.rates_change
    shares, rates, records = [], [], []
    days_misled = np.zeros(_runs_needed(settings, block))
    found_total: Floats = np.zeros_like(days_misled)
    with buffer_of(BUFFER):
        for day in days(settings, block):
            if settings.half_life:
                found_total += day.found.sum(axis=0)
            if counts_misled and day.record.day >= settings.swap_day:
                days_misled += misled(day.shares, day.rates)
            if day.record.day in on_record:
                shares.append(day.shares)
                rates.append(day.rates)
                if with_record:
                    records.append(_in_two_parts(day.record))

    readings = measure(np.stack(shares), np.stack(rates), settings.are_alike)
    found, made = day.record.found.astype(float), day.record.made.astype(float)
    if not settings.half_life:  # then the record has it all, beside its made-up opening find
        found_total = (found - 1).sum(axis=0)
    readings["found_total"] = found_total
    readings["missed"] = world.most_findable(settings) - found_total
    readings["rate_error"] = np.abs(found / made - day.rates).mean(axis=0)
    if settings.rates_change:
        readings["days_misled"] = days_misled
        readings["recovered"] = ~misled(day.shares, day.rates)
    if len(day.rates) > 2:
        for number, share in enumerate(_in_double(day.shares), 1):
            readings[f"share_{number}"] = share
    if with_record:
        readings |= {name: np.stack([record[name] for record in records]) for name in records[0]}
    return readings


def _in_two_parts(record: Record) -> Readings:
    found, made = record.found.astype(float) - 1, record.made.astype(float) - 1
    return {
        "found_a": found[0],
        "made_a": made[0],
        "found_b": found[1:].sum(axis=0),
        "made_b": made[1:].sum(axis=0),
    }


def measure(shares: Floats, rates: Floats, are_alike: bool) -> Readings:
    """The readings over time.

    From shares (times, districts, runs) and rates (times, districts, 1) to (times, runs).
    """
    distances = shares - world.true_shares(rates).astype(shares.dtype)
    is_close = np.abs(distances, out=distances) < CLOSE - ROUNDING
    readings: dict[str, Any] = {
        "share": _in_double(shares[:, 0]),
        "locked": (shares >= LOCKED - ROUNDING).any(axis=1),
        "within_10": is_close.all(axis=1),
        "mostly_a": shares[:, 0] > 0.5,
    }
    if not are_alike:
        readings["mostly_worse"] = misled(shares, rates)
    return readings


def misled(shares: Floats, rates: Floats) -> Flags:
    """Whether a district leads that has not the highest rate. Arrays end in (districts, runs).

    A tie for the lead that includes a best district is no lead for a worse one.
    """
    leads = shares == shares.max(axis=-2, keepdims=True)
    is_best = rates == rates.max(axis=-2, keepdims=True)
    a_best_one_leads: Flags = (leads & is_best).any(axis=-2)
    return ~a_best_one_leads


def _in_double(shares: Floats) -> Floats:
    """The shares without the digits that single precision made up, so that 0.95 stays 0.95."""
    if shares.dtype == np.float64:
        return shares
    widened = shares.astype(np.float64)
    return widened.round(SINGLE_DIGITS, out=widened)


def metrics(settings: InspectionSettings) -> list[Metric]:
    return [*HEADLINE, *district_metrics(settings.districts)]


def times(settings: InspectionSettings) -> list[int]:
    """The days on record: each of the first seven, which decide the most, then evenly spaced."""
    stride = math.ceil(settings.days / 53)
    early, spaced = range(1, min(settings.days, 7)), range(stride, settings.days - 1, stride)
    return sorted({*early, *spaced, settings.days})


def block_size(settings: InspectionSettings) -> int:
    """The runs in a block.

    A multiple of four. Fewer runs for more districts keep a day's arrays in the cache.
    """
    return max(SMALLEST_BLOCK, 4 * (BLOCK // (2 * settings.districts)))


def block_seconds(settings: InspectionSettings) -> float:
    per_day = 6e-9 + 1e-9 * settings.visits if settings.visits <= MOST_SINGLY else 1e-7
    if settings.reports:
        per_day += 1e-7
    per_day += {"thompson": 3e-7, "model": 1e-7}.get(settings.rule, 0)
    return settings.days * settings.districts * per_day * block_size(settings)
