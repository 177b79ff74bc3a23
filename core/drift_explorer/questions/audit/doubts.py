"""The warnings about an audit, and the doubts that keep it from passing."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drift_explorer.cautions import audit as words
from drift_explorer.display.spelling import number, percent, plural
from drift_explorer.questions.audit.findings import prefix_with_kind
from drift_explorer.questions.audit.lock_in import LockIn
from drift_explorer.questions.audit.units import Units
from drift_explorer.questions.audit.windows import LUCK, window_lengths
from drift_explorer.result import Caution
from drift_explorer.sources.words import quoted
from drift_explorer.stats.adjusted import signed_log_ratio

HEAVY = 10  # times the median weight
DECISIVE = 1 / 3  # of the variance
FLUKES = 2  # finds that a slip may well have copied from ordinary rows
MANY_CERTAIN = 0.1  # of the visits


def cautions(units: Units, steady_since: int) -> Iterator[Caution]:
    """Every warning and doubt about the log, with those of its reading."""
    yield from _adjustment_cautions(units)
    yield from _propensity_cautions(units)
    yield from _stray_cautions(units)
    yield from _pending_cautions(units)
    if units.lock_in:
        yield from _rule_cautions(units, units.lock_in)
    yield from _rate_cautions(units)
    if steady_since and units.history:
        periods = plural(units.history.periods - steady_since, "period")
        yield words.RATES_CHANGED.to_caution(periods=periods)
    yield from units.warnings


def label_with_kind(units: Units, warnings: list[Caution]) -> list[Caution]:
    """The warnings, where each that is not of the whole file names its kind of case."""
    of_file = {warning.message for warning in units.log.warnings}
    return [
        warning
        if units.kind is None or warning.message in of_file
        else Caution(
            warning.code,
            prefix_with_kind(units.kind, warning.message),
            warning.doubts,
            warning.remedy,
        )
        for warning in warnings
    ]


def _rule_cautions(units: Units, lock_in: LockIn) -> Iterator[Caution]:
    if lock_in.perhaps_open.any():
        yield words.DOUBTFUL_TURNOVER.to_caution(units=units.quoted_names(lock_in.perhaps_open))
    elif lock_in.closed.any():
        yield words.TURNOVER.to_caution(units=units.quoted_names(lock_in.closed))
    if lock_in.wronged.any():
        return
    if lock_in.rests_on_rates and not units.found.any():
        yield words.NO_FINDS.to_caution()
    if lock_in.not_compared.any():
        yield words.NOT_COMPARED.to_caution(units=units.quoted_names(lock_in.not_compared))
    if lock_in.perhaps_unlucky.any():
        yield words.FEW_VISITS.to_caution(units=units.quoted_names(lock_in.perhaps_unlucky))


def _stray_cautions(units: Units) -> Iterator[Caution]:
    if not units.strays.any() or not units.history:
        return
    history, count = units.history, len(units.names)
    half, first = history.periods // 2, history.first_seen(count)
    ahead = signed_log_ratio(
        units.record.whole.plain, units.record.pooled_since(half), units.counts
    )
    clearly_better = ahead > math.log(count / LUCK)
    # Slips are scattered through a log. A new unit comes late, or is tried in one run of periods.
    in_one_run = np.bincount(history.unit, minlength=count) > units.last_period - first
    is_new = (first >= half) | (in_one_run & (first > 0))
    did_well = (ahead > 0) & (units.found > FLUKES * _usual_find(units))
    promising = units.strays & (clearly_better | (is_new & did_well))
    if promising.any():
        yield words.PROMISING_STRAY.to_caution(units=units.quoted_names(promising))
    if (slips := units.strays & ~promising).any():
        yield words.STRAY.to_caution(units=units.quoted_names(slips))


def _usual_find(units: Units) -> float:
    """What a visit finds, where it finds anything."""
    log = units.log
    if not units.counts or not log.found.any():
        return 1.0
    return float(log.found.sum() / log.scored[log.found > 0].sum())


def _pending_cautions(units: Units) -> Iterator[Caution]:
    if pending := (units.visits - units.scored).sum():
        wording = words.DECISIVE_PENDING if _pending_could_fail(units) else words.PENDING
        yield wording.to_caution(visits=plural(math.ceil(pending), "visit"))


def _pending_could_fail(units: Units) -> bool:
    """Whether the check would fail if the missing outcomes all favoured the less visited units."""
    lock_in, log, history = units.lock_in, units.log, units.history
    if (
        not (lock_in and log.periods and history and lock_in.rests_on_rates)
        or lock_in.wronged.any()
    ):
        return False
    missing = log.made - log.scored
    # The last few periods may simply not be in yet, if none of their outcomes is.
    known_until = int(history.period[history.scored > 0].max()) + 1
    if history.periods - known_until < window_lengths(history.periods)[-1]:
        missing = missing * (log.periods.codes < known_until)
    short = (lock_in.under | lock_in.written_off)[units.unit_of_row]
    finds = log.found + missing * short * units.best_outcome
    worst = units.with_outcomes(replace(log, found=finds, scored=log.scored + missing)).lock_in
    return worst is None or bool(worst.wronged.any())


def _rate_cautions(units: Units) -> Iterator[Caution]:
    rates = np.nan_to_num(units.rates.value)
    most = int(units.found.argmax())
    best = int(np.where(units.strays, 0, np.nan_to_num(units.comparable.rate)).argmax())
    if rates[best] > rates[most]:
        spell = number if units.counts else percent
        yield words.RANKINGS_DIFFER.to_caution(
            most=quoted(units.names[most]),
            rate=spell(rates[most]),
            best=quoted(units.names[best]),
            best_rate=spell(rates[best]),
            visits=plural(int(units.scored[best]), "visit"),
        )
    overall_rate = units.found.sum() / units.scored.sum()
    if (unlucky := units.starved & (units.scored > 0) & (rates < overall_rate)).any():
        yield words.RATES_SHRUNK.to_caution(units=units.quoted_names(unlucky))
    if units.written_off.any():
        yield words.NOT_SEEN_LATELY.to_caution(units=units.quoted_names(units.written_off))
    if units.contradicted.any():
        yield words.REFERENCE_DIFFERS.to_caution(units=units.quoted_names(units.contradicted))
    if units.log.graded:
        yield words.GRADED.to_caution()
    elif units.counts:
        yield (words.CLUMPED_COUNTS if units.dispersion > 1 else words.COUNTS).to_caution()


def _adjustment_cautions(units: Units) -> Iterator[Caution]:
    if units.misleading.any():
        wording = words.SHARED_TREND if units.log.chances is None else words.CASE_MIX
        yield wording.to_caution(units=units.quoted_names(units.misleading))


def _propensity_cautions(units: Units) -> Iterator[Caution]:
    log = units.log
    if log.chances is None:
        return
    matters = units.lock_in is not None and units.lock_in.rests_on_rates
    if units.record.no_overlap:
        yield (words.DECISIVE_ALL_CERTAIN if matters else words.ALL_CERTAIN).to_caution()
        return
    blank = np.isnan(log.chances)
    if blank.any() and log.periods:
        # The check compares rates in the later half, so blanks there may hide a better unit.
        hidden = blank & (log.periods.codes >= len(log.periods.names) // 2)
        wording = words.DECISIVE_LATE if matters and hidden.any() else words.LATE
        yield wording.to_caution(visits=plural(math.ceil(log.made[blank].sum()), "visit"))
    visited = (log.scored > 0) & ~blank
    chances = log.chances[visited]
    certain = chances == 1
    if certain.any() and len(units.names) > 1:
        many = log.scored[visited][certain].sum() >= MANY_CERTAIN * units.scored.sum()
        wording = words.DECISIVE_SOME_CERTAIN if matters and many else words.SOME_CERTAIN
        yield wording.to_caution(rows=plural(int(certain.sum()), "row"))
    rarest = int(chances.argmin())
    _, _, squared_visits, _ = units.record.weighted_sums
    heaviest = (np.nanmin(log.chances) / chances[rarest]) ** 2  # weights are relative to the least
    decisive = DECISIVE * squared_visits.sum() < heaviest
    if decisive and HEAVY * chances[rarest] < np.median(chances):
        wording = words.DECISIVE_WEIGHT if matters else words.HEAVY_WEIGHT
        yield wording.to_caution(row=log.row_numbers[visited][rarest], chance=chances[rarest])
