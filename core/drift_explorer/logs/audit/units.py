"""What a log, its roster and its reference say of each unit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.logs.audit.lock_in import FEWEST_PERIODS, History, LockIn, lock_in
from drift_explorer.logs.audit.settings import AuditSettings
from drift_explorer.logs.audit.visits import Visits, read_log, read_reference, read_roster
from drift_explorer.logs.reading.labels import natural
from drift_explorer.logs.reading.words import folded, quoted
from drift_explorer.result import Caution
from drift_explorer.stats import allocation
from drift_explorer.stats.intervals import Interval

MOST_UNITS = 100_000
LATELY = 0.25  # of the periods


@dataclass(frozen=True)
class Units:
    """Arrays are (units,), in the order of `names`."""

    names: list[str]
    fair: Floats
    found: Floats
    visits: Floats
    counts: bool
    history: History | None
    reference: tuple[Floats, Floats] | None  # found and visits
    log: Visits
    warnings: list[Caution]

    @cached_property
    def rates(self) -> Interval:
        return allocation.rates(self.found, self.visits, self.counts)

    @cached_property
    def reference_rates(self) -> Interval | None:
        return allocation.rates(*self.reference, self.counts) if self.reference else None

    @cached_property
    def starved(self) -> Flags:
        return allocation.starved(self.visits, self.fair)

    @cached_property
    def lock_in(self) -> LockIn | None:
        """None where the log cannot tell."""
        if not self.history or self.history.periods < FEWEST_PERIODS or len(self.names) < 2:
            return None
        return lock_in(self.history, self.found, self.visits, self.fair, self.counts)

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
        flags: Flags = (
            unseen & (self.visits > 0) & (self.rates.high < self.found.sum() / self.visits.sum())
        )
        return flags

    @cached_property
    def contradicted(self) -> Flags:
        """The log's interval and the reference's do not meet."""
        own, other = self.rates, self.reference_rates or self.rates
        return (own.high < other.low) | (other.high < own.low)

    def called(self, which: Flags) -> str:
        return few((quoted(self.names[index]) for index in np.flatnonzero(which)), 3)


def gathered(settings: AuditSettings) -> Units:
    log = read_log(settings)
    sample = read_reference(settings) if settings.reference else None
    roster = read_roster(settings) if settings.roster else {}

    def key(name: str) -> str:
        return name if settings.keep_case else folded(name)

    spellings = {
        key(name): name
        for name in (*roster, *(sample.units.names if sample else ()), *log.units.names)
    }
    if len(spellings) > MOST_UNITS:
        message = (
            f"There are {len(spellings):,} units, and the limit is {MOST_UNITS:,}. Check --unit."
        )
        raise InputError(message, "unit")
    names = sorted(spellings.values(), key=lambda name: (natural(name), name))
    places = {key(name): place for place, name in enumerate(names)}

    def unit_of(read: Visits) -> Integers:
        return np.array([places[key(name)] for name in read.units.names])[read.units.codes]

    def sums(read: Visits, unit: Integers) -> tuple[Floats, Floats]:
        return sums_by(unit, read.found, len(names)), sums_by(unit, read.made, len(names))

    sizes = {key(name): size for name, size in roster.items()}
    warnings = log.warnings + (sample.warnings if sample else [])
    if strangers := [quoted(name) for name in names if roster and key(name) not in sizes]:
        if set(sizes.values()) != {1}:
            raise InputError(
                f"The roster has no size for {few(strangers)}. Add them to it.", "roster"
            )
        warnings.append(Caution("not_in_roster", f"The roster does not list {few(strangers)}."))
    fair = np.array([sizes.get(key(name), 1.0) for name in names])
    unit = unit_of(log)
    return Units(
        names,
        fair / fair.sum(),
        *sums(log, unit),
        counts=log.counts or bool(sample and sample.counts),
        history=History.of(log.periods.codes, unit, log.made, len(names)) if log.periods else None,
        reference=sums(sample, unit_of(sample)) if sample else None,
        log=log,
        warnings=warnings,
    )
