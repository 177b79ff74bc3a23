"""New over old, for things of unlike size: one ratio, or the geometric mean of several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.decision import Needed, needed_for
from drift_explorer.evidence.noise import grades_in, step_of, variance_of
from drift_explorer.evidence.quantity import Quantity, total
from drift_explorer.result import Estimate
from drift_explorer.stats.quantiles import TAIL, student

LARGEST_EXPONENT = 700  # of e, in a float


def has_ratio(lead: Quantity) -> bool:
    """Whether its new and old reading lie on one side of 0."""
    values = [reading.value for reading in lead.weights]
    return not lead.missing and len(values) == 2 and (min(values) > 0 or max(values) < 0)


def ratio_of(leads: Sequence[Quantity], tail: float = TAIL) -> Estimate:
    """The geometric mean of new over old, with Student's t on its logarithm.

    Leads that share their runs or items share their noise, and that is allowed for.
    """
    if not leads or not all(map(has_ratio, leads)):
        return Estimate()
    logarithm, slopes, padding = 0.0, [], 0.0
    for lead in leads:
        marks = grades_in(lead)
        for reading, side in lead.weights.items():
            slope = side / reading.value / len(leads)
            logarithm += side * math.log(abs(reading.value)) / len(leads)
            slopes.append(Quantity({reading: slope}))
            if marks and reading.sample:  # where few marks differ, t alone is too narrow
                padding += (slope * step_of(marks) / reading.sample.rows) ** 2
    variance = variance_of(total(slopes))
    if variance is None or not tail:  # at a tail of 0 the interval is endless
        return Estimate(_exp(logarithm))
    error = math.sqrt(variance.value + padding)
    reach = student(variance.degrees, tail) * error
    return Estimate(_exp(logarithm), _exp(logarithm - reach), _exp(logarithm + reach))


def _exp(logarithm: float) -> float:
    # Rounded, so that exact scores of 110 and 100 are within a tolerance of 10%.
    return float(f"{math.exp(min(logarithm, LARGEST_EXPONENT)):.14g}")


@dataclass(frozen=True)
class RatioComparison(Comparison):
    """Its gain is the old score times (ratio − 1), so that a percentage is a line on the ratio."""

    def _gain_at(self, leads: Sequence[Quantity]) -> Estimate:
        ratio = ratio_of(leads, self.tail_used)
        value, *ends = (
            None if part is None else self.old_score * float(f"{part - 1:.12g}")
            for part in (ratio.value, ratio.low, ratio.high)
        )
        low, high = ends if self.old_score > 0 else reversed(ends)
        return self.metric.oriented(Estimate(value, low, high))

    @cached_property
    def plain(self) -> Estimate:
        return self._gain_at([lead.quantity for lead in self.leads if not lead.quantity.missing])

    @cached_property
    def with_failures(self) -> Estimate | None:
        if not any(lead.has_gaps for lead in self.leads):
            return None
        return self._gain_at([lead.with_failures(self.metric.sign) for lead in self.leads])

    @cached_property
    def needed(self) -> Needed | None:
        if self.decision.clears(self.plain) is not None:
            return None
        return needed_for(self.plain, self.decision.line, *self.limit)
