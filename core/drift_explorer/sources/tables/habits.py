"""What is known of the tool that wrote a log."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from drift_explorer.result import Caution


class Habits(NamedTuple):
    """What is known of the tool that wrote a log."""

    # By setting: the columns to take where no flag names one. A "suite" has several members.
    usual: Mapping[str, Sequence[str]] = {}
    # A column whose `values` must not be mixed unawares.
    keep_apart: str = ""
    values: Sequence[str] = ()
    # A column, and the values of it that mark a run as failed or unfinished.
    status: str = ""
    failed: Sequence[str] = ()
    # Columns in which an infinite score marks a run that diverged.
    may_diverge: Sequence[str] = ()
    # Columns that say when a run began, where the order of the rows does not.
    started: Sequence[str] = ()
    call: str = ""  # a column whose runs were begun together, in no order
    # 1 if its scores are better when higher; None if it searches either way and does not say.
    direction: int | None = 0
    # Of a timing tool: the column that names what was timed, and whether a file is one process.
    timed: str = ""
    is_one_process: bool = False

    # The rest speaks of one file, and is read from that file's part of the table.
    lower_is_better: Sequence[str] = ()  # columns
    # By column: what to say if it is in use.
    remarks: Mapping[str, Sequence[Caution]] = {}
    # By task and column: how it was made, which must be the same in all files.
    meanings: Mapping[tuple[str, str], str] = {}
