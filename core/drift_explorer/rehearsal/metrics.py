"""What a rehearsal measures."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.engine.metrics import Metric


def pack_gains(gains: Floats) -> Floats:
    """Gains of any size as numbers from 0 to 1, in the same order, so that they can be tallied."""
    places: Floats = (1 + gains / (1 + np.abs(gains))) / 2
    return places


def unpack_gains(places: Floats) -> Floats:
    """The gains that `pack_gains` turned into these numbers."""
    signed = (2 * places - 1).clip(-1 + 1e-4, 1 - 1e-4)
    gains: Floats = signed / (1 - np.abs(signed))
    return gains


def _percentile(name: str, label: str, help: str, level: float) -> Metric:
    return Metric(name, label, help, "percent", "percentile", "gain", level, unpacked=unpack_gains)


METRICS = (
    Metric(
        "gain_over_current",
        "gain",
        "How many more finds the rule makes than today's allocation, as a share of today's.",
        "percent",
    ),
    _percentile("gain_q025", "at worst", "In one run in forty, the gain is below this.", 0.025),
    _percentile("gain_q975", "at best", "In one run in forty, the gain is above this.", 0.975),
    Metric("ahead", "ahead", "The runs in which the gain is above 0.", "percent", "rate"),
    Metric("found_total", "found", "The finds of all the periods ahead.", "count"),
    Metric(
        "missed",
        "missed",
        "How many fewer that is than by always visiting the best unit.",
        "count",
    ),
    Metric(
        "rate_error",
        "rate error",
        "How far the record then is from the true rates, on average over the units.",
    ),
    Metric(
        "unvisited",
        "unvisited",
        "The share of the units that get no visit in the later half of the periods.",
        "percent",
    ),
    Metric(
        "mostly_worse",
        "wrong lead",
        "In the last period, the largest share goes to a unit that is not the best.",
        "percent",
        "rate",
    ),
)
