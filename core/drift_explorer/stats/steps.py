"""The levels of a series, and the steps and slopes between them.

A step or a slope must clear a bar of √(2 ln n) + 1 long-run errors, which allow for each value
being like the last. Arrays are (rounds,).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from drift_explorer.arrays import Floats, Integers
from drift_explorer.result import Estimate
from drift_explorer.stats.partition import SHORTEST_LEVEL, Stretch, StretchFits
from drift_explorer.stats.quantiles import TAIL, normal, normal_tail, student

FEWEST_ROUNDS = 8
WINDOW = 7  # rounds: of the running median, and of the shortest noisy spell
SEARCH_CLIP, SIZE_CLIP = 2.0, 4.0  # standard deviations
MOST_LIKENESS = 0.95
# Times the variance that the changes show, as at a likeness of 0.8. Residuals that ask for more are
# a shape that was not fitted, such as a curve.
MOST_LONG_RUN = 45
MOST_PASSES = 20
FINEST = 1e-6  # of the range: sums of squares lose what is smaller
CLEAR = 2.65  # errors, for each further test of a step that has cleared the bar
# These are in squared errors.
FREE_PLACE = 2.0  # about what a step gains over a slope by choosing its place
PLACE_LIMIT = 7.35  # the fit at a step's true place is this near the best, 95 times in 100


class WithError(NamedTuple):
    value: float
    error: float

    def minus(self, other: "WithError") -> "WithError":
        return WithError(self.value - other.value, math.hypot(self.error, other.error))


class LevelStep(NamedTuple):
    before: Stretch
    after: Stretch
    size: WithError
    earliest: int  # that the new level may truly have begun
    latest: int
    is_sudden: bool  # a slope alone would clearly not do


class SeriesNoise(NamedTuple):
    variance: float
    likeness: float  # the correlation from one round to the next
    degrees: int


@dataclass(frozen=True)
class Levels:
    """A series, and the stretches that describe it."""

    values: Floats  # with far outliers drawn in
    stretches: list[Stretch]
    noise: Floats  # each round's standard deviation
    likeness: float
    degrees: float

    @cached_property
    def fitted(self) -> Floats:
        return _fitted_values(self.values, self.stretches)

    def estimate(self, amount: WithError, tail: float = TAIL) -> Estimate:
        """The amount with its interval, by this series' degrees of freedom."""
        reach = student(self.degrees, tail) * amount.error
        return Estimate(amount.value, amount.value - reach, amount.value + reach)

    def height(self, stretch: Stretch, at: float) -> WithError:
        """The height of a stretch's level or line at a round, or between two."""
        weights = np.full(stretch.length, 1 / stretch.length)
        if stretch.slopes:
            weights += (at - (stretch.start + stretch.end - 1) / 2) * _slope_weights(stretch.length)
        return self._weighted_sum(stretch, weights)

    def slope(self, stretch: Stretch) -> WithError:
        """The change for each round, along a straight line through a stretch."""
        return self._weighted_sum(stretch, _slope_weights(stretch.length))

    @cached_property
    def steps(self) -> list[LevelStep]:
        """Where two stretches meet, unless a slope only bends there."""
        steps = []
        for before, after in pairwise(self.stretches):
            between = after.start - 0.5
            size = self.height(after, between).minus(self.height(before, between))
            if abs(size.value) <= CLEAR * size.error:  # by the noise of these two stretches
                continue
            is_sudden = self._is_sudden(after.start, min(before.length, after.length), size.value)
            if (before.slopes or after.slopes) and not (
                is_sudden and self._are_apart(before, after, size)
            ):
                continue
            earliest, latest = self._likely_starts(before, after, size.value)
            steps.append(LevelStep(before, after, size, earliest, latest, is_sudden))
        return steps

    @cached_property
    def _finest(self) -> float:
        return FINEST * float(np.ptp(self.values))

    def _are_apart(self, before: Stretch, after: Stretch, size: WithError) -> bool:
        """Whether two lines clearly fail to meet between the one's end and the other's start."""
        old, new = (self.slope(side).value if side.slopes else 0.0 for side in (before, after))
        least_gap = abs(size.value) - abs(new - old) / 2 - self._finest
        return least_gap > _step_threshold(len(self.values), self.degrees) * size.error

    def _weighted_sum(self, stretch: Stretch, weights: Floats) -> WithError:
        rounds = slice(stretch.start, stretch.end)
        variance = np.sum((weights * self.noise[rounds]) ** 2)
        error = math.sqrt(variance * variance_inflation(self.likeness, stretch.length))
        return WithError(float(weights @ self.values[rounds]), error)

    def _is_sudden(self, at: int, reach: int, size: float) -> bool:
        """Whether a step is clear beside a straight line, and as large when seen from nearby."""
        gap = self._gap_between_lines(at, reach)
        if math.copysign(1, size) * gap.value <= CLEAR * gap.error:
            return False
        while (reach := reach // 2) >= SHORTEST_LEVEL:
            gap = self._gap_between_lines(at, reach)
            shortfall = abs(size) - math.copysign(1, size) * gap.value
            if shortfall > CLEAR * gap.error + self._finest:
                return False
        return True

    def _gap_between_lines(self, at: int, reach: int) -> WithError:
        """The gap between two parallel lines, through so many rounds on each side.

        A curve leaves none, since it bends alike on both sides.
        """
        time = np.arange(2 * reach) - reach + 0.5
        beside_line = np.sign(time) - time * np.abs(time).sum() / np.sum(time**2)
        weights = 2 * beside_line / np.sum(beside_line**2)
        return self._weighted_sum(Stretch(at - reach, at + reach), weights)

    def _likely_starts(self, before: Stretch, after: Stretch, size: float) -> tuple[int, int]:
        """The first and the last round at which a step fits nearly as well."""
        rounds = np.arange(before.start, after.end)
        above_old = (self.values - self.fitted)[rounds] + np.where(rounds >= after.start, size, 0)
        noise = self.noise[rounds] + self._finest
        cost_if_old = (2 * above_old - size) / noise * (size / noise)
        misfit = cost_if_old.cumsum()[:-1] / variance_inflation(self.likeness, len(rounds))
        places = rounds[1:][misfit <= misfit[before.length - 1] + PLACE_LIMIT]
        return int(places[0]), int(places[-1])


def levels_of(values: Floats, stated_noise: float = 0.0) -> Levels:
    """The stretches of a series of `FEWEST_ROUNDS` or more.

    `stated_noise` is a standard deviation that each value is known to have, at least.
    """
    count = len(values)
    if not np.ptp(values):
        return Levels(values, [Stretch(0, count)], np.full(count, stated_noise), 0, math.inf)
    least_noise = max(stated_noise, _flicker_noise(values))
    # A value that is one mark away from its neighbours is no spike.
    scales = _robust_scales(values, max(least_noise, _smallest_gap(values) / SEARCH_CLIP))
    clipped = _without_spikes(values, scales)
    finest = FINEST * float(np.ptp(clipped) or scales.min())
    scales = np.maximum(scales, finest)
    stretches = _find_stretches(clipped, scales, max(least_noise, finest))

    # Sizes are measured on the values themselves, so that a level is an ordinary mean.
    fitted = _fitted_values(clipped, stretches)
    tamed = np.clip(values, fitted - SIZE_CLIP * scales, fitted + SIZE_CLIP * scales)
    residuals = tamed - _fitted_values(tamed, stretches)
    variance, likeness, degrees = _residual_noise(tamed, stretches, scales)
    if np.abs(residuals).max() < finest:
        return Levels(tamed, stretches, np.full(count, least_noise), 0, degrees)
    least_variance = (least_noise / float(scales.min())) ** 2
    if variance < least_variance:  # the rest of the noise is not like anything
        variance, likeness = least_variance, likeness * variance / least_variance
    noise = scales * math.sqrt(variance)
    for start, end, slopes in stretches:  # one that is noisier than the rest keeps its own noise
        own = np.sum((residuals[start:end] / noise[start:end]) ** 2) / (end - start - 1 - slopes)
        noise[start:end] *= math.sqrt(max(own, 1))
    return Levels(tamed, stretches, noise, likeness, degrees)


def serial_mean(values: Floats) -> Estimate:
    """The mean of a series, with an interval that allows for each value being like the last."""
    count, mean = len(values), float(values.mean())
    if np.ptp(values) <= FINEST * abs(mean):  # equal values show no noise
        return Estimate(mean)
    variance, likeness, degrees = _residual_noise(values, [Stretch(0, count)], np.ones(count))
    reach = student(degrees) * math.sqrt(variance * variance_inflation(likeness, count) / count)
    return Estimate(mean, mean - reach, mean + reach)


def variance_inflation(likeness: float, count: int | Integers) -> Floats:
    """How many times larger the variance of a mean is, if each value is like the last."""
    at_the_ends = 2 * likeness * (1 - likeness**count) / (count * (1 - likeness) ** 2)
    return np.asarray((1 + likeness) / (1 - likeness) - at_the_ends)


def _smallest_gap(values: Floats) -> float:
    """The smallest gap between two values that is more than a rounding error of those two."""
    distinct = np.unique(values)
    gaps = np.diff(distinct)
    return float(gaps.min(where=gaps > 1e-9 * np.abs(distinct[1:]), initial=gaps.max()))


def _flicker_noise(values: Floats) -> float:
    """The noise of a series that keeps going back and forth between a few marks, or else 0.

    It is that of a tossed coin, since a rare mark can come several times in a row by chance.
    """
    flickers = np.count_nonzero(np.diff(values)) > 2 * len(np.unique(values))
    return _smallest_gap(values) / 2 if flickers else 0.0


def _robust_scales(values: Floats, least: float) -> Floats:
    """A first standard deviation for each round, which steps and spikes hardly move.

    It is the usual one, but in a clearly noisier spell. Those show as steps in the changes' ranks.
    """
    changes = np.diff(values)
    sizes = np.abs(changes - np.median(changes)) / (math.sqrt(2) * normal(0.25))
    usual = max(float(np.median(sizes)), least)
    ordered, count = np.sort(sizes), len(sizes)
    ranks = (ordered.searchsorted(sizes) + ordered.searchsorted(sizes, "right")) / (2 * count)
    fits = StretchFits.of((ranks - 0.5) * math.sqrt(12), np.ones(count), shortest=WINDOW)
    scales = np.full(len(values), usual)
    for start, end, _ in fits.best_stretches(2 * math.log(count)):
        scales[start : end + 1] = np.maximum(scales[start : end + 1], np.median(sizes[start:end]))
    return scales


def _without_spikes(values: Floats, scales: Floats) -> Floats:
    """The values, clipped around their running median."""
    # The trend is taken out, or the ends of a steep slope would count as spikes.
    trend = np.median(np.diff(values)) * np.arange(len(values))
    padded = np.pad(values - trend, WINDOW // 2, "reflect")
    middle = trend + np.median(sliding_window_view(padded, WINDOW), axis=1)
    return np.clip(values, middle - SEARCH_CLIP * scales, middle + SEARCH_CLIP * scales)


def _step_threshold(count: int, degrees: float) -> float:
    """The errors that a step must clear, since it could have been at any round.

    The degrees count double: the 1 that is added allows in part for not knowing the noise.
    """
    return student(2 * degrees, normal_tail(math.sqrt(2 * math.log(count)) + 1))


def _find_stretches(values: Floats, scales: Floats, least_noise: float) -> list[Stretch]:
    """The stretches that describe the series best.

    It cuts as if the noise were small, and again with what the residuals show, until they agree.
    """
    count, unit = len(values), scales.min()
    fits = StretchFits.of((values - np.median(values)) / unit, (unit / scales) ** 2)
    from_changes = float(np.mean((np.diff(values) / scales[1:]) ** 2)) / 2
    noise = SeriesNoise(min(from_changes, 1.0) / 2, 0.0, count)
    stretches: list[Stretch] = []
    for _ in range(MOST_PASSES):
        long_run = noise.variance * (1 + noise.likeness) / (1 - noise.likeness)
        long_run = max(min(long_run, MOST_LONG_RUN), (least_noise / unit) ** 2)
        price = _step_threshold(count, noise.degrees) ** 2
        best = fits.best_stretches(price * long_run, (price - FREE_PLACE) * long_run)
        if best == stretches:
            break
        stretches = best
        noise = _residual_noise(values, stretches, scales)
    return stretches


def _residual_noise(values: Floats, stretches: list[Stretch], scales: Floats) -> SeriesNoise:
    """The noise that the residuals show, in units of `scales`."""
    residuals = (values - _fitted_values(values, stretches)) / scales
    count, parameters = len(values), len(stretches) + sum(stretch.slopes for stretch in stretches)
    degrees, squares = count - parameters, float(residuals @ residuals)
    if not squares:
        return SeriesNoise(0.0, 0.0, degrees)
    correlation = float(residuals[1:] @ residuals[:-1]) / squares
    # Each level and slope that was fitted took some likeness out of the residuals.
    likeness = correlation + (parameters * (1 + correlation) + 2 * correlation) / count
    return SeriesNoise(squares / degrees, min(max(likeness, 0.0), MOST_LIKENESS), degrees)


def _slope_weights(length: int) -> Floats:
    """The weights whose sum over a stretch's values is its least-squares slope."""
    time = np.arange(length) - (length - 1) / 2
    weights: Floats = time / np.sum(time**2)
    return weights


def _fitted_values(values: Floats, stretches: list[Stretch]) -> Floats:
    """Each round's height on the level or the line of its stretch."""
    fitted = np.empty(len(values))
    for start, end, slopes in stretches:
        own = values[start:end]
        fitted[start:end] = own.mean()
        if slopes:
            time = np.arange(len(own)) - (len(own) - 1) / 2
            fitted[start:end] += time * (_slope_weights(len(own)) @ own)
    return fitted
