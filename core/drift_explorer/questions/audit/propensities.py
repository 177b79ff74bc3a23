"""What a log's propensities say of how its units were chosen."""

from dataclasses import replace

import numpy as np

from drift_explorer.arrays import sums_by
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
    assert log.chances is not None
    known = (log.made > 0) & ~np.isnan(log.chances)
    units, chances = len(log.units.names), log.chances[known]
    period = log.periods.codes[known] if log.periods else np.zeros(len(chances), int)
    labels = period.astype(np.int64) * units + log.units.codes[known]
    pairs, pair = compact(labels, int(labels.max()) + 1)
    of_pair = np.zeros(len(pairs))
    of_pair[pair] = chances
    # Most logs that differ do so early, and the whole comparison is slow.
    parts = (slice(EARLY), slice(EARLY, None))
    is_one_plan = all(np.allclose(of_pair[pair[at]], chances[at], 1e-6, 0) for at in parts)
    is_one_plan &= bool(sums_by(pairs // units, of_pair).max() <= 1 + ROUNDING)
    return not is_one_plan or bool(log.made[known].sum() - len(pairs) < FEWEST_REPEATS)


def without_needless_propensities(log: VisitLog) -> VisitLog:
    """The log, without propensities that begin midway and tell no more than the periods do.

    To weight by them would lose all the earlier rows.
    """
    if log.chances is None or not (blank := np.isnan(log.chances)).any():
        return log
    if (~blank & (log.scored > 0)).any() and depend_on_the_case(log):
        return log
    return replace(log, chances=None, warnings=[*log.warnings, LATE_UNUSED.to_caution()])
