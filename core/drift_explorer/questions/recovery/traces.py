"""Marks in a table that its numbers are not what they seem, or are not all there."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.cautions import recovery as cautions
from drift_explorer.display.spelling import few, number, plural
from drift_explorer.evidence.oddities import odd_code
from drift_explorer.questions.names import direction_of, words_of
from drift_explorer.questions.recovery import nouns
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Caution
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import normalized, quoted

FAILED = {"failed", "fail", "failure", "error", "errored", "crash", "crashed", "killed", "aborted"}
# The reader's reasons for leaving out a row that was meant to count.
UNFINISHED = ("an unfinished last line", "of a run that did not finish")


def _unused_columns(header: Header) -> dict[int, str]:
    used = {name for names in header.used.values() for name in names}
    return {column: name for column, name in enumerate(header.names) if name not in used}


def status_columns(header: Header) -> list[int]:
    """The columns that no flag names, and that may say whether a row failed."""
    return [
        column for column, name in _unused_columns(header).items() if "status" in words_of(name)
    ]


def group_columns(header: Header, settings: RecoverySettings) -> list[int]:
    """The columns whose names suggest that they tie rows together, if the groups are not given."""
    if settings.group or "group" in header.used:
        return []
    return [
        column
        for column, name in _unused_columns(header).items()
        if nouns.noun_of(name) in (*nouns.GROUPS, *nouns.CASES) or words_of(name) == ["id"]
    ]


def oracle_guess(header: Header) -> str:
    """A column whose name suggests the oracle, to show in a remedy."""
    hints = {"oracle", "best", "optimal", "optimum", "vbs"}
    names = (
        name for name in _unused_columns(header).values() if hints.intersection(words_of(name))
    )
    return next(names, "COLUMN")


def direction_doubts(names: Sequence[str], settings: RecoverySettings) -> Iterator[Caution]:
    """The doubt about the direction, where only the columns' names speak of it."""
    if settings.higher_is_better or settings.lower_is_better:
        return
    if rewards := [name for name in names if direction_of(name) > 0]:
        yield cautions.NAMED_LIKE_REWARDS.to_caution(column=quoted(rewards[0]))


def odd_score_doubts(costs: Mapping[str, Floats], baseline: str, sign: int) -> Iterator[Caution]:
    """A doubt for each column of costs that seems to hold a code for a failure."""
    for name, values in costs.items():
        code = odd_code(values, -1)
        if code is None:
            continue
        is_best = code == np.nanmin(values)
        wording = cautions.ODD_BASELINE if name == baseline and is_best else cautions.ODD_SCORES
        rows = plural(int((values == code).sum()), "row")
        yield wording.to_caution(
            column=quoted(name), code=number(-sign * code + 0, "count"), rows=rows
        )


def failed_row_doubts(rows: Rows, columns: Sequence[int]) -> Iterator[Caution]:
    """A doubt for each column of statuses that says that rows in use failed."""
    for column in columns:
        texts = rows.cells.texts(column)
        failed = texts.where([normalized(name) in FAILED for name in texts.names]) & rows.kept
        if failed.any():
            yield cautions.FAILED_ROWS.to_caution(
                column=quoted(rows.header.names[column]),
                status=few(texts.of(failed).names),
                rows=plural(int(failed.sum()), "row"),
            )


def left_out_doubts(rows: Rows, wanted: Flags, slices: Labels | None) -> Iterator[Caution]:
    """The doubt about rows that were left out, though `wanted`, or that were never finished.

    One is enough, since a policy that crashed may have cost any amount.
    """
    lost = int(wanted.sum() - rows.kept.sum()) + rows.doubtful_notes
    for entry in rows.account()["rows_left_out"]:
        if entry["reason"] in UNFINISHED:
            lost += entry["rows"]
    if not lost:
        return
    whole = ""
    if slices:
        left = set(rows.kept_names(slices))
        names = slices.of(wanted & (slices.codes >= 0)).names
        if gone := [quoted(name) for name in names if name not in left]:
            whole = f", among them all of {few(gone)}"
    yield cautions.MAY_HIDE_HARM.to_caution(rows=plural(lost, "row"), slices=whole)
