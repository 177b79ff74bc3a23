"""Whether a log bears the mark of the winner's curse."""

import math

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.logs.split.terms import Terms
from drift_explorer.result import Caution

FEWEST_ROUNDS = 3
LOSING_ROUNDS = 0.1  # a re-score that took no part in the choice beats the winner now and then
BEYOND_LUCK = 4  # standard errors: even the best of 10,000 readings is luckier by less


def curse(terms: Terms, sign: int) -> Caution | None:
    """`sign` is −1 where lower is better."""
    later = terms.rounds[1:]
    learned = [term for term in terms.changes["learning"] if not term.missing]
    learning = sign * np.array([term.value for term in learned])
    if all(each.fresh for each in later) or len(learning) < FEWEST_ROUNDS:
        return None
    cancelled = sign * terms.summed("environment").value < -learning.sum() / 2
    losses = (learning < 0).sum() > LOSING_ROUNDS * len(learning)
    if losses or not _above_zero(learning, 2) or not cancelled:
        return None

    # In the second round, the plan that is re-scored is the frozen one.
    pairs = [(each.rescore, each.frozen) for each in later[1:]]
    leads = sign * np.array([own.value - first.value for own, first in pairs if own and first])
    errors = [term.error()[0] / math.sqrt(2) for term in learned if term.weights]  # of one reading
    error = sum(errors) / len(errors)
    if len(leads) >= FEWEST_ROUNDS and (leads.min() > 0 or _above_zero(leads, 3)):
        return None
    if learning.mean() > BEYOND_LUCK * error:
        return None
    mark = "Learning is hardly ever negative, and the environment takes it back"
    if len(leads) >= FEWEST_ROUNDS or not math.isnan(error):
        message = f"{mark}: the scores may be winners' luck, which overstates learning."
        return Caution("winners_curse", message)
    message = f"{mark}. Drift and winners' luck both look so; a frozen plan would tell them apart."
    return Caution("curse_or_drift", message)


def _above_zero(values: Floats, errors: float) -> bool:
    return bool(values.mean() > errors * values.std(ddof=1) / math.sqrt(len(values)))
