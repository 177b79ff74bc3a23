"""Many tests of a change that does nothing."""

from collections.abc import Sequence

import numpy as np

from drift_explorer.arrays import Flags
from drift_explorer.engine.metrics import Metric, Readings
from drift_explorer.engine.streams import random_stream
from drift_explorer.stats.quantiles import Z
from drift_explorer.studies.fishing.settings import METRICS, FishingSettings


def simulate(settings: FishingSettings, block: int) -> Readings:
    """An array for each metric, under its name: (times, runs), or (runs,) if it is read once."""
    runs = block_size(settings)
    shared = random_stream(settings.seed, "shared", block).standard_normal(runs)
    own = random_stream(settings.seed, "own", block).standard_normal((settings.tests, runs))
    scores = np.sqrt(settings.correlation) * shared + np.sqrt(1 - settings.correlation) * own
    alarms = (np.abs(scores) > Z).cumsum(axis=0)  # (tests, runs)
    return {"false_alarm": alarms > 0, "alarms": alarms}


def block_size(settings: FishingSettings) -> int:
    return 1_000


def times(settings: FishingSettings) -> list[int]:
    return list(range(1, settings.tests + 1))


def metrics(settings: FishingSettings) -> Sequence[Metric]:
    return METRICS


def fooled(readings: Readings) -> Flags:
    """The runs that show the illusion."""
    at_the_end: Flags = readings["false_alarm"][-1]
    return at_the_end


def published(settings: FishingSettings) -> dict[str, float]:
    """The usual textbook figure, which is 1 − 0.95²⁰."""
    if settings.tests == 20 and settings.correlation == 0:
        return {"false_alarm": 0.64}
    return {}
