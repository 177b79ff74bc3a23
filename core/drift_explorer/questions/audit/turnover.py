"""Units that opened during the log, and units whose place they took."""

import numpy as np

from drift_explorer.arrays import Flags, sums_by
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.questions.audit.windows import Window

UNLIKELY_MISS = 0.05
REPLACED = 0.5  # newcomers for each unit that has gone


def late_arrivals(history: History, openings: Openings) -> Flags:
    """The units first visited so late that even visits would hardly have missed them till then."""
    units = len(openings.fair)
    first = history.first_seen(units)
    # It counts the units that a period visits and not its visits, since these may come in clumps.
    visited = np.bincount(history.period, minlength=history.periods).astype(float)
    reach = openings.due(visited) / (openings.end - openings.start).clip(1)
    # Units that are yet to open thin that out. Those of the first period show the pace without it.
    founders = first == 0
    returns = sums_by(history.period, founders[history.unit] * 1.0, 2)[1] / max(1, founders.sum())
    if 2 * founders.sum() > units:
        reach = np.maximum(reach, returns)
    late: Flags = ((1 - reach.clip(0, 1)) ** first < UNLIKELY_MISS) & (first < history.periods)
    return late


def replaced_units(unmeasured: Flags, newcomers: Flags, last: Window) -> Flags:
    """The units whose visits have stopped, if enough newcomers now get a share in their place."""
    gone = unmeasured & (last.visits == 0)
    settled = newcomers & ~last.starved
    flags: Flags = gone & (settled.sum() >= REPLACED * gone.sum())
    return flags
