"""What stands in a table without being data: empty rows, the names again, notes and totals."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.cautions import sources as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import numbers, totals
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.readable import Readable
from drift_explorer.sources.words import normalized

# The settings whose columns hold times, and other labels.
TIMES = ("round", "period")
LABELS = ("unit", "plan", "item", "group", "by")


def leave_out(rows: Readable) -> None:
    table = rows.table
    own = [at for at in rows.loaded if any(isinstance(each[at], int) for each in table.sources)]
    own = [at for at in own if at not in rows.hints]
    rows.leave_out(rows.cells.empty_rows(own), "empty")
    if table.separators != {""}:
        names = {column: table.columns[column] for column in own}
        rows.leave_out(rows.cells.rows_with(names), "the names again")
    _leave_out_totals(rows, _below_the_table(rows, own))


def _used_as(rows: Readable, settings: tuple[str, ...]) -> list[int]:
    names = {name for setting in settings for name in rows.header.used.get(setting, ())}
    return [column for column in rows.loaded if rows.header.names[column] in names]


def item_ids(rows: Readable, column: int) -> Labels | None:
    """The labels of a column that only names the items, if they are very many plain ids."""
    uses, used = rows.header.uses_of(column), rows.header.used
    return rows.cells.identities(column) if uses == ["item"] and len(used["item"]) == 1 else None


def _below_the_table(rows: Readable, own: list[int]) -> Labels:
    """Leave out notes there. Gives the labels of totals that stand in a column of no labels."""
    times, labels = _used_as(rows, TIMES), _used_as(rows, LABELS)
    ends = rows.cells.last_rows()
    cells = rows.cells.rows_at([row for end in ends for row in end])
    notes, timeless, named = [], [], {}
    for end in ends:
        for row in end:
            if not rows.kept[row]:
                continue
            texts = {
                at: text for at, text in zip(rows.loaded, cells[row], strict=True) if at in own
            }
            filled = [at for at, text in texts.items() if normalized(text)]
            # An index column with no name may stand before the word.
            words = [at for at in filled if numbers.parse(texts[at], ".") is None]
            if words and totals.says_only_total(texts[words[0]]):
                if words[0] in times:
                    timeless.append(row)
                elif words[0] not in labels:
                    named[row] = texts[words[0]]
            elif len(texts) > 1 and words == filled == [0]:
                notes.append(row)
            else:
                break
    rows.leave_out(sorted(notes), "a note below the table")
    rows.leave_out(sorted(timeless), "a total")
    names = sorted(set(named.values()))
    codes = np.full(len(rows.kept) if named else 0, -1)
    codes[list(named)] = [names.index(name) for name in named.values()]
    return Labels(codes, names)


def _leave_out_totals(rows: Readable, below: Labels) -> None:
    labelled = [column for column in _used_as(rows, LABELS) if not item_ids(rows, column)]
    columns = [below, *map(rows.cells.texts, labelled)]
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
            if totals.adds_up(labels, place, data, own & alone, values, others):
                dropped |= own
    rows.leave_out(dropped, "a total")
    if below.names and (kept := below.of(rows.kept & (below.codes >= 0)).names):
        rows.warnings.append(cautions.ODD_LAST_ROW.said(names=few(kept)))


def _numbers(rows: Readable) -> list[Floats]:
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
