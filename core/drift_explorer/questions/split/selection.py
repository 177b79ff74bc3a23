"""Whether scores were logged because they won, and how much learning stands all the same.

There are three marks: a ledger whose official readings repeat the search's; learning that the
environment takes back, which is the winner's curse; and changes that never lose, which is a gate.
All values here are oriented so that higher is better.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.cautions import split as cautions
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.lead import lead
from drift_explorer.evidence.noise import estimate_of, grades_in, noise_of, step_of, variance_of
from drift_explorer.evidence.quantity import Quantity, total
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Caution
from drift_explorer.stats.evidence import above
from drift_explorer.stats.quantiles import student
from drift_explorer.stats.selection import gate_floor, search_reach
from drift_explorer.stats.variances import grain

FEWEST_GATED = 3  # changes; fewer all win by chance too often to show a gate
WIDE_SEARCH = 100  # plans a round, where the log does not say how many were tried
HALF_NORMAL_SPREAD = math.sqrt(1 - 2 / math.pi)  # of gains that passed a gate, in standard errors


@dataclass(frozen=True)
class Learning:
    """Learning over some rounds, before any allowance for selection."""

    terms: Terms
    comparison: Comparison

    @cached_property
    def gains(self) -> list[Quantity]:
        """The terms in which the new plan read differently from the old."""
        terms = self.terms.changes["learning"]
        return [term for term in terms if not term.missing and term.value]


class SelectionEffect(NamedTuple):
    warning: Caution
    floor: float  # the least learning that the log confirms; −∞ where it confirms nothing
    answered: bool = False  # a reading outside the choice shows that it is not all luck


def selection_effect(
    learning: Learning, whole_log: Learning, line: float
) -> SelectionEffect | None:
    """What selection does to the learning, or None if its interval can be taken as it stands.

    `line` is what the check asks for.
    """
    later = learning.terms.later
    if learning.comparison.plain.low is None or learning.comparison.quantity.exact:
        return None
    if any(today.repeats_search for today in later):
        return _repeated_search_effect(learning)
    if all(today.fresh for today in later):
        return None
    for log, passed in ((whole_log, 0.0), (learning, line)):
        if _is_taken_back(log, passed) and not _is_only_drift(log, passed):
            return _curse_effect(learning, whole_log)
    return _gate_effect(learning, line)


def _repeated_search_effect(learning: Learning) -> SelectionEffect:
    # To keep the old plan is one more choice in each round.
    log_choices = sum(math.log(today.tried + 1) for today in learning.terms.later)
    floor = _floor_beyond_luck(learning, log_choices)
    return SelectionEffect(cautions.SEARCH_REPEATED.to_caution(), floor)


def _floor_beyond_luck(learning: Learning, log_choices: float) -> float:
    """The least learning that stands after the luck of e^`log_choices` ways to choose."""
    estimate = learning.comparison.plain
    variance = variance_of(learning.comparison.quantity, learning.comparison.noise)
    assert variance
    assert estimate.value is not None
    assert estimate.low is not None
    quantile = student(variance.degrees, learning.comparison.tail)
    reach = (estimate.value - estimate.low) * search_reach(quantile, log_choices) / quantile
    return estimate.value - reach


def _is_taken_back(log: Learning, line: float) -> bool:
    """Whether learning clearly passes the line, by a margin of which over half does not last."""
    learned = log.comparison.plain
    if len(log.gains) < 2 or learned.value is None or not above(learned, line):
        return False
    half = (learned.value - line) / 2
    environment = log.comparison.metric.sign * log.terms.totals["environment"].value
    return environment < -half or _lasting_gain(log) < learned.value - half


def _is_only_drift(log: Learning, line: float) -> bool:
    """Whether the gains are too large for luck, or the frozen plan shows that they lasted."""
    if _floor_by_size(log) > line:
        return True
    low = log.comparison.plain.low
    assert low is not None
    return _floor_by_frozen(log) > line and _lasting_gain(log) >= low


def _lasting_gain(log: Learning) -> float:
    """The lasting gain. NaN without a frozen plan, or where that is older than these rounds."""
    if not log.terms.from_start:
        return math.nan
    return log.comparison.metric.sign * log.terms.lasting_gain.value


def _floor_by_size(learning: Learning) -> float:
    """What stands after a wide search's luck. It takes known noise: winners spread too little."""
    if learning.comparison.quantity.noise_unknown:
        return -math.inf
    return _floor_beyond_luck(learning, len(learning.gains) * math.log(WIDE_SEARCH))


