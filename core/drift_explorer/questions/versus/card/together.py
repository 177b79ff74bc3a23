"""Noticing that the rows of a suite, though they name no run, were measured run by run."""

import math
from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Integers
from drift_explorer.questions.measures import MEMBER
from drift_explorer.questions.versus.plans import PlanRows

BEYOND_CHANCE = 4  # standard deviations


def in_shared_runs(new: PlanRows, old: PlanRows) -> tuple[PlanRows, PlanRows] | None:
    """The rows with each member's nth row as one run, if those rise and fall together.

    Taken for independent, they would make the geometric mean look far surer than it is.
    """
    if MEMBER not in new.labels or new.observed.scores.unit != "rows":
        return None
    turns = [_turns(rows) for rows in (new, old)]
    if not any(map(_move_together, (new, old), turns)):
        return None
    return _as_runs(new, turns[0] + turns[1].max() + 1), _as_runs(old, turns[1])


def _turns(rows: PlanRows) -> Integers:
    """For each row, how many of its member came before it."""
    members = rows.labels[MEMBER].codes
    order = members.argsort(kind="stable")
    turns = np.empty(len(order), int)
    turns[order] = np.arange(len(order)) - np.searchsorted(members[order], members[order])
    return turns


def _move_together(rows: PlanRows, turns: Integers) -> bool:
    scored = ~rows.observed.scores.erred
    members, turns = rows.labels[MEMBER].codes[scored], turns[scored]
    values, counts = rows.observed.scores.values[scored], np.bincount(members).clip(1)
    residuals = values - (np.bincount(members, values) / counts)[members]
    spreads = np.sqrt(np.bincount(members, residuals**2) / counts)[members]
    standard = np.divide(residuals, spreads, out=np.zeros(len(values)), where=spreads > 0)
    # Where members are independent, this is near chi-square.
    sizes = np.bincount(turns).clip(1)
    together = float((np.bincount(turns, standard) ** 2 / sizes).sum())
    return together > len(sizes) + BEYOND_CHANCE * math.sqrt(2 * len(sizes))


def _as_runs(rows: PlanRows, runs: Integers) -> PlanRows:
    scores = replace(rows.observed.scores, items=runs, unit="runs")
    in_runs = replace(rows, observed=replace(rows.observed, scores=scores))
    return in_runs.only(runs.argsort(kind="stable"))
