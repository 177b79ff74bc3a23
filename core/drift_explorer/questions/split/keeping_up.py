"""The check that the score's level has not fallen. Values are oriented: higher is better.

It fails where today's level is clearly below an earlier one. To find no step is no evidence, so it
passes only if the log also rules out a fall that is too slow, too small or too new to be found.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from drift_explorer.cautions import comparing as cautions
from drift_explorer.evidence.decision import Decision
from drift_explorer.evidence.lead import lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.questions import ladder
from drift_explorer.questions.split.history import LevelMove, ScoreHistory
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import below
from drift_explorer.stats.partition import SHORTEST_LEVEL, SHORTEST_SLOPE, Stretch
from drift_explorer.stats.quantiles import TAIL, student
from drift_explorer.stats.steps import Levels, WithError, variance_inflation

UNSEEN_FALL = 0.05  # of the level: what must be ruled out, where no tolerance is given
ALARM_TAIL = 0.001  # newest scores this far down may be a step that is still too new
ROUNDING = 1e-12  # of a level


class LevelChange(NamedTuple):
    """Today's level minus the best earlier one."""

    size: WithError
    since: int  # the last round at that level
    old_level: float  # as logged
    rivals: int  # earlier levels that it was the best of; 0 where the level never moved


@dataclass(frozen=True)
class KeepingUp:
    whole: ScoreHistory
    history: ScoreHistory  # of the rounds under today's evaluator
    metric: ScoreMetric
    is_required: bool
    change: LevelChange | None = None  # None in too short a log
    limit: float = 0.0  # the fall that must be ruled out
    deepest: float | None = None  # the fall that is not ruled out; None where no noise shows
    is_dropping: bool = False  # the newest scores are far below the level
    warnings: Sequence[Caution] = ()

    @classmethod
    def of(
        cls,
        whole: ScoreHistory,
        settings: SplitSettings,
        metric: ScoreMetric,
        warnings: Sequence[Caution],
    ) -> "KeepingUp":
        history = _under_todays_evaluator(whole)
        level = cls(whole, history, metric, settings.keep_up, warnings=warnings)
        levels = history.levels
        if levels is None:
            return level
        change = _change_from_best(history, levels, metric.sign)
        limit = metric.allowed_loss(change.old_level)
        if limit is None:
            limit = UNSEEN_FALL * abs(change.old_level)
        level = replace(level, change=change, limit=limit)
        if not settings.keep_up or not (levels.noise.any() or history.is_noise_stated):
            return level
        recent = min(settings.last or 1, levels.stretches[-1].length - 1)
        deepest, is_dropping = _deepest_fall(history, levels, change, metric.sign, recent)
        flattery, doubts = _gain_by_missing_items(history, change, metric, recent)
        return replace(
            level,
            deepest=deepest + flattery,
            is_dropping=is_dropping and metric.tolerance is None,
            warnings=[*warnings, *ladder.apply_trust(doubts, settings.trust)],
        )

    @property
    def logged_change(self) -> Estimate:
        """The change of level, as logged. Its interval allows for picking the best old level."""
        if not (self.change and self.history.levels):
            return Estimate()
        tail = TAIL / max(self.change.rivals, 1)
        return self.metric.oriented(self.history.levels.estimate(self.change.size, tail))

    @property
    def decision(self) -> Decision:
        change = self.metric.oriented(self.logged_change)
        allowed = 0.0 if self.metric.tolerance is None else self.limit
        # An exact fall of just the tolerance may differ from it in its last digits.
        if self._falls and below(change, -allowed - self._rounding):
            return Decision(change, -allowed, True, self.warnings)
        low = None if self.deepest is None or self.is_dropping else -self.deepest
        return Decision(
            Estimate(change.value, low), -self.limit - self._rounding, True, self.warnings
        )

    @property
    def _falls(self) -> list[LevelMove]:
        return [move for move in self.history.moves if self.metric.sign * move.direction < 0]

    @property
    def _rounding(self) -> float:
        return ROUNDING * abs(self.change.old_level) if self.change else 0.0

    @property
    def has_fallen(self) -> bool:
        """Whether the numbers fail the check, whatever doubt stands."""
        decision = self.decision
        return decision.clears(decision.bounds) is False

    @property
    def worst_move(self) -> LevelMove | None:
        """If the level has fallen, the move of which least was ever won back."""
        levels = self.history.levels
        if not (levels and self.has_fallen):
            return None
        fitted = self.metric.sign * levels.fitted
        best_from = np.maximum.accumulate(fitted[::-1])[::-1]

        def lasting_loss(move: LevelMove) -> float:
            start, end, _ = move.stretch
            before, after = (start - 1, start) if move.is_step else (start, end - 1)
            return float(fitted[before] - best_from[after])

        return max(self._falls, key=lasting_loss)


