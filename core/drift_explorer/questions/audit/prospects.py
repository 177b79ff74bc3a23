"""What a log leaves possible for its open units, and what each goal would do about it.

The plan and a rehearsal both start from here, so they cannot disagree.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.result import Estimate
from drift_explorer.stats import allocation
from drift_explorer.stats.posterior import Belief, Posterior, chances_of_best

USUAL_FLOOR, HIGHEST_FLOOR = 0.1, 0.8
MOST_RESERVED = 0.9  # of the visits, with those for the skipped units
TRICKLE = 0.5  # visits a period that keep a unit measured


class Yield(NamedTuple):
    """Finds for each visit, or a difference of two such."""

    mean: float
    variance: float

    def estimate(self, counts: bool) -> Estimate:
        """The yield, with the interval of an even sample that would be as precise."""
        noise = self.mean if counts else self.mean * (1 - self.mean)
        if noise <= 0:  # so near 1 that it has been rounded to it
            return Estimate(self.mean, self.mean, self.mean)
        size = noise / self.variance
        return allocation.rate_intervals(self.mean * size, size, counts).estimate()


@dataclass(frozen=True)
class Prospects:
    """What a log leaves possible for the open units of one kind of case.

    Arrays are (units,), unless they are said to be (units, runs).
    """

    kind: str | None  # of case, under --by
    names: list[str]
    fair: Floats
    recent: Floats  # the shares of today's allocation
    skipped: Flags  # they had no visit in the last period
    posterior: Posterior
    dispersion: float  # so many real visits make one of the posterior's
    # Today's yield, where each unit gets cases that were picked for it: its rate then misleads.
    routed: Belief | None
    usual_visits: float  # in a period

    @property
    def counts(self) -> bool:
        return self.posterior.counts

    def least_shares(self, goal: str, floor: float | None, visits: int, skipped: Flags) -> Floats:
        """(units, runs): the share that each unit gets, whatever its record.

        With no `floor` of the user's, it is what keeps all units measured: the usual floor or a
        trickle, and if there is room, a whole visit for each that the last period `skipped`.
        """
        fair, one_visit = np.broadcast_to(self.fair[:, None], skipped.shape), 1 / max(1, visits)
        if floor is not None:
            return floor * fair
        trickle = TRICKLE * len(fair) * one_visit if goal == "find" else 0  # learn spreads anyway
        even = np.clip(trickle, USUAL_FLOOR, HIGHEST_FLOOR) * fair
        lifted = np.maximum(even, skipped * one_visit)
        least: Floats = np.where(lifted.sum(axis=0) < MOST_RESERVED, lifted, even)
        return least

    def next_shares(self, goal: str, least: Floats, found: Floats, visits: Floats) -> Floats:
        """(units, runs): the plan for a record of that shape, counted as the posterior's is."""
        if goal == "find":
            merits = chances_of_best(self.posterior.prior.after(found, visits))
        else:
            merits = allocation.shrunk_rates(found, visits, self.counts)
        return allocation.planned_shares(merits, self.fair[:, None], least)

    def planned_shares(self, goal: str, floor: float | None, visits: int) -> Floats:
        """The shares of the plan for the log's own record."""
        least = self.least_shares(goal, floor, visits, self.skipped[:, None])
        record = self.posterior.found[:, None], self.posterior.visits[:, None]
        return self.next_shares(goal, least, *record)[:, 0]

    def yield_of(self, shares: Floats) -> Yield:
        return Yield(*self.posterior.weighted_sum(shares))

    @property
    def yield_now(self) -> Yield:
        if self.routed:
            return Yield(float(self.routed.mean), float(self.routed.variance))
        return self.yield_of(self.recent)

    def gain_of(self, shares: Floats) -> Yield:
        """The yield of these shares, less today's."""
        if self.routed:
            planned, now = self.yield_of(shares), self.yield_now
            return Yield(planned.mean - now.mean, planned.variance + now.variance)
        return self.yield_of(shares - self.recent)


def mean_yield(yields: list[Yield], weights: Floats) -> Yield:
    """The weighted mean of independent yields."""
    means, variances = np.transpose(yields)
    shares = weights / weights.sum()
    return Yield(float(shares @ means), float(shares**2 @ variances))


def visits_by_kind(kinds: list[Prospects], total: int | None) -> list[int]:
    """The visits of a period for each kind of case: `total`, or the usual number, shared out."""
    usual = np.array([kind.usual_visits for kind in kinds])
    if total is None:
        total = round(usual.sum())
    ends = (total * usual.cumsum() / usual.sum()).round().astype(int)
    return [int(visits) for visits in np.diff(ends, prepend=0)]