def _curse_effect(learning: Learning, whole_log: Learning) -> SelectionEffect:
    floor = max(_floor_by_frozen(learning), _floor_by_size(learning))
    if (
        any(today.frozen for today in whole_log.terms.later)
        or not learning.comparison.quantity.noise_unknown
    ):
        return SelectionEffect(cautions.TAKEN_BACK.to_caution(), floor, answered=floor > 0)
    return SelectionEffect(cautions.CURSE_OR_DRIFT.to_caution(), floor)


def _floor_by_frozen(learning: Learning) -> float:
    """The least learning that the re-scores' mean lead over the frozen plan confirms.

    Neither took part in any choice. That lead is the learning up to the round before, so its mean
    is about half of the total: a gain is taken as it stands, and a loss is doubled.
    """
    first, *others = (lead(today.rescore, today.frozen).quantity for today in learning.terms.later)
    # In the log's second round, the plan that is re-scored is the frozen one.
    start = Quantity() if learning.terms.from_start else first
    leads = [quantity for quantity in others if not quantity.missing]
    if not leads or start.missing:
        return -math.inf
    growth = total(quantity - start for quantity in leads)
    low = learning.comparison.metric.oriented(
        estimate_of(growth, noise_of(leads), learning.comparison.tail)
    ).low
    if low is None:
        return -math.inf
    mean = low / len(leads)
    return mean if mean > 0 else 2 * mean


def _gate_effect(learning: Learning, line: float) -> SelectionEffect | None:
    """What a gate does to the learning, if the changes never lose. Else None."""
    changes = learning.gains
    gains = learning.comparison.metric.sign * np.array([change.value for change in changes])
    tries = [term for term in learning.terms.changes["learning"] if not term.missing]
    some_kept = any(map(_was_kept, tries))
    if not changes or (gains < 0).any() or (len(changes) < FEWEST_GATED and not some_kept):
        return None
    errors = _gate_errors(learning, gains, some_kept)
    if errors is None:
        return None
    least = np.minimum([_least_gain(change) for change in changes], gains) / 2
    floor = max(
        gate_floor(gains, errors, least, len(tries), learning.comparison.tail),
        _floor_by_frozen(learning),
    )
    if not learning.comparison.quantity.noise_unknown:
        # On one test set the gains' errors cancel, and a gate has two choices in each round.
        floor = max(floor, _floor_beyond_luck(learning, len(tries) * math.log(2)))
    plain_gate = some_kept and len(changes) >= FEWEST_GATED
    changes_answer = any(
        above(learning.comparison.plain, bar) and floor <= bar for bar in (0.0, line)
    )
    if not (plain_gate or changes_answer):
        return None
    return SelectionEffect(cautions.NEVER_WORSE.to_caution(), floor)


def _was_kept(term: Quantity) -> bool:
    """Whether the old plan stayed. A new one may tie with it, but not on every item."""
    variance = variance_of(term) if term.samples else None
    return not term.value and not (variance and variance.value)


def _gate_errors(learning: Learning, gains: Floats, some_kept: bool) -> Floats | None:
    """Each gain's standard error. None where the noise is unknown and nothing hints at a gate."""
    if not learning.comparison.quantity.noise_unknown:
        return np.array([_error_of_gain(gain, learning.comparison.tail) for gain in learning.gains])
    world = [term.value for term in learning.terms.changes["environment"] if not term.missing]
    if any(world):
        # Yesterday's score against its re-score is two readings of one plan, as a gain is of two.
        error = math.sqrt(np.mean(np.square(world)))
        return np.full(len(gains), error) if some_kept else None
    spread = float(gains.std(ddof=1)) if len(gains) > 1 else float(gains[0])
    return np.full(len(gains), max(spread, grain(np.append(gains, 0))) / HALF_NORMAL_SPREAD)


def _error_of_gain(gain: Quantity, tail: float) -> float:
    """The error at which a normal would be as wide as the gain's own interval."""
    estimate = estimate_of(gain, tail=tail)
    assert estimate.low is not None
    assert estimate.high is not None
    error = (estimate.high - estimate.low) / 2 / student(math.inf, tail)
    return max(error, 1e-9 * abs(gain.value))


def _least_gain(gain: Quantity) -> float:
    """The smallest win that its items allow, which is 0 unless they are marks."""
    marks = grades_in(gain)
    return step_of(marks) / max(sample.rows for sample in gain.samples) if marks else 0.0
