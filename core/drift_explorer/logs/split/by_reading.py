"""A log of plans read in periods: a row for each reading, or a matrix."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.logs.reading import order
from drift_explorer.logs.reading.labels import Labels, combined
from drift_explorer.logs.reading.log import Log
from drift_explorer.logs.reading.periods import periods, spelled
from drift_explorer.logs.reading.rows import Rows
from drift_explorer.logs.reading.words import plain, quoted
from drift_explorer.logs.split.gathering import Gathering, ItemColumns, errors_in
from drift_explorer.logs.split.grid import Grid, Place
from drift_explorer.logs.split.guards import check_size, refuse_twins
from drift_explorer.logs.split.readings import Reading, Round
from drift_explorer.logs.split.settings import SplitSettings
from drift_explorer.logs.split.stated import refuse_columns
from drift_explorer.result import Caution


def a_row_a_reading(log: Log, settings: SplitSettings) -> tuple[Rows, list[Round]]:
    header = log.header
    when = header.several("period", settings.period, required=True)
    plan = header.several("plan", settings.plan, required=True)
    score = header.one("score", settings.score)
    evaluator = header.several("evaluator", settings.evaluator)
    error = header.optional("score_error", settings.score_error)
    columns = ItemColumns.of(header, settings)
    flag = None if settings.score == "deployed" else header.optional("deployed", settings.deployed)
    rows = log.rows([*when, *plan, score, *evaluator, error, flag, *columns.all])

    values, times, plans = rows.numbers(score), periods(rows, when), rows.labels(plan)
    rulers = rows.labels(evaluator) if evaluator else Labels(np.zeros_like(times.codes), [""])
    for labels, at in ((times, when), (plans, plan), (rulers, evaluator)):
        if at:
            rows.require(labels.codes < 0, at)
    columns.require(rows, settings)
    rows.require(np.isnan(values), [score])
    times = times.of(rows.kept)
    check_size(times.names)

    keys = [Labels(times.codes, list(range(len(times.names)))), plans.of(rows.kept)]
    keys.append(rulers.of(rows.kept))
    if flag is not None:
        official = np.nan_to_num(rows.numbers(flag))
        rows.refuse((official != 0) & (official != 1), flag, "is not true or false. Mend it.")
        keys.append(Labels(official[rows.kept].astype(int), [False, True]))
    places = combined(keys)
    gathered = Gathering.of(rows, places.codes, columns, settings)
    found = zip(places.names, gathered.readings(values, errors_in(rows, error)), strict=True)
    readings = {Place(*place): reading for place, reading in found if reading}
    return rows, _gridded(rows, times.names, readings, flagged=flag is not None)


def matrix(log: Log, settings: SplitSettings) -> tuple[Rows, list[Round]]:
    refuse_columns(settings, "A matrix")
    names = log.header.names
    try:
        places = order.places(names[1:], settings.dates)
    except order.UnorderedError as error:
        message = (
            f"A matrix has a period at the top of each column, but {quoted(error.culprit)} {error}"
        )
        raise InputError(message, "matrix") from None
    rows = log.rows(range(len(names)))
    log.header.used |= {"plan": names[:1], "period": names[1:]}
    plans = rows.labels([0])
    rows.require(plans.codes < 0, [0])
    refuse_twins(rows, plans.codes[rows.kept], "plan", "Keep one of them.")
    columns = sorted(range(len(places)), key=places.__getitem__)
    readings = {
        Place(period, plans.names[code], ""): Reading(value)
        for period, column in enumerate(columns)
        for code, value in zip(
            plans.codes[rows.kept].tolist(),
            rows.numbers(column + 1)[rows.kept].tolist(),
            strict=True,
        )
        if not math.isnan(value)
    }
    labels = [spelled(places[column], names[column + 1]) for column in columns]
    return rows, _gridded(rows, labels, readings, flagged=False)


def _gridded(
    rows: Rows, labels: list[Any], readings: dict[Place, Reading], flagged: bool
) -> list[Round]:
    deployed = defaultdict(list)
    own_plan = (
        {}
        if flagged
        else _namesakes(labels, {place.plan for place in readings}, rows.settings.dates)
    )
    for place in readings:
        if place.official if flagged else own_plan.get(place.plan) == place.period:
            deployed[place.period].append(place)
    if not deployed:
        raise InputError(
            "No row is marked as deployed. Mark each period's official reading as true."
            if flagged
            else "No plan is labelled like a period, so the log does not say which was deployed. "
            "Name a true/false column with --deployed.",
            "deployed",
        )
    if skipped := [label for period, label in enumerate(labels) if period not in deployed]:
        message = f"No deployed plan was read in {few(skipped)}, which the split passes over."
        rows.warnings.append(Caution("periods_skipped", message))
    return Grid(labels, readings, deployed).rounds()


def _namesakes(labels: list[Any], plans: set[str], dates: str) -> dict[str, int | None]:
    """The period that each plan is named after, however it is spelled: 2015 / 01 is 2015-1."""

    def words(label: Any) -> tuple[Any, ...]:
        parts = re.findall(r"\d{1,30}|[^\W\d]+", plain(str(label)))
        return tuple(int(part) if part.isdecimal() else part for part in parts)

    periods_by_name = {words(label): period for period, label in enumerate(labels)}
    names = sorted(plans)
    respelled: list[Any] = names
    with suppress(order.UnorderedError):
        respelled = list(map(spelled, order.places(names, dates), names))

    def period(name: str, other: Any) -> int | None:
        spellings = (words(other), words(name), words(name)[::-1])
        return next((periods_by_name[each] for each in spellings if each in periods_by_name), None)

    return dict(zip(names, map(period, names, respelled), strict=True))
