"""Is the new plan better than the old? `versus`, `split` and `track` all ask it here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from drift_explorer.evidence.decision import Decision, Needed, needed_for
from drift_explorer.evidence.lead import Lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.evidence.noise import estimate_of, variance_of
from drift_explorer.evidence.quantity import Quantity, total
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.quantiles import TAIL
from drift_explorer.stats.sequence import watched_tail
from drift_explorer.stats.variances import Variance


@dataclass(frozen=True)
class Comparison:
    """The gain of one lead, or of several in a row. Estimates are turned: higher is better."""

    leads: Sequence[Lead]
    metric: ScoreMetric
    old_score: float = 0.0  # of which a tolerance may be a share
    noise: Variance | None = None  # of one reading that does not show its own
    tail: float = TAIL
    floor: float = math.inf  # the least gain that stands without the luck of choosing
    warnings: Sequence[Caution] = ()
    pairs_watched: int = 0  # so many pairs were run by one who could stop after any of them

    @cached_property
    def tail_used(self) -> float:
        """`tail`, made smaller to allow for the watching. 0 stands for an endless interval."""
        return watched_tail(self.pairs_watched, self.tail)

    @cached_property
    def quantity(self) -> Quantity:
        """The sum of the leads that are known."""
        known = [lead.quantity for lead in self.leads if not lead.quantity.missing]
        if len(known) == 1:
            return known[0]
        return total(known or [lead.quantity for lead in self.leads])

    @property
    def is_complete(self) -> bool:
        return not any(lead.quantity.missing for lead in self.leads)

    @cached_property
    def plain(self) -> Estimate:
        """The gain with no allowance."""
        return self.metric.oriented(estimate_of(self.quantity, self.noise, self.tail_used))

    @cached_property
    def confirmed(self) -> Estimate:
        """The gain, with a lower end that allows for the luck of choosing."""
        found = self.plain
        if found.low is None or found.low <= self.floor:
            return found
        return Estimate(found.value, self.floor if math.isfinite(self.floor) else None, found.high)

    @cached_property
    def with_failures(self) -> Estimate | None:
        """The gain if each error is a failure. None where nothing erred."""
        if not any(lead.has_gaps for lead in self.leads):
            return None
        whole = total(lead.with_failures(self.metric.sign) for lead in self.leads)
        return self.metric.oriented(estimate_of(whole, self.noise, self.tail_used))

    @cached_property
    def bounds(self) -> Estimate:
        """What the answer rests on: it must hold on the scores, and with errors as failures."""
        found, other = self.confirmed, self.with_failures
        if not self.is_complete:
            return Estimate(found.value)
        if other is None:
            return found
        low = None if found.low is None or other.low is None else min(found.low, other.low)
        high = None if found.high is None or other.high is None else max(found.high, other.high)
        return Estimate(found.value, low, high)

    @cached_property
    def decision(self) -> Decision:
        loss = self.metric.allowed_loss(self.old_score)
        line = self.metric.min_effect if loss is None else 0.0 - loss
        return Decision(self.bounds, line, loss is not None, self.warnings)

    @property
    def left_out(self) -> int:
        return sum(lead.left_out for lead in self.leads)

    @cached_property
    def needed(self) -> Needed | None:
        """What would settle the check, if too little data is what keeps it open."""
        decision, variance = self.decision, variance_of(self.quantity, self.noise)
        if decision.clears(self.confirmed) is not None or not self.is_complete or variance is None:
            return None
        is_plain = decision.clears(self.plain) is None
        error = variance.error if is_plain and self.tail_used == TAIL else None
        found = self.plain if is_plain else self.confirmed
        return needed_for(found, decision.line, *self.limit, error)

    @cached_property
    def limit(self) -> tuple[str, int]:
        """What there is too little of, and how much of it there is."""
        quantity = self.quantity
        samples = quantity.samples
        if quantity.noise_unknown:
            return "rounds", len(self.leads)
        if quantity.sampling.runs_limit:
            return "runs", min(sample.run_count or 1 for sample in samples)
        sizes = [reading.size or 0 for reading in quantity.weights]
        if not sizes or 0 in sizes:
            return "repeats", 1
        if any(sample.scored.folds for sample in samples):
            return "folds", min(sizes)
        if any(len(sample.units) < len(sample.items) for sample in samples):
            return "groups", min(len(sample.units) for sample in samples)
        are_pooled = any(math.isfinite(reading.degrees) for reading in quantity.weights)
        are_runs = are_pooled or any(sample.scored.unit != "items" for sample in samples)
        return "runs" if are_runs else "items", min(sizes)
