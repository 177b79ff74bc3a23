"""Reading a log into one reading for each plan."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.cautions import comparing as cautions
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.questions import names
from drift_explorer.questions.gathering import (
    Gathering,
    ItemColumns,
    doubt_failed_rows,
    logged_metric,
)
from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus.order import in_order
from drift_explorer.questions.versus.plans import Plans, Scored
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, combined
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.log import Log
from drift_explorer.sources.tools.scikit_learn import FOLD

MOST_FOLDS = 10  # more splits may be repeats of fewer folds
MOST_TRIED = 6  # columns that might be the item
NEARLY_ALL = 0.8  # of the items, which the plan with the most rows must have
EVALUATORS = ("evaluator", "judge", "grader")


def read(log: Log, settings: VersusSettings) -> Plans:
    header = log.header
    named = header.several("plan", settings.plan)
    usual = [] if named or settings.plan else header.usual("plans")
    scores = _score_columns(header, settings.score)
    if len(scores) > 1 and not named:
        return _a_column_a_plan(log, settings, scores)
    if not named and not usual:
        header.several("plan", None, required=True)
    columns = ItemColumns.of(header, settings, rows_are_items=len(scores) > 1)
    candidates = header.free([*header.usual("setup_parts"), *usual]) if usual else []
    evaluator = header.several("evaluator", settings.evaluator) or header.free(EVALUATORS)[:1]
    if settings.evaluator == "none":
        evaluator = []
    habits = log.table.habits
    of_tool = [
        at for name in (*habits.started, habits.call) if (at := header.place(name)) is not None
    ]
    tried = _possible_items(log, settings, columns) if len(scores) == 1 else []
    asked = [*named, *candidates, *scores, *columns.all]
    rows = log.rows(asked, [*evaluator, *of_tool, *tried, columns.status])
    values = np.stack([rows.numbers(column) for column in scores])
    named = named or [_plainest(rows, candidates)]
    labels = rows.labels(named)
    rows.require(labels.codes < 0, named)
    if item := _item_among(rows, tried, labels):
        columns = columns._replace(item=item)
    columns.require(rows, settings)
    used = rows.kept.copy()
    plans, first_is_chance = in_order(rows, labels)
    rows.require(np.isnan(values).sum(axis=0) == len(scores), scores)
    if len(scores) > 1:
        found = _a_column_an_item(rows, used, plans, scores, values, columns, settings)
    else:
        doubt_failed_rows(rows, columns.status, values[0], settings.stated_sign or 1)
        gathered = Gathering.of(rows, used, plans.codes, columns, settings)
        readings = dict(zip(plans.names, gathered.readings(values[0]), strict=True))
        rows_of = partial(_rows_of, plans, values[0][used], _labels(rows, used, columns))
        metric = logged_metric(rows, scores, columns)
        found = Plans(readings, rows_of, rows.account(), rows.warnings, metric)
    evaluators = {} if set(evaluator) & set(named) else _evaluators(rows, evaluator, labels)
    return replace(found, first_is_chance=first_is_chance, evaluators=evaluators)


def _score_columns(header: Header, given: Sequence[str] | None) -> list[int]:
    given = given or header.usual("folds")
    if not given:
        return [header.one("score", None)]
    found = []
    for text in given:
        matches = [name for name in header.names if fnmatch.fnmatch(name.lower(), text.lower())]
        if matches and not header.has(text):
            found += [header.one("score", name) for name in matches]
        else:
            found += header.several("score", text, required=True)
    return list(dict.fromkeys(found))


def _plainest(rows: Rows, candidates: list[int]) -> int:
    """The first of a tool's columns that parts the rows just as the last one, its setup, does."""
    setups = rows.cells.texts(candidates[-1])
    count = len(rows.kept_names(setups))
    for column in candidates:
        own = rows.cells.texts(column)
        pairs = combined([setups, own])
        is_whole = (pairs.codes[rows.kept] >= 0).all()
        if is_whole and len(rows.kept_names(own)) == len(rows.kept_names(pairs)) == count:
            break
    return rows.header.one("plan", rows.header.names[column])


def _possible_items(log: Log, settings: VersusSettings, columns: ItemColumns) -> list[int]:
    """The columns that no flag has taken, and whose first cells are no measurements."""
    if settings.item or columns.item or columns.run:
        return []
    free = log.header.free(log.header.names)
    cells = {column: log.table.head_cells([column]) for column in free[: 4 * MOST_TRIED]}
    labels = [
        at
        for at, own in cells.items()
        if not any(re.fullmatch(r"-?\d*[.,]\d+", each) for each in own)
    ]
    return labels[:MOST_TRIED]


