"""What a log, its roster and its reference say of each unit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.cautions.audit import NOT_IN_ROSTER
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.dispersion import dispersion
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.questions.audit.lock_in import FEWEST_PERIODS, LockIn, detect_lock_in
from drift_explorer.questions.audit.propensities import (
    depend_on_the_case,
    without_needless_propensities,
)
from drift_explorer.questions.audit.record import FindRecord
from drift_explorer.questions.audit.roster import Listing, read_roster
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.strays import catch_all_labels, stray_labels
from drift_explorer.questions.audit.visits import VisitLog
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import natural_key
from drift_explorer.sources.words import label_key, quoted
from drift_explorer.stats import allocation
from drift_explorer.stats.adjusted import EquivalentSample
from drift_explorer.stats.intervals import Interval

MOST_UNITS = 100_000
LATELY = 0.25  # of the periods


@dataclass(frozen=True)
class Units:
    """All that is known of a log's units. Arrays are (units,), in the order of `names`."""

    names: list[str]
    openings: Openings
    rostered: Flags
    strays: Flags
    unit_of_row: Integers
    counts: bool
    dispersion: float
    history: History | None
    reference: tuple[Floats, Floats] | None  # found and visits
    reference_dispersion: float
    log: VisitLog
    warnings: list[Caution]
    all_periods: list[Any]  # of the whole log, under --by too
    kind: str | None = None  # of case
    audits: int = 1  # the kinds that are audited side by side
    part: float = 1.0  # this kind's share of all visits

    def with_outcomes(self, log: VisitLog) -> "Units":
        """The same units, had the log's rows been these."""
        return replace(self, log=log, history=_history(log, self.unit_of_row, len(self.names)))

    @cached_property
    def visits(self) -> Floats:
        return self._totals(self.log.made, self.history and self.history.visits)

    @cached_property
    def scored(self) -> Floats:
        """The visits whose outcome is known."""
        return self._totals(self.log.scored, self.history and self.history.scored)

    @cached_property
    def found(self) -> Floats:
        return self._totals(self.log.found, self.history and self.history.found)

    def _totals(self, by_row: Floats, by_pair: Floats | None) -> Floats:
        if self.history and by_pair is not None:  # there are far fewer pairs than rows
            return sums_by(self.history.unit, by_pair, len(self.names))
        return sums_by(self.unit_of_row, by_row, len(self.names))

    @cached_property
    def best_outcome(self) -> float:
        """The most that one visit is known to find."""
        known = self.log.scored > 0
        return float((self.log.found[known] / self.log.scored[known]).max()) if self.counts else 1.0

    @cached_property
    def record(self) -> FindRecord:
        count = len(self.names)
        return FindRecord(
            self.log, self.unit_of_row, count, self.history, self.counts, self.dispersion
        )

    @cached_property
    def rates(self) -> Interval:
        return self.record.intervals(self.record.whole.plain)

    @cached_property
    def reference_sample(self) -> EquivalentSample | None:
        """The rates in the reference."""
        return self.reference and EquivalentSample.of(*self.reference, self.reference_dispersion)

    @cached_property
    def reference_rates(self) -> Interval | None:
        return self.record.intervals(self.reference_sample) if self.reference_sample else None

    @cached_property
    def adjusted_rates(self) -> Interval | None:
        """The rates by the propensities, or else within periods. None if the log has neither."""
        if self.record.no_overlap:
            return Interval.without_bounds(np.full(len(self.names), np.nan))
        adjusted = self.record.whole.adjusted
        return self.record.intervals(adjusted) if adjusted else None

    @cached_property
    def comparable(self) -> EquivalentSample:
        """What ranks rest on: the adjusted rate, or the plain one where there is none."""
        whole = self.record.whole
        return whole.plain if self.record.no_overlap else whole.comparable

    @cached_property
    def misleading(self) -> Flags:
        """The units whose plain rate and adjusted rate each lie outside the other's interval."""
        plain, fair = self.rates, self.adjusted_rates
        if fair is None:
            return np.zeros(len(self.names), bool)
        outside = (plain.value < fair.low) | (plain.value > fair.high)
        return outside & ((fair.value < plain.low) | (fair.value > plain.high))

    @cached_property
    def is_routed(self) -> bool:
        """Whether units were chosen by the case, as far as the propensities show."""
        return self.record.is_weighted and depend_on_the_case(self.log)

    @cached_property
    def plannable(self) -> Flags:
        flags: Flags = ~self.closed & (self.openings.fair > 0)
        return flags

    @cached_property
    def closed(self) -> Flags:
        return self.openings.end < (self.history.periods if self.history else 0)

    @cached_property
    def starved(self) -> Flags:
        due = self.openings.fair * self.visits.sum()
        if self.history:
            due = self.openings.due(self.history.traffic)
        starved: Flags = self.visits < (1 - 1e-12) * allocation.STARVED * due
        return starved

    @cached_property
    def lock_in(self) -> LockIn | None:
        """What the log says on each part of the rule. None where it cannot tell."""
        if not self.history or self.history.periods < FEWEST_PERIODS or len(self.names) < 2:
            return None
        proper = self.history.only(~self.strays[self.history.unit])
        proper = _in_visits(proper, self.log, self.dispersion)
        return detect_lock_in(
            proper, self.openings, self.rostered, self.record, self.reference_sample, self.audits
        )

    @cached_property
    def last_period(self) -> Integers:
        """The period of each unit's last visit, or −1 if it had none."""
        count = len(self.names)
        return self.history.last_seen(count) if self.history else np.full(count, -1)

    @cached_property
    def written_off(self) -> Flags:
        """The units surely below the overall rate by their record, at which nobody looks now."""
        periods = self.history.periods if self.history else 0
        unseen = (self.last_period < (1 - LATELY) * periods - 1) & (periods >= FEWEST_PERIODS)
        low = self.rates.high < self.found.sum() / self.scored.sum()
        flags: Flags = unseen & low & ~self.closed & ~self.strays
        return flags

    @cached_property
    def contradicted(self) -> Flags:
        """The units whose interval in the log does not meet that in the reference."""
        own, other = self.rates, self.reference_rates
        if other is None:
            return np.zeros(len(self.names), bool)
        return (own.high < other.low) | (other.high < own.low)

    def quoted_names(self, which: Flags, best_first: bool = False) -> str:
        """The names of the first few of these units, for a sentence."""
        places = np.flatnonzero(which)
        if best_first:
            rates = self.found[places] / np.maximum(self.scored[places], 1)
            places = places[np.argsort(-rates, kind="stable")]
        return few((quoted(self.names[index]) for index in places), 3)


