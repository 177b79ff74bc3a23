"""All that the evidence says of the best challenger. The arithmetic is that of `split`."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from drift_explorer.evidence.contrast import Lead, lead
from drift_explorer.evidence.noise import estimate_of, grades_in, step_of, variance_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import LoggedRound, Reading
from drift_explorer.questions.split.judgement import Judgement, Needed
from drift_explorer.questions.split.selection import Learning, SelectionEffect
from drift_explorer.questions.split.terms import Terms
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import above, size_needed
from drift_explorer.stats.quantiles import TAIL, Z
from drift_explorer.stats.variances import Variance
from drift_explorer.stats.winner import Rival, value_and_floor

SAME = 1e-9  # of the winner's variance: a rival that differs by less is its copy


class _WithoutLuck(NamedTuple):
    gain: float
    floor: float  # the lower end of its interval


@dataclass(frozen=True)
class Contest:
    """As in `split`, values are turned so that higher is better, unless they are for show."""

    readings: dict[str, Reading]
    baseline: str
    settings: VersusSettings

    @property
    def sign(self) -> int:
        return -1 if self.settings.lower_is_better else 1

    @cached_property
    def leads(self) -> dict[str, Lead]:
        """Each challenger over the baseline."""
        old = self.readings[self.baseline]
        return {
            name: lead(new, old) for name, new in self.readings.items() if name != self.baseline
        }

    @cached_property
    def ranking(self) -> list[str]:
        """All plans, from the best."""
        gains = {name: self.sign * each.mix.value for name, each in self.leads.items()}
        return sorted(self.readings, key=lambda name: -gains.get(name, 0.0))

    @cached_property
    def winner(self) -> str:
        return next(name for name in self.ranking if name != self.baseline)

    @cached_property
    def _learning(self) -> Learning:
        old, new = self.readings[self.baseline], self.readings[self.winner]
        rounds = [LoggedRound(self.baseline, old), LoggedRound(self.winner, new, rescore=old)]
        return Learning(Terms.of(rounds), self.sign, None, TAIL)

    @cached_property
    def _without_luck(self) -> _WithoutLuck | None:
        """The winner's gain and its floor. None where there was no choice, or no known noise."""
        found, mix = self._learning.as_read, self.leads[self.winner].mix
        variance = variance_of(mix)
        if len(self.leads) < 2 or variance is None or found.value is None or found.low is None:
            return None
        if found.high is None or found.low == found.high:
            return None
        error = (found.high - found.low) / 2 / Z
        others = (each.mix for name, each in self.leads.items() if name != self.winner)
        rivals = [rival for other in others if (rival := self._rival(mix, variance, other))]
        if not rivals:
            return None
        value, floor = value_and_floor(found.value, variance, error, rivals)
        # After a close race that value falls far too low. The best is no worse than the average.
        average = fmean(self.sign * each.mix.value for each in self.leads.values())
        gain = min(max(value, average), found.value)
        return _WithoutLuck(gain, min(floor, found.low))

    def _rival(self, mix: Quantity, variance: Variance, other: Quantity) -> Rival | None:
        apart, own = variance_of(mix - other), variance_of(other)
        if apart is None or own is None or not variance.value:  # it may have lost by a hair
            return Rival(0.0, 1.0)
        gap = self.sign * (mix - other).value
        if apart.value <= SAME * variance.value:
            return None
        if not gap and (marks := grades_in(mix)):  # a tie in counts is half a count from a loss
            gap = step_of(marks) / (2 * mix.samples[0].rows)
        covariance = (variance.value + own.value - apart.value) / 2
        return Rival(gap, 1 - covariance / variance.value)

    @cached_property
    def judged(self) -> Judgement:
        selection = None
        if self._without_luck:
            selection = SelectionEffect(Caution("winners_curse", ""), self._without_luck.floor)
        return Judgement(self._learning, selection, self.settings)

    @property
    def gain_as_read(self) -> Estimate:
        return self._learning.turned(self._learning.as_read)

    @property
    def best_gain(self) -> Estimate:
        found = self.judged.confirmed
        value = self._without_luck.gain if self._without_luck else found.value
        return self._learning.turned(Estimate(value, found.low, found.high))

    @property
    def luck(self) -> float | None:
        """Unknown where nothing shows the noise."""
        read, left = self.gain_as_read, self.best_gain.value
        if read.value is None or left is None or (read.low is None and len(self.leads) > 1):
            return None
        return read.value - left

    @cached_property
    def like_the_winner(self) -> list[str]:
        """The challengers that it does not clearly beat, allowing for there being several."""
        best, tail = self.readings[self.winner], TAIL / (len(self.readings) - 1)

        def is_beaten(name: str) -> bool | None:
            found = estimate_of(lead(best, self.readings[name]).mix, tail=tail)
            return above(self._learning.turned(found))

        others = (name for name in self.ranking if name not in (self.winner, self.baseline))
        return [name for name in others if not is_beaten(name)]

    @cached_property
    def needed(self) -> Needed | None:
        """What would settle the check, which may be in doubt only because of the winner's luck."""
        judged = self.judged
        if judged.passes(judged.confirmed) is not None:
            return None
        return judged.needed or self._needed_beyond_luck()

    def _needed_beyond_luck(self) -> Needed | None:
        gain, floor = self._learning.as_read.value, self.judged.confirmed.low
        if gain is None or floor is None:
            return None
        sizes = [each.size for each in self._learning.mix.weights if each.size]
        noun, size = ("items", min(sizes)) if sizes else ("repeats", 1)
        error = (gain - floor) / Z
        return Needed.beyond(noun, size, size_needed(size, error, gain - self.judged.line))
