"""A log with a row for each round."""

import math

import numpy as np

from drift_explorer.arrays import Integers
from drift_explorer.logs.reading.log import Log
from drift_explorer.logs.reading.periods import periods
from drift_explorer.logs.reading.rows import Rows
from drift_explorer.logs.reading.words import MISSING, plain
from drift_explorer.logs.split.guards import check_size, refuse_twins
from drift_explorer.logs.split.readings import Reading, Round
from drift_explorer.logs.split.settings import SplitSettings


def a_row_a_round(log: Log, settings: SplitSettings) -> tuple[Rows, list[Round]]:
    header = log.header
    when = header.several("round", settings.round, required=True)
    measured: dict[str, int | None] = {"score": header.one("score", settings.score)}
    for name in ("rescore", "frozen", "bridge", "score_error", "rescore_error"):
        measured[name] = header.optional(name, getattr(settings, name), required=name == "rescore")
    named = {name: header.several(name, getattr(settings, name)) for name in ("plan", "evaluator")}
    rows = log.rows([*when, *measured.values(), *named["plan"], *named["evaluator"]])

    times = periods(rows, when)
    rows.require(times.codes < 0, when)
    check_size(times.names)
    nothing = np.full(len(rows.kept), np.nan)
    values = {name: nothing if at is None else rows.numbers(at) for name, at in measured.items()}
    for name in ("score_error", "rescore_error"):
        if (at := measured[name]) is not None:
            rows.refuse(values[name] < 0, at, "is negative, and so no standard error. Mend it.")
    remedy = "Keep one of them, pick with --where, or use --period if a row is one reading."
    in_order = np.flatnonzero(rows.kept)[
        refuse_twins(rows, times.codes[rows.kept], "round", remedy)
    ]
    plans, rulers = (_codes(rows, at) for at in named.values())
    rows.require(np.isnan(values["score"]), [header.one("score", settings.score)])

    def reading(name: str, row: int) -> Reading | None:
        error = values.get(f"{name}_error", nothing)[row]
        return None if math.isnan(values[name][row]) else Reading(values[name][row], error)

    rounds: list[Round] = []
    ruler, last_ruler, before = -1, -1, -1
    for row in in_order.tolist():
        ruler = ruler if rulers[row] < 0 else rulers[row]  # an empty cell means "as before"
        if score := reading("score", row):
            # After a round with no score, the re-score is of a plan that the log never read.
            rescore = reading("rescore", row) if before >= 0 and rows.kept[before] else None
            if (
                not rescore
                and before >= 0
                and rows.kept[before]
                and plans[row] == plans[before] >= 0
            ):
                rescore = score
            bridge = reading("bridge", row)
            changed = 0 <= last_ruler != ruler if named["evaluator"] else bool(bridge)
            label = times.names[times.codes[row]]
            rounds.append(
                Round(label, score, rescore, reading("frozen", row), bool(changed), bridge)
            )
            last_ruler = ruler
        before = row
    return rows, rounds


def _codes(rows: Rows, columns: list[int]) -> Integers:
    """−1 where a name is missing. Two plans called NA are not the same plan."""
    if not columns:
        return np.full(len(rows.kept), -1)
    labels = rows.labels(columns, warn=False)
    nameless = MISSING - {"none"}
    unknown = labels.where([plain(name) in nameless for name in labels.names])
    return np.where(unknown, -1, labels.codes)
