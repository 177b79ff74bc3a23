"""Reading a log into one reading for each plan."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.cautions import comparing as cautions
from drift_explorer.errors import InputError
from drift_explorer.evidence.observations import Observations
from drift_explorer.evidence.scores import Scores
from drift_explorer.questions import card_columns, names
from drift_explorer.questions.gathering import (
    Gathering,
    ItemColumns,
    doubt_failed_rows,
    logged_metric,
)
from drift_explorer.questions.measures import MEMBER, SLICE, Measure
from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus.order import in_order
from drift_explorer.questions.versus.plans import PlanRows, Plans
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, combined
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.log import Log
from drift_explorer.sources.tools.scikit_learn import FOLD

MOST_FOLDS = 10  # more splits may be repeats of fewer folds
MOST_TRIED = 6  # columns that might be the item
NEARLY_ALL = 0.8  # of the items, which the plan with the most rows must have
MOST_LISTED_COLUMNS, LONGEST_LISTED = 20, 300  # characters
EVALUATORS = ("evaluator", "judge", "grader")


def plans_in(log: Log, settings: VersusSettings) -> Plans:
    header = log.header
    named = header.several("plan", settings.plan)
    usual = [] if named or settings.plan else header.usual("plans")
    parts = card_columns.of_parts(header, settings)
    measured = card_columns.of_metrics(header, settings)
    scores = measured[0][-1:] if measured else _score_columns(header, settings.score)
    if len(scores) > 1 and not named:
        return _a_column_a_plan(log, settings, scores, parts)
    if not named and not usual:
        header.several("plan", None, required=True)
    columns = _item_columns(header, settings, parts, rows_are_items=len(scores) > 1)
    candidates = header.free([*header.usual("setup_parts"), *usual]) if usual else []
    evaluator = header.several("evaluator", settings.evaluator) or header.free(EVALUATORS)[:1]
    if settings.evaluator == "none":
        evaluator = []
    habits = log.table.habits
    of_tool = [
        at for name in (*habits.started, habits.call) if (at := header.place(name)) is not None
    ]
    tried = _possible_items(log, settings, columns) if len(scores) == 1 else []
    numbers = list(dict.fromkeys([*scores, *chain(*measured)]))
    asked = [*named, *candidates, *numbers, *columns.all, *chain(*parts.values())]
    shown = _columns_to_list(header, settings)
    rows = log.rows(asked, [*evaluator, *of_tool, *tried, columns.status, *shown])
    values = {column: rows.numbers(column) for column in numbers}
    named = named or [_plainest(rows, candidates)]
    labels = rows.labels(named)
    rows.require(labels.codes < 0, named)
    if item := _item_among(rows, tried, labels):
        columns = columns._replace(item=item)
    columns.require(rows, settings)
    used = rows.kept.copy()
    plans, first_is_chance = in_order(rows, labels)
    _require_a_score(rows, values, [own[-1] for own in measured] or scores)
    if len(scores) > 1:
        found = _a_column_an_item(rows, used, plans, values, columns, settings, bool(parts))
    else:
        table = _Table.of(rows, used, plans.codes, columns, settings, parts)
        found = _a_row_a_score(table, plans, values, measured or [scores], columns, settings)
    evaluators = {} if set(evaluator) & set(named) else _evaluators(rows, evaluator, labels)
    return replace(
        found,
        first_is_chance=first_is_chance,
        evaluators=evaluators,
        other_columns=partial(_other_columns, rows, shown),
    )


def _item_columns(
    header: Header, settings: VersusSettings, parts: dict[str, list[int]], rows_are_items: bool
) -> ItemColumns:
    columns = ItemColumns.of(header, settings, rows_are_items)
    if columns.group in parts.values() and not settings.group:  # it only has that name
        del header.used["group"]
        columns = columns._replace(group=[])
    if columns.item == parts.get(MEMBER):
        columns = columns._replace(item=[])
        if not settings.item:
            del header.used["item"]
    return columns


def _require_a_score(rows: Rows, values: dict[int, Floats], scores: list[int]) -> None:
    rows.require(np.all([np.isnan(values[column]) for column in scores], axis=0), scores)


class _Table(NamedTuple):
    """A log's rows in the order of their plans and items."""

    rows: Rows
    gathered: Gathering
    labels: dict[str, Labels]  # of all rows of the log

    @classmethod
    def of(
        cls,
        rows: Rows,
        used: Flags,
        plans: Integers,
        columns: ItemColumns,
        settings: VersusSettings,
        parts: dict[str, list[int]],
        rows_are_items: bool = False,
    ) -> "_Table":
        labels = card_columns.part_labels(rows, used, parts)  # first, as it may refuse
        gathered = Gathering.of(rows, used, plans, columns, settings, rows_are_items)
        if MEMBER in parts:  # its rows differ in their member, and so are no repeats
            rows.warnings[:] = [own for own in rows.warnings if own.code != "repeats_averaged"]
        groups = columns.group if "group" in rows.header.used else []
        for kind, own in (("item", columns.item), ("group", groups)):
            if own:
                labels[kind] = rows.labels(own, warn=False)
        if rows_are_items and not columns.item:
            places = np.arange(len(used))
            labels["item"] = Labels(places, rows.cells.row_numbers(places).tolist())
        return cls(rows, gathered, labels)

    def rows_of(self, plan: int, columns: Sequence[Floats]) -> PlanRows:
        """`columns` have the plan's scores, and before them the truth that a formula needs."""
        gathered = self.gathered
        own = slice(*np.searchsorted(gathered.places, [plan, plan + 1]))
        places = gathered.order[own]
        scores = replace(gathered.layout.only(own), values=columns[-1][places])
        truth = columns[0][places] if len(columns) > 1 else None
        labels = {
            kind: Labels(codes[places], names) for kind, (codes, names) in self.labels.items()
        }
        sizes = None if gathered.sizes is None else gathered.sizes[own]
        return PlanRows(Observations(scores, truth), labels, places, sizes, gathered.spreads)


