"""Reading a log of visits."""

import re
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.cautions import audit as words
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.strays import more_than_slips
from drift_explorer.result import Caution
from drift_explorer.sources import log
from drift_explorer.sources.columns import conditions, matching
from drift_explorer.sources.columns.conditions import Condition
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, combined
from drift_explorer.sources.columns.periods import periods
from drift_explorer.sources.columns.rows import Rows

# What databases and spreadsheets write for "no date". 1969 is 1970 in a zone or a week before it.
PLACEHOLDER_YEARS = {1, 1753, 1899, 1900, 1969, 1970, 2099, 9999}
FAR_YEARS = 5


@dataclass(frozen=True)
class VisitLog:
    """A log of visits. Arrays have a place for each row in use, or for each merged visit."""

    units: Labels
    found: Floats
    made: Floats
    scored: Floats  # of the visits made, those whose outcome is known
    counts: bool  # one visit can find several, or a graded reward
    periods: Labels | None
    chances: Floats | None  # NaN before the log began to record them
    row_numbers: Integers
    account: dict[str, Any]
    warnings: list[Caution]
    graded: bool = False  # finds are no whole numbers
    exposure: bool = False  # visits are an amount, such as money
    kinds: Labels | None = None  # of case

    def only(self, rows: Flags) -> "VisitLog":
        return replace(
            self,
            units=self.units.of(rows),
            found=self.found[rows],
            made=self.made[rows],
            scored=self.scored[rows],
            periods=self.periods.of(rows) if self.periods else None,
            chances=None if self.chances is None else self.chances[rows],
            row_numbers=self.row_numbers[rows],
            kinds=self.kinds.of(rows) if self.kinds else None,
        )

    def without_idle_periods(self) -> "VisitLog":
        """The log, where a period that has only rows of no visits is no period."""
        if self.periods is None or self.made.all():
            return self
        codes, names = self.periods
        busy = sums_by(codes, self.made, len(names)) > 0
        places = (busy.cumsum() - 1).clip(0)
        return replace(self, periods=Labels(places[codes], list(compress(names, busy))))


def read_log(settings: AuditSettings) -> VisitLog:
    """The visits of the log that the settings name, with the warnings of their reading."""
    with log.opened(settings) as opened:
        header = opened.header
        unit = header.several("unit", settings.unit, required=True)
        outcomes = _outcome_conditions(header, settings.found or ("found",))
        needs_periods = bool(settings.order) or settings.every != "day"
        when = header.several("period", settings.period, required=needs_periods)
        total = header.optional("visits", settings.visits)
        chance = header.optional("propensity", settings.propensity)
        visit = header.several("visit_id", settings.visit_id) if settings.visit_id else []
        by = header.several("by", settings.by) if settings.by else []
        if visit and total is not None:
            raise InputError(
                "--visit-id makes several rows one visit, but here a row is a total of visits. "
                "Leave it out, or give --visits none.",
                "visit_id",
            )
        rows = opened.rows(
            [*unit, *(outcome.column for outcome in outcomes), *when, total, chance, *visit, *by]
        )

        units = rows.labels(unit)
        made = (
            np.ones(len(rows.kept)) if total is None else _read_visits(rows, total, settings.counts)
        )
        unplaced = rows.kept & (units.codes < 0)
        rows.require(units.codes < 0, unit)
        found = _read_finds(rows, outcomes, made, whole=total is not None and not settings.counts)
        if total is not None:
            fault = "is more than the row's visits. If one can find several, give --counts."
            too_many = found > made
            if settings.counts:  # then only a find with no visit is too many
                too_many &= made == 0
            rows.refuse(too_many, outcomes[0].column, fault)
        times = periods(rows, when, settings.every, settings.order) if when else None
        if times:
            dated = rows.kept.copy()
            rows.require(times.codes < 0, when)
            _leave_out_placeholders(rows, times)
            unplaced |= dated & ~rows.kept
        kinds = rows.labels(by) if by else None
        if kinds:
            unplaced |= rows.kept & (kinds.codes < 0)
            rows.require(kinds.codes < 0, by)
        _doubt_unplaced(rows, unplaced, made)
        chances = None if chance is None else _read_propensities(rows, chance, made, times)
        pending = np.isnan(found)
        if (pending | ~rows.kept).all():  # no outcome at all is refused
            rows.require(pending, [outcome.column for outcome in outcomes])
        found = np.where(pending, 0, found) if pending.any() else found
        graded = bool((found != np.floor(found))[rows.kept].any())
        kept = rows.kept
        if visit:
            ids = combined([rows.labels([column], warn=False) for column in visit])
            rows.require(ids.codes < 0, visit)
            kept, found, pending = _merge_visits(
                rows, combined([ids, units]), times, found, pending
            )
            if not settings.counts and not graded:
                found = found.clip(max=1)
        if not kept.all():
            found, made, pending = found[kept], made[kept], pending[kept]
            chances = None if chances is None else chances[kept]
        if not made.any():
            raise InputError(f"{settings.file} has no visits at all. Check --visits.", "visits")
        scored = made * ~pending if pending.any() else made
        if not scored.any():
            raise InputError(f"No visit in {settings.file} has an outcome. Check --found.", "found")
        return VisitLog(
            units.of(kept),
            found,
            made,
            scored,
            settings.counts or graded or (total is None and bool((found > 1).any())),
            times.of(kept) if times else None,
            chances,
            rows.cells.row_numbers(np.flatnonzero(kept)),
            rows.account(),
            rows.warnings,
            graded,
            exposure=settings.counts and total is not None,
            kinds=kinds.of(kept) if kinds else None,
        )


