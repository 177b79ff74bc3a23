"""Reading a log of visits."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.settings import AuditSettings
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
    """Arrays have a place for each row in use, or for each visit where rows were merged."""

    units: Labels
    found: Floats
    made: Floats
    counts: bool  # one visit can find several
    periods: Labels | None
    chances: Floats | None
    row_numbers: Integers
    account: dict[str, Any]
    warnings: list[Caution]


def read_log(settings: AuditSettings) -> VisitLog:
    with log.opened(settings) as opened:
        header = opened.header
        unit = header.several("unit", settings.unit, required=True)
        outcomes = _outcomes(header, settings.found or ("found",))
        when = header.several("period", settings.period, required=bool(settings.order))
        total = header.optional("visits", settings.visits)
        chance = header.optional("propensity", settings.propensity)
        visit = header.several("visit_id", settings.visit_id) if settings.visit_id else []
        if visit and total is not None:
            raise InputError(
                "--visit-id makes several rows one visit, but here a row is a total of visits. "
                "Leave it out, or give --visits none.",
                "visit_id",
            )
        rows = opened.rows(
            [*unit, *(each.column for each in outcomes), *when, total, chance, *visit]
        )

        units = rows.labels(unit)
        rows.require(units.codes < 0, unit)
        made = np.ones(len(rows.kept)) if total is None else _made(rows, total, settings.counts)
        found = _found(rows, outcomes, made)
        if total is not None:
            fault = "is more than the row's visits. If one can find several, give --counts."
            too_many = found > made
            if settings.counts:  # then only a find with no visit is too many
                too_many &= made == 0
            rows.refuse(too_many, outcomes[0].column, fault)
        times = periods(rows, when, settings.every, settings.order) if when else None
        if times:
            rows.require(times.codes < 0, when)
            _leave_out_placeholders(rows, times)
        chances = None if chance is None else _chances(rows, chance, made)
        kept = rows.kept
        if visit:
            ids = combined([rows.labels([column], warn=False) for column in visit])
            rows.require(ids.codes < 0, visit)
            kept, found = _merged(rows, combined([ids, units]), times, found)
            if not settings.counts:
                found = found.clip(max=1)
        if not kept.all():
            found, made = found[kept], made[kept]
            chances = None if chances is None else chances[kept]
        if not made.any():
            raise InputError(f"{settings.file} has no visits at all. Check --visits.", "visits")
        return VisitLog(
            units.of(kept),
            found,
            made,
            settings.counts or (total is None and bool((found > 1).any())),
            times.of(kept) if times else None,
            chances,
            rows.cells.row_numbers(np.flatnonzero(kept)),
            rows.account(),
            rows.warnings,
        )


def _merged(
    rows: Rows, visits: Labels, times: Labels | None, found: Floats
) -> tuple[Flags, Floats]:
    """Marks each visit's earliest row, and moves all of the visit's finds to that row."""
    used = np.flatnonzero(rows.kept)
    if times:
        used = used[np.argsort(times.codes[used], kind="stable")]
    _, firsts, visit = np.unique(visits.codes[used], return_index=True, return_inverse=True)
    standing = used[firsts]
    if times:
        in_other_period = times.codes[used] != times.codes[standing][visit]
        if spread := len(set(visit[in_other_period].tolist())):
            message = (
                f"{plural(spread, 'visit')} had rows in several periods, and count in the first. "
                "If those were other visits, add the date to --visit-id."
            )
            rows.warnings.append(Caution("visit_spans_periods", message))
    kept = np.zeros(len(found), bool)
    kept[standing] = True
    merged = np.zeros(len(found))
    merged[standing] = sums_by(visit, found[used])
    return kept, merged


def _leave_out_placeholders(rows: Rows, times: Labels) -> None:
    dates = [re.match(r"(\d{4})-\d\d-\d\d", str(name)) for name in times.names]
    years = [int(date[1]) for date in dates if date]
    real = set(years) - PLACEHOLDER_YEARS
    if len(years) < len(dates) or not real:
        return
    far = {
        year
        for year in PLACEHOLDER_YEARS
        if years.count(year) <= 2 and min(abs(year - each) for each in real) > FAR_YEARS
    }
    placeholders = [year in far for year in years]
    if any(placeholders):
        odd = times.where(placeholders) & rows.kept
        names = few(name for name, year in zip(times.names, years, strict=True) if year in far)
        count = plural(int(odd.sum()), "row")
        message = f"{names} looks like a placeholder for no date, so that is left out: {count}."
        rows.warnings.append(Caution("odd_date", message))
        rows.leave_out(odd, "a placeholder date")


def _made(rows: Rows, column: int, exposure: bool) -> Floats:
    if not exposure:
        return _whole(rows, column, " If it is an exposure, such as money, give --counts.")
    # 1,234 is a whole number, and so is 1.234 where commas are decimals. Elsewhere that is none.
    commas = ";" in rows.table.separators or rows.cells.has_commas(column)
    values = rows.numbers(column, whole=bool(commas))
    rows.require(np.isnan(values), [column])
    rows.refuse(values < 0, column, "is negative. Mend it.")
    return values


def _outcomes(header: Header, given: tuple[str, ...]) -> list[Condition]:
    """A column of counts is a condition with no operator."""
    if len(given) == 1 and (header.has(given[0]) or not conditions.parses(given[0])):
        return [Condition(header.one("found", given[0]), "", "")]
    return [header.condition("found", text) for text in given]


def _found(rows: Rows, outcomes: list[Condition], made: Floats) -> Floats:
    if not outcomes[0].operator:
        try:
            return _whole(rows, outcomes[0].column)
        except InputError as error:
            message = str(error)
            if "not a number" in message:
                message += " For a column of words, give COLUMN=VALUE."
            raise InputError(message, error.setting) from None
    for column in dict.fromkeys(each.column for each in outcomes):
        rows.require(matching.unknown(rows, outcomes, column), [column])
    hit: Flags = np.logical_or.reduce(matching.met(rows, outcomes, "found"))
    return hit * made


def _whole(rows: Rows, column: int, hint: str = "") -> Floats:
    values = rows.numbers(column, whole=True)
    rows.require(np.isnan(values), [column])
    rows.refuse(
        (values < 0) | (values != np.floor(values)), column, f"is not a count. Mend it.{hint}"
    )
    return values


def _chances(rows: Rows, column: int, made: Floats) -> Floats:
    values = np.where(made > 0, rows.numbers(column), 1.0)
    fault = "is not a chance above 0 and up to 1. Mend it, or give --propensity none."
    rows.refuse(~((values > 0) & (values <= 1)), column, fault)
    return values


def read_reference(settings: AuditSettings) -> VisitLog:
    """Only its units and finds matter."""
    return read_log(
        replace(settings.for_other(settings.reference), period="none", propensity="none")
    )
