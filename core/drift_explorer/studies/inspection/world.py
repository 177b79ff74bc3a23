"""The truth that inspectors are after, and how it answers them."""

import math

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.studies.inspection.daily import DailyRates
from drift_explorer.studies.inspection.rules import Record
from drift_explorer.studies.inspection.settings import InspectionSettings

PRESSURE_DAYS = 30


def rates_on(settings: InspectionSettings, day: float) -> Floats:
    """The rates that day, before any deterrence: (districts, 1)."""
    rates = settings.rates
    if isinstance(rates, DailyRates):
        return rates.on(day)[:, None]
    fixed = np.array(rates)[:, None]
    return fixed[::-1] if 0 < settings.swap_day <= day else fixed


def days_of_change(settings: InspectionSettings) -> list[int]:
    """The first day, and each later one that has other rates than the day before."""
    if isinstance(settings.rates, DailyRates):
        return [day for day in settings.rates.first_days.tolist() if day <= settings.days]
    return sorted({1, settings.swap_day} - {0})


def true_shares(rates: Floats) -> Floats:
    """The shares in proportion to the rates, or even if all are 0: (…, districts, 1)."""
    weights = np.where(rates.any(axis=-2, keepdims=True), rates, 1)
    shares: Floats = weights / weights.sum(axis=-2, keepdims=True)
    return shares


def chances(settings: InspectionSettings, rates: Floats, record: Record) -> Floats:
    """The chance that a visit ends in a find: (districts, 1 or runs)."""
    if settings.detection:
        rates = rates * np.array(settings.detection)[:, None]
    if settings.expectation:
        prominence = len(rates) * record.counts / record.counts.sum(axis=0)
        rates = np.minimum(rates * (1 + settings.expectation * (prominence - 1)), 1)
    return rates


def most_findable(settings: InspectionSettings) -> float:
    """The finds to expect from always visiting the best district, expectation aside."""
    detection = np.array(settings.detection or [1.0])[:, None]
    firsts, days = np.array(days_of_change(settings)), np.arange(1, settings.days + 1)
    chances = np.array([rates_on(settings, day) * detection for day in firsts])[..., 0]
    stretch = np.searchsorted(firsts, days, "right") - 1
    has_moved = np.diff(chances.argmax(axis=1)[stretch], prepend=-1) != 0
    stay = days - np.maximum.accumulate(days * has_moved)
    deterred = 1 - settings.deterrence * (1 - (1 - 1 / PRESSURE_DAYS) ** stay)
    return settings.visits * float((chances.max(axis=1)[stretch] * deterred).sum())


def limit(settings: InspectionSettings) -> float | None:
    """Where reports make A's share settle under `proportional` (Ensign et al., 2018)."""
    plain = not (settings.deterrence or settings.detection or settings.expectation)
    if settings.rule != "proportional" or settings.districts > 2 or not settings.reports:
        return None
    if isinstance(settings.rates, DailyRates):
        return None
    a, b = rates_on(settings, settings.days)[:, 0].tolist()
    if not plain or not a + b:
        return None
    if not a:
        return 0.0
    # x = a(Vx + R) / (a(Vx + R) + b(V(1 − x) + R)) is a quadratic with one root in [0, 1].
    square, constant = (a - b) * settings.visits, a * settings.reports
    linear = (a + b) * settings.reports - square
    return float(2 * constant / (linear + math.sqrt(linear**2 + 4 * square * constant)))
