"""The level of a log's scores over its rounds: its steps and slopes, and whose doing they were."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from drift_explorer.evidence.noise import variance_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.paces import PaceChanges, pace_changes
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Cell, Estimate
from drift_explorer.stats.evidence import above, below, negated
from drift_explorer.stats.partition import Stretch
from drift_explorer.stats.steps import FEWEST_ROUNDS, Levels, WithError, levels_of
from drift_explorer.stats.variances import Variance

NOISE_SAMPLE = 50  # rounds, which are enough to show the noise that a log states
TREADMILL_SLIP = 0.5  # of what the world took; the level has clearly moved by less


class LevelMove(NamedTuple):
    """A step, or a slope. Rounds are counted from 0."""

    stretch: Stretch  # that it begins
    is_step: bool
    size: Estimate  # of a slope, for each round
    earliest: int  # that it may truly have begun
    latest: int
    is_sudden: bool
    paces: PaceChanges

    @property
    def direction(self) -> int:
        return 1 if (self.size.value or 0) > 0 else -1


@dataclass(frozen=True)
class ScoreHistory:
    terms: Terms
    levels: Levels | None  # None in a log too short to show a step
    noise: Variance | None  # of a reading that states none

    @classmethod
    def of(cls, terms: Terms, noise: Variance | None) -> "ScoreHistory":
        if len(terms.rounds) < FEWEST_ROUNDS:
            return cls(terms, None, noise)
        scores = np.array([today.score.value for today in terms.rounds])
        return cls(terms, levels_of(scores, _stated_noise(terms.changes["naive"])), noise)

    @cached_property
    def is_noise_stated(self) -> bool:
        return not self.terms.changes["naive"][-1].noise_unknown

    def with_item_error(self, change: WithError, old: Stretch, new: Stretch) -> WithError:
        """A change between two stretches, with no less error than their items show.

        More rounds on one test set do not make that set any larger.
        """
        rounds = self.terms.rounds
        if not rounds[new.start].score.has_items:
            return change
        weights = {today.score: -new.length for today in rounds[old.start : old.end]}
        weights |= {today.score: old.length for today in rounds[new.start : new.end]}
        error = Quantity(weights).sampling.total.error / (old.length * new.length)
        return WithError(change.value, max(change.error, error))

    @cached_property
    def moves(self) -> list[LevelMove]:
        """The clear steps and slopes, in order."""
        if self.levels is None:
            return []
        moves = [*self._steps(self.levels), *self._slopes(self.levels)]
        return sorted(moves, key=lambda move: move.stretch.start)

    def _steps(self, levels: Levels) -> Iterator[LevelMove]:
        for before, after, size, earliest, latest, is_sudden in levels.steps:
            estimate = levels.estimate(self.with_item_error(size, before, after))
            if not (above(estimate) or below(estimate)):
                continue
            usual = range(before.start + 1, earliest)
            spells = [range(earliest, latest + 1), range(latest + 1, after.end)]
            paces = pace_changes(self.terms, usual, spells, size.value, self._reading_noise)
            yield LevelMove(after, True, estimate, earliest, latest, is_sudden, paces)

    def _slopes(self, levels: Levels) -> Iterator[LevelMove]:
        for before, stretch in pairwise([Stretch(0, 0), *levels.stretches]):
            if stretch.slopes:
                slope, start = levels.slope(stretch), stretch.start
                usual, spells = range(before.start + 1, start), [range(start + 1, stretch.end)]
                paces = pace_changes(self.terms, usual, spells, slope.value, self._reading_noise)
                estimate = levels.estimate(slope)
                if not (
                    above(estimate) or below(estimate)
                ):  # it is a curve, with no one slope to bound
                    estimate = Estimate(slope.value)
                yield LevelMove(stretch, False, estimate, start, start, False, paces)

    @cached_property
    def _reading_noise(self) -> Variance:
        """The noise of a reading. Where learning shows none, the scores' own wobble stands in."""
        assert self.levels
        return self.noise or Variance(float(np.median(self.levels.noise)) ** 2, self.levels.degrees)

    def treadmill(self, overall: Judgement, checked: Judgement) -> Estimate | None:
        """What the world takes in a round, if the system clearly wins it back and no more."""
        levels, metric = self.levels, overall.comparison.metric
        if levels is None or len(levels.stretches) > 1 or self.moves:
            return None
        is_whole = overall.comparison.is_complete and not any(
            today.new_ruler for today in self.terms.later
        )
        if not (is_whole and checked.held and overall.learned):
            return None
        world, rounds = self.terms.totals["environment"], len(self.terms.later)
        slope = levels.estimate(levels.slope(levels.stretches[0]))
        slip = rounds * max(abs(slope.low or 0), abs(slope.high or 0))
        if not below(overall.gain_of(world)) or slip > TREADMILL_SLIP * abs(world.value):
            return None
        taken = negated(metric.oriented(overall.estimate_to_show(world)))
        parts = taken.value, taken.low, taken.high
        return Estimate(*(None if part is None else part / rounds for part in parts))

    def summary(self, treadmill: Estimate | None) -> dict[str, Estimate]:
        if self.levels is None:
            return {}
        steps = sum(move.is_step for move in self.moves)
        figures = {
            "steps": Estimate(float(steps)),
            "slopes": Estimate(float(len(self.moves) - steps)),
            "first_level": Estimate(float(self.levels.fitted[0])),
        }
        return figures | ({"treadmill": treadmill} if treadmill else {})

    def with_levels(self, cells: Sequence[Cell]) -> list[Cell]:
        """The cells of the rounds from the second, each with its level and what begins there."""
        if self.levels is None:
            return list(cells)
        with_level = [
            replace(cell, metrics=cell.metrics | {"level": Estimate(level)})
            for cell, level in zip(cells, self.levels.fitted[1:].tolist(), strict=True)
        ]
        for move in self.moves:
            # A slope first shows in the change from its first round to its second.
            place = move.stretch.start - 1 if move.is_step else move.stretch.start
            metrics = {"step" if move.is_step else "slope": move.size, **move.paces.metrics}
            notes: dict[str, str] = {"cause": move.paces.cause}
            if not move.is_step:
                notes["until"] = str(self.terms.rounds[move.stretch.end - 1].label)
            with_level[place] = replace(
                with_level[place], metrics=with_level[place].metrics | metrics, notes=notes
            )
        return with_level


def _stated_noise(changes: Sequence[Quantity]) -> float:
    """The usual standard deviation of a score, by its items or the flags. 0 if they show none."""
    variances = map(variance_of, changes[:: 1 + len(changes) // NOISE_SAMPLE])
    known = [variance.value for variance in variances if variance]
    return math.sqrt(np.median(known) / 2) if known else 0.0
