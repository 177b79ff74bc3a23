"""What is measured, which way is better, and what a check asks of it."""

from dataclasses import dataclass

from drift_explorer.result import Estimate
from drift_explorer.stats.evidence import negated


@dataclass(frozen=True)
class ScoreMetric:
    sign: int = 1  # −1 where lower is better
    is_time: bool = False
    min_effect: float = 0.0
    tolerance: float | str | None = None  # an amount, or text such as "5%"

    def oriented(self, found: Estimate) -> Estimate:
        """The estimate such that higher is better. To turn it twice gives it back."""
        return found if self.sign > 0 else negated(found)

    @property
    def percent(self) -> float | None:
        """The tolerance, if it is in percent of the old plan's score."""
        return float(self.tolerance.removesuffix("%")) if isinstance(self.tolerance, str) else None

    def allowed_loss(self, old_score: float) -> float | None:
        if isinstance(self.tolerance, str):
            return abs(old_score) * float(self.tolerance.removesuffix("%")) / 100
        return self.tolerance
