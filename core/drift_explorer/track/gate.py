"""What keeps a second try from passing: which plan today's is judged against, and what it lost."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from drift_explorer.display.spelling import number, phrase, scale_of
from drift_explorer.evidence.contrast import lead
from drift_explorer.evidence.readings import RoundLog
from drift_explorer.ledger.entries import LedgerEntry, identity
from drift_explorer.questions.split import measure as split
from drift_explorer.result import Caution, Result, Verdict
from drift_explorer.stats.evidence import all_of
from drift_explorer.track.scoring import request_for
from drift_explorer.track.settings import TrackSettings


def has_passed(result: Result) -> bool:
    return all_of(check.held for check in result.checks if check.required) is True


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


def with_nothing_compared(result: Result, name: str) -> Result:
    """A name that was set against itself: what it stands for may have changed unseen."""
    cause = f"Nothing was compared: today's plan and the last are both called {name!r}."
    advice = (
        "Give each version a name of its own, or give --plan its file, of which a copy is kept."
    )
    checks = [replace(check, held=None, detail=cause) for check in result.checks]
    change = result.cells[-1].estimate("naive").value
    text = f"{cause} The score moved {number(change, 'signed', scale_of([change]))}."
    return replace(result, verdict=Verdict("cannot_tell", text, advice), checks=checks)


def as_accepted(result: Result) -> Result:
    """The checks say what they found, and no longer set the exit code."""
    message = "Today's plan is accepted, whatever the check says. The next is judged against it."
    checks = [replace(check, required=False) for check in result.checks]
    return replace(result, checks=checks, warnings=[Caution("accepted", message), *result.warnings])


def with_loss_since_best(result: Result, log: RoundLog, settings: TrackSettings) -> Result:
    """Losses that each pass can add up. Learning is summed, so the world plays no part."""
    sign = -1 if settings.lower_is_better or settings.time else 1
    start = max((at for at, each in enumerate(log.rounds) if not each.rescore), default=0)
    rounds = log.rounds[start:]
    gains = [sign * lead(each.score, each.rescore).mix.value for each in rounds[1:]]
    levels = list(accumulate(gains, initial=0.0))
    best = max(range(len(levels)), key=lambda at: (levels[at], at))
    if best == len(rounds) - 1:
        return result
    request = request_for("split", settings, settings.ledger)
    loss = split.judged(request, log._replace(rounds=rounds[best:])).summary["learning_total"]
    result = replace(result, summary=result.summary | {"since_best": loss})
    best_score = rounds[best + 1].rescore
    assert best_score
    allowed = settings.allowed_loss(best_score.value)
    if allowed is None or levels[best] - levels[-1] <= allowed or not has_passed(result):
        return result
    message = (
        f"The losses add up: since the best plan, {rounds[best].plan} in round "
        f"{rounds[best].label}, they come to {phrase(loss, 'signed', scale_of([loss.value]))}. "
        "That is beyond the tolerance."
    )
    return replace(result, warnings=[*result.warnings, Caution("losses_add_up", message)])
