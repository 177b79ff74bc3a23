"""A (4, 12) evolution strategy with the one-fifth step rule, for all runs at once."""

from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.studies.drift.evaluator import Evaluation, Evaluator

CHILDREN = 12
PARENTS = 4
FIRST_STEP, SMALLEST_STEP, LARGEST_STEP = 0.35, 0.02, 0.5
STEP_FACTOR = 1.3


class Searcher(NamedTuple):
    mean: Floats  # (dimensions, runs)
    step: Floats  # (runs,)
    parent_merit: Floats  # (runs,)


def cold_start(evaluator: Evaluator, normals: Floats) -> Searcher:
    """A searcher at the origin, whose score is its opening evaluation."""
    origin = np.zeros_like(normals[0])
    return Searcher(origin, np.full_like(origin[0], FIRST_STEP), evaluator.merits(origin[None])[0])


def search(
    searcher: Searcher, evaluator: Evaluator, normals: Floats
) -> tuple[Searcher, Floats, Evaluation]:
    """One child for each of `normals` (children, dimensions, runs); gives the best child too."""
    children, merits = np.empty_like(normals), []
    for first in range(0, len(normals), CHILDREN):
        brood = children[first : first + CHILDREN]
        _breed(searcher, normals[first : first + CHILDREN], out=brood)
        merits.append(evaluator.merits(brood))
        searcher = _adapt(searcher, brood, merits[-1])
    every_merit, runs = np.concatenate(merits), np.arange(normals.shape[-1])
    best = every_merit.argmax(axis=0)
    plan = children[best, :, runs].T
    return searcher, plan, evaluator.recall(plan, every_merit[best, runs])


def _breed(searcher: Searcher, normals: Floats, out: Floats) -> None:
    np.multiply(normals, searcher.step, out=out)
    out += searcher.mean
    out.clip(-1, 1, out=out)


def _adapt(searcher: Searcher, children: Floats, merits: Floats) -> Searcher:
    wins = _count(merits > searcher.parent_merit, axis=0)
    step = np.where(
        5 * wins > len(children), searcher.step * STEP_FACTOR, searcher.step / STEP_FACTOR
    )
    average = np.einsum("cr,cdr->dr", _parenthood(merits), children) / min(PARENTS, len(children))
    return Searcher(
        mean=np.where(wins > 0, average, searcher.mean),
        step=step.clip(SMALLEST_STEP, LARGEST_STEP),
        parent_merit=np.maximum(searcher.parent_merit, merits.max(axis=0)),
    )


def _parenthood(merits: Floats) -> Floats:
    """1 for the best four children and 0 for the rest. Comparing all pairs beats sorting twelve."""
    beats = merits[:, None] > merits[None]
    better, worse = _count(beats, axis=0), _count(beats, axis=1)
    # Children clipped to the same spot tie, and share the places that are left.
    places, tied = PARENTS - better.astype(np.float32), len(merits) - better - worse
    return (places / tied).clip(0, 1)


def _count(flags: Flags, axis: int) -> Floats:
    counts: Floats = flags.view(np.uint8).sum(axis=axis, dtype=np.uint8)
    return counts
