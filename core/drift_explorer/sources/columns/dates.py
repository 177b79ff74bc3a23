"""Dates as people and programs write them. The machine's own time zone plays no part."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from drift_explorer.sources.words import normalized

NO_YEAR = 1904  # stands in where a date names none; a leap year
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +(?=\d)")
YEAR_FIRST = re.compile(r"\d{4}([-/.]\d\d?[-/.]\d\d?(\D|$)|[-/]\d\d?$)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d.])")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_TIME_OF_DAY = re.compile(r"\d\d?(:\d\d){0,2} ?[ap]\.?m\.?|\d\d?(:\d\d){1,2}")
_SHORT = re.compile(r"\d\d.\d\d.\d\d")
_ZONE = re.compile(r":\d\d[\d.]*( ?[AP]M)? ([A-Z]{3,5})\b(?! ?[+-]\d)")
ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "UTC": 0, "GMT": 0},
}


class UnorderedError(ValueError):
    """`culprit` is the text to point at."""

    def __init__(self, culprit: str, reason: str) -> None:
        super().__init__(reason)
        self.culprit = culprit


def _without_weekday(text: str) -> str:
    return WEEKDAY.sub("", normalized(text))


def looks_like_one(text: str) -> bool:
    spelled = _without_weekday(text)
    starts = YEAR_FIRST.match(spelled) or YEAR_LAST.match(spelled)
    return bool(starts or _MONTH.search(spelled) or _TIME_OF_DAY.fullmatch(spelled))


def interpretations(texts: Sequence[str], order: str) -> list[list[datetime]]:
    """The dates, read in each way that is plausible: with the day, the month or the year first."""
    _refuse_unknown_zones(texts)
    matches = {text: YEAR_LAST.match(_without_weekday(text)) for text in texts}
    year_last = {text: found for text, found in matches.items() if found}
    if order == "year-first":
        return _dates_in_each_order(texts, [order])
    possible = [order] if order.endswith("-first") else ["day-first", "month-first"]
    if len(possible) > 1 and all(found[2] == "." for found in year_last.values()):
        possible.remove("month-first")  # nobody writes 12.31.2024
    for text, found in year_last.items():
        months = {"day-first": found[3], "month-first": found[1]}
        possible = [way for way in possible if int(months[way]) <= 12]
        if not possible:
            raise UnorderedError(text, "has its day and month the other way round. Mend it.")
    ways = _dates_in_each_order(texts, possible)
    are_short = bool(year_last) and all(_SHORT.fullmatch(found[0]) for found in year_last.values())
    if order == "auto" and ways and are_short:
        ways += [
            way for way in _dates_in_each_order(texts, ["year-first"]) if _is_a_rival(way, ways)
        ]
    return ways


def _is_a_rival(year_first: list[datetime], ways: list[list[datetime]]) -> bool:
    """Whether the year may well stand first.

    Misread, the days of 24-11-04 and 24-11-18 become years, and so spread far wider.
    """
    if year_first != sorted(year_first) and any(way == sorted(way) for way in ways):
        return False
    return 2 * (max(year_first) - min(year_first)) < max(ways[0]) - min(ways[0])


def _refuse_unknown_zones(texts: Sequence[str]) -> None:
    """Refuse a zone such as IST, of India or of Ireland, unless every time has it."""
    zones = {text: found[2] if (found := _ZONE.search(text)) else "" for text in texts}
    named = set(zones.values())
    for text, zone in zones.items():
        is_known = zone in ZONE_HOURS and (zone != "CST" or "CDT" in named)  # or is it China?
        if zone and not is_known and len(named) > 1:
            raise UnorderedError(text, "has a zone of no certain offset. Write one, as in +05:30.")


def _dates_in_each_order(texts: Sequence[str], orders: Sequence[str]) -> list[list[datetime]]:
    """The dates under each of these orders, or nothing if any text is no date."""
    try:
        return [[_parse_date(text, order) for text in texts] for order in orders]
    except (ValueError, OverflowError):
        return []


def _parse_date(text: str, order: str) -> datetime:
    spelled = _without_weekday(text).upper()
    if order == "year-first" and YEAR_LAST.match(spelled):
        spelled = f"20{spelled}"
    found = None
    if spelled[4:5] == "-":
        with suppress(ValueError):  # this is a hundred times quicker
            found = datetime.fromisoformat(spelled)
    if found is None:
        # "Jan-24" is how a spreadsheet shows a month. And dateutil would turn GMT+2 round.
        spelled = re.sub(r"^([A-Z]+)-(\d\d)$", r"\1 20\2", spelled)
        spelled = re.sub(r"(GMT|UTC) ?(?=[+-]\d)", "", spelled)
        with warnings.catch_warnings(action="ignore"):
            found = parser.parse(
                spelled,
                default=datetime(NO_YEAR, 1, 1),
                dayfirst=order == "day-first" and not YEAR_FIRST.match(spelled),
                tzinfos=_zone_offset,
            )
    return found.astimezone(UTC).replace(tzinfo=None) if found.tzinfo else found


def _zone_offset(name: str | None, seconds: int | None) -> int | None:
    """A zone's offset in seconds, or None if it is not known."""
    return 3600 * ZONE_HOURS[name] if seconds is None and name in ZONE_HOURS else seconds


def of_number(number: float) -> datetime | None:
    """The date that a number stands for: 20240131, time since 1970, or a spreadsheet's serial."""
    with suppress(ValueError, OverflowError):
        if 19000101 <= number <= 21001231:
            return datetime.strptime(f"{number:.0f}", "%Y%m%d")
        if per_second := ticks_a_second(number):
            return datetime(1970, 1, 1) + timedelta(seconds=number / per_second)
        if 30_000 <= number <= 60_000:
            return datetime(1899, 12, 30) + timedelta(days=number)
    return None


def ticks_a_second(number: float) -> float | None:
    """The unit in which a number is a time since 1970, between 1979 and 2128. None if none is."""
    return next((ticks for ticks in (1, 1e3, 1e6, 1e9) if 3e8 <= number / ticks < 5e9), None)
