"""The rule: every policy clearly helps in every slice, or clearly passes the line of promotion."""

from collections.abc import Sequence
from typing import NamedTuple

from drift_explorer.evidence.decision import Decision
from drift_explorer.questions.recovery.figures import Standing
from drift_explorer.result import Caution, Estimate
from drift_explorer.stats.evidence import above, below


class Ruling(NamedTuple):
    """The decision on a whole log, which is that on the cell that does worst."""

    worst: Standing
    decision: Decision
    short: list[Standing]  # the cells that share its answer, unless they all pass


def ruling(
    standings: Sequence[Standing], line: float | None, warnings: Sequence[Caution] = ()
) -> Ruling:
    """The decision on promotion at `line`; without one, or at 0, on whether all policies help."""
    answers = []
    for standing in standings:
        bounds = _recovery_bounds(standing, line) if line else _gain_bounds(standing)
        answers.append((above(bounds, line or 0.0), standing, bounds))
    rank = {False: 0, None: 1, True: 2}
    answer, worst, bounds = min(answers, key=lambda entry: (rank[entry[0]], *rank_key(entry[1])))
    short = [standing for own, standing, _ in answers if own is answer and not own]
    return Ruling(worst, Decision(bounds, line or 0.0, warnings=warnings), short)


def rank_key(standing: Standing) -> tuple[float, float]:
    """What sorts cells from the worst to the best."""
    return standing.recovery.value or 0, standing.gain.value or 0


def _bounds_among_several(standing: Standing, metric: str) -> Estimate:
    """The bounds by which a cell is judged among several.

    All cells must pass, so a cell passes on its own interval. One failure is enough, so a cell
    fails only on the joint interval, which allows for picking the worst.
    """
    own = standing.cell.estimate(metric)
    joint = standing.cell.metrics.get(f"{metric}_joint", own)
    return Estimate(own.value, own.low, joint.high)


def _gain_bounds(standing: Standing) -> Estimate:
    return Estimate(0.0) if standing.is_idle else _bounds_among_several(standing, "gain")


def _recovery_bounds(standing: Standing, line: float) -> Estimate:
    """The bounds by which a cell's recovery is judged.

    Recovery has the sign of the gain, which is known even where the oracle's gain is not.
    """
    recovery, gain = _bounds_among_several(standing, "recovery"), _gain_bounds(standing)
    low, high = recovery.low, recovery.high
    if above(gain):
        low = max(low or 0.0, 0.0)
    elif line > 0 and low is not None:
        low = min(low, 0.0)
    if below(gain) and (high is None or high > 0):
        low, high = None, 0.0
    return Estimate(recovery.value, low, high)
