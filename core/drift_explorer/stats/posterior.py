"""What a record leaves possible for each unit's true rate.

A chance of a find has a Beta distribution. Where one visit can find several, a rate has a Gamma.
"""

import math
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.stats.adjusted import EquivalentSample

# The priors that are weighed. A spread is that of the true rates' log-odds, or of their logs.
SPREADS = np.geomspace(0.01, 2, 32)
OFFSETS = np.linspace(-3, 3, 7)  # of the common rate, in its standard errors
NEGLIGIBLE = 1e-5  # a prior's weight
UNITS_AT_ONCE = 2_000
REACH = 4  # standard deviations, beyond which no rate is looked for
KNOTS = 32


class Belief(NamedTuple):
    """Beta(a, b); or with `counts`, a Gamma of shape a and rate b. The arrays are of one shape."""

    a: Floats
    b: Floats
    counts: bool

    @classmethod
    def around(cls, centre: Floats, spread: Floats, counts: bool) -> "Belief":
        """The belief whose mean has the log-odds `centre`, or with `counts` that log."""
        weight, odds = 1 / spread**2, np.exp(centre)
        if counts:
            return cls(weight, weight / odds, counts)
        return cls(weight * (1 + odds), weight * (1 + 1 / odds), counts)

    def after(self, found: Floats, visits: Floats) -> "Belief":
        """The posterior, given these finds in these visits."""
        against = visits if self.counts else (visits - found).clip(0)
        return Belief(self.a + found, self.b + against, self.counts)

    @property
    def strength(self) -> Floats:
        """The number of visits that it is worth."""
        return self.b if self.counts else self.a + self.b

    @property
    def mean(self) -> Floats:
        return self.a / self.strength

    @property
    def variance(self) -> Floats:
        if self.counts:
            return self.mean / self.b
        return self.mean * (self.b / self.strength) / (self.strength + 1)

    def draw_rates(self, random: np.random.Generator) -> Floats:
        return random.gamma(self.a) / self.b if self.counts else random.beta(self.a, self.b)


class Posterior(NamedTuple):
    """All units' rates, which are taken to come from one prior that the record only hints at.

    So several priors are kept, each weighted by its marginal likelihood.
    """

    found: Floats  # (units,)
    visits: Floats
    counts: bool
    centres: Floats  # (priors,)
    spreads: Floats
    weights: Floats

    @classmethod
    def of(cls, rates: EquivalentSample, counts: bool) -> "Posterior":
        visits = np.where(np.isnan(rates.rate), 0, np.nan_to_num(rates.size))
        found = np.nan_to_num(rates.rate) * visits
        # Sorted, so that the units' order changes nothing; and a sparse log has many repeats.
        records, repeats = np.unique((found + 1j * visits)[visits > 0], return_counts=True)
        centres, errors = _common_rates(records.real, records.imag, repeats, counts)
        centres = (centres[:, None] + errors[:, None] * OFFSETS).ravel()
        spreads, widths = SPREADS.repeat(len(OFFSETS)), errors.repeat(len(OFFSETS))
        priors = Belief.around(centres[:, None], spreads[:, None], counts)
        # Before the record, any centre is as likely as another, and the spread is half-Cauchy.
        logs = np.log(widths * spreads / (1 + spreads**2))
        for batch in _batches(len(records)):
            after = priors.after(records.real[batch], records.imag[batch])
            logs += (_log_normaliser(after) - _log_normaliser(priors)) @ repeats[batch]
        weights = np.exp(logs - logs.max())
        kept = weights > NEGLIGIBLE
        weights = weights[kept] / weights[kept].sum()
        return cls(found, visits, counts, centres[kept], spreads[kept], weights)

    @property
    def prior(self) -> Belief:
        """One prior that stands for them all: what to expect of a unit that was never visited."""
        centre = self.weights @ self.centres
        variance = self.weights @ (self.spreads**2 + (self.centres - centre) ** 2)
        return Belief.around(centre, np.sqrt(variance).clip(max=SPREADS[-1]), self.counts)

    def draw_rates(self, runs: int, random: np.random.Generator) -> Floats:
        """(units, runs): a world for each run, under a prior that is drawn for it."""
        picks = random.choice(len(self.weights), runs, p=self.weights)
        priors = Belief.around(self.centres[picks], self.spreads[picks], self.counts)
        return priors.after(self.found[:, None], self.visits[:, None]).draw_rates(random)

    def weighted_sum(self, shares: Floats) -> tuple[float, float]:
        """The mean and the variance of Σ share × rate. A share may be negative."""
        priors = Belief.around(self.centres[:, None], self.spreads[:, None], self.counts)
        means, variances = np.zeros((2, len(self.weights)))
        for batch in _batches(len(shares)):
            after = priors.after(self.found[batch], self.visits[batch])
            means += after.mean @ shares[batch]
            variances += after.variance @ shares[batch] ** 2
        mean = self.weights @ means
        return float(mean), float(self.weights @ (variances + (means - mean) ** 2))


