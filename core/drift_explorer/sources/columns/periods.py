"""Columns of rounds or periods, in the order of time."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np

from drift_explorer.cautions import sources as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import conditions, dates, order
from drift_explorer.sources.columns.labels import Labels, combined, compact
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import MISSING, normalized, quoted

AS_IN_FILE = "file"
DAY = 86_400  # seconds


def periods(
    rows: Rows, columns: Sequence[int], every: str | None = None, stated: str | None = None
) -> Labels:
    """Each row's period. Codes rise with time, or follow the `stated` order.

    With `every`, dates are gathered into days, weeks or months.
    """
    if every not in (None, "day") and (len(columns) > 1 or stated):
        message = f"every {every} needs one column of dates, in their own order. Leave it out."
        raise InputError(message, "every")
    if stated:
        return _periods_as_stated(rows, columns, every, stated)
    if len(columns) == 1:
        return _periods_of_column(rows, columns[0], every)
    parts = [_periods_of_column(rows, column, None) for column in columns]
    parts.sort(key=lambda part: not order.are_years(part.names))  # also for "month,year"
    both = combined(parts)
    return Labels(both.codes, ["-".join(map(str, name)) for name in both.names])


def _period_names(rows: Rows, texts: Labels) -> list[str]:
    names = rows.kept_names(texts)
    return [name for name in names if name[:1].isdigit() or normalized(name) not in MISSING]


def _in_file_order(rows: Rows, texts: Labels, names: list[str]) -> list[str]:
    first_rows = texts.first_rows(np.flatnonzero(rows.kept))
    first_row = dict(zip(texts.names, first_rows.tolist(), strict=True))
    return sorted(names, key=first_row.__getitem__)


def _periods_as_stated(
    rows: Rows, columns: Sequence[int], every: str | None, stated: str
) -> Labels:
    if not columns:  # each row is a round
        codes = np.where(rows.kept, rows.kept.cumsum() - 1, -1)
        return Labels(codes, list(range(1, rows.kept.sum() + 1)))
    if len(columns) == 1 and every:
        texts = rows.cells.texts(columns[0], day_only=True)
    else:
        texts = rows.labels(columns, warn=False)
    present = _period_names(rows, texts)
    names = _in_file_order(rows, texts, present)
    if normalized(stated) != AS_IN_FILE:
        names = labels_listed(names, stated, "order", rows.settings.keep_case)
        refuse_unlisted(present, names, "List all, or use --where.")
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    found = texts.renamed([places.get(name) for name in texts.names])
    return Labels(found.codes, list(places))


def labels_listed(names: Sequence[str], given: str, setting: str, keep_case: bool) -> list[str]:
    """The labels that a list "a,b,c" names, in its order."""
    found = []
    for value in given.split(","):
        label = conditions.label_meant(names, value.strip(), keep_case)
        if label is None:
            message = (
                f"--{setting} names {quoted(value.strip())}, which no row has. There are "
                f"{few(map(quoted, names), 8)}."
            )
            raise InputError(message, setting)
        found.append(label)
    return found


def refuse_unlisted(present: Sequence[str], listed: Sequence[str], remedy: str) -> None:
    """Refuse a list in --order that does not name every period."""
    if unlisted := [name for name in present if name not in listed]:
        raise InputError(f"--order lacks {few(map(quoted, unlisted))}. {remedy}", "order")


def _periods_of_column(rows: Rows, column: int, every: str | None) -> Labels:
    if every and rows.settings.dates != "none" and (days := _epoch_days(rows, column)):
        _warn_of_numbers_as_dates(rows, column, days.names[0])
        found = days.renamed(_period_starts(days.names, every))
        return Labels(found.codes, [period_key(day, "") for day in found.names])
    texts = rows.cells.texts(column, day_only=every is not None)
    names = _period_names(rows, texts)
    if not all(map(order.needs_no_file_order, names)):
        names = _in_file_order(rows, texts, names)
    try:
        places = order.places(names, rows.settings.dates, exact=every not in (None, "day"))
    except order.UnorderedError as error:
        culprits = texts.where([name == error.culprit for name in texts.names])
        rows.refuse(culprits, column, str(error))
        raise
    if every and places and isinstance(places[0], float) and rows.settings.dates != "none":
        as_dates = list(filter(None, map(dates.of_number, places)))
        if len(as_dates) == len(places):
            places = as_dates
            _warn_of_numbers_as_dates(rows, column, min(places))
    if every:
        places = _period_starts(places, every)
    by_text = dict(zip(names, places, strict=True))
    found = texts.renamed([by_text.get(name) for name in texts.names])
    written = dict(zip(places, names, strict=True))
    return Labels(found.codes, [period_key(place, written[place]) for place in found.names])


def _epoch_days(rows: Rows, column: int) -> Labels | None:
    """Each row's day, if the column holds times since 1970.

    Those all differ, so they become days before they become labels.
    """
    first = rows.cells.at(int(rows.kept.argmax()), column) if rows.kept.any() else ""
    if not first.replace(".", "", 1).isdecimal() or not dates.ticks_a_second(float(first)):
        return None
    values, failed = rows.cells.numbers(column, ".")
    known = rows.kept & ~np.isnan(values)
    per_second = dates.ticks_a_second(values[known].min())
    if (failed & rows.kept).any() or not per_second:
        return None
    if per_second != dates.ticks_a_second(values[known].max()):
        return None
    days = (values[known] // (per_second * DAY)).astype(int)
    codes = np.full(len(values), -1)
    present, codes[known] = compact(days, int(days.max()) + 1)
    return Labels(codes, [datetime(1970, 1, 1) + timedelta(day) for day in present.tolist()])


def _warn_of_numbers_as_dates(rows: Rows, column: int, first: datetime) -> None:
    name = quoted(rows.header.names[column])
    rows.warnings.append(cautions.NUMBERS_AS_DATES.to_caution(column=name, first=first.date()))


def _period_starts(places: list[Any], every: str) -> list[Any]:
    """For each date, the start of its day, week or month."""
    if not places or not isinstance(places[0], datetime):
        if places and every != "day":
            message = f"every {every} needs dates, and the periods are not. Leave it out."
            raise InputError(message, "every")
        return places
    if places[0].year == dates.NO_YEAR and len({place.date() for place in places}) == 1:
        return places  # times of one day
    days = [datetime.combine(place.date(), time()) for place in places]
    if every == "week":
        return [day - timedelta(day.weekday()) for day in days]
    return [day.replace(day=1) for day in days] if every == "month" else days


def period_key(place: Any, written: str) -> Any:
    """A period as a key has it: a number, an ISO date, or else as it was written."""
    if isinstance(place, float):
        return int(place) if place.is_integer() else place
    if isinstance(place, datetime) and place.year != dates.NO_YEAR:
        return str(place.date() if place.time() == time() else place)
    return written