def _under_todays_evaluator(whole: ScoreHistory) -> ScoreHistory:
    """The history since the evaluator last changed, as others' scores are on another scale."""
    later = whole.terms.later
    changes = [len(later) - 1 - at for at, today in enumerate(later) if today.new_ruler]
    if not changes:
        return whole
    if not changes[-1]:
        return replace(whole, levels=None)
    return ScoreHistory.of(whole.terms.last(changes[-1]), whole.noise)


def _change_along_line(levels: Levels, stretch: Stretch, sign: int) -> WithError:
    """The change from a stretch's first round to its last, along a straight line."""
    slope, rounds = levels.slope(stretch), stretch.length - 1
    return WithError(sign * slope.value * rounds, slope.error * rounds)


def _change_from_best(history: ScoreHistory, levels: Levels, sign: int) -> LevelChange:
    *earlier, last = levels.stretches
    rivals = len(earlier) + int(last.slopes)
    today, changes = levels.height(last, last.end - 1), []
    if last.slopes or not earlier:
        start = float(levels.fitted[last.start])
        changes.append(
            LevelChange(_change_along_line(levels, last, sign), last.start, start, rivals)
        )
    if earlier:
        ends = [(stretch, at) for stretch in earlier for at in (stretch.end - 1, stretch.start)]
        best, at = max(ends, key=lambda end: sign * float(levels.fitted[end[1]]))
        old = levels.height(best, at)
        size = history.with_item_error(today.minus(old), best, last)
        changes.append(LevelChange(WithError(sign * size.value, size.error), at, old.value, rivals))
    return min(changes, key=lambda change: change.size.value)


def _deepest_fall(
    history: ScoreHistory, levels: Levels, change: LevelChange, sign: int, recent: int
) -> tuple[float, bool]:
    """The largest fall that the log does not rule out, and whether the newest scores are far down.

    A step that was missed may lie `recent` rounds back, or any more. The bound holds wherever it
    is, since it is the worst of the bounds for each place.
    """
    last, quantile = levels.stretches[-1], student(levels.degrees)
    known = [change.size]
    if last.length >= SHORTEST_SLOPE:
        known.append(_change_along_line(levels, last, sign))
    deepest = max(quantile * size.error - size.value for size in known)

    # These run backwards from today. No bad score among the newest is taken for a spike.
    fitted, noise = levels.fitted[last.start :][::-1], levels.noise[last.start :][::-1]
    residuals = sign * (levels.values[last.start :][::-1] - fitted)
    newest = max(recent, SHORTEST_LEVEL - 1)
    logged = np.array([today.score.value for today in history.terms.rounds[: -newest - 1 : -1]])
    residuals[:newest] = np.minimum(residuals[:newest], sign * (logged - fitted[:newest]))
    after = np.arange(recent, max(recent, last.length // 2) + 1)  # rounds since the step
    before = last.length - after
    sums, squares = residuals.cumsum(), (noise**2).cumsum()
    drops = (sums[-1] - sums[after - 1]) / before - sums[after - 1] / after
    variances = squares[after - 1] / after**2 * variance_inflation(levels.likeness, after)
    variances += (
        (squares[-1] - squares[after - 1]) / before**2 * variance_inflation(levels.likeness, before)
    )
    rounding = ROUNDING * np.abs(fitted).max()
    alarms = student(levels.degrees, ALARM_TAIL) * np.sqrt(variances) + rounding
    is_dropping = bool((drops > alarms).any())
    if change.rivals and change.size.value < 0:  # a missed step adds to the fall that was found
        drops, variances = drops - change.size.value, variances + change.size.error**2
    deepest = max(deepest, float((drops + quantile * np.sqrt(variances)).max()))
    return (deepest if deepest > rounding else 0.0), is_dropping


def _gain_by_missing_items(
    history: ScoreHistory, change: LevelChange, metric: ScoreMetric, recent: int
) -> tuple[float, list[Caution]]:
    """How much the newest scores gain by items that they lack, and the doubts that this raises."""
    rounds = history.terms.rounds
    old, gains, doubts = rounds[change.since].score, [], []
    for today in rounds[-recent:]:
        compared = lead(today.score, old)
        if compared.has_gaps:
            as_logged = today.score.value - old.value
            gains.append(metric.sign * (as_logged - compared.with_failures(metric.sign).value))
        if compared.errs_more(metric.sign):
            doubts = [cautions.SCORES_MISSING.to_caution()]
    return max(0.0, sum(gains) / recent), doubts