def _batches(units: int) -> list[slice]:
    """Slices that cut the units into batches, so that memory stays small."""
    return [slice(first, first + UNITS_AT_ONCE) for first in range(0, units, UNITS_AT_ONCE)]


def _common_rates(
    found: Floats, visits: Floats, repeats: Integers, counts: bool
) -> tuple[Floats, Floats]:
    """For each of SPREADS, about the likeliest centre, and its standard error."""
    effort = repeats @ visits or 1.0
    mean = np.full(len(SPREADS), (repeats @ found + 0.5) / (effort if counts else effort + 1))
    for _ in range(4):
        noise = mean if counts else mean * (1 - mean)  # the variance of one visit
        worth = repeats / (1 + visits * (noise * SPREADS**2)[:, None])  # of each unit's visits
        finds, effort = worth @ found, worth @ visits
        # A little is added, so that a record with no find, or with nothing else, has a centre.
        little = 0.5 / (1 + SPREADS**2)
        mean = (finds + little) / (effort + (0 if counts and visits.size else 2 * little))
    variance = 1 / (finds + little)
    if counts:
        return np.log(mean), np.sqrt(variance)
    misses = (effort - finds).clip(0) + little
    return np.log((finds + little) / misses), np.sqrt(variance + 1 / misses)


def _log_normaliser(belief: Belief) -> Floats:
    """The log of what a belief's density is divided by: a Beta function, or Γ(a) / bᵃ."""
    a, b, counts = belief
    if counts:
        return _log_gamma(a) - a * np.log(b)
    return _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)


def _log_gamma(values: Floats) -> Floats:
    """ln Γ, by Stirling's series three steps further on, where it is right to 1e-5."""
    far = values + 3
    series = (far - 0.5) * np.log(far) - far + (1 / 12 - 1 / (360 * far * far)) / far
    logs: Floats = series + math.log(2 * math.pi) / 2 - np.log(values * (values + 1) * (values + 2))
    return logs


def chances_of_best(belief: Belief) -> Floats:
    """(units, runs): the chance that each unit has the highest rate. These are Thompson's shares.

    The highest rate is followed upward from knot to knot. The chance that it lies between two
    knots goes to the units by their part in that rise. The error is about a point at most,
    but for a belief that leaves a chance of nearly 1 wide open.
    """
    a, b, counts = belief
    # The cube root of a Gamma is nearly normal (Wilson and Hilferty), and a Beta's odds are the
    # ratio of two Gammas (Paulson). Below, all is in the log of that root.
    of_a: Floats = 1 / (9 * a)
    of_b: Floats = np.zeros_like(b) if counts else 1 / (9 * b)
    centre: Floats = np.log(a / b) / 3
    knots = _knots(centre, spread=np.sqrt(of_a + of_b))
    # Single precision is thrice as fast, and exact enough once all is measured from the first knot.
    centre, knots = _single_precision(centre - knots[0]), _single_precision(knots - knots[0])
    of_a, of_b = _single_precision(of_a), _single_precision(of_b)
    chances, below = np.zeros_like(centre), np.zeros_like(centre[0])
    logs = _log_chance_below(-centre, of_a, of_b)
    for knot in [*knots[1:], None]:
        later = (
            np.zeros_like(logs) if knot is None else _log_chance_below(knot - centre, of_a, of_b)
        )
        rises, all_below = (later - logs).clip(1e-30), np.exp(later.sum(axis=0))
        chances += rises * ((all_below - below).clip(0) / rises.sum(axis=0))
        logs, below = later, all_below
    shares: Floats = chances / chances.sum(axis=0, dtype=float)
    return shares


def _single_precision(values: Floats) -> Floats:
    return values.astype(np.float32)


def _knots(centre: Floats, spread: Floats) -> Floats:
    """(KNOTS, runs): the rates at which the chances are worked out.

    They lie closest at the start, since only there can a narrow belief matter.
    """
    lows = centre - REACH * spread
    first, last = lows.max(axis=0), (centre + REACH * spread).max(axis=0)
    step = REACH * np.take_along_axis(spread, lows.argmax(axis=0)[None], axis=0)[0]
    growth = np.log1p((last - first) / step) * np.linspace(0, 1, KNOTS)[:, None]
    knots: Floats = first + step * np.expm1(growth)
    return knots


def _log_chance_below(distance: Floats, of_a: Floats, of_b: Floats) -> Floats:
    """The log of the chance that a rate lies less than this far above its centre."""
    root = np.exp(distance.clip(-20, 20))
    score = (root - 1 + of_a - of_b * root) / np.sqrt(of_b * root * root + of_a)
    score = score.clip(-8, 8)
    # Bowling's logistic curve is within 0.0002 of the normal's.
    logs: Floats = -np.log1p(np.exp(score * (-1.5976 - 0.070566 * score * score)))
    return logs
