"""What a log, its roster and its reference say of each unit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.questions.audit.lock_in import FEWEST_PERIODS, LockIn, lock_in
from drift_explorer.questions.audit.roster import Listing, read_roster
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.strays import strays
from drift_explorer.questions.audit.visits import VisitLog, read_reference
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import natural
from drift_explorer.sources.words import label_key, quoted
from drift_explorer.stats import allocation
from drift_explorer.stats.adjusted import Equivalent, weighted, weighted_sums, within_periods
from drift_explorer.stats.intervals import Interval

MOST_UNITS = 100_000
LATELY = 0.25  # of the periods


@dataclass(frozen=True)
class Units:
    """Arrays are (units,), in the order of `names`."""

    names: list[str]
    openings: Openings
    listed: Flags  # named as a unit by a roster, a reference or a row with no visits
    strays: Flags
    unit_of_row: Integers
    found: Floats
    visits: Floats
    counts: bool
    history: History | None
    reference: tuple[Floats, Floats] | None  # found and visits
    log: VisitLog
    warnings: list[Caution]

    @cached_property
    def rates(self) -> Interval:
        return allocation.rates(self.found, self.visits, self.counts)

    @cached_property
    def reference_rates(self) -> Interval | None:
        return allocation.rates(*self.reference, self.counts) if self.reference else None

    @cached_property
    def no_overlap(self) -> bool:
        """Every choice was certain, so the log says nothing of the choices not made."""
        chances = self.log.chances
        return chances is not None and bool((chances == 1).all())

    @cached_property
    def weighted_sums(self) -> Floats:
        log = self.log
        assert log.chances is not None
        return weighted_sums(self.unit_of_row, log.found, log.made, log.chances, len(self.names))

    @cached_property
    def adjusted(self) -> Equivalent | None:
        """By the propensities, or else within periods. None where the log has neither."""
        log, count = self.log, len(self.names)
        if self.no_overlap:
            return Equivalent(np.full(count, np.nan), np.zeros(count))
        if log.chances is not None:
            return weighted(self.weighted_sums, self.counts)
        if history := self.history:
            pairs = history.period, history.unit, history.found, history.visits
            return within_periods(*pairs, count, self.counts)
        return None

    @cached_property
    def adjusted_rates(self) -> Interval | None:
        if self.adjusted is None:
            return None
        rate, size = self.adjusted
        return allocation.rates(rate * size, size, self.counts)

    @cached_property
    def comparable(self) -> Equivalent:
        """What ranks and plans rest on: the adjusted rate, or the plain one where there is none."""
        if self.adjusted is None:
            return Equivalent(self.rates.value, self.visits)
        rate, size = self.adjusted
        unknown = np.isnan(rate)
        return Equivalent(
            np.where(unknown, self.rates.value, rate), np.where(unknown, self.visits, size)
        )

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
        """None where the log cannot tell."""
        if not self.history or self.history.periods < FEWEST_PERIODS or len(self.names) < 2:
            return None
        proper = self.history.only(~self.strays[self.history.unit])
        return lock_in(proper, self.openings, self.listed, self.counts)

    @cached_property
    def last_period(self) -> Integers:
        """−1 for a unit that was never visited."""
        last = np.full(len(self.names), -1)
        if self.history:
            np.maximum.at(last, self.history.unit, self.history.period)
        return last

    @cached_property
    def written_off(self) -> Flags:
        """Surely below the overall rate by the record, but nobody has looked lately."""
        periods = self.history.periods if self.history else 0
        unseen = (self.last_period < (1 - LATELY) * periods - 1) & (periods >= FEWEST_PERIODS)
        low = (self.visits > 0) & (self.rates.high < self.found.sum() / self.visits.sum())
        flags: Flags = unseen & low & ~self.closed & ~self.strays
        return flags

    @cached_property
    def contradicted(self) -> Flags:
        """The log's interval and the reference's do not meet."""
        own, other = self.rates, self.reference_rates
        if other is None:
            return np.zeros(len(self.names), bool)
        return (own.high < other.low) | (other.high < own.low)

    def called(self, which: Flags) -> str:
        return few((quoted(self.names[index]) for index in np.flatnonzero(which)), 3)


def gathered(settings: AuditSettings, log: VisitLog) -> Units:
    sample = read_reference(settings) if settings.reference else None
    period_names = log.periods.names if log.periods else []
    roster: dict[str, Listing] = {}
    warnings = log.warnings + (sample.warnings if sample else [])
    if settings.roster:
        roster, of_roster = read_roster(settings, period_names)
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
    names = sorted(spellings.values(), key=lambda name: (natural(name), name))
    places = {key(name): place for place, name in enumerate(names)}

    def unit_of(read: VisitLog) -> Integers:
        return np.array([places[key(name)] for name in read.units.names])[read.units.codes]

    def sums(read: VisitLog, unit: Integers) -> tuple[Floats, Floats]:
        return sums_by(unit, read.found, len(names)), sums_by(unit, read.made, len(names))

    listings = {key(name): listing for name, listing in roster.items()}
    if strangers := [quoted(name) for name in names if roster and key(name) not in listings]:
        if {each.size for each in listings.values()} != {1}:
            raise InputError(
                f"The roster has no size for {few(strangers)}. Add them to it.", "roster"
            )
        warnings.append(Caution("not_in_roster", f"The roster does not list {few(strangers)}."))
    always = Listing(1.0, 0, len(period_names))
    sizes, starts, ends = np.transpose([listings.get(key(name), always) for name in names])

    unit = unit_of(log)
    listed = np.array([key(name) in listings for name in names])
    listed[unit[log.made == 0]] = True
    if sample:
        listed[unit_of(sample)] = True
    history = None
    stray = np.zeros(len(names), bool)
    if log.periods:
        history = History.of(log.periods.codes, unit, log.made, log.found, len(names))
    if history and history.periods >= FEWEST_PERIODS:
        stray = strays(history, listed)
    sizes[stray] = 0
    return Units(
        names,
        Openings(sizes / sizes.sum(), starts.astype(int), ends.astype(int)),
        listed,
        stray,
        unit,
        *sums(log, unit),
        counts=log.counts or bool(sample and sample.counts),
        history=history,
        reference=sums(sample, unit_of(sample)) if sample else None,
        log=log,
        warnings=warnings,
    )
