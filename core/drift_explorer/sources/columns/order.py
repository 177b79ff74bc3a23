"""The order of rounds and periods. Only what is certain is sorted; the rest must stand in order."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from drift_explorer.sources.columns import dates, numbers
from drift_explorer.sources.columns.dates import UnorderedError
from drift_explorer.sources.words import normalized, quoted

__all__ = ["UnorderedError", "are_years", "certain_places", "needs_no_file_order", "places"]
_MONTH_YEAR = re.compile(r"(0?[1-9]|1[0-2])\.(19|20)\d\d")
_VERSION = re.compile(r"(\D*)\d+(\.\d+){2,}|(\D*\b)?v(ersion)?\W?\d+(\.\d+)*")
_PADDED_DATE = re.compile(r"\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d")
_DECIMAL = re.compile(r"(\D*?)(\d+(?:\.\d+)?)(\D*)")
_SHORT_YEAR = re.compile(r"\D*\d\d?\D+\d\d")  # perhaps: 11/23, Q3 23
# Words whose numbers start again, and after how many.
_CYCLES = {
    r"w|wk|kw|cw|week|woche|semaine|semana": 52,
    r"m|mo|mon|month|monat|mois|mes": 12,
    r"q|qtr|quarter|quartal": 4,
    r"d|day|tag": 31,
    r"h|hour": 24,
}
GIVE_ORDER = "give --order file, or --order a,b,c."


class _Orderings(NamedTuple):
    """Ways to read some labels, each with a place for every label. One that is `certain` leads."""

    ways: list[list[Any]]
    certain: bool
    doubt: str = f"may not be in its place. Write a date or a number, or {GIVE_ORDER}"


def places(texts: Sequence[str], date_order: str, *, exact: bool = False) -> list[Any]:
    """For each text a number, a datetime or a tuple, all of one kind, to sort by.

    01/02/2024 may pass if day first and month first give one order, unless dates must be `exact`.
    `texts` come in the file's order, which an ordering that is not certain must agree with.
    """
    orderings = _orderings(texts, date_order, exact)
    if agreeing := [way for way in orderings.ways if _is_in_order(way)]:
        return agreeing[0]
    way = orderings.ways[0]
    if orderings.certain:
        return way
    steps = zip(texts[1:], way, way[1:], strict=False)
    raise UnorderedError(next(text for text, a, b in steps if a > b), orderings.doubt)


def certain_places(texts: Sequence[str], date_order: str) -> list[Any]:
    """As `places`, for texts that come in no order."""
    orderings = _orderings(texts, date_order, exact=True)
    if not orderings.certain:
        raise UnorderedError(texts[-1], "has no certain order. Write a number or a whole date.")
    return orderings.ways[0]


def needs_no_file_order(text: str) -> bool:
    return text.isdecimal() or bool(dates.YEAR_FIRST.match(text))


def are_years(values: Sequence[Any]) -> bool:
    return all(isinstance(value, int | float) and 1900 <= value <= 2100 for value in values)


def _is_in_order(found: list[Any]) -> bool:
    """Whether they run oldest or newest first.

    Two alone, such as Dec and Jan, do not show the latter.
    """
    ordered = sorted(found)
    return found == ordered or (found == ordered[::-1] and len(found) > 2)


def _sorting_order(way: list[Any]) -> list[int]:
    return sorted(range(len(way)), key=way.__getitem__)


def _both_orderings(first: list[Any], second: list[Any]) -> _Orderings:
    """Two ways to read the labels, which are certain if they give one order."""
    return _Orderings([first, second], _sorting_order(first) == _sorting_order(second))


def _orderings(texts: Sequence[str], date_order: str, exact: bool) -> _Orderings:
    spelled = [normalized(text) for text in texts]
    if spelled and all(map(_MONTH_YEAR.fullmatch, spelled)):
        return _as_numbered_labels(texts, spelled)
    is_version = bool(spelled) and all(map(_VERSION.fullmatch, spelled))
    decimal_marks = ["."] if is_version else [".", ","]
    for mark in decimal_marks:
        values = [numbers.parse(text, mark) for text in spelled]
        if None not in values:
            if spelled and all(re.fullmatch(r"\d+\.\d+", text) for text in spelled):
                return _Orderings(
                    [values, _whole_numbers_in(spelled)], certain=True
                )  # or 1.9 before 1.10
            return _Orderings([values], certain=True)
    may_be_dates = date_order != "none" and all(map(dates.looks_like_one, spelled))
    if is_version and not (may_be_dates and all(map(_PADDED_DATE.fullmatch, spelled))):
        return _as_versions(texts, spelled, may_be_dates)
    if may_be_dates and (ways := dates.interpretations(texts, date_order)):
        return _as_dates(texts, ways, exact)
    decimals = [_DECIMAL.fullmatch(text) for text in spelled]
    around = {(found[1].strip(), found[3].strip()) if found else None for found in decimals}
    if len(around) == 1 and any(found and "." in found[2] for found in decimals):
        return _both_orderings(
            [(float(found[2]),) for found in decimals if found], _whole_numbers_in(spelled)
        )
    return _as_numbered_labels(texts, spelled)


def _whole_numbers_in(spelled: Sequence[str]) -> list[tuple[int, ...]]:
    return [tuple(int(digits[:30]) for digits in re.findall(r"\d+", text)) for text in spelled]


def _as_versions(texts: Sequence[str], spelled: Sequence[str], may_be_dates: bool) -> _Orderings:
    """The orderings of labels such as 1.2.10, which may also be a day in February."""
    versions = _whole_numbers_in(spelled)
    if len({re.sub(r"[\d.\s]", "", text) for text in spelled}) > 1:
        return _as_numbered_labels(texts, spelled)
    if may_be_dates and all(parts[1] <= 12 for parts in versions):
        ways = dates.interpretations(texts, "auto")
        if ways:
            return _both_orderings(versions, ways[0])
    return _Orderings([versions], certain=True)


def _as_dates(texts: Sequence[str], ways: list[list[Any]], exact: bool) -> _Orderings:
    first = ways[0]
    if unsure := [text for text, *read in zip(texts, *ways, strict=True) if len(set(read)) > 1]:
        if exact or any(_sorting_order(way) != _sorting_order(first) for way in ways):
            remedy = "can be read two ways. Give --dates day-first, month-first or year-first."
            raise UnorderedError(unsure[0], remedy)
        # The order is known, but the dates are not.
        return _Orderings([[date.timetuple()[:6] for date in first]], certain=True)
    has_years = all(date.year != dates.NO_YEAR for date in first)
    doubt = f"may belong to another year or day. Write each year in full, or {GIVE_ORDER}"
    return _Orderings([first], has_years, doubt)


def _as_numbered_labels(texts: Sequence[str], spelled: Sequence[str]) -> _Orderings:
    """The orderings of labels that differ only in their numbers, such as "Q1 2024"."""
    patterns = [re.sub(r"[\s_]+", "", re.sub(r"\d+", "#", text)) for text in spelled]
    usual = Counter(patterns).most_common(1)[0][0]
    for text, pattern in zip(texts, patterns, strict=True):
        if pattern != usual or "#" not in pattern:
            like = f" like {quoted(texts[patterns.index(usual)])}" if pattern != usual else ""
            remedy = f"Write a number or a date{like}, or {GIVE_ORDER}"
            raise UnorderedError(text, f"cannot be put in order. {remedy}")
    columns = list(zip(*_whole_numbers_in(spelled), strict=True))
    years = [place for place, column in enumerate(columns) if are_years(column)]
    year_first = [columns.pop(years[0])] if years else []
    counts = list(zip(*year_first, *columns, strict=True))
    varying = [column for column in columns if len(set(column)) > 1]
    if years:  # with two more numbers before it, either may be the month
        return _Orderings([counts], certain=years[0] == 0 or len(varying) <= 1)
    if all(map(_SHORT_YEAR.fullmatch, spelled)):
        doubt = f"may belong to another year. Write each year in full, or {GIVE_ORDER}"
        return _both_orderings(counts, [parts[::-1] for parts in counts])._replace(doubt=doubt)
    return _Orderings([counts], certain=len(varying) <= 1 and not _may_wrap(usual, varying))


def _may_wrap(pattern: str, varying: Sequence[Sequence[int]]) -> bool:
    """Whether the numbers may start again, as week 1 follows week 52.

    Nobody would take week 9 to come before week 2.
    """
    words = re.findall(r"[^\W\d]+", pattern)
    cycles = [size for names, size in _CYCLES.items() if any(re.fullmatch(names, w) for w in words)]
    return any(
        max(values) <= size + 1 and max(values) - min(values) >= size / 2
        for size in cycles
        for values in varying
    )
