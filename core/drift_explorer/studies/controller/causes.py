"""The drop from offline to online, taken apart by changing one thing at a time."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.stats.intervals import Interval
from drift_explorer.stats.recovery import ratio_differences

# Recovery is measured on four rungs. Each differs from the one before in one thing.
OFFLINE, ONLINE_STARTS, LOOP_CUT, CLOSED_LOOP = range(4)
DROPS = {
    "drop": (OFFLINE, CLOSED_LOOP),
    "drop_starting_states": (OFFLINE, ONLINE_STARTS),
    "drop_horizon": (ONLINE_STARTS, LOOP_CUT),
    "drop_feedback": (LOOP_CUT, CLOSED_LOOP),
}


def rungs(offline: Floats, cut: Floats, closed: Floats) -> Floats:
    """Each episode's cost on each rung: (3, rungs, episodes).

    The first axis has the policy, the fixed policy and the oracle. `offline` is (3, episodes).
    `cut` has each step's cost and `closed` the sum up to it, both (3, steps, episodes).
    """
    # The offline episodes are other ones, so to pair them with these by number does no harm.
    return np.stack([offline, closed[:, 0], cut.sum(axis=1), closed[:, -1]], axis=1)


def drops(gains: Floats, oracle_gains: Floats) -> dict[str, Interval]:
    """From sums of shape (rungs, groups). The three causes add up to the whole drop."""
    found = ratio_differences(gains, oracle_gains, list(DROPS.values()))
    return {name: Interval(*(part[index] for part in found)) for index, name in enumerate(DROPS)}
