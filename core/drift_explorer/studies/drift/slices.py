"""The terrain along the line through last round's plan and today's.

Along any line a bump is again a bell of the same width, so a slice is exact in any dimension.
"""

from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.result import Shape

MARGIN = 2.5  # bump widths of terrain, to each side of the plans
SAMPLES = 129


class Bells(NamedTuple):
    """Each is (bumps,): where along the line a bump is highest, and the log of that height."""

    at: Floats
    log_peak: Floats

    def log_heights(self, places: Floats, width: float) -> Floats:
        """Each bump's log height at each place: (places,) → (places, bumps)."""
        logs: Floats = self.log_peak - (places[:, None] - self.at) ** 2 / (2 * width**2)
        return logs


class Slice(NamedTuple):
    """The old plan stands at 0, and the new one at `distance`."""

    yesterday: Bells
    today: Bells
    distance: float
    ends: tuple[float, float]
    width: float

    def heights(self, places: Floats, moved: float) -> Floats:
        """The score at each place, once the world has made this share of its move."""
        at, log_peak = (1 - moved) * np.array(self.yesterday) + moved * np.array(self.today)
        highest: Floats = Bells(at, log_peak).log_heights(places, self.width).max(axis=1)
        return np.exp(highest)

    def to_shape(self) -> Shape:
        return {
            "yesterday_at": self.yesterday.at.tolist(),
            "yesterday_log_peak": self.yesterday.log_peak.tolist(),
            "today_at": self.today.at.tolist(),
            "today_log_peak": self.today.log_peak.tolist(),
            "plans": [0.0, self.distance],
            "ends": list(self.ends),
        }

    @classmethod
    def from_shape(cls, shape: Shape, width: float) -> "Slice":
        yesterday, today = (
            Bells(np.array(shape[f"{day}_at"]), np.array(shape[f"{day}_log_peak"]))
            for day in ("yesterday", "today")
        )
        left, right = shape["ends"]
        return cls(yesterday, today, shape["plans"][1], (left, right), width)


def slice_through(plans: Floats, centres: Floats, heights: Floats, width: float) -> Slice:
    """The slice through two plans.

    `plans` is (2, dimensions) and `centres` (2, bumps, dimensions): yesterday's and today's.
    """
    old_plan, new_plan = plans
    offsets = centres - old_plan
    squared_distances = (offsets**2).sum(axis=-1)
    log_scores = np.log(heights) - squared_distances / (2 * width**2)

    distance = float(np.linalg.norm(new_plan - old_plan))
    # A plan that was kept gives no line, so look toward the bump that scores it today.
    toward = new_plan - old_plan if distance else offsets[1, log_scores[1].argmax()]
    reach = float(np.linalg.norm(toward))
    direction = toward / reach if reach else np.eye(1, len(toward))[0]

    at = offsets @ direction
    log_peaks = log_scores + at**2 / (2 * width**2)
    ends = -MARGIN * width, reach + MARGIN * width
    places = np.append(np.linspace(*ends, SAMPLES), [0, distance])
    days = [Bells(*day) for day in zip(at, log_peaks, strict=True)]
    seen = np.unique([day.log_heights(places, width).argmax(axis=1) for day in days])
    yesterday, today = (Bells(day.at[seen], day.log_peak[seen]) for day in days)
    return Slice(yesterday, today, distance, ends, width)