def _a_row_a_score(
    table: _Table,
    plans: Labels,
    values: dict[int, Floats],
    measured: list[list[int]],
    columns: ItemColumns,
    settings: VersusSettings,
) -> Plans:
    """`measured` has the columns of each metric."""
    rows, metrics = table.rows, []
    for measure, own in zip(settings.measures or [Measure("", ())], measured, strict=True):
        card_columns.refuse_all_but_0_and_1(rows, measure, own, values)
        sign = measure.sign or settings.stated_sign or 1
        doubt_failed_rows(rows, columns.status, values[own[-1]], sign)
        metrics.append(logged_metric(rows, own[-1:], columns))
    is_card = bool(settings.metric) or SLICE in table.labels or MEMBER in table.labels
    readings = dict.fromkeys(plans.names)
    if not is_card:
        readings = dict(zip(plans.names, table.gathered.readings(values[own[-1]]), strict=True))
    places = {plan: place for place, plan in enumerate(plans.names)}

    def rows_of(plan: str, metric: int) -> PlanRows:
        found = table.rows_of(places[plan], [values[column] for column in measured[metric]])
        return replace(found, sizes=None) if metric else found

    return Plans(readings, rows_of, rows.account(), rows.warnings, metrics, is_card=is_card)


def _columns_to_list(header: Header, settings: VersusSettings) -> list[int]:
    return header.free(header.names)[:MOST_LISTED_COLUMNS] if settings.items_of else []


def _other_columns(rows: Rows, columns: list[int], places: Integers) -> dict[str, list[str]]:
    """What those columns that no setting took hold at these places."""
    found = {}
    for column in columns:
        if not rows.header.uses_of(column):
            cells = rows.cells.at_rows(places, column)
            found[rows.header.names[column]] = [cell[:LONGEST_LISTED] for cell in cells]
    return found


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
        if not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in own)
    ]
    return labels[:MOST_TRIED]


def _item_among(rows: Rows, candidates: list[int], plans: Labels) -> list[int]:
    """The first of these columns whose values repeat once for each plan."""
    if not candidates:
        return []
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


def _a_column_a_plan(
    log: Log, settings: VersusSettings, scores: list[int], parts: dict[str, list[int]]
) -> Plans:
    columns = _item_columns(log.header, settings, parts, rows_are_items=True)
    shown = _columns_to_list(log.header, settings)
    rows = log.rows([*scores, *columns.all, *chain(*parts.values())], shown)
    values = {column: rows.numbers(column) for column in scores}
    columns.require(rows, settings)
    used = rows.kept.copy()
    _require_a_score(rows, values, scores)
    one_plan = np.zeros(np.count_nonzero(used), int)
    table = _Table.of(rows, used, one_plan, columns, settings, parts, rows_are_items=True)
    by_plan = {log.header.name_of(column): own for column, own in values.items()}
    readings = dict.fromkeys(by_plan)
    if not parts:
        readings = {plan: table.gathered.readings(own)[0] for plan, own in by_plan.items()}
    metric = logged_metric(rows, scores, columns)
    return Plans(
        readings,
        lambda plan, _: table.rows_of(0, [by_plan[plan]]),
        rows.account(),
        rows.warnings,
        [metric],
        is_card=bool(parts),
        other_columns=partial(_other_columns, rows, shown),
    )


def _a_column_an_item(
    rows: Rows,
    used: Flags,
    plans: Labels,
    by_column: dict[int, Floats],
    columns: ItemColumns,
    settings: VersusSettings,
    has_parts: bool,
) -> Plans:
    if has_parts:
        raise InputError(
            "Several columns of scores are the items of a plan, which --by and --suite cannot "
            "part. Name each column with a --metric of its own.",
            "score",
        )
    if columns.item or columns.group or columns.size is not None or settings.run:
        raise InputError(
            "Several columns of scores are the items of a plan, but this log has a column of "
            "items, groups, runs or sizes too. Name one --score, or give --item none.",
            "score",
        )
    values = np.stack([own[used] for own in by_column.values()])  # (items, rows)
    titles = [rows.header.name_of(column) for column in by_column]
    folds = settings.folds
    if folds is None and all(map(FOLD.fullmatch, titles)):
        folds = min(len(titles), MOST_FOLDS)
        if len(titles) > MOST_FOLDS:
            rows.warnings.append(cautions.FOLDS_UNKNOWN.to_caution(count=len(titles)))
    rows.warnings += names.doubts_of_items(titles)

    places = np.flatnonzero(used)

    def rows_of(plan: str, metric: int) -> PlanRows:
        is_own = plans.codes == plans.names.index(plan)
        items: Integers = np.arange(len(titles)).repeat(np.count_nonzero(is_own))
        found = PlanRows.of(Scores(values[:, is_own].ravel(), items, folds=folds), titles)
        return replace(found, places=np.tile(places[is_own], len(titles)))

    readings = {plan: rows_of(plan, 0).reading() for plan in plans.names}
    metric = LoggedMetric(titles, rows.table.habits.direction)
    return Plans(readings, rows_of, rows.account(), rows.warnings, [metric])
