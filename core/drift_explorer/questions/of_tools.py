"""What a comparison takes from the tool that wrote its log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from drift_explorer.arrays import Integers
from drift_explorer.cautions import tools as cautions
from drift_explorer.display.spelling import few
from drift_explorer.questions import of_timings
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows


def remarks(rows: Rows, groups: Sequence[int]) -> Iterator[Caution]:
    """What the tool's files say of the columns in use, if any of their rows count.

    The columns of `groups` count even if they were set aside, for putting an item in two groups.
    """
    used = dict.fromkeys(name for names in rows.header.used.values() for name in names)
    used |= dict.fromkeys(rows.header.names[column] for column in groups)
    meanings = defaultdict[tuple[str, str], dict[str, None]](dict)
    for part in rows.cells.parts_with(rows.wanted):
        for column in used:
            yield from part.habits.remarks.get(column, ())
        for (task, column), meaning in part.habits.meanings.items():
            if column in used:
                meanings[task, column][meaning] = None
    for (task, column), spellings in meanings.items():
        if len(spellings) > 1:
            yield cautions.UNLIKE_MEANINGS.to_caution(
                task=task, column=column, meanings=few(spellings)
            )
    if rows.table.habits.timed:
        yield from of_timings.remarks(rows)


def direction(rows: Rows, scores: Sequence[str]) -> int | None:
    """1 or −1 if the tool says which way is better, as `LoggedMetric` has it."""
    lower = {name for part in rows.table.parts for name in part.habits.lower_is_better}
    return -1 if lower.issuperset(scores) else rows.table.habits.direction


def warnings_of_averaged_setups(setups: Labels, places: Integers, keys: Integers) -> list[Caution]:
    """A warning if an item's rows in one reading are of several setups.

    It is a doubt unless all readings average as many, as when each prompt ran on each model.
    The rows are sorted by `keys`, which number each reading's items.
    """
    codes = setups.codes
    is_mixed = (keys[1:] == keys[:-1]) & (codes[1:] != codes[:-1])
    if not is_mixed.any():
        return []
    pairs = np.unique(np.stack([places, codes]), axis=1)
    is_even = np.ptp(np.bincount(pairs[0])) == 0
    wording = cautions.SETUPS_AVERAGED if is_even else cautions.SETUPS_AVERAGED_UNEVENLY
    own = pairs[1, pairs[0] == places[is_mixed.argmax()]]
    return [wording.to_caution(setups=few(repr(setups.names[code]) for code in own.tolist()))]
