"""The drop from offline to online, taken apart by changing one thing at a time."""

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


def drops(gains: Floats, oracle_gains: Floats) -> dict[str, Interval]:
    """From sums of shape (rungs, groups). The three causes add up to the whole drop."""
    found = ratio_differences(gains, oracle_gains, list(DROPS.values()))
    return {name: Interval(*(part[index] for part in found)) for index, name in enumerate(DROPS)}
