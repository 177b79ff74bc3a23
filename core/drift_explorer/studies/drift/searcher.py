"""A (4, 12) evolution strategy with the one-fifth step rule, for all runs at once.

Plans are ranked by the log of the score, in single precision. Reported scores, and all under
--published, are in double precision.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.studies.drift.evaluator import Evaluation, Evaluator

CHILDREN = 12
PARENTS = 4
FIRST_STEP, SMALLEST_STEP, LARGEST_STEP = 0.35, 0.02, 0.5
STEP_FACTOR = 1.3


class Searcher(NamedTuple):
    mean: Floats  # (dimensions, runs)
    step: Floats  # (runs,)
    parent_merit: Floats  # (runs,)


class SearchMethod(Protocol):
    """A way to search. Each method tries one child for each of `normals` (children, dimensions,
    runs), and gives the best child with its evaluation.
    """

    def begin(self, evaluator: Evaluator, normals: Floats) -> tuple[Any, Floats, Evaluation]:
        """Start at the origin, and pay for its score. Gives the searcher first, for `resume`."""

    def afresh(self, evaluator: Evaluator, normals: Floats) -> tuple[Floats, Evaluation]:
        """As `begin`, with a searcher that is not kept."""

    def resume(
        self,
        searcher: Any,
        evaluator: Evaluator,
        normals: Floats,
        incumbent: Floats,
        rescore: Evaluation,
        round_: int,
    ) -> tuple[Any, Floats, Evaluation]:
        """Go on in a later round, whose re-score has been paid for."""


class Evolution(NamedTuple):
    """Our `SearchMethod`."""

    refresh_parent: bool

    def begin(self, evaluator: Evaluator, normals: Floats) -> tuple[Searcher, Floats, Evaluation]:
        return _search(_cold_start(evaluator, normals), evaluator, normals)

    def afresh(self, evaluator: Evaluator, normals: Floats) -> tuple[Floats, Evaluation]:
        _, children, merits = _generations(_cold_start(evaluator, normals), evaluator, normals)
        return best_child(evaluator, children, merits)

    def resume(
        self,
        searcher: Searcher,
        evaluator: Evaluator,
        normals: Floats,
        incumbent: Floats,
        rescore: Evaluation,
        round_: int,
    ) -> tuple[Searcher, Floats, Evaluation]:
        if self.refresh_parent:
            searcher = searcher._replace(parent_merit=rescore.merit)
        return _search(searcher, evaluator, normals)


def _cold_start(evaluator: Evaluator, normals: Floats) -> Searcher:
    """A searcher at the origin, whose score is its opening evaluation."""
    origin = np.zeros_like(normals[0])
    return Searcher(
        origin, np.full_like(origin[0], FIRST_STEP), evaluator.merit_at_origin(origin.dtype)
    )


def _search(
    searcher: Searcher, evaluator: Evaluator, normals: Floats
) -> tuple[Searcher, Floats, Evaluation]:
    searcher, children, merits = _generations(searcher, evaluator, normals)
    last = slice((len(normals) - 1) // CHILDREN * CHILDREN, None)
    return _adapt(searcher, children[last], merits[last]), *best_child(evaluator, children, merits)


def _generations(
    searcher: Searcher, evaluator: Evaluator, normals: Floats
) -> tuple[Searcher, Floats, Floats]:
    """The searcher that bred the last generation, and all children with their merits."""
    children = np.empty_like(normals)
    merits: list[Floats] = []
    for first in range(0, len(normals), CHILDREN):
        if merits:
            searcher = _adapt(searcher, children[first - CHILDREN : first], merits[-1])
        brood = children[first : first + CHILDREN]
        _breed(searcher, normals[first : first + CHILDREN], out=brood)
        merits.append(evaluator.merits(brood))
    return searcher, children, np.concatenate(merits)


def best_child(evaluator: Evaluator, children: Floats, merits: Floats) -> tuple[Floats, Evaluation]:
    """Each run's child with the highest merit, and its evaluation."""
    _, dimensions, runs = children.shape
    first_plan = np.arange(dimensions * runs).reshape(dimensions, runs)  # its places in `children`
    plan = children.take(first_plan + _first_highest(merits) * first_plan.size)
    return plan, evaluator.recall(plan, merits.max(axis=0))


def _first_highest(merits: Floats) -> Integers:
    """`merits.argmax(axis=0)`, in a third of the time that numpy takes over a first axis."""
    count = len(merits)
    countdown = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))[:, None]
    is_highest = merits == merits.max(axis=0)
    from_the_end: Integers = (is_highest.view(np.uint8) * countdown).max(axis=0)
    return count - from_the_end.astype(np.intp)


def _breed(searcher: Searcher, normals: Floats, out: Floats) -> None:
    np.multiply(normals, searcher.step, out=out)
    out += searcher.mean
    out.clip(-1, 1, out=out)


def _adapt(searcher: Searcher, children: Floats, merits: Floats) -> Searcher:
    wins = _count(merits > searcher.parent_merit, axis=0)
    over_a_fifth = wins > len(children) // 5
    longer, shorter = searcher.step * STEP_FACTOR, searcher.step / STEP_FACTOR
    step = np.maximum(over_a_fifth * longer, shorter)  # `where` is slow on flags as mixed as these
    average = np.einsum("cr,cdr->dr", _parenthood(merits), children)
    average /= min(PARENTS, len(children))
    return Searcher(
        mean=np.where(wins > 0, average, searcher.mean),
        step=step.clip(SMALLEST_STEP, LARGEST_STEP),
        parent_merit=np.maximum(searcher.parent_merit, merits.max(axis=0)),
    )


def _parenthood(merits: Floats) -> Floats:
    """1 for the best four children and 0 for the rest. Comparing all pairs beats sorting twelve."""
    beats = merits[:, None] > merits[None]
    better = _count(beats, axis=0)
    is_parent = better < PARENTS
    if np.count_nonzero(is_parent) == PARENTS * merits.shape[1]:
        return is_parent.astype(np.float32)
    # Children clipped to the same spot tie, and share the places that are left.
    worse = _count(beats, axis=1)
    places, tied = PARENTS - better.astype(np.float32), len(merits) - better - worse
    return (places / tied).clip(0, 1)


def _count(flags: Flags, axis: int) -> Floats:
    counts: Floats = flags.view(np.uint8).sum(axis=axis, dtype=np.uint8)
    return counts
