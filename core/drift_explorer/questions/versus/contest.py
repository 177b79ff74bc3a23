"""All that the evidence says of the best challenger."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.lead import Lead, lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.evidence.noise import grades_in, step_of, variance_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.names import short_names_of
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.quantiles import Z
from drift_explorer.stats.variances import Variance
from drift_explorer.stats.winner import Rival, value_and_floor

SAME = 1e-9  # of the winner's variance: a rival that differs by less is its copy


class _WithoutLuck(NamedTuple):
    gain: float
    floor: float  # the lower end of its interval


@dataclass(frozen=True)
class Contest:
    """Values are turned so that higher is better, unless they are for show."""

    readings: dict[str, Reading]
    baseline: str
    metric: ScoreMetric
    pairs_watched: int = 0  # as in Comparison

    @cached_property
    def leads(self) -> dict[str, Lead]:
        """Each challenger over the baseline."""
        old = self.readings[self.baseline]
        return {
            name: lead(new, old) for name, new in self.readings.items() if name != self.baseline
        }

    @cached_property
    def order(self) -> list[str]:
        """All plans, from the best."""
        gains = {name: self.metric.sign * lead.quantity.value for name, lead in self.leads.items()}
        return sorted(self.readings, key=lambda name: -gains.get(name, 0.0))

    @cached_property
    def winner(self) -> str:
        return next(name for name in self.order if name != self.baseline)

    @cached_property
    def _short_names(self) -> dict[str, str]:
        return short_names_of(list(self.readings))

    def called(self, plan: str) -> str:
        """A plan's name in a sentence."""
        return repr(self._short_names[plan])

    def comparison(self, warnings: Sequence[Caution]) -> Comparison:
        """The winner against the baseline, allowing for its being picked."""
        floor = self._without_luck.floor if self._without_luck else math.inf
        old_score = self.readings[self.baseline].value
        leads = [self.leads[self.winner]]
        return Comparison(
            leads,
            self.metric,
            old_score,
            floor=floor,
            warnings=warnings,
            pairs_watched=self.pairs_watched,
        )

    @cached_property
    def _plain(self) -> Estimate:
        leads = [self.leads[self.winner]]
        return Comparison(leads, self.metric, pairs_watched=self.pairs_watched).plain

    @cached_property
    def _without_luck(self) -> _WithoutLuck | None:
        """The winner's gain and its floor. None where there was no choice, or no known noise."""
        if len(self.leads) < 2:
            return None
        found, gain = self._plain, self.leads[self.winner].quantity
        variance = variance_of(gain)
        if variance is None or found.value is None or found.low is None:
            return None
        if found.high is None or found.low == found.high:
            return None
        error = (found.high - found.low) / 2 / Z
        others = (lead.quantity for name, lead in self.leads.items() if name != self.winner)
        rivals = [rival for other in others if (rival := self._rival(gain, variance, other))]
        if not rivals:
            return None
        value, floor = value_and_floor(found.value, variance, error, rivals)
        # After a close race that value falls far too low. The best is no worse than the average.
        average = fmean(self.metric.sign * lead.quantity.value for lead in self.leads.values())
        return _WithoutLuck(min(max(value, average), found.value), min(floor, found.low))

    def _rival(self, gain: Quantity, variance: Variance, other: Quantity) -> Rival | None:
        difference = gain - other
        apart, own = variance_of(difference), variance_of(other)
        if apart is None or own is None or not variance.value:  # it may have lost by a hair
            return Rival(0.0, 1.0)
        gap = self.metric.sign * difference.value
        if apart.value <= SAME * variance.value:
            return None
        if not gap and (marks := grades_in(gain)):  # a tie in counts is half a count from a loss
            gap = step_of(marks) / (2 * gain.samples[0].rows)
        covariance = (variance.value + own.value - apart.value) / 2
        return Rival(gap, 1 - covariance / variance.value)

    @property
    def plain_gain(self) -> Estimate:
        return self.metric.oriented(self._plain)

    @property
    def best_gain(self) -> Estimate:
        found, fair = self._plain, self._without_luck
        return self.metric.oriented(Estimate(fair.gain, fair.floor, found.high) if fair else found)

    @property
    def luck(self) -> float | None:
        """Unknown where nothing shows the noise."""
        plain, left = self.plain_gain, self.best_gain.value
        if plain.value is None or left is None or (plain.low is None and len(self.leads) > 1):
            return None
        return plain.value - left