def _doubt_unplaced(rows: Rows, unplaced: Flags, made: Floats) -> None:
    """Raises a doubt if the visits that lack a unit or a period could be a unit's."""
    if unplaced.any() and more_than_slips(made[unplaced].sum(), made[rows.kept].sum()):
        count = int((made[unplaced] > 0).sum())
        rows.warnings.append(words.UNPLACED.to_caution(rows=plural(count, "row")))


def _merge_visits(
    rows: Rows, visits: Labels, times: Labels | None, found: Floats, pending: Flags
) -> tuple[Flags, Floats, Flags]:
    """Each visit's earliest row, with all of the visit's finds, and whether it has no outcome."""
    used = np.flatnonzero(rows.kept)
    if times:
        used = used[np.argsort(times.codes[used], kind="stable")]
    _, firsts, visit = np.unique(visits.codes[used], return_index=True, return_inverse=True)
    standing = used[firsts]
    if times:
        in_other_period = times.codes[used] != times.codes[standing][visit]
        if spread := len(set(visit[in_other_period].tolist())):
            wording = (
                words.MANY_SPANNING if more_than_slips(spread, len(firsts)) else words.SPANNING
            )
            rows.warnings.append(wording.to_caution(visits=plural(spread, "visit")))
    kept = np.zeros(len(found), bool)
    kept[standing] = True
    merged = np.zeros(len(found))
    merged[standing] = sums_by(visit, found[used])
    unknown = np.zeros(len(found), bool)
    unknown[standing] = sums_by(visit, ~pending[used]) == 0
    return kept, merged, unknown


def _leave_out_placeholders(rows: Rows, times: Labels) -> None:
    dates = [re.match(r"(\d{4})-\d\d-\d\d", str(name)) for name in times.names]
    years = [int(date[1]) for date in dates if date]
    real = set(years) - PLACEHOLDER_YEARS
    if len(years) < len(dates) or not real:
        return
    far = {
        year
        for year in PLACEHOLDER_YEARS
        if years.count(year) <= 2 and min(abs(year - real_year) for real_year in real) > FAR_YEARS
    }
    placeholders = [year in far for year in years]
    if any(placeholders):
        odd = times.where(placeholders) & rows.kept
        names = few(name for name, year in zip(times.names, years, strict=True) if year in far)
        count = plural(int(odd.sum()), "row")
        rows.warnings.append(words.ODD_DATE.to_caution(dates=names, rows=count))
        rows.leave_out(odd, "a placeholder date")


def _read_visits(rows: Rows, column: int, exposure: bool) -> Floats:
    values = _read_amounts(rows, column, whole=not exposure)
    rows.require(np.isnan(values), [column])
    if exposure:
        rows.refuse(values < 0, column, "is negative. Mend it.")
    else:
        fault = "is not a count. Mend it. If it is an exposure, such as money, give --counts."
        rows.refuse((values < 0) | (values != np.floor(values)), column, fault)
    return values


def _read_amounts(rows: Rows, column: int, whole: bool) -> Floats:
    """A column's numbers, where those that may have decimals are read with care."""
    # 1,234 is a whole number, and so is 1.234 where commas are decimals. Elsewhere that is none.
    whole = whole or ";" in rows.table.separators or rows.cells.containing(column, ",") is not None
    return rows.numbers(column, whole=whole)


def _outcome_conditions(header: Header, given: tuple[str, ...]) -> list[Condition]:
    """The conditions that mark a find. A column of counts is one with no operator."""
    if len(given) == 1 and (header.has(given[0]) or not conditions.parses(given[0])):
        return [Condition(header.one("found", given[0]), "", "")]
    return [header.condition("found", text) for text in given]


def _read_finds(rows: Rows, outcomes: list[Condition], made: Floats, whole: bool) -> Floats:
    """Each row's finds; NaN where its outcome is pending."""
    if outcomes[0].operator:
        columns = dict.fromkeys(column.column for column in outcomes)
        unknown = np.logical_or.reduce(
            [matching.unknown(rows, outcomes, column) for column in columns]
        )
        hit: Flags = np.logical_or.reduce(matching.met(rows, outcomes, "found"))
        return np.where(unknown, np.nan, hit * made)
    column = outcomes[0].column
    try:
        values = _read_amounts(rows, column, whole)
    except InputError as error:
        message = str(error)
        if "not a number" in message:
            message += " For a column of words, give COLUMN=VALUE."
        raise InputError(message, error.setting) from None
    rows.refuse(values < 0, column, "is not a count, nor a reward of 0 or more. Mend it.")
    return values


def _read_propensities(rows: Rows, column: int, made: Floats, times: Labels | None) -> Floats:
    """Each row's propensity. It may be blank up to the first period that has one."""
    values, is_visit = rows.numbers(column), made > 0
    if not is_visit.all():
        values = np.where(is_visit, values, 1.0)
    blank, too_early = np.isnan(values), np.zeros(len(values), bool)
    if times and blank.any() and (logged := rows.kept & is_visit & ~blank).any():
        too_early = blank & (times.codes <= times.codes[logged].min())
    fault = "is not a chance above 0 and up to 1. Mend it, or give --propensity none."
    rows.refuse(~((values > 0) & (values <= 1) | too_early), column, fault)
    return values


def read_reference(settings: AuditSettings) -> VisitLog:
    """The visits of the reference sample, of which only the units and finds matter."""
    other = settings.for_other_file(settings.reference)
    return read_log(replace(other, period="none", every="day", propensity="none"))
