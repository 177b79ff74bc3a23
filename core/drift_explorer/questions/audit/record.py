"""What the visits found, as rates by which units can be compared."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.questions.audit.history import History
from drift_explorer.questions.audit.visits import VisitLog
from drift_explorer.stats import allocation
from drift_explorer.stats.adjusted import (
    EquivalentSample,
    rates_within_periods,
    weighted_rates,
    weighted_sums,
)
from drift_explorer.stats.intervals import Interval


class Rates(NamedTuple):
    """Each unit's rate over some periods."""

    plain: EquivalentSample
    adjusted: EquivalentSample | None  # None where the log has neither propensities nor periods

    @property
    def unadjusted(self) -> Flags:
        """The units that have a plain rate only."""
        known = self.plain.size > 0
        return known if self.adjusted is None else known & np.isnan(self.adjusted.rate)

    @property
    def comparable(self) -> EquivalentSample:
        """The adjusted rate, or the plain one where there is none."""
        if self.adjusted is None:
            return self.plain
        unknown = np.isnan(self.adjusted.rate)
        return EquivalentSample(*np.where(unknown, self.plain, self.adjusted))


@dataclass(frozen=True)
class FindRecord:
    """A log's outcomes. Visits whose outcome is pending have no part in it."""

    log: VisitLog
    unit_of_row: Integers
    units: int
    history: History | None
    counts: bool
    dispersion: float  # so many visits say as much as one would, were finds binomial or Poisson

    @cached_property
    def no_overlap(self) -> bool:
        """Whether every choice was certain, so that the log says nothing of those not made."""
        chances = self.log.chances
        return chances is not None and not (chances < 1).any()

    @property
    def is_weighted(self) -> bool:
        return self.log.chances is not None and not self.no_overlap

    @cached_property
    def weighted_sums(self) -> Floats:
        return self._weighted_sums(slice(None))

    @cached_property
    def whole(self) -> Rates:
        if self.history:
            return self.since(0)
        plain = self._plain_rates(self.unit_of_row, self.log.found, self.log.scored)
        return Rates(plain, self._weighted_rates(0) if self.is_weighted else None)

    def since(self, first: int) -> Rates:
        """The rates from this period on: adjusted by the propensities, or else within periods."""
        assert self.history
        pairs = self.history.since(first) if first else self.history
        plain = self._plain_rates(pairs.unit, pairs.found, pairs.scored)
        if self.is_weighted:
            return Rates(plain, self._weighted_rates(first))
        pairs = pairs.only(pairs.scored > 0)
        columns = pairs.period, pairs.unit, pairs.found, pairs.scored
        rate, size = rates_within_periods(*columns, self.units, self.counts)
        return Rates(plain, EquivalentSample(rate, size / self.dispersion))

    def pooled_since(self, first: int) -> EquivalentSample:
        """What all the visits found, from this period on."""
        assert self.history
        inside = self.history.period >= first
        found, scored = (
            amounts[inside].sum() for amounts in (self.history.found, self.history.scored)
        )
        return EquivalentSample.of(np.array([found]), np.array([scored]), self.dispersion)

    def intervals(self, rates: EquivalentSample) -> Interval:
        """The rates with their 95% intervals."""
        interval = allocation.rate_intervals(rates.rate * rates.size, rates.size, self.counts)
        return interval._replace(value=np.where(np.isnan(interval.value), np.nan, rates.rate))

    def _plain_rates(self, unit: Integers, found: Floats, scored: Floats) -> EquivalentSample:
        totals = sums_by(unit, found, self.units), sums_by(unit, scored, self.units)
        return EquivalentSample.of(*totals, self.dispersion)

    def _weighted_rates(self, first: int) -> EquivalentSample:
        periods = self.log.periods
        if first and periods:
            sums = self._weighted_sums(periods.codes >= first)
        else:
            sums = self.weighted_sums
        return weighted_rates(sums / self.dispersion, self.counts)

    def _weighted_sums(self, rows: Flags | slice) -> Floats:
        log = self.log
        assert log.chances is not None
        columns = self.unit_of_row[rows], log.found[rows], log.scored[rows], log.chances[rows]
        return weighted_sums(*columns, self.units)
