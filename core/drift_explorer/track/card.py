"""A report card of the command's runs, and what a ledger keeps of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.evidence.observations import Observations, reading_of
from drift_explorer.evidence.scores import Scores
from drift_explorer.ledger.entries import Score
from drift_explorer.questions import card_columns, names
from drift_explorer.questions.measures import MEMBER, SLICE, Measure
from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus.plans import PlanRows, Plans, account_of
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.track.measurements import Measured
from drift_explorer.track.settings import TrackSettings

KINDS = (MEMBER, SLICE, "group", "item")
_Table = Mapping[str, list[Any]]  # one metric of one run


def plans_of(runs: Mapping[str, Sequence[Measured]], settings: TrackSettings, source: str) -> Plans:
    """The nth runs of the plans were made side by side."""
    measures = settings.card_measures
    by_metric = [
        _rows_by_plan({plan: [run[measure.name] for run in own] for plan, own in runs.items()})
        for measure in measures
    ]
    warnings = []
    for rows in (own for by_plan in by_metric for own in by_plan.values()):
        if "item" in rows.labels:
            warnings += names.doubts_of_items(rows.labels["item"].names)
    count = sum(len(rows.places) for rows in by_metric[0].values())
    return Plans(
        dict.fromkeys(runs),
        lambda plan, metric: by_metric[metric][plan],
        account_of(source, count),
        warnings,
        [LoggedMetric(measure.columns[-1:]) for measure in measures],
        is_card=True,
    )


def _rows_by_plan(tables: Mapping[str, Sequence[_Table]]) -> dict[str, PlanRows]:
    every = [table for own in tables.values() for table in own]
    kinds = [kind for kind in KINDS if kind in every[0]]
    if any(kinds != [kind for kind in KINDS if kind in table] for table in every):
        raise InputError(
            "The command gave one number in some runs, and one for each item in others. Make it "
            "give the same every time."
        )
    completed = [_with_errors(own, kinds) for own in tables.values()]
    sizes = [[len(table["columns"][0]) for table in own] for own in completed]
    every = [table for own in completed for table in own]
    labels = {kind: _labels_of([name for table in every for name in table[kind]]) for kind in kinds}
    for kind in {SLICE, MEMBER} & labels.keys():
        card_columns.refuse_too_many(kind, len(labels[kind].names))
    columns = np.concatenate([np.array(table["columns"], float) for table in every], axis=1)
    runs = np.concatenate([np.arange(len(own)).repeat(own) for own in sizes])
    scores = _layout(columns[-1], labels, runs)
    observed = Observations(scores, columns[0] if len(columns) > 1 else None)
    rows = PlanRows(observed, labels, np.arange(len(runs)))
    ends = np.cumsum(list(map(sum, sizes)))
    found = {}
    for plan, own in zip(tables, np.split(rows.places, ends[:-1]), strict=True):
        found[plan] = rows.only(own[scores.items[own].argsort(kind="stable")])
        if not (MEMBER in labels or SLICE in labels):
            found[plan] = found[plan].with_one_item_as_repeats()
    return found


def _with_errors(tables: Sequence[_Table], kinds: Sequence[str]) -> list[_Table]:
    """One plan's runs, where an item or a member that only some runs have erred in the others."""
    of_runs = [
        dict(zip(zip(*map(table.get, kinds), strict=True), table["columns"][0], strict=False))
        for table in tables
    ]
    first_cells = {key: cell for own in of_runs for key, cell in own.items()}
    completed: list[_Table] = []
    for table, own in zip(tables, of_runs, strict=True):
        lacking = [key for key in first_cells if key not in own]
        whole = {kind: table[kind] + [key[at] for key in lacking] for at, kind in enumerate(kinds)}
        *truth, values = table["columns"]
        truth = [column + [first_cells[key] for key in lacking] for column in truth]
        completed.append(whole | {"columns": [*truth, values + [None] * len(lacking)]})
    return completed


def _labels_of(cells: Sequence[Any]) -> Labels:
    codes = {name: code for code, name in enumerate(sorted(set(cells)))}
    return Labels(np.array([codes[name] for name in cells]), list(codes))


def _layout(values: np.ndarray, labels: Mapping[str, Labels], runs: np.ndarray) -> Scores:
    has_runs = bool(runs.any())
    if "item" not in labels:
        if has_runs:
            return Scores(values, runs, unit="runs")
        return Scores(values, np.arange(len(values)), unit="rows")
    items, groups = labels["item"].codes, None
    if "group" in labels:
        groups = labels["group"].codes
        items = np.unique(groups * len(labels["item"].names) + items, return_inverse=True)[1]
    return Scores(values, items, groups, runs if has_runs else None)


def ledger_score(measure: Measure, run: Measured) -> Score:
    """One run of one metric, as a number, or one for each member, group or item.

    For a formula, an item's number is its share in the statistic, which is their mean.
    """
    (rows,) = _rows_by_plan({"": [run[measure.name]]}).values()
    if MEMBER in rows.labels:
        parts = zip(rows.labels[MEMBER].names, rows.split_by(MEMBER), strict=True)
        values = {name: _value(measure, own) for name, own in parts if own.has_scores}
        return {name: value for name, value in values.items() if value is not None}
    scores = rows.observed.scores
    if measure.formula and "item" in rows.labels:
        reading = reading_of(measure.formula, rows.observed)
        if reading and reading.sample and len(reading.sample.scored.values) == len(scores.values):
            return _by_item(replace(rows, observed=Observations(reading.sample.scored)))
    elif "item" in rows.labels:
        return _by_item(rows.without_errors())
    if (value := _value(measure, rows)) is None:
        raise InputError(f"The rows do not define {measure.name}. Check its columns.", "metric")
    return value


def _value(measure: Measure, rows: PlanRows) -> float | None:
    reading = reading_of(measure.formula, rows.observed) if measure.formula else rows.reading()
    return reading.value if reading else None


def _by_item(rows: PlanRows) -> dict[str, float]:
    """A ledger has no groups, so each group's mean is an item."""
    labels = rows.labels.get("group") or rows.labels["item"]
    codes, item_names = labels.of(np.ones(len(labels.codes), bool))
    means = np.bincount(codes, rows.observed.scores.values) / np.bincount(codes)
    return dict(zip(item_names, means.tolist(), strict=True))
