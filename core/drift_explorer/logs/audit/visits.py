"""Reading a log of visits, and a roster."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.errors import InputError
from drift_explorer.logs.audit.settings import AuditSettings
from drift_explorer.logs.reading import log
from drift_explorer.logs.reading.columns import Header
from drift_explorer.logs.reading.labels import Labels
from drift_explorer.logs.reading.periods import periods
from drift_explorer.logs.reading.rows import Rows, condition
from drift_explorer.logs.reading.words import MISSING, plain
from drift_explorer.result import Caution


@dataclass(frozen=True)
class Visits:
    """Arrays have a place for each row in use."""

    units: Labels
    found: Floats
    made: Floats
    counts: bool  # one visit can find several
    periods: Labels | None
    chances: Floats | None
    account: dict[str, Any]
    warnings: list[Caution]


def read_log(settings: AuditSettings) -> Visits:
    with log.opened(settings) as opened:
        header = opened.header
        unit = header.several("unit", settings.unit, required=True)
        outcomes = _outcomes(header, settings.found or ("found",))
        when = header.several("period", settings.period)
        total = header.optional("visits", settings.visits)
        chance = header.optional("propensity", settings.propensity)
        rows = opened.rows([*unit, *(each[0] for each in outcomes), *when, total, chance])

        units = rows.labels(unit)
        rows.require(units.codes < 0, unit)
        made = np.ones(len(rows.kept)) if total is None else _whole(rows, total)
        found = _found(rows, outcomes, made)
        counts = settings.counts or (total is None and bool((found[rows.kept] > 1).any()))
        if total is not None:
            fault = "is more than the row's visits. If one can find several, give --counts."
            rows.refuse((found > made) & ((made == 0) | (not counts)), outcomes[0][0], fault)
        times = periods(rows, when, settings.every) if when else None
        if times:
            rows.require(times.codes < 0, when)
        chances = None if chance is None else _chances(rows, chance, made)
        kept = rows.kept
        if not made[kept].any():
            raise InputError(f"{settings.file} has no visits at all. Check --visits.", "visits")
        return Visits(
            units.of(kept),
            found[kept],
            made[kept],
            counts,
            times.of(kept) if times else None,
            None if chances is None else chances[kept],
            rows.account(),
            rows.warnings,
        )


def _outcomes(header: Header, given: tuple[str, ...]) -> list[tuple[int, bool, str | None]]:
    if len(given) == 1 and (header.has(given[0]) or "=" not in given[0]):
        return [(header.one("found", given[0]), True, None)]
    return [condition(header, "found", text) for text in given]


def _found(rows: Rows, outcomes: list[tuple[int, bool, str | None]], made: Floats) -> Floats:
    if outcomes[0][2] is None:
        try:
            return _whole(rows, outcomes[0][0])
        except InputError as error:
            hint = " For a column of words, give COLUMN=VALUE." * ("not a number" in str(error))
            raise InputError(f"{error}{hint}", error.setting) from None
    hit = np.zeros(len(made), bool)
    for column, equal in dict.fromkeys(each[:2] for each in outcomes):
        values = [str(each[2]) for each in outcomes if each[:2] == (column, equal)]
        texts = rows.cells.texts(column)
        unknown = MISSING - {"none", *map(plain, values)}  # "None" may well be a result
        rows.require(~texts.where([plain(name) not in unknown for name in texts.names]), [column])
        hit |= rows.matching(column, values, "found") == equal
    return hit * made


def _whole(rows: Rows, column: int) -> Floats:
    values = rows.numbers(column, whole=True)
    rows.require(np.isnan(values), [column])
    rows.refuse((values < 0) | (values != np.floor(values)), column, "is not a count. Mend it.")
    return values


def _chances(rows: Rows, column: int, made: Floats) -> Floats:
    values = np.where(made > 0, rows.numbers(column), 1.0)
    fault = "is not a chance above 0 and up to 1. Mend it, or give --propensity none."
    rows.refuse(~((values > 0) & (values <= 1)), column, fault)
    return values


def read_reference(settings: AuditSettings) -> Visits:
    """Only its units and finds matter."""
    return read_log(
        replace(settings, file=settings.reference, period="none", propensity="none", sheet=None)
    )


def read_roster(settings: AuditSettings) -> dict[str, float]:
    """Each unit's size."""
    with log.opened(replace(settings, file=settings.roster, where=None, sheet=None)) as opened:
        header = opened.header
        unit = header.several("unit", None if header.has("unit") else settings.unit, required=True)
        size = header.optional("size", None)
        rows = opened.rows([*unit, size])
        units = rows.labels(unit)
        rows.require(units.codes < 0, unit)
        sizes: Floats = np.ones(len(rows.kept))
        if size is not None:
            sizes = rows.numbers(size)
            rows.refuse(~(sizes > 0), size, "is not a size above 0. Mend it.")
            last = dict(zip(units.codes[rows.kept].tolist(), sizes[rows.kept], strict=True))
            other = np.array([last.get(code, 0) for code in units.codes.tolist()]) != sizes
            rows.refuse(other, size, "is not the size in this unit's other row. Keep one.")
        listed = zip(units.codes[rows.kept].tolist(), sizes[rows.kept].tolist(), strict=True)
        return {units.names[code]: each for code, each in listed}
