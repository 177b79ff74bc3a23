"""What a log's propensities say of how its units were chosen."""

from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Floats, Integers, sums_by
from drift_explorer.cautions.audit import LATE_UNUSED
from drift_explorer.questions.audit.visits import VisitLog
from drift_explorer.sources.columns.labels import compact

ROUNDING = 0.05  # how far a period's chances may sum above 1
EARLY = 10_000  # rows
FEWEST_REPEATS = 10  # visits to a unit that has had one in that period


def depend_on_the_case(log: VisitLog) -> bool:
    """Whether the propensities may depend on the case.

    They do not only if each period is shown to have had one chance for each unit, as a plan has.
    """
    # Most logs whose chances differ show it early, and the whole comparison is slow.
    if _chances_by_pair(log, slice(EARLY)) is None:
        return True
    by_pair = _chances_by_pair(log, slice(None))
    if by_pair is None:
        return True
    periods, chances, visits = by_pair
    is_one_plan = sums_by(periods, chances).max() <= 1 + ROUNDING
    return bool(not is_one_plan or visits - len(chances) < FEWEST_REPEATS)


def _chances_by_pair(log: VisitLog, rows: slice) -> tuple[Integers, Floats, float] | None:
    """The period and the chance of each pair of period and unit in these rows, and their visits.

    None if a pair has several chances.
    """
    assert log.chances is not None
    known = (log.made[rows] > 0) & ~np.isnan(log.chances[rows])
    units, chances = len(log.units.names), log.chances[rows][known]
    period = log.periods.codes[rows][known] if log.periods else np.zeros(len(chances), int)
    labels = period.astype(np.int64) * units + log.units.codes[rows][known]
    pairs, pair = compact(labels, int(labels.max(initial=0)) + 1)
    of_pair = np.zeros(len(pairs))
    of_pair[pair] = chances
    if not np.allclose(of_pair[pair], chances, 1e-6, 0):
        return None
    return pairs // units, of_pair, float(log.made[rows][known].sum())


def without_needless_propensities(log: VisitLog) -> VisitLog:
    """The log, without propensities that begin midway and tell no more than the periods do.

    To weight by them would lose all the earlier rows.
    """
    if log.chances is None or not (blank := np.isnan(log.chances)).any():
        return log
    if (~blank & (log.scored > 0)).any() and depend_on_the_case(log):
        return log
    return replace(log, chances=None, warnings=[*log.warnings, LATE_UNUSED.to_caution()])
