"""Where the next visits should go."""

import zlib

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.engine.streams import random_stream
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.units import Units
from drift_explorer.stats import allocation

USUAL_PLAN = 100


def plan(units: Units, settings: AuditSettings) -> tuple[Floats, Integers]:
    """For each unit, the chance that one planned visit goes to it, and its whole visits."""
    total = settings.next_visits
    if total is None:
        total = round(units.visits.sum() / units.history.periods) if units.history else USUAL_PLAN
    fair = np.where(units.closed, 0, units.openings.fair)
    if not fair.any():  # all have closed
        return fair, np.zeros(len(fair), int)
    rate, size = units.comparable
    shrunk = allocation.shrunk(np.nan_to_num(rate) * size, size, units.counts)
    chances = allocation.planned_shares(shrunk, fair / fair.sum(), settings.floor)
    # The same log gives the same plan, and a longer one another.
    digest = zlib.crc32(np.array([units.visits, units.found], "<f8").round(6).tobytes())
    return chances, allocation.drawn(chances, total, random_stream(settings.seed, "plan", digest))
