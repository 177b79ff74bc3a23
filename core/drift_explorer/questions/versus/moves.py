"""Which items broke, and which were fixed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Array, Floats, Integers
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.scores import starts_of
from drift_explorer.questions.measures import MEMBER, SLICE
from drift_explorer.questions.versus.plans import PlanRows, Plans
from drift_explorer.result import Estimate
from drift_explorer.sources.words import quoted
from drift_explorer.stats.formulas import Formula

MOST_NAMED = 10_000  # in a result, and so in its CSV
MOST_LISTED = 500  # with the log's other columns
EXTREMES = {"item": 5, "group": 3}  # named each way
ROUNDING = 1e-12
EVERYTHING = "all"


class Moves(NamedTuple):
    """How each shared item's score changed. Arrays are (items,)."""

    new: PlanRows
    old: PlanRows
    new_rows: Integers  # each item's first
    old_rows: Integers
    before: Floats
    after: Floats
    gains: Floats  # higher is better; NaN where a plan erred

    def only(self, items: Integers) -> "Moves":
        arrays: list[Array] = [array[items] for array in self[2:]]
        return Moves(self.new, self.old, *arrays)


def moves_between(new: PlanRows, old: PlanRows, formula: Formula | None, sign: int) -> Moves | None:
    """None where the plans share no items."""
    scores = new.observed.scores
    if scores.unit != "items" or not scores.paired or not (new.has_scores and old.has_scores):
        return None
    new_rows, after, new_scores = _by_item(new, formula)
    old_rows, before, old_scores = _by_item(old, formula)
    if not np.array_equal(scores.items, old.observed.scores.items):
        ours, theirs = scores.items[new_rows], old.observed.scores.items[old_rows]
        _, in_new, in_old = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        new_rows, after, new_scores = new_rows[in_new], after[in_new], new_scores[in_new]
        old_rows, before, old_scores = old_rows[in_old], before[in_old], old_scores[in_old]
    gains = new_scores - old_scores if sign > 0 else old_scores - new_scores
    if after is not scores.values:  # means of the same repeats differ with their order
        gains[np.abs(gains) <= ROUNDING * np.abs(old_scores)] = 0
    return Moves(new, old, new_rows, old_rows, before, after, gains)


def _by_item(rows: PlanRows, formula: Formula | None) -> tuple[Integers, Floats, Floats]:
    """Each item's first row, its mean as the log has it, and its mean as the formula scores it."""
    scores = rows.observed.scores
    values = scores.values
    by_formula = formula.row_scores(*rows.observed.columns) if formula else values
    if (scores.items[1:] != scores.items[:-1]).all():
        return np.arange(len(values), dtype=np.int32), values, by_formula
    firsts = starts_of(scores.items)
    counts = np.add.reduceat(~np.isnan(by_formula), firsts, dtype=float)
    counts[counts == 0] = np.nan
    means = [np.add.reduceat(np.nan_to_num(own), firsts) / counts for own in (values, by_formula)]
    return firsts, means[0], means[1]


def count_moves(moves: Sequence[Moves]) -> Counter[str]:
    """How many items broke, and how many were fixed. Empty where there are no items."""
    counts = Counter[str]()
    for own in moves:
        counts["broke"] += int(np.count_nonzero(own.gains < 0))
        counts["fixed"] += int(np.count_nonzero(own.gains > 0))
    return counts


def as_estimates(counts: Counter[str]) -> dict[str, Estimate]:
    """The counts, for a summary or a cell."""
    return {name: Estimate(float(count)) for name, count in counts.items()}


def account(
    whole: Sequence[Moves],
    by_label: Mapping[str, Callable[[], Sequence[Moves]]],
    log: Plans,
    wanted: str | None,
) -> dict[str, Any]:
    """What a result's `input` says of the items. `wanted` is the row whose items to list."""
    items = _columns(whole, MOST_NAMED)
    facts = {"moved": _extremes(whole, items), "items": items}
    if wanted is None:
        return facts
    by_key = {label.casefold(): own for label, own in by_label.items()}
    by_key.setdefault(EVERYTHING, lambda: whole)
    find_moves = by_label.get(wanted) or by_key.get(wanted.casefold())
    if find_moves is None:
        there = few(map(quoted, dict.fromkeys([EVERYTHING, *by_label])), 8)
        raise InputError(f"No row is called {quoted(wanted)}. There are {there}.", "items_of")
    if not (moves := find_moves()):
        message = f"The plans share no items in {quoted(wanted)}. Name their column with --item."
        raise InputError(message, "items_of")
    total = count_moves(moves)
    return facts | {"listed": {"of": wanted, **total, "items": _columns(moves, MOST_LISTED, log)}}


