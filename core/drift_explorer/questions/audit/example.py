"""A log for `audit`: the first run of the inspection study."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from drift_explorer.settings.request import Request
from drift_explorer.studies.inspection import model
from drift_explorer.studies.inspection.settings import InspectionSettings

SETTINGS = {"rule": "greedy", "rates": "0.08,0.1,0.1,0.12,0.14,0.16", "runs": 1}
FIRST_DAY = date(2025, 1, 1)


def rows(**changed: Any) -> Iterator[tuple[Any, ...]]:
    (settings,) = Request(InspectionSettings, SETTINGS | changed).cells
    yield "period", "unit", "visits", "found"
    for index, day in enumerate(model.days(settings, 0)):
        totals = zip(day.made[:, 0].tolist(), day.found[:, 0].tolist(), strict=True)
        for number, (made, found) in enumerate(totals, 1):
            yield FIRST_DAY + timedelta(index), f"district {number}", made, found
