"""Labels on a few rows that are slips, and no units."""

import math
import re

import numpy as np

from drift_explorer.arrays import Flags, sums_by
from drift_explorer.questions.audit.history import History
from drift_explorer.questions.audit.windows import LUCK
from drift_explorer.sources.columns.totals import says_only_total
from drift_explorer.sources.words import normalized
from drift_explorer.stats.allocation import surprise

ORDINARY = 0.5  # of the median period's visits
NEARLY_FAIR = 0.7  # of a fair share, since even visits vary by luck
FEW_VISITS, FEW_OF_ALL = 10, 0.001
CATCH_ALL = 0.03  # of the visits
_NO_UNIT = re.compile(
    r"all (units|\w+ combined|districts|regions|sites|stores|areas|others?)|alle|any|others?|"
    r"unknown|unassigned|unspecified|misc|#?n/?a|<na>|nan|null|none|-+|\?+|\*"
)
MANY_LABELS, MANY_OF_ALL = 5, 0.25


def more_than_slips(count: float, total: float) -> bool:
    """Whether so many of the rows or visits are more than a stray label may have."""
    return count > max(FEW_VISITS, FEW_OF_ALL * total)


def names_no_unit(label: str) -> bool:
    """Whether a label is one such as "All", "Total", "N/A" or "Other", which names no unit."""
    return bool(_NO_UNIT.fullmatch(normalized(label))) or says_only_total(label)


def catch_all_labels(history: History, names: list[str], listed: Flags) -> Flags:
    """(units,): the labels that are no units by their name, and by their visits too.

    Those are few, and have been all through the log. A unit that lost its visits was abandoned,
    whatever it is called.
    """
    units, later = len(names), history.since(history.periods // 2)
    visits = sums_by(history.unit, history.visits, units)
    since, share = sums_by(later.unit, later.visits, units), later.visits.sum() / visits.sum()
    is_small = visits <= min(CATCH_ALL, NEARLY_FAIR / units) * visits.sum()
    is_catch_all: Flags = ~listed & is_small & (surprise(since, visits, share) > math.log(LUCK))
    for unit in np.flatnonzero(is_catch_all):
        is_catch_all[unit] = names_no_unit(names[unit])
    return is_catch_all if units - is_catch_all.sum() > 1 else np.zeros(units, bool)


def stray_labels(history: History, listed: Flags) -> Flags:
    """(units,): the labels that are slips, and no units.

    A stray never had a fair share of a period with ordinary traffic. A unit that had one and lost
    it, however early, was abandoned. `listed` are those that the user has named as units.
    """
    units, traffic = len(listed), history.traffic
    fair = traffic[history.period] / units
    ordinary = traffic[history.period] >= ORDINARY * np.median(traffic)
    served = ordinary & (history.visits >= np.minimum(np.floor(fair), NEARLY_FAIR * fair))
    once_served = np.bincount(history.unit[served], minlength=units) > 0
    visits = sums_by(history.unit, history.visits, units)
    few = visits <= max(FEW_VISITS, FEW_OF_ALL * visits.sum())
    seldom = np.bincount(history.unit, minlength=units) <= history.periods / 2
    is_stray: Flags = ~listed & ~once_served & few & seldom
    # Many such labels are starved units. So is one among many that were abandoned, and so is the
    # leader's only rival.
    gone = np.bincount(history.since(history.periods // 2).unit, minlength=units) == 0
    count = int((is_stray | gone).sum())
    if (count >= MANY_LABELS and count > MANY_OF_ALL * units) or units - is_stray.sum() < 2:
        return np.zeros(units, bool)
    return is_stray
