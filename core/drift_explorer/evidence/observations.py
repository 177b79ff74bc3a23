"""One plan's rows for one metric, and the reading that a mean or a formula makes of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.evidence.lead import LEAST_SHARED, Lead
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import Reading, without_copies
from drift_explorer.evidence.scores import Scores
from drift_explorer.stats.formulas import Formula


@dataclass(frozen=True, eq=False)
class Observations:
    """Scores, with the truth that a formula such as F1 holds them against."""

    scores: Scores
    truth: Floats | None = None  # (rows,)

    @cached_property
    def columns(self) -> tuple[Floats, ...]:
        values = self.scores.values
        return (values,) if self.truth is None else (self.truth, values)

    def only(self, rows: Flags | Integers) -> "Observations":
        truth = None if self.truth is None else self.truth[rows]
        return Observations(self.scores.only(rows), truth)


def reading_of(formula: Formula, observed: Observations) -> Reading | None:
    """The statistic as a mean of each row's share in it. None where the rows do not define it.

    Where each run scored the items, it is the mean of the runs' statistics.
    """
    observed = _with_truth(observed)
    if observed.scores.errors == len(observed.scores.values):
        return None
    observed = _without_copies(observed.only(~observed.scores.erred))
    scores = observed.scores
    runs = np.zeros(len(scores.values), int) if scores.runs is None else scores.runs
    shares, statistics = np.empty(len(runs)), []
    for run in np.unique(runs):
        rows = runs == run
        statistic = formula.linearised(*(column[rows] for column in observed.columns))
        shares[rows] = statistic.value + statistic.influences
        statistics.append(statistic)
    value = float(np.mean([statistic.value for statistic in statistics]))
    if math.isnan(value):
        return None
    if scores.unit == "rows":  # equal shares are no copies
        scores = replace(scores, unit="items", paired=False)
    reading = Reading.of(replace(scores, values=shares))
    if not (reading and reading.sample) or any(statistic.is_thin for statistic in statistics):
        return Reading(value)
    step = max(statistic.step for statistic in statistics)
    sample = replace(reading.sample, marks=None)
    return Reading(value, step, sample=sample, is_share=formula.is_share)


def _without_copies(observed: Observations) -> Observations:
    scores = observed.scores
    if scores.unit == "rows":
        return observed if observed.truth is not None else Observations(without_copies(scores))
    is_repeat = scores.items[1:] == scores.items[:-1]
    are_copies = all((column[1:] == column[:-1])[is_repeat].all() for column in observed.columns)
    if not is_repeat.any() or not are_copies:
        return observed
    firsts = observed.only(np.append(True, ~is_repeat))
    return replace(firsts, scores=replace(firsts.scores, runs=None))


def lead_by(formula: Formula, new: Observations, old: Observations, sign: int) -> Lead:
    """The lead on the items that both have scored. `sign` is −1 where lower is better."""
    new, old = (_with_truth(plan) for plan in (new, old))
    scored = [plan.only(~plan.scores.erred) for plan in (new, old)]
    items = [np.unique(plan.scores.items) for plan in scored]
    shared = np.intersect1d(items[0], items[1], assume_unique=True)
    may_pair = new.scores.unit == "items" and new.scores.paired
    is_paired = may_pair and len(shared) >= LEAST_SHARED * min(map(len, items))
    left_out = sum(map(len, items)) - 2 * len(shared) if is_paired else 0
    if left_out:
        scored = [plan.only(np.isin(plan.scores.items, shared)) for plan in scored]
    ours, theirs = (reading_of(formula, plan) for plan in scored)
    at_worst = None
    if ours and theirs and (left_out or new.scores.errors or old.scores.errors):
        if is_paired:
            new, old = _on_items_of(new, old), _on_items_of(old, new)
        worst = reading_of(formula, _with_stand_ins(formula, new, old, -sign))
        best = reading_of(formula, _with_stand_ins(formula, old, new, sign))
        at_worst = Quantity.of(worst) - Quantity.of(best)
    quantity = Quantity.of(ours) - Quantity.of(theirs)
    return Lead(quantity, ours, theirs, left_out, may_pair and not is_paired, at_worst)


def differ_in_truth(new: Observations, old: Observations) -> bool:
    """Whether the plans were held against different truths for some item."""
    if new.truth is None or old.truth is None or new.scores.unit != "items":
        return False
    new, old = _with_truth(new), _with_truth(old)
    assert new.truth is not None
    assert old.truth is not None
    # An item with its truth is one number, and the other truth's differs in the last bit.
    ours, theirs = (
        np.unique(2 * plan.scores.items.astype(np.int64) + (truth == 1))
        for plan, truth in ((new, new.truth), (old, old.truth))
    )
    return bool(np.isin(np.setdiff1d(ours, theirs) ^ 1, theirs).any())


def _with_truth(observed: Observations) -> Observations:
    """Without the rows that have no truth, which no plan could get right or wrong."""
    return observed if observed.truth is None else observed.only(~np.isnan(observed.truth))


def _on_items_of(own: Observations, other: Observations) -> Observations:
    """With an error for each row of an item that only the other plan has."""
    added = other.only(~np.isin(other.scores.items, own.scores.items))

    def joined(ours: np.ndarray | None, theirs: np.ndarray | None) -> np.ndarray | None:
        return None if ours is None or theirs is None else np.append(ours, theirs)

    runs = own.scores.runs
    scores = replace(
        own.scores,
        values=np.append(own.scores.values, np.full(len(added.scores.values), np.nan)),
        items=np.append(own.scores.items, added.scores.items),
        groups=joined(own.scores.groups, added.scores.groups),
        runs=None if runs is None else np.resize(runs, len(runs) + len(added.scores.values)),
    )
    return Observations(scores, joined(own.truth, added.truth)).only(
        scores.items.argsort(kind="stable")
    )


def _with_stand_ins(
    formula: Formula, own: Observations, other: Observations, side: int
) -> Observations:
    """With each error as whatever would raise the statistic most (1), or lower it most (−1)."""
    both: Sequence[Floats] = own.columns[0], other.columns[0]
    stand_ins = formula.extremes(np.concatenate(both), side)[: len(own.scores.values)]
    values = np.where(own.scores.erred, stand_ins, own.scores.values)
    return replace(own, scores=replace(own.scores, values=values))
