"""What a comparison takes from a timing tool's log: its doubts, and the noise of a saved mean."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.cautions import tools as cautions
from drift_explorer.display.spelling import few
from drift_explorer.evidence.readings import Reading
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.tools import quirks, timings
from drift_explorer.sources.words import quoted

COMPARED = ("plan", "round", "period")  # settings whose columns say what is set against what
KEPT_APART = (*COMPARED, "suite", "item")  # and those whose values are never averaged as repeats


class Spreads(NamedTuple):
    """Of the samples behind each row, where it has only their mean. Arrays are (rows,)."""

    deviations: Floats
    sizes: Floats

    def reading(self, mean: float, row: int) -> Reading:
        """The reading that all of a row's samples would give."""
        size = self.sizes[row]
        if np.isnan(size):
            return Reading(mean)
        error = float(self.deviations[row]) / math.sqrt(size)
        return Reading(mean, error, float(size - 1), stated_size=int(size))


def spreads(rows: Rows) -> Spreads | None:
    """None unless a timing tool saved means in place of samples, and those are the only score."""
    header = rows.header
    deviation, size = header.place(timings.DEVIATION), header.place(timings.SIZE)
    if not rows.table.habits.timed or deviation is None or size is None:
        return None
    scores = {*header.used.get("score", ()), *header.used.get("metric", ())}
    if scores != {timings.SECONDS}:
        return None
    return Spreads(rows.numbers(deviation), rows.numbers(size))


def remarks(rows: Rows) -> Iterator[Caution]:
    """What there is to say of the timings that count, as the flags have grouped them."""
    habits = rows.table.habits
    plans, scores = _groups_by(rows, COMPARED), _groups_by(rows, KEPT_APART)
    yield from doubts_of_averaging(rows)
    runs = _values_in_groups(rows, scores, timings.RUN).values()
    if alone := dict.fromkeys(own[0] for own in runs if len(own) == 1):
        wording = cautions.ONE_PROCESS if habits.is_one_process else cautions.ONE_BLOCK
        yield wording.to_caution(names=few(alone))
    compared = {name for setting in COMPARED for name in rows.header.used.get(setting, ())}
    for column in timings.SURROUNDINGS:
        of_plans = _values_in_groups(rows, plans, column).values()
        if column not in compared and len(set(map(frozenset, of_plans))) > 1:
            values = few(dict.fromkeys(repr(value) for own in of_plans for value in own))
            wording = cautions.HOSTS_DIFFER if column == "host" else cautions.SURROUNDINGS_DIFFER
            yield wording.to_caution(column=column, values=values)


def doubts_of_averaging(rows: Rows) -> list[Caution]:
    """A doubt if the flags leave unlike commands or tests to be averaged as repeats."""
    groups = _groups_by(rows, KEPT_APART)
    for names in _values_in_groups(rows, groups, rows.table.habits.timed).values():
        if len(names) > 1:
            return [cautions.BENCHMARKS_AVERAGED.to_caution(names=few(map(quoted, names)))]
    return []


def means_of_one_run(rows: Rows, score: int) -> tuple[float | dict[str, float], list[Caution]]:
    """The samples' mean, for `track`. Several things timed have one each, and raise a doubt."""
    values = rows.numbers(score)
    rows.require(np.isnan(values) | (quirks.timed_names(rows).codes < 0), [score])
    codes, names = quirks.timed_names(rows).of(rows.kept)
    means = (np.bincount(codes, values[rows.kept]) / np.bincount(codes)).tolist()
    if len(names) == 1:
        return means[0], []
    return dict(zip(names, means, strict=True)), doubts_of_averaging(rows)


def _groups_by(rows: Rows, settings: tuple[str, ...]) -> Integers:
    """A number for each row, which is the same where the columns of these settings are."""
    header = rows.header
    names = [name for setting in settings for name in header.used.get(setting, ())]
    columns = [header.names.index(name) for name in names]
    if not columns:
        return np.zeros(len(rows.kept), int)
    return rows.labels(columns, warn=False).codes


def _values_in_groups(rows: Rows, groups: Integers, name: str) -> dict[int, list[str]]:
    """For each group, the values that its rows which count have in a column, if there is one."""
    column = rows.header.place(name)
    texts = Labels(np.full(len(groups), -1), []) if column is None else rows.cells.texts(column)
    counted = rows.kept & (groups >= 0) & (texts.codes >= 0)
    values = defaultdict(list)
    for pair in np.unique(groups[counted] * np.int64(len(texts.names)) + texts.codes[counted]):
        group, code = divmod(int(pair), len(texts.names))
        values[group].append(texts.names[code])
    return values
