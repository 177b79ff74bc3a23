"""A log for `audit`: a run of the inspection study."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from drift_explorer.questions.study_log import StudyLog
from drift_explorer.settings.code import Code
from drift_explorer.settings.request import Request
from drift_explorer.studies.inspection import model
from drift_explorer.studies.inspection.daily import DailyRates
from drift_explorer.studies.inspection.settings import InspectionSettings

SETTINGS = {"rule": "greedy", "rates": "0.08,0.1,0.1,0.12,0.14,0.16", "runs": 1}
FIRST_DAY = date(2025, 1, 1)


def rows(**changed: Any) -> Iterator[tuple[Any, ...]]:
    (settings,) = Request(InspectionSettings, SETTINGS | changed).cells
    return rows_of_run(settings, 0)


def rows_of_run(settings: InspectionSettings, run: int) -> Iterator[tuple[Any, ...]]:
    if isinstance(settings.rates, Code):
        settings = replace(
            settings, rates=DailyRates.asked_of(settings.rates, settings.days)
        ).settle()
    block, column = divmod(run, model.block_size(settings))
    yield "period", "unit", "visits", "found"
    for index, day in enumerate(model.days(settings, block)):
        totals = zip(day.made[:, column].tolist(), day.found[:, column].tolist(), strict=True)
        for number, (made, found) in enumerate(totals, 1):
            yield FIRST_DAY + timedelta(index), f"district {number}", made, found


STUDY_LOG = StudyLog(
    "inspection",
    rows_of_run,
    takes=(
        *("rule", "with_", "rates", "epsilon", "gap", "days", "visits", "reports", "deterrence"),
        *("detection", "expectation", "swap_day", "half_life", "seed"),
    ),
)
