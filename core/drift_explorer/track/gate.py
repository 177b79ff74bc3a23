"""What keeps a second try from passing: which plan today's is judged against, and what it lost."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from drift_explorer.cautions import track as cautions
from drift_explorer.display.spelling import phrase, scale_of
from drift_explorer.evidence.lead import lead
from drift_explorer.ledger.entries import LedgerEntry, identity
from drift_explorer.questions.split import measure as split
from drift_explorer.questions.split.rounds import RoundLog
from drift_explorer.questions.stated import metric_of
from drift_explorer.result import Result
from drift_explorer.track.scoring import request_for
from drift_explorer.track.settings import TrackSettings


def baseline_for(plan: Any, deployed: Sequence[LedgerEntry]) -> LedgerEntry:
    """The last round that passed, or that had no check and whose plan has not been checked since.

    `deployed` has the score of each round so far. The first is where everything starts.
    """
    checked = {identity(plan)}
    for entry in reversed(deployed[1:]):
        if entry.passed or (entry.passed is None and identity(entry.plan) not in checked):
            return entry
        checked.add(identity(entry.plan))
    return deployed[0]


def as_accepted(result: Result) -> Result:
    """The result, whose checks say what they found and no longer set the exit code."""
    checks = [replace(check, required=False) for check in result.checks]
    return replace(
        result, checks=checks, warnings=[cautions.ACCEPTED.to_caution(), *result.warnings]
    )


def with_loss_since_best(result: Result, log: RoundLog, settings: TrackSettings) -> Result:
    """The result, with what was lost since the best plan: losses that each pass can add up.

    Learning is summed, so the world plays no part.
    """
    metric, _ = metric_of(settings, log.metric)
    start = max((at for at, logged in enumerate(log.rounds) if not logged.rescore), default=0)
    rounds = log.rounds[start:]
    gains = [
        metric.sign * lead(logged.score, logged.rescore).quantity.value for logged in rounds[1:]
    ]
    levels = list(accumulate(gains, initial=0.0))
    best = max(range(len(levels)), key=lambda at: (levels[at], at))
    if best == len(rounds) - 1:
        return result
    request = request_for("split", settings, settings.ledger)
    loss = split.result_of(request, log._replace(rounds=rounds[best:])).summary["learning_total"]
    result = replace(result, summary=result.summary | {"since_best": loss})
    best_score = rounds[best + 1].rescore
    assert best_score
    allowed = metric.allowed_loss(best_score.value)
    if allowed is None or levels[best] - levels[-1] <= allowed or not result.passed:
        return result
    amount = phrase(loss, "signed", scale_of([loss.value]))
    if settings.metric:
        amount += f" in {log.metric.names[0]}"
    warning = cautions.LOSSES_ADD_UP.to_caution(
        plan=rounds[best].plan, round=rounds[best].label, loss=amount
    )
    return replace(result, warnings=[*result.warnings, warning])
