"""What no layout may have: too many rounds, or one reading twice."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drift_explorer.arrays import Integers
from drift_explorer.errors import InputError
from drift_explorer.logs.reading.rows import Rows

MOST_ROUNDS = 50_000


def check_size(labels: Sequence[Any]) -> None:
    if len(labels) > MOST_ROUNDS:
        raise InputError(
            f"The log has {len(labels):,} rounds, and the limit is {MOST_ROUNDS:,}. "
            "Check the column of rounds, or take a part with --where.",
            "file",
        )


def refuse_twins(rows: Rows, keys: Integers, what: str, remedy: str) -> Integers:
    """The order that sorts the kept rows by their keys, which must all differ."""
    by_key = np.argsort(keys, kind="stable")
    if (twins := np.flatnonzero(np.diff(keys[by_key]) == 0)).size:
        first, second = np.flatnonzero(rows.kept)[by_key[twins[0] : twins[0] + 2]].tolist()
        place, other = rows.source.place(second), first + rows.source.first_row
        raise InputError(f"{place} has the same {what} as row {other}. {remedy}", "file")
    return by_key
