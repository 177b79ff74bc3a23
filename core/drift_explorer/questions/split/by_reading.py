"""A log of plans read in periods: a row for each reading, or a matrix."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from drift_explorer.cautions import split as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.gathering import (
    Gathering,
    ItemColumns,
    doubt_failed_rows,
    errors_in,
    logged_metric,
)
from drift_explorer.questions.split import deployment
from drift_explorer.questions.split.grid import ReadingGrid, ReadingKey
from drift_explorer.questions.split.guards import check_size, doubt_the_newest, refuse_twins
from drift_explorer.questions.split.rounds import LoggedRound, RoundLog
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.sources.columns import order
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, combined
from drift_explorer.sources.columns.periods import (
    AS_IN_FILE,
    labels_listed,
    period_key,
    periods,
    refuse_unlisted,
)
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.log import Log
from drift_explorer.sources.words import normalized, quoted


def read_row_per_reading(log: Log, settings: SplitSettings) -> RoundLog:
    """The rounds of a log with a row for each score of a plan in a period."""
    header = log.header
    when = header.several("period", settings.period, required=True)
    plan = header.several("plan", settings.plan, required=True)
    score = header.one("score", settings.score)
    evaluator = header.several("evaluator", settings.evaluator)
    error = header.optional("score_error", settings.score_error)
    flag, listed = None, None
    if _lists_plans(header, settings.deployed):
        listed = settings.deployed
        header.used["deployed"] = []
    elif settings.score != "deployed":
        flag = header.optional("deployed", settings.deployed)
    columns = ItemColumns.of(header, settings)
    rows = log.rows([*when, *plan, score, *evaluator, error, flag, *columns.all], [columns.status])

    values, plans = rows.numbers(score), rows.labels(plan)
    times = periods(rows, when, stated=settings.order)
    rulers = rows.labels(evaluator) if evaluator else Labels(np.zeros_like(times.codes), [""])
    for labels, at in ((times, when), (plans, plan), (rulers, evaluator)):
        if at:
            rows.require(labels.codes < 0, at)
    columns.require(rows, settings)
    attempted = rows.kept.copy()
    rows.require(np.isnan(values), [score])
    doubt_failed_rows(rows, columns.status, values, settings.stated_sign or 1)
    is_unscored = times.codes[attempted].max() > times.codes[rows.kept].max()
    used = attempted
    if (attempted != rows.kept).any():  # a period with no score at all is no period
        used = attempted & np.isin(times.codes, times.codes[rows.kept])
    times = times.of(used)
    check_size(times.names)

    period_numbers = Labels(times.codes, list(range(len(times.names))))
    keys = [period_numbers, plans.of(used), rulers.of(used)]
    if flag is not None:
        official = np.nan_to_num(rows.numbers(flag))
        rows.refuse((official != 0) & (official != 1), flag, "is not true or false. Mend it.")
        keys.append(Labels((official[used] == 1).astype(int), [False, True]))
    places = combined(keys)
    gathering = Gathering.of(rows, used, places.codes, columns, settings)
    by_place = zip(places.names, gathering.readings(values, errors_in(rows, error)), strict=True)
    readings = {ReadingKey(*place): reading for place, reading in by_place if reading}
    rounds = _rounds_of_readings(rows, times.names, readings, flag is not None, listed)
    # A last period with no deployed plan is a gap only if it has a plan that no round deployed.
    last = {plan for period, plan, *_ in places.names if period == len(times.names) - 1}
    if rounds[-1].label != times.names[-1]:
        is_unscored |= flag is not None or not last <= {today.plan for today in rounds}
    doubt_the_newest(
        rows, is_unscored, lambda: int(periods(rows, when, stated=settings.order).codes.argmax())
    )
    metric = logged_metric(rows, [score], columns)
    return RoundLog(rounds, rows.account(), rows.warnings, metric)


def _lists_plans(header: Header, deployed: str | None) -> bool:
    """Whether --deployed is a list a,b,c, and neither a column nor a condition on one."""
    if not deployed or "," not in deployed:
        return False
    return not header.has(deployed) and not header.is_condition(deployed)


def read_matrix(log: Log, settings: SplitSettings) -> RoundLog:
    """The rounds of a log with plans down and periods across."""
    names = log.header.names[: len(log.table.parts[0].columns)]
    places = _places_of_columns(names[1:], settings)
    rows = log.rows(range(len(names)))
    log.header.used |= {"plan": names[:1], "period": names[1:]}
    if settings.deployed and "," in settings.deployed:
        log.header.used["deployed"] = []
    plans = rows.labels([0])
    rows.require(plans.codes < 0, [0])
    refuse_twins(rows, plans.codes[rows.kept], "plan", "Keep one of them.")
    columns = sorted(range(len(places)), key=places.__getitem__)
    plan_names = [plans.names[code] for code in plans.codes[rows.kept].tolist()]
    readings = {}
    for period, column in enumerate(columns):
        values = rows.numbers(column + 1)[rows.kept].tolist()
        for plan, value in zip(plan_names, values, strict=True):
            if not math.isnan(value):
                readings[ReadingKey(period, plan, "")] = Reading(value)
    labels = [period_key(places[column], names[column + 1]) for column in columns]
    rounds = _rounds_of_readings(rows, labels, readings, flagged=False, listed=settings.deployed)
    # The last column may be a period in which only older plans were scored.
    newest = plan_names[-1]
    if rounds[-1].label != labels[-1] and newest != rounds[-1].plan:
        rows.warnings.append(cautions.NEWEST_MISSING.to_caution())
    return RoundLog(rounds, rows.account(), rows.warnings)


def _places_of_columns(names: list[str], settings: SplitSettings) -> list[Any]:
    """A sort key for each column of periods."""
    if settings.order and normalized(settings.order) == AS_IN_FILE:
        return [(place,) for place in range(len(names))]
    if settings.order:
        stated = labels_listed(names, settings.order, "order", settings.keep_case)
        refuse_unlisted(names, stated, "List all.")
        return [(stated.index(name),) for name in names]
    try:
        return order.places(names, settings.dates)
    except order.UnorderedError as error:
        start = "A matrix has a period at the top of each column"
        raise InputError(f"{start}, but {quoted(error.culprit)} {error}", "matrix") from None


def _rounds_of_readings(
    rows: Rows,
    labels: list[Any],
    readings: dict[ReadingKey, Reading],
    flagged: bool,
    listed: str | None,
) -> list[LoggedRound]:
    """The rounds, one for each period that has a deployed plan.

    Either a column has `flagged` the deployed plans, or they are `listed`, or inferred.
    """
    plans_read: list[set[str]] = [set() for _ in labels]
    for place in readings:
        plans_read[place.period].add(place.plan)
    plans: dict[int, set[str]] = {}
    if listed and "," in listed:
        plans = deployment.listed_plans(rows, labels, plans_read, listed)
    elif not flagged:
        plans = deployment.inferred_plans(rows, labels, plans_read)
    deployed = defaultdict(list)
    for place in readings:
        if place.official or place.plan in plans.get(place.period, ()):
            deployed[place.period].append(place)
    if not deployed:
        message = "No row is marked as deployed. Mark each period's official reading as true."
        raise InputError(message, "deployed")
    if skipped := [label for period, label in enumerate(labels) if period not in deployed]:
        rows.warnings.append(cautions.PERIODS_SKIPPED.to_caution(periods=few(skipped)))
    return ReadingGrid(labels, readings, deployed).rounds()
