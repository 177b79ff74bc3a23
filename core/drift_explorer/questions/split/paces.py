"""Whose pace changed where the score's level moved: the world's, or the learning's."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from drift_explorer.evidence.noise import variance_of
from drift_explorer.evidence.quantity import Quantity, total
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Estimate
from drift_explorer.stats.evidence import above, below
from drift_explorer.stats.quantiles import TAIL, student
from drift_explorer.stats.variances import Variance

FEWEST_USUAL = 3  # rounds that it takes to know a pace
ROUNDING = 1e-9  # of a term: exact scores at one pace still differ in their last digits

Cause = Literal["world", "learning", "both", "neither", "evaluator", "unknown"]
_CAUSES: dict[tuple[bool, bool], Cause] = {
    (True, False): "world",
    (False, True): "learning",
    (True, True): "both",
    (False, False): "neither",
}


class PaceChanges(NamedTuple):
    """What each did in a round, minus what it had done in a round until then."""

    cause: Cause
    world: Estimate = Estimate()
    learning: Estimate = Estimate()

    @property
    def metrics(self) -> dict[str, Estimate]:
        if self.world.value is None:
            return {}
        return {"environment_shift": self.world, "learning_shift": self.learning}


def pace_changes(
    terms: Terms, usual: range, spells: Sequence[range], move: float, noise: Variance
) -> PaceChanges:
    """How the paces in some spells of rounds differ from the usual, in the direction of `move`.

    Rounds count from 0. The first spell is that of the move itself, and must have its re-scores.
    """
    rounds = terms.rounds
    if any(rounds[at].new_ruler for at in spells[0]):
        return PaceChanges("evaluator")

    def usable_rounds(spell: range) -> list[int]:
        return [at for at in spell if rounds[at].rescore and not rounds[at].new_ruler]

    before, later = usable_rounds(usual), [own for spell in spells if (own := usable_rounds(spell))]
    if len(before) < FEWEST_USUAL or not all(rounds[at].rescore for at in spells[0]):
        return PaceChanges("unknown")

    def furthest_shift(name: str) -> Estimate:
        old, *new = ([terms.changes[name][at - 1] for at in own] for own in (before, *later))
        shifts = [_shift(old, own, noise, TAIL / len(new)) for own in new]
        if move > 0:
            return max(shifts, key=lambda shift: shift.low or 0)
        return min(shifts, key=lambda shift: shift.high or 0)

    world, learning = furthest_shift("environment"), furthest_shift("learning")
    goes_along = above if move > 0 else below
    return PaceChanges(
        _CAUSES[bool(goes_along(world)), bool(goes_along(learning))], world, learning
    )


def _shift(
    usual: Sequence[Quantity], spell: Sequence[Quantity], noise: Variance, tail: float
) -> Estimate:
    """A spell's mean term minus the usual one. It is taken to vary at least as those did."""
    old, new = (np.array([term.value for term in own]) for own in (usual, spell))
    spread = float(old.var(ddof=1))
    # Where the plan was always kept, learning has no spread, and only the readings show its noise.
    of_readings = variance_of(total(spell), noise) or Variance(0.0)
    variance = spread / len(old) + max(spread / len(new), of_readings.value / len(new) ** 2)
    shift, reach = float(new.mean() - old.mean()), student(len(old) - 1, tail) * math.sqrt(variance)
    reach += ROUNDING * float(np.abs(old).max())
    return Estimate(shift, shift - reach, shift + reach)