def _item_among(rows: Rows, candidates: list[int], plans: Labels) -> list[int]:
    """The first of these columns whose values repeat once for each plan."""
    most = int(np.bincount(plans.codes[rows.kept]).max())
    for column in candidates if most > 1 else ():
        texts = rows.cells.texts(column)
        if (texts.codes[rows.kept] < 0).any():
            continue
        own = texts.of(rows.kept)
        pairs = plans.codes[rows.kept] * np.int64(len(own.names)) + own.codes
        is_shared = NEARLY_ALL * len(own.names) <= most and 2 * len(own.names) * NEARLY_ALL < len(
            pairs
        )
        if is_shared and len(np.unique(pairs)) == len(pairs):
            return [rows.header.one("item", rows.header.names[column])]
    return []


def _evaluators(rows: Rows, columns: list[int], plans: Labels) -> dict[str, frozenset[str]]:
    if not columns:
        return {}
    found: dict[str, set[str]] = {}
    both = combined([plans, rows.labels(columns, warn=False)])
    for plan, evaluator in both.of(rows.kept & (both.codes >= 0)).names:
        found.setdefault(plan, set()).add(evaluator)
    return {plan: frozenset(own) for plan, own in found.items()}


def _labels(rows: Rows, used: Flags, columns: ItemColumns) -> dict[str, Labels]:
    kinds = {"item": columns.item, "group": columns.group if "group" in rows.header.used else []}
    labels = {kind: rows.labels(own, warn=False) for kind, own in kinds.items() if own}
    return {kind: Labels(each.codes[used], each.names) for kind, each in labels.items()}


def _rows_of(plans: Labels, scores: Floats, labels: dict[str, Labels], plan: str) -> Scored:
    own = plans.codes == plans.names.index(plan)
    own_labels = {kind: Labels(each.codes[own], each.names) for kind, each in labels.items()}
    return Scored(scores[own], own_labels)


def _a_column_a_plan(log: Log, settings: VersusSettings, scores: list[int]) -> Plans:
    columns = ItemColumns.of(log.header, settings, rows_are_items=True)
    rows = log.rows([*scores, *columns.all])
    values = {log.header.name_of(column): rows.numbers(column) for column in scores}
    columns.require(rows, settings)
    used, numbers = rows.kept.copy(), rows.row_numbers.tolist()
    rows.require(np.isnan(list(values.values())).sum(axis=0) == len(scores), scores)
    places = np.zeros(len(numbers), int)
    gathered = Gathering.of(rows, used, places, columns, settings, rows_are_items=True)
    labels = _labels(rows, used, columns)
    if "item" not in labels:
        labels["item"] = Labels(np.arange(len(numbers)), numbers)
    readings = {plan: gathered.readings(own)[0] for plan, own in values.items()}
    metric = logged_metric(rows, scores, columns)
    return Plans(
        readings,
        lambda plan: Scored(values[plan][used], labels),
        rows.account(),
        rows.warnings,
        metric,
    )


def _a_column_an_item(
    rows: Rows,
    used: Flags,
    plans: Labels,
    scores: list[int],
    values: Floats,
    columns: ItemColumns,
    settings: VersusSettings,
) -> Plans:
    """`values` is (items, rows)."""
    if columns.item or columns.group or columns.size is not None or settings.run:
        raise InputError(
            "Several columns of scores are the items of a plan, but this log has a column of "
            "items, groups, runs or sizes too. Name one --score, or give --item none.",
            "score",
        )
    values = values[:, used]
    titles = [rows.header.name_of(column) for column in scores]
    folds = settings.folds
    if folds is None and all(map(FOLD.fullmatch, titles)):
        folds = min(len(titles), MOST_FOLDS)
        if len(titles) > MOST_FOLDS:
            rows.warnings.append(cautions.FOLDS_UNKNOWN.said(count=len(titles)))
    rows.warnings += names.doubts_of_items(titles)

    def rows_of(plan: str) -> Scored:
        own = values[:, plans.codes == plans.names.index(plan)]
        items: Integers = np.arange(len(titles)).repeat(own.shape[1])
        return Scored(own.ravel(), {"item": Labels(items, titles)})

    scored = {plan: rows_of(plan) for plan in plans.names}
    readings = {
        plan: Reading.of(Scores(own.scores, own.labels["item"].codes, folds=folds))
        for plan, own in scored.items()
    }
    metric = LoggedMetric(titles, rows.table.habits.direction)
    return Plans(readings, rows_of, rows.account(), rows.warnings, metric)
