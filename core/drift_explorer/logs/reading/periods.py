"""Columns of rounds or periods, in the order of time."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.logs.reading import order
from drift_explorer.logs.reading.labels import Labels, combined
from drift_explorer.logs.reading.rows import Rows
from drift_explorer.logs.reading.words import MISSING, plain


def periods(rows: Rows, columns: Sequence[int], every: str | None = None) -> Labels:
    """Codes rise with time. With `every`, dates are gathered into days, weeks or months."""
    if len(columns) == 1:
        return _column(rows, columns[0], every)
    if every not in (None, "day"):
        raise InputError(f"every {every} needs one column of dates. Leave it out.", "every")
    parts = [_column(rows, column, None) for column in columns]
    parts.sort(key=lambda part: not order.are_years(part.names))  # also for "month,year"
    both = combined(parts)
    return Labels(both.codes, ["-".join(map(str, name)) for name in both.names])


def _column(rows: Rows, column: int, every: str | None) -> Labels:
    texts = rows.cells.texts(column, day_only=every is not None)
    live = [name for name in rows.live(texts) if plain(name) not in MISSING]
    if not all(map(order.needs_no_file_order, live)):
        codes, rows_at = np.unique(texts.codes[rows.kept], return_index=True)
        first_row = {
            texts.names[code]: row for code, row in zip(codes, rows_at, strict=True) if code >= 0
        }
        live.sort(key=first_row.__getitem__)
    try:
        places = order.places(live, rows.settings.dates, exact=every not in (None, "day"))
    except order.UnorderedError as error:
        rows.refuse(
            texts.where([name == error.culprit for name in texts.names]), column, str(error)
        )
        raise
    if every:
        places = _gathered(places, every)
    by_text = dict(zip(live, places, strict=True))
    found = texts.renamed([by_text.get(name) for name in texts.names])
    written = dict(zip(places, live, strict=True))
    return Labels(found.codes, [spelled(place, written[place]) for place in found.names])


def _gathered(places: list[Any], every: str) -> list[Any]:
    if places and isinstance(places[0], float):
        dates = [order.as_date(place) for place in places]
        places = places if None in dates else dates
    if not places or not isinstance(places[0], datetime):
        if places and every != "day":
            raise InputError(
                f"every {every} needs dates, and the periods are not. Leave it out.", "every"
            )
        return places
    days = [datetime.combine(place.date(), time()) for place in places]
    if every == "week":
        return [day - timedelta(day.weekday()) for day in days]
    return [day.replace(day=1) for day in days] if every == "month" else days


def spelled(place: Any, written: str) -> Any:
    """A period as a key has it: a number, an ISO date, or else as it was written."""
    if isinstance(place, float):
        return int(place) if place.is_integer() else place
    if isinstance(place, datetime) and place.year != order.NO_YEAR:
        return str(place.date() if place.time() == time() else place)
    return written
