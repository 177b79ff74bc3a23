"""What a tool's habits mean for the rows of its log."""

import re

import numpy as np

from drift_explorer.cautions.sources import FAILED_RUNS
from drift_explorer.cautions.tools import CRASHES, DIVERGED
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.tables.table import LogTable
from drift_explorer.sources.tools import timings
from drift_explorer.sources.words import normalized, quoted

_INFINITY = re.compile(r"(?i)-?inf(inity)?")


def status_column(table: LogTable, header: Header, named: set[int]) -> int | None:
    """The column that marks runs as failed, unless a flag names it and so has seen to it."""
    column = header.place(table.habits.status) if table.habits.status else None
    return None if column in named else column


def timing_columns(table: LogTable, header: Header) -> set[int]:
    """The columns that say what a timing tool timed and where, which its doubts need."""
    if not table.habits.timed:
        return set()
    names = (
        table.habits.timed,
        timings.RUN,
        timings.DEVIATION,
        timings.SIZE,
        *timings.SURROUNDINGS,
    )
    return {column for name in names if (column := header.place(name)) is not None}


def timed_names(rows: Rows) -> Labels:
    """Each row's command or test, in a timing tool's log."""
    column = rows.header.place(rows.table.habits.timed)
    assert column is not None
    return rows.cells.texts(column)


def apply_habits(rows: Rows, status: int | None, named: set[int]) -> None:
    """Refuse mixed filters, leave out failed runs, and empty the scores that diverged.

    `named` are the columns that flags name.
    """
    habits = rows.table.habits
    apart = habits.keep_apart
    if apart and rows.header.place(apart) not in (*named, None):
        raise InputError(
            f"{rows.table.name} has each item once for each {apart}: {few(habits.values)}. "
            f"Pick one, as with --where {apart}={habits.values[0]}.",
            "where",
        )
    if status is not None:
        _leave_out_failed(rows, status)
    for column in named:
        if rows.header.names[column] in habits.may_diverge:
            _empty_infinities(rows, column)


def _leave_out_failed(rows: Rows, column: int) -> None:
    texts, name = rows.cells.texts(column), rows.header.names[column]
    marks = set(map(normalized, rows.table.habits.failed))
    failed = texts.where([normalized(status) in marks for status in texts.names]) & rows.kept
    if failed.any():
        count, values = plural(int(failed.sum()), "row"), few(texts.of(failed).names)
        rows.warnings.append(FAILED_RUNS.to_caution(rows=count, column=name, values=values))
        if rows.table.habits.timed:
            commands = timed_names(rows)
            names = few(map(quoted, commands.of(failed & (commands.codes >= 0)).names))
            rows.warnings.append(
                CRASHES.to_caution(names=names, runs=plural(int(failed.sum()), "run"))
            )
        rows.failed = failed
        rows.leave_out(failed, "of a run that did not finish")


def _empty_infinities(rows: Rows, column: int) -> None:
    texts = rows.cells.texts(column)
    diverged = texts.where([bool(_INFINITY.fullmatch(name)) for name in texts.names])
    if count := int((diverged & rows.kept).sum()):
        name = rows.header.names[column]
        rows.warnings.append(DIVERGED.to_caution(rows=plural(count, "row"), column=name))
    if diverged.any():
        rows.cells.empty(column, np.flatnonzero(diverged).tolist())
