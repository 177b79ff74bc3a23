"""What no layout may have: too many rounds, one of them twice, or gaps that go unsaid."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from drift_explorer.arrays import Integers
from drift_explorer.cautions import split as cautions
from drift_explorer.errors import InputError

if TYPE_CHECKING:  # it loads the table library, which a ledger does not need
    from drift_explorer.sources.columns.rows import Rows

MOST_ROUNDS = 50_000
FIRST_DATE = 190_001  # from here on, a number may be a date: 202412 is followed by 202501
LONGEST_USUAL_GAP = 50  # steps; beyond that the numbers are uneven by nature, as seconds are


def check_size(labels: Sequence[Any]) -> None:
    if len(labels) > MOST_ROUNDS:
        raise InputError(
            f"The log has {len(labels):,} rounds, and the limit is {MOST_ROUNDS:,}. "
            "Check the column of rounds, or take a part with --where.",
            "file",
        )


def refuse_twins(rows: "Rows", keys: Integers, what: str, remedy: str) -> None:
    """Refuse a log in which two of the kept rows have one key."""
    by_key = np.argsort(keys, kind="stable")
    twins = np.flatnonzero(np.diff(keys[by_key]) == 0)
    if twins.size:
        first, second = np.flatnonzero(rows.kept)[by_key[twins[0] : twins[0] + 2]].tolist()
        place, other = rows.cells.place(second), rows.cells.place(first)
        other = other.removeprefix(f"{rows.table.name}, ")
        raise InputError(f"{place} has the same {what} as {other}. {remedy}", "file")


def doubt_the_newest(rows: "Rows", is_unscored: bool, newest_of_all: Callable[[], int]) -> None:
    """Raise a doubt if the newest round has no score, was cut off, or is of a run that failed.

    `newest_of_all` gives a row of the newest round among those that count.
    """
    is_missing = is_unscored or any(part.cut_short for part in rows.table.parts)
    if rows.failed is not None and not is_missing:
        kept = rows.kept
        rows.kept = kept | rows.failed
        with suppress(InputError):
            is_missing = bool(rows.failed[newest_of_all()])
        rows.kept = kept
    if is_missing:
        rows.warnings.append(cautions.NEWEST_MISSING.to_caution())


def gaps_before(labels: Sequence[Any]) -> list[bool]:
    """For each round, whether one is missing before it. Only evenly numbered rounds can show it."""
    none = [False] * len(labels)
    are_whole = all(isinstance(label, int) and abs(label) < 2**62 for label in labels)
    if len(labels) < 3 or not are_whole:
        return none
    steps = np.diff(labels)
    step = np.gcd.reduce(steps[:-1])  # a run may stop short of a whole step
    if labels[0] >= FIRST_DATE or np.median(steps) > LONGEST_USUAL_GAP * step:
        return none
    return [False, *(steps > step).tolist()]
