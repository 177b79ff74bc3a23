"""What stands in a table without being data: empty rows, the names again, notes and totals."""

import re

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.cautions import sources as cautions
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import numbers, totals
from drift_explorer.sources.columns.cells import SAMPLE
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import normalized, quoted

# The settings whose columns hold times, and other labels.
TIMES = ("round", "period")
LABELS = ("unit", "plan", "item", "group", "by")
_PROSE = re.compile(r"^[#*©]|: |\.$")


def leave_out(rows: Rows) -> None:
    table = rows.table
    own = [at for at in rows.loaded if any(isinstance(each[at], int) for each in table.sources)]
    own = [at for at in own if at not in rows.hints]
    rows.leave_out(rows.cells.empty_rows(own), "empty")
    if table.separators != {""} and not rows.settings.no_header:
        names = {column: table.columns[column] for column in own}
        rows.leave_out(rows.cells.rows_with(names), "the names again")
    _leave_out_notes(rows, own)
    for column in _used_as(rows, TIMES):
        rows.leave_out(list(_captions(rows, column)), "a total")
    _leave_out_totals(rows)


def _used_as(rows: Rows, settings: tuple[str, ...]) -> list[int]:
    names = {name for setting in settings for name in rows.header.used.get(setting, ())}
    return [column for column in rows.loaded if rows.header.names[column] in names]


def _leave_out_notes(rows: Rows, own: list[int]) -> None:
    """A note stands alone in the first column, below the table. So may a plan that has no score."""
    holds_plans = 0 in _used_as(rows, ("plan",))
    ends = rows.cells.last_rows()
    cells = rows.cells.rows_at([row for end in ends for row in end], own)
    notes = []
    for end in ends:
        for row in filter(rows.kept.__getitem__, end):
            first, *others = map(normalized, cells[row])
            if totals.says_only_total(first):
                continue
            if not others or any(others) or numbers.parse(first, ".") is not None:
                break
            is_set_apart = not rows.kept[end.stop + 1 : row].all() or _PROSE.search(first)
            if is_set_apart or not holds_plans:
                notes.append(row)
    rows.leave_out(sorted(notes), "a note below the table")


def _captions(rows: Rows, column: int) -> dict[int, str]:
    """By row, the cells that say no more than "Total", unless most of them do."""
    found = rows.cells.like_totals(column)
    found = {row: text for row, text in found.items() if totals.says_only_total(text)}
    return found if 2 * len(found) <= min(len(rows.kept), SAMPLE) else {}


def _first_column(rows: Rows) -> Labels:
    """The labels of totals in a first column that no flag names."""
    found = {} if rows.header.uses_of(0) else _captions(rows, 0)
    names, codes = sorted(set(found.values())), np.full(len(rows.kept) if found else 0, -1)
    codes[list(found)] = [names.index(name) for name in found.values()]
    return Labels(codes, names)


def _leave_out_totals(rows: Rows) -> None:
    labelled = [column for column in _used_as(rows, LABELS) if not rows.item_ids(column)]
    plans = [rows.cells.texts(column) for column in _used_as(rows, ("plan",))]
    captions = _first_column(rows)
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
