"""The rows that meet conditions."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.cautions import sources as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import conditions, numbers, order
from drift_explorer.sources.columns.conditions import COMPARISONS, Condition
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import MISSING, normalized, quoted


def keep(rows: Rows, where: Sequence[Condition]) -> None:
    """Leave out the rows that do not meet these conditions."""
    for passed in met(rows, where, "where"):
        rows.leave_out(~passed, "not wanted by --where")


def as_scores(rows: Rows, test: Condition) -> Floats:
    """1 where it holds, 0 where it does not, and NaN where there is nothing to test."""
    (passed,) = met(rows, [test], rows.header.uses_of(test.column)[0])
    return np.where(unknown(rows, [test], test.column), np.nan, passed)


def met(rows: Rows, given: Sequence[Condition], setting: str) -> list[Flags]:
    """For each test, the rows that pass it. The values wanted of one column make one test."""
    tests: dict[object, list[Condition]] = defaultdict(list)
    for condition in given:
        kind = (
            condition
            if condition.operator in COMPARISONS
            else (condition.column, condition.operator == "!=")
        )
        tests[kind].append(condition)
    passed = []
    for alternatives in tests.values():
        flags = np.logical_or.reduce(
            [_rows_meeting(rows, condition, setting) for condition in alternatives]
        )
        passed.append(~flags if alternatives[0].operator == "!=" else flags)
    return passed


def unknown(rows: Rows, given: Sequence[Condition], column: int) -> Flags:
    """The rows that have nothing in this column to test."""
    own = [condition for condition in given if condition.column == column]
    if own[0].operator in COMPARISONS and numbers.is_number(own[0].value, "."):
        return np.isnan(rows.numbers(column))
    texts = rows.cells.texts(column)
    blanks = MISSING - {
        "none",
        *(normalized(condition.value) for condition in own),
    }  # "None" may be a result
    return ~texts.where([normalized(name) not in blanks for name in texts.names])


def _rows_meeting(rows: Rows, condition: Condition, setting: str) -> Flags:
    """The rows that meet a condition; but for !=, those that are equal."""
    column, operator, value = condition
    if operator in COMPARISONS:
        return _rows_meeting_comparison(rows, condition, setting)
    texts = rows.cells.texts(column)
    test = conditions.containing if operator == "~" else conditions.equal
    matches = test(texts.names, value, rows.settings.keep_case)
    if value and not any(matches):
        name, values = quoted(rows.header.names[column]), few(map(quoted, texts.names), 8)
        facts = {"value": quoted(value), "column": name, "values": values, "setting": setting}
        rows.warnings.append(cautions.VALUE_NOT_SEEN.to_caution(**facts))
    return texts.where(matches) if value else texts.codes < 0


def _rows_meeting_comparison(rows: Rows, condition: Condition, setting: str) -> Flags:
    column, operator, value = condition
    compare = COMPARISONS[operator]
    if numbers.is_number(value, "."):
        return np.asarray(compare(rows.numbers(column), numbers.parse(value, ".")))
    # A day with no time stands for the whole of it.
    texts = rows.cells.texts(column, day_only=":" not in value)
    names = [
        name
        for name in texts.of(rows.kept & (texts.codes >= 0)).names
        if normalized(name) not in MISSING
    ]
    try:
        *places, line = order.certain_places([*names, value], rows.settings.dates)
    except order.UnorderedError as error:
        raise InputError(
            f"{operator} compares numbers, dates or versions, but {quoted(error.culprit)} {error}",
            setting,
        ) from None
    passing = {name for name, place in zip(names, places, strict=True) if compare(place, line)}
    return texts.where([name in passing for name in texts.names])
