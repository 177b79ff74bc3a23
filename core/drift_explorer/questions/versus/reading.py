"""Reading a log into one reading for each plan."""

import fnmatch
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.gathering import Gathering, ItemColumns
from drift_explorer.questions.versus.plans import Plans, Scored
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.log import Log

MOST_PLANS = 10_000


def read(log: Log, settings: VersusSettings) -> Plans:
    header = log.header
    named = header.several("plan", settings.plan)
    # Of a tool's usual columns, the first that varies will name the plans.
    usual = [] if named or settings.plan else header.usual("plans")
    scores = _score_columns(header, settings.score)
    if len(scores) > 1 and not named:
        return _a_column_a_plan(log, settings, scores)
    if not named and not usual:
        header.several("plan", None, required=True)
    columns = ItemColumns.of(header, settings)
    candidates = [place for name in usual if (place := header.place(name)) is not None]
    rows = log.rows([*named, *candidates, *scores, *columns.all])
    values = np.stack([rows.numbers(column) for column in scores])
    rows.require(np.isnan(values).sum(axis=0) == len(scores), scores)
    named = named or _varying(rows, candidates)
    labels = rows.labels(named)
    rows.require(labels.codes < 0, named)
    if len(scores) > 1:
        return _a_column_an_item(rows, labels, scores, values, columns)
    columns.require(rows, settings)
    plans = _in_the_logs_order(labels.of(rows.kept))
    gathered = Gathering.of(rows, plans.codes, columns, settings)
    rows_of = partial(_rows_of, plans, values[0][rows.kept], _labels(rows, columns))
    return _plans(rows, plans.names, gathered.readings(values[0]), rows_of)


def _score_columns(header: Header, given: Sequence[str] | None) -> list[int]:
    if given is None:
        return [header.one("score", None)]
    found = []
    for text in given:
        matches = [name for name in header.names if fnmatch.fnmatch(name.lower(), text.lower())]
        if matches and not header.has(text):
            found += [header.one("score", name) for name in matches]
        else:
            found += header.several("score", text, required=True)
    return list(dict.fromkeys(found))


def _varying(rows: Rows, candidates: list[int]) -> list[int]:
    varying = [
        each for each in candidates if len(rows.kept_names(rows.labels([each], warn=False))) > 1
    ]
    chosen = candidates[:1] if not varying or varying[0] == candidates[0] else varying
    return [rows.header.one("plan", rows.header.names[column]) for column in chosen]


def _in_the_logs_order(plans: Labels) -> Labels:
    if len(plans.names) > MOST_PLANS:
        message = f"The log has over {MOST_PLANS:,} plans, the limit. Check --plan, or use --where."
        raise InputError(message, "plan")
    order = plans.first_rows(np.arange(len(plans.codes))).argsort()
    return Labels(order.argsort()[plans.codes], [plans.names[code] for code in order.tolist()])


def _labels(rows: Rows, columns: ItemColumns) -> dict[str, Labels]:
    kinds = {"item": columns.item, "group": columns.group if "group" in rows.header.used else []}
    labels = {kind: rows.labels(own, warn=False) for kind, own in kinds.items() if own}
    return {kind: Labels(each.codes[rows.kept], each.names) for kind, each in labels.items()}


def _rows_of(plans: Labels, scores: Floats, labels: dict[str, Labels], plan: str) -> Scored:
    own = plans.codes == plans.names.index(plan)
    own_labels = {kind: Labels(each.codes[own], each.names) for kind, each in labels.items()}
    return Scored(scores[own], own_labels)


def _a_column_a_plan(log: Log, settings: VersusSettings, scores: list[int]) -> Plans:
    columns = ItemColumns.of(log.header, settings, rows_are_items=True)
    rows = log.rows([*scores, *columns.all])
    values = {log.header.name_of(column): rows.numbers(column) for column in scores}
    rows.require(np.isnan(list(values.values())).sum(axis=0) == len(scores), scores)
    columns.require(rows, settings)
    count = int(rows.kept.sum())
    gathered = Gathering.of(rows, np.zeros(count, int), columns, settings, rows_are_items=True)
    labels = _labels(rows, columns)
    if "item" not in labels:
        labels["item"] = Labels(np.arange(count), rows.row_numbers.tolist())
    readings = [gathered.readings(each)[0] for each in values.values()]
    return _plans(
        rows, list(values), readings, lambda plan: Scored(values[plan][rows.kept], labels)
    )


def _a_column_an_item(
    rows: Rows, labels: Labels, scores: list[int], values: Floats, columns: ItemColumns
) -> Plans:
    """`values` is (items, rows)."""
    if any(column is not None for column in columns.all):
        raise InputError(
            "Several columns of scores are the items of a plan, but this log has a column of items "
            "or sizes too. Name one --score, or give --item none.",
            "score",
        )
    plans = _in_the_logs_order(labels.of(rows.kept))
    values = values[:, rows.kept]
    names = [rows.header.name_of(column) for column in scores]

    def rows_of(plan: str) -> Scored:
        own = values[:, plans.codes == plans.names.index(plan)]
        items: Integers = np.arange(len(names)).repeat(own.shape[1])
        known = ~np.isnan(own.ravel())
        return Scored(own.ravel()[known], {"item": Labels(items[known], names)})

    scored = map(rows_of, plans.names)
    readings = [Reading.of_rows(each.labels["item"].codes, each.scores) for each in scored]
    return _plans(rows, plans.names, readings, rows_of)


def _plans(
    rows: Rows,
    names: Sequence[str],
    readings: Sequence[Reading | None],
    rows_of: Callable[[str], Scored],
) -> Plans:
    found = {name: reading for name, reading in zip(names, readings, strict=True) if reading}
    return Plans(found, rows_of, rows.account(), rows.warnings)
