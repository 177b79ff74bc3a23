"""Rounds and periods sort as numbers or as dates, never as plain text."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser

from drift_explorer.logs.reading import numbers
from drift_explorer.logs.reading.words import plain, quoted

NO_YEAR = 1904  # stands in where a date names none; a leap year
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_YEAR_FIRST = re.compile(r"\d{4}([-/.]\d\d?[-/.]\d\d?(\D|$)|[-/]\d\d?$)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(\D|$)")
_MONTH_YEAR = re.compile(r"(0?[1-9]|1[0-2])\.(19|20)\d\d")
_SHORT_YEAR = re.compile(r"(?!v)\D*\d\d?\D+\d\d")  # perhaps: 11/23, Q3 23


class UnorderedError(ValueError):
    """`culprit` is the text to point at."""

    def __init__(self, culprit: str, reason: str) -> None:
        super().__init__(reason)
        self.culprit = culprit


def places(texts: Sequence[str], dates: str, *, exact: bool = False) -> list[Any]:
    """For each text a number, a datetime or a tuple, all of one kind, to sort by.

    01/02/2024 is let pass if either reading gives the same order, unless `exact` dates are needed.
    `texts` come in the file's order, which settles labels that could be sorted in two ways.
    """
    spelled = [plain(text) for text in texts]
    if spelled and all(map(_MONTH_YEAR.fullmatch, spelled)):
        return _counted(texts, spelled)
    for mark in ".,":
        values = [numbers.parse(text, mark) for text in spelled]
        if None not in values:
            if not _in_order(values) and all(re.fullmatch(r"\d+\.\d+", text) for text in spelled):
                versions = _counted(texts, spelled)  # 1.9 before 1.10
                return versions if _in_order(versions) else values
            return values
    if all(map(_is_date, spelled)):
        with suppress(_NoDateError):
            found = _dates(texts, dates, exact)
            yearless = any(getattr(date, "year", None) == NO_YEAR for date in found)
            return _only_in_order(texts, found) if yearless else found
    counts = _counted(texts, spelled)
    if all(map(_SHORT_YEAR.fullmatch, spelled)):
        turned = [each[::-1] for each in counts]
        return _only_in_order(texts, turned if turned == sorted(turned) else counts)
    return counts


def needs_no_file_order(text: str) -> bool:
    return text.isdecimal() or bool(_YEAR_FIRST.match(text))


def _in_order(found: list[Any]) -> bool:
    """Oldest or newest first. Two alone, such as Dec and Jan, do not show the latter."""
    ordered = sorted(found)
    return found == ordered or (found == ordered[::-1] and len(found) > 2)


def _only_in_order(texts: Sequence[str], found: list[Any]) -> list[Any]:
    if not _in_order(found):
        culprit = next(
            text
            for text, *pair in zip(texts[1:], found, found[1:], strict=False)
            if pair[0] > pair[1]
        )
        raise UnorderedError(culprit, "may belong to another year. Write each year in full.")
    return found


def as_date(number: float) -> datetime | None:
    """The date that a number stands for: 20240131, time since 1970, or a spreadsheet's serial."""
    with suppress(ValueError, OverflowError):
        if 19000101 <= number <= 21001231:
            return datetime.strptime(f"{number:.0f}", "%Y%m%d")
        for per_second in (1, 1e3, 1e6, 1e9):
            if 3e8 <= number / per_second < 5e9:
                return datetime(1970, 1, 1) + timedelta(seconds=number / per_second)
        if 30_000 <= number <= 60_000:
            return datetime(1899, 12, 30) + timedelta(days=number)
    return None


class _NoDateError(ValueError):
    pass


def _is_date(text: str) -> bool:
    return bool(_YEAR_FIRST.match(text) or _YEAR_LAST.match(text) or _MONTH.search(text))


def _dates(texts: Sequence[str], order: str, exact: bool) -> list[Any]:
    open_ended = {text: found for text in texts if (found := _YEAR_LAST.match(plain(text)))}
    possible = {"day-first": True, "month-first": False}
    if order != "auto":
        possible = {order: possible[order]}
    elif all(found[2] == "." for found in open_ended.values()):
        del possible["month-first"]  # nobody writes 12.31.2024
    for text, found in open_ended.items():
        for name, month in (("day-first", found[3]), ("month-first", found[1])):
            if int(month) > 12:
                possible.pop(name, None)
        if not possible:
            raise UnorderedError(text, "has its day and month the other way round. Mend it.")
    readings = [[_date(text, day_first) for text in texts] for day_first in possible.values()]
    orders = [sorted(range(len(texts)), key=reading.__getitem__) for reading in readings]
    if orders[0] != orders[-1] or (exact and readings[0] != readings[-1]):
        culprit = next(
            text for text, *both in zip(texts, *readings, strict=True) if len(set(both)) > 1
        )
        raise UnorderedError(
            culprit, "can be read two ways. Give --dates day-first or month-first."
        )
    if readings[0] != readings[-1]:  # the order is known but the dates are not
        return [date.timetuple()[:6] for date in readings[0]]
    return readings[0]


def _date(text: str, day_first: bool) -> datetime:
    spelled = plain(text).upper()
    try:
        with warnings.catch_warnings(action="ignore"):  # of names of time zones
            day_first = day_first and not _YEAR_FIRST.match(spelled)
            # "Jan-24" is how a spreadsheet shows a month.
            spelled = re.sub(r"^([A-Z]+)-(\d\d)$", r"\1 20\2", spelled)
            found = parser.parse(spelled, default=datetime(NO_YEAR, 1, 1), dayfirst=day_first)
        return found.astimezone(UTC).replace(tzinfo=None) if found.tzinfo else found
    except (ValueError, OverflowError):
        raise _NoDateError from None


def _counted(texts: Sequence[str], spelled: Sequence[str]) -> list[tuple[int, ...]]:
    """Labels such as "round 9", "v1.10" or "Q1 2024", that differ only in their numbers."""
    patterns = [re.sub(r"[\s_]+", "", re.sub(r"\d+", "#", text)) for text in spelled]
    usual = Counter(patterns).most_common(1)[0][0]
    for text, pattern in zip(texts, patterns, strict=True):
        if pattern != usual or "#" not in pattern or _YEAR_LAST.match(text):
            example = f" like {quoted(texts[patterns.index(usual)])}" * (pattern != usual)
            raise UnorderedError(
                text, f"cannot be put in order. Write a number or a date{example}."
            )
    counts = [[int(digits[:30]) for digits in re.findall(r"\d+", text)] for text in spelled]
    columns = sorted(zip(*counts, strict=True), key=lambda column: not are_years(column))
    return list(zip(*columns, strict=True))


def are_years(values: Sequence[Any]) -> bool:
    return all(isinstance(value, int | float) and 1900 <= value <= 2100 for value in values)