def _history(log: VisitLog, unit: Integers, units: int) -> History | None:
    amounts = log.made, log.found, log.scored
    return History.of(log.periods.codes, unit, amounts, units) if log.periods else None


def _in_visits(history: History, log: VisitLog, dispersion: float) -> History:
    """The history, where an exposure is counted in visits, so that its unit plays no part.

    A visit is then the smallest row, or the exposure that it takes to make a find if that is less.
    """
    if not log.exposure:
        return history
    per_find = log.scored.sum() * dispersion / log.found.sum() if log.found.any() else np.inf
    return history._replace(visits=history.visits / min(log.made[log.made > 0].min(), per_find))


def gather_units(
    settings: AuditSettings, log: VisitLog, sample: VisitLog | None, kind: str | None = None
) -> Units:
    """The units of a log, with those of its roster and of its reference, `sample`."""
    log = without_needless_propensities(log.without_idle_periods())
    period_names = log.periods.names if log.periods else []
    roster: dict[str, Listing] = {}
    warnings = log.warnings + (sample.warnings if sample else [])
    if settings.roster:
        roster, of_roster = read_roster(settings, period_names, kind)
        warnings += of_roster

    def key(name: str) -> str:
        return name if settings.keep_case else label_key(name)

    # Where they spell a unit differently, the last of these wins.
    sampled = sample.units.names if sample else []
    spellings = {key(name): name for name in (*roster, *sampled, *log.units.names)}
    if len(spellings) > MOST_UNITS:
        message = (
            f"There are {len(spellings):,} units, and the limit is {MOST_UNITS:,}. Check --unit."
        )
        raise InputError(message, "unit")
    names = sorted(spellings.values(), key=lambda name: (natural_key(name), name))
    places = {key(name): place for place, name in enumerate(names)}

    def unit_of(visit_log: VisitLog) -> Integers:
        return np.array([places[key(name)] for name in visit_log.units.names])[
            visit_log.units.codes
        ]

    def sums(visit_log: VisitLog, unit: Integers) -> tuple[Floats, Floats]:
        return sums_by(unit, visit_log.found, len(names)), sums_by(
            unit, visit_log.scored, len(names)
        )

    listings = {key(name): listing for name, listing in roster.items()}
    if strangers := [quoted(name) for name in names if roster and key(name) not in listings]:
        if {listing.size for listing in listings.values()} != {1}:
            raise InputError(
                f"The roster has no size for {few(strangers)}. Add them to it.", "roster"
            )
        warnings.append(NOT_IN_ROSTER.to_caution(units=few(strangers)))
    always = Listing(1.0, 0, len(period_names))
    sizes, starts, ends = np.transpose([listings.get(key(name), always) for name in names])

    unit = unit_of(log)
    rostered = np.array([key(name) in listings for name in names])
    listed = rostered.copy()
    reference, reference_spread = None, 1.0
    spread = dispersion(log, unit, len(names))
    if sample:
        listed[unit_of(sample)] = True
        reference = sums(sample, unit_of(sample))
        # A row for each unit cannot show how visits vary, and then the log's measure stands.
        reference_spread = spread
        if len(sample.made) > len(sample.units.names):
            reference_spread = dispersion(sample, unit_of(sample), len(names))
    history = _history(log, unit, len(names))
    stray = np.zeros(len(names), bool)
    if history and history.periods >= FEWEST_PERIODS:
        listed |= history.last_seen(len(names)) < 0  # only rows of no visits name it
        in_visits = _in_visits(history, log, spread)
        stray = stray_labels(in_visits, listed) | catch_all_labels(in_visits, names, listed)
    sizes[stray] = 0
    return Units(
        names,
        Openings(sizes / sizes.sum(), starts.astype(int), ends.astype(int)),
        rostered,
        stray,
        unit,
        counts=log.counts or bool(sample and sample.counts),
        dispersion=spread,
        history=history,
        reference=reference,
        reference_dispersion=reference_spread,
        log=log,
        warnings=warnings,
        all_periods=period_names,
        kind=kind,
    )
