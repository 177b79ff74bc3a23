"""All that the evidence says of learning over some rounds. The verdict and the checks read this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from drift_explorer.cautions import split as cautions
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.decision import Decision
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.evidence.noise import estimate_of, noise_of, variance_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions.split.selection import Learning, SelectionEffect, selection_effect
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Caution, Estimate
from drift_explorer.sources.words import quoted
from drift_explorer.stats.evidence import above, below
from drift_explorer.stats.quantiles import TAIL
from drift_explorer.stats.variances import Variance, anytime_tail


@dataclass(frozen=True)
class Judgement:
    """Learning over some rounds, with the allowance for selection that it needs.

    Gains are oriented so that higher is better. Estimates for show are not.
    """

    terms: Terms
    comparison: Comparison
    selection: SelectionEffect | None

    @classmethod
    def of(
        cls,
        whole_log: Terms,
        settings: SplitSettings,
        metric: ScoreMetric,
        warnings: Sequence[Caution] = (),
        pairs_watched: int = 0,
    ) -> tuple["Judgement", "Judgement"]:
        """The judgements on the whole log, and on the rounds that the check covers."""
        window = whole_log.last(settings.last)
        if all(today.same_name for today in window.later):
            warnings = [
                *warnings,
                cautions.ONLY_ITSELF.to_caution(plan=quoted(window.later[-1].plan)),
            ]
        everything = _learning(whole_log, settings, metric, pairs_watched)
        recent = everything
        if window is not whole_log:
            recent = _learning(window, settings, metric, pairs_watched)
        checked = cls._allowing_for_selection(
            recent, everything, recent.comparison.decision.line, warnings
        )
        if window is whole_log:
            return checked, checked
        return cls._allowing_for_selection(everything, everything, 0.0, ()), checked

    @classmethod
    def _allowing_for_selection(
        cls, learning: Learning, whole_log: Learning, line: float, warnings: Sequence[Caution]
    ) -> "Judgement":
        effect = selection_effect(learning, whole_log, line)
        floor = effect.floor if effect else math.inf
        return cls(
            learning.terms, replace(learning.comparison, floor=floor, warnings=warnings), effect
        )

    @property
    def held(self) -> bool | None:
        """Whether the check on learning holds. None where the log cannot tell."""
        return self.comparison.decision.held

    @property
    def learned(self) -> bool | None:
        return above(self.comparison.bounds)

    def estimate_to_show(self, quantity: Quantity) -> Estimate:
        """The estimate of a sum of these rounds' readings. Selection voids its interval."""
        estimate = estimate_of(quantity, self.comparison.noise)
        return Estimate(estimate.value) if self.selection else estimate

    @cached_property
    def shown_learning(self) -> Estimate:
        estimate = self.comparison.metric.oriented(self.comparison.plain)
        return Estimate(estimate.value) if self.selection else estimate

    def gain_of(self, quantity: Quantity) -> Estimate:
        """A sum of readings, oriented so that higher is better, with no allowance for selection."""
        return self.comparison.metric.oriented(estimate_of(quantity, self.comparison.noise))

    @property
    def false_rise(self) -> bool:
        """The score clearly rose, and the world clearly did more than the system."""
        if not self.comparison.is_complete or any(today.after_gap for today in self.terms.later):
            return False
        rose = above(self.gain_of(self.terms.totals["naive"]))
        return bool(
            rose and above(self.gain_of(self.terms.outside_change - self.comparison.quantity))
        )

    @property
    def false_fall(self) -> bool:
        """The score fell, as the world clearly pulled it down, while the system clearly learned."""
        fell = self.comparison.metric.sign * self.terms.totals["naive"].value < 0
        return bool(fell and self.learned and below(self.gain_of(self.terms.outside_change)))

    @cached_property
    def newest(self) -> Comparison | None:
        """The last change alone, where there are several."""
        *earlier, _ = self.terms.changes["learning"]
        old = self.terms.later[-1].rescore
        if not earlier or not old:
            return None
        return Comparison(
            self.terms.leads[-1:], self.comparison.metric, old.value, noise_of(earlier)
        )

    @property
    def newest_is_beyond_tolerance(self) -> bool:
        newest = self.newest
        return newest is not None and newest.decision.may_touch and newest.decision.held is False

    @property
    def is_below_first(self) -> bool:
        """Whether today's plan is clearly worse than the frozen one, by more than may be lost."""
        frozen = self.terms.later[-1].frozen
        if frozen is None or frozen is self.terms.later[-1].rescore:
            return False
        metric = self.comparison.metric
        allowed = metric.allowed_loss(frozen.value) or max(0.0, -metric.min_effect)
        lasting = self.gain_of(self.terms.lasting_gain)
        return Decision(lasting, -allowed, may_touch=True).held is False


def _learning(
    terms: Terms, settings: SplitSettings, metric: ScoreMetric, pairs_watched: int
) -> Learning:
    changes = [
        change for change in terms.changes["learning"] if change.weights and not change.missing
    ]
    noise = noise_of(changes)
    tail = TAIL
    if settings.interval == "sequential":
        tail = _sequential_tail(terms.totals["learning"], changes, noise)
    old = next((today.rescore for today in terms.later if today.rescore), terms.rounds[0].score)
    comparison = Comparison(
        terms.leads, metric, old.value, noise, tail, pairs_watched=pairs_watched
    )
    return Learning(terms, comparison)


def _sequential_tail(learning: Quantity, changes: list[Quantity], noise: Variance | None) -> float:
    variances = [variance_of(change, noise) for change in changes]
    steps = [variance.value for variance in variances if variance and variance.value]
    whole = variance_of(learning, noise)
    if not steps or whole is None:
        return TAIL
    return anytime_tail(max(math.fsum(steps), whole.value), steps[0])
