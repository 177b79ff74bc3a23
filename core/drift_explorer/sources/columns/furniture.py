"""What stands in a table without being data: empty rows, the names again, notes and totals."""

import re

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.cautions import sources as cautions
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import numbers, totals
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import quoted

# The settings whose columns hold times, and other labels.
TIMES = ("round", "period")
LABELS = ("unit", "plan", "item", "group", "by")
MOST_NOTES = 40
NO_LABELS = Labels(np.empty(0, int), [])
_PROSE = re.compile(r"^[#*©]|: |\.$")


def leave_out(rows: Rows) -> None:
    table = rows.table
    own = [at for at in rows.loaded if any(isinstance(each[at], int) for each in table.sources)]
    own = [at for at in own if at not in rows.hints]
    alone = rows.cells.empty_rows(own[1:] or own)  # with nothing but a first cell
    rows.leave_out(rows.cells.empty_rows(own) if alone else [], "empty")
    if table.separators != {""} and not rows.settings.no_header:
        names = {column: table.columns[column] for column in own}
        rows.leave_out(rows.cells.rows_with(names), "the names again")
    if table.separators != {""} and len(own) > 1:
        _leave_out_notes(rows, set(alone))
    for column in _used_as(rows, TIMES):
        rows.leave_out(_captions(rows, column).codes >= 0, "a total")
    _leave_out_totals(rows)


def _used_as(rows: Rows, settings: tuple[str, ...]) -> list[int]:
    names = {name for setting in settings for name in rows.header.used.get(setting, ())}
    return [column for column in rows.loaded if rows.header.names[column] in names]


def _leave_out_notes(rows: Rows, alone: set[int]) -> None:
    """A note is `alone` in the first column, below the table. So may be a plan with no score."""
    holds_plans, notes = "plan" in rows.header.uses_of(0), []
    for span in rows.cells.spans() if alone else ():
        last_rows = span[-MOST_NOTES:]
        for row in filter(rows.kept.__getitem__, reversed(last_rows)):
            text = rows.cells.at(row, 0).strip() if row in alone else ""
            if numbers.parse(text, ".") is not None:  # as is an empty text
                break
            is_set_apart = not rows.kept[last_rows.start : row].all() or _PROSE.search(text)
            if is_set_apart or not holds_plans:
                notes.append(row)
    rows.leave_out(sorted(notes), "a note below the table")


def _captions(rows: Rows, column: int) -> Labels:
    """The cells that say no more than "Total", unless most of them do."""
    names = list(filter(totals.says_only_total, rows.cells.like_totals(column)))
    codes = np.full(len(rows.kept) if names else 0, -1)
    for code, name in enumerate(names):
        codes[rows.cells.rows_with({column: name})] = code
    return Labels(codes, names) if 2 * np.sum(codes >= 0) <= len(codes) else NO_LABELS


def _leave_out_totals(rows: Rows) -> None:
    labelled = [column for column in _used_as(rows, LABELS) if not rows.item_ids(column)]
    plans = [rows.cells.texts(column) for column in _used_as(rows, ("plan",))]
    captions = NO_LABELS if rows.header.uses_of(0) else _captions(rows, 0)
    columns = [captions, *map(rows.cells.texts, labelled)]
    suspects = [(labels, totals.suspects(labels)) for labels in columns]
    suspects = [(labels, places) for labels, places in suspects if places]
    if not suspects:
        return
    marked = [np.isin(labels.codes, places) for labels, places in suspects]
    marks = np.sum(marked, axis=0)  # how many of a row's labels are like a total's
    data, alone = rows.kept & (marks == 0), rows.kept & (marks == 1)
    values = _numbers(rows)
    dropped = np.zeros_like(data)
    for labels, places in suspects:
        for place in places[: totals.MOST_SUSPECTS]:
            own = labels.codes == place
            others = [each for each in columns[1:] if each is not labels]
            are_plans = any(labels is each for each in plans)
            if totals.adds_up(labels, place, data, own & alone, values, others, are_plans):
                dropped |= own
    rows.leave_out(dropped, "a total")
    if captions.names and (kept := np.flatnonzero(rows.kept & (captions.codes >= 0))).size:
        name = quoted(captions.names[captions.codes[kept[0]]])
        rows.warnings.append(cautions.ODD_ROW.said(place=rows.cells.place(kept[0]), name=name))


def _numbers(rows: Rows) -> list[Floats]:
    """The columns in use that hold numbers."""
    measured = tuple(rows.header.used.keys() - {*TIMES, *LABELS, "where", "evaluator", "visit_id"})
    found = []
    for column in _used_as(rows, measured):
        try:
            found.append(rows.numbers(column))
        except InputError:  # such as words, or a formula with no value in the row of totals
            values, _ = rows.cells.numbers(column, ".")
            if not np.isnan(values).all():
                found.append(values)
    return found