def _largest_moves(gains: Floats, most: int) -> Integers:
    """Those that fell, from the worst, and then those that rose, from the best."""
    rose = int(np.count_nonzero(gains > 0))
    fell = _largest(-gains, max(most // 2, most - rose))
    return np.append(fell, _largest(gains, most - len(fell)))


def _largest(values: Floats, most: int) -> Integers:
    """The places of at most so many values above 0, from the largest."""
    least = 0.0
    if len(values) > most:
        positive = np.fmax(values, 0)  # which also makes 0 of a NaN
        positive.partition(-most)
        least = positive[-most]
    among = np.flatnonzero(values > least)
    if least:
        among = np.append(among, np.flatnonzero(values == least)[:most])
    return among[(-values[among]).argsort(kind="stable")[:most]]


def _columns(moves: Sequence[Moves], most: int, log: Plans | None = None) -> dict[str, Any]:
    """Some items as a table of lists. With `log`, it has what else the log says of each."""
    if not moves:
        return {}
    gains = moves[0].gains if len(moves) == 1 else np.concatenate([own.gains for own in moves])
    picked = _largest_moves(gains, most)
    starts = np.cumsum([0, *(len(own.gains) for own in moves[:-1])])
    rising = np.sort(picked)
    of_moves = np.split(rising, np.searchsorted(rising, starts[1:]))
    kept = [own.only(at - start) for own, at, start in zip(moves, of_moves, starts, strict=True)]
    order = picked.argsort().argsort()

    def in_order(arrays: Iterable[Array]) -> Array:
        return np.concatenate(list(arrays))[order]

    table: dict[str, Any] = {}
    for kind, labels in moves[0].new.labels.items():
        if kind in ("item", SLICE, MEMBER):
            codes = in_order(own.new.labels[kind].codes[own.new_rows] for own in kept)
            table[kind] = list(map(str, labels.names_at(codes)))
    table["old"] = in_order(own.before for own in kept).tolist()
    table["new"] = in_order(own.after for own in kept).tolist()
    table["broke"] = (gains[picked] < 0).tolist()
    if log:
        before = log.other_columns(in_order(own.old.places[own.old_rows] for own in kept))
        after = log.other_columns(in_order(own.new.places[own.new_rows] for own in kept))
        table["columns"] = {name: {"old": before[name], "new": after[name]} for name in after}
    return table


def _extremes(moves: Sequence[Moves], table: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The items and groups whose score changed most each way, from the largest rise."""
    if not table:
        return []
    changes = np.subtract(table["new"], table["old"])
    found = _extremes_of("item", table["item"], changes)
    new, old = moves[0].new, moves[0].old
    if len(moves) == 1 and "group" in new.labels and new.observed.truth is None:
        changes = _group_means(new) - _group_means(old)
        found += _extremes_of("group", new.labels["group"].names, changes)
    return found


def _extremes_of(kind: str, names: Sequence[Any], changes: Floats) -> list[dict[str, Any]]:
    known = np.flatnonzero(~np.isnan(changes) & (changes != 0))
    known = known[np.argsort(-changes[known], kind="stable")]
    rose, fell = known[changes[known] > 0], known[changes[known] < 0]
    places = [*rose[: EXTREMES[kind]].tolist(), *fell[-EXTREMES[kind] :].tolist()]
    return [{"kind": kind, "name": names[at], "change": float(changes[at])} for at in places]


def _group_means(rows: PlanRows) -> Floats:
    (codes, names), values = rows.labels["group"], rows.observed.scores.values
    known = (codes >= 0) & ~np.isnan(values)
    sums = np.bincount(codes[known], values[known], len(names))
    sizes = np.bincount(codes[known], minlength=len(names))
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), np.nan)
