"""What stands in a table without being data: empty rows, names, units, notes and totals."""

import re
from collections.abc import Sequence

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.cautions import sources as cautions
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import numbers, totals
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import MISSING, normalized, quoted

# The settings whose columns hold times, and other labels.
TIMES = ("round", "period")
LABELS = ("unit", "plan", "item", "group", "by")
MOST_NOTES = 40
NO_LABELS = Labels(np.empty(0, int), [])
MOST_WORDS_IN_A_LABEL = 2
_MARK_OF_A_NOTE = re.compile(r"^[#*©](?!\d)|:( |$)|^\W*$")
_ONE_UNIT = (
    r"[nuμm]?s|m?secs?|(milli|micro|nano)?seconds|mins?|minutes|h|hrs?|hours|days"
    r"|[kmgt]i?b|bytes|[mck]?m|[mk]?g|[km]?wh?|k?j|°[cf]|%|percent|[$€£¥]|usd|eur|gbp|jpy"
    r"|count|points|tokens"
)
_UNIT = re.compile(rf"[(\[]?(({_ONE_UNIT})(/\w+)?|[-–—])[)\]]?")


def leave_out(rows: Rows) -> None:
    """Leave out every row that is no data, each with its reason."""
    table = rows.table
    own = [
        at for at in rows.loaded if any(isinstance(sources[at], int) for sources in table.sources)
    ]
    own = [at for at in own if at not in rows.hints]
    alone = rows.cells.empty_rows(own[1:] or own)  # with nothing but a first cell
    rows.leave_out(rows.cells.empty_rows(own) if alone else [], "empty")
    if table.separators != {""} and not rows.settings.no_header:
        names = {column: table.columns[column] for column in own}
        rows.leave_out(rows.cells.rows_with(names), "the names again")
    if table.separators != {""} and len(own) > 1:
        _leave_out_notes(rows, set(alone))
    if not rows.settings.no_header:
        _leave_out_units(rows)
    for column in _columns_used_as(rows, TIMES):
        rows.leave_out(_total_captions(rows, column).codes >= 0, "a total")
    _leave_out_totals(rows)


def _columns_used_as(rows: Rows, settings: tuple[str, ...]) -> list[int]:
    names = {name for setting in settings for name in rows.header.used.get(setting, ())}
    return [column for column in rows.loaded if rows.header.names[column] in names]


def _leave_out_units(rows: Rows) -> None:
    spans = zip(rows.table.parts, rows.cells.spans(), strict=True)
    firsts = [span.start for part, span in spans if span and _starts_with_units(part.head)]
    rows.leave_out(firsts, "a row of units")


def _starts_with_units(head: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has only dashes and known units, and the units stand above numbers."""
    if len(head) < 2:
        return False
    for column, cell in enumerate(map(normalized, head[0])):
        if cell and not _UNIT.fullmatch(cell):
            return False
        below = (row[column] for row in head[1:] if column < len(row))
        if cell not in MISSING and not any(map(numbers.is_number, below)):
            return False
    return True


def _leave_out_notes(rows: Rows, alone: set[int]) -> None:
    """Leave out the texts that stand `alone` in the first column, below the table.

    One that may be a label stays if it would be a plan, and else counts in `rows.doubtful_notes`.
    """
    holds_plans, notes = "plan" in rows.header.uses_of(0), []
    for span in rows.cells.spans() if alone else ():
        last_rows = span[-MOST_NOTES:]
        for row in filter(rows.kept.__getitem__, reversed(last_rows)):
            text = rows.cells.at(row, 0).strip() if row in alone else ""
            if numbers.parse(text, ".") is not None:  # as is an empty text
                break
            follows_a_gap = not rows.kept[last_rows.start : row].all()
            is_among_numbers = not holds_plans and numbers.is_number(rows.cells.at(span.start, 0))
            if _is_a_note(text, is_set_apart=follows_a_gap or is_among_numbers):
                notes.append(row)
            elif not holds_plans:
                notes.append(row)
                rows.doubtful_notes += 1
    rows.leave_out(sorted(notes), "a note below the table")


def _is_a_note(text: str, is_set_apart: bool) -> bool:
    """Whether a text is surely a note, and not the label of a row that has no values."""
    is_long = len(text.split()) > MOST_WORDS_IN_A_LABEL
    return bool(_MARK_OF_A_NOTE.search(text)) or (is_long and (is_set_apart or text.endswith(".")))


def _total_captions(rows: Rows, column: int) -> Labels:
    """The cells that say no more than "Total", unless most of them do."""
    names = list(filter(totals.says_only_total, rows.cells.texts_like_totals(column)))
    codes = np.full(len(rows.kept) if names else 0, -1)
    for code, name in enumerate(names):
        codes[rows.cells.rows_with({column: name})] = code
    return Labels(codes, names) if 2 * np.sum(codes >= 0) <= len(codes) else NO_LABELS


def _leave_out_totals(rows: Rows) -> None:
    labelled = [column for column in _columns_used_as(rows, LABELS) if not rows.item_ids(column)]
    plans = [rows.cells.texts(column) for column in _columns_used_as(rows, ("plan",))]
    captions = NO_LABELS if rows.header.uses_of(0) else _total_captions(rows, 0)
    columns = [captions, *map(rows.cells.texts, labelled)]
    suspects = [(labels, totals.suspects(labels)) for labels in columns]
    suspects = [(labels, places) for labels, places in suspects if places]
    if not suspects:
        return
    marked = [np.isin(labels.codes, places) for labels, places in suspects]
    marks = np.sum(marked, axis=0)  # how many of a row's labels are like a total's
    data, alone = rows.kept & (marks == 0), rows.kept & (marks == 1)
    values = _measured_numbers(rows)
    dropped = np.zeros_like(data)
    for labels, places in suspects:
        for place in places[: totals.MOST_SUSPECTS]:
            own = labels.codes == place
            others = [other for other in columns[1:] if other is not labels]
            are_plans = any(labels is other for other in plans)
            if totals.adds_up(labels, place, data, own & alone, values, others, are_plans):
                dropped |= own
    rows.leave_out(dropped, "a total")
    if captions.names and (kept := np.flatnonzero(rows.kept & (captions.codes >= 0))).size:
        name = quoted(captions.names[captions.codes[kept[0]]])
        rows.warnings.append(
            cautions.ODD_ROW.to_caution(place=rows.cells.place(kept[0]), name=name)
        )


def _measured_numbers(rows: Rows) -> list[Floats]:
    """The numbers of each column in use that holds any."""
    measured = tuple(rows.header.used.keys() - {*TIMES, *LABELS, "where", "evaluator", "visit_id"})
    found = []
    for column in _columns_used_as(rows, measured):
        try:
            found.append(rows.numbers(column))
        except InputError:  # such as words, or a formula with no value in the row of totals
            values, _ = rows.cells.numbers(column, ".")
            if not np.isnan(values).all():
                found.append(values)
    return found
