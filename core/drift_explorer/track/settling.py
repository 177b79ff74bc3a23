"""When to stop running pairs, and by which interval to judge them. Nothing here runs a command."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from drift_explorer.cautions import track as cautions
from drift_explorer.display.spelling import plural
from drift_explorer.ledger.entries import Score
from drift_explorer.result import Caution, Estimate, Result
from drift_explorer.stats.evidence import all_of

FEWEST_PAIRS = 4  # of one call. With fewer, the sequence has no ends
FEWEST_FOR_ITEMS = 8  # pairs, to see that the items and not the repeats keep a check open
FEWEST_COPIES = 10  # pairs, where nothing else shows the noise: rounded scores often tie
MOST_COPIES = 50  # pairs that all pass or all fail, where no number of them would settle it
STILL_NARROWING = 0.9  # of the width at half as many pairs. Noise of repeats alone gives 0.71
WATCHED_FOR_WIDTHS = 100  # any number with a finite interval, so that widths are of one level
LOOK_GROWTH = 1.05  # to judge after each of thousands of pairs would cost more than to run them

Ending = Literal[
    "counted",  # a number of pairs was asked for
    "settled",
    "doubt",  # one stands that no pair can settle
    "copies",  # every repeat gave the same scores
    "items",  # it takes more of those, and not more repeats
    "gave_up",
    "interrupted",
]


class Pair(NamedTuple):
    new: Score
    old: Score


class Evidence(NamedTuple):
    """What a judge is given. `watched` is its comparison's `pairs_watched`."""

    pairs: Sequence[Pair]
    watched: int = 0
    warnings: Sequence[Caution] = ()

    @property
    def new_runs(self) -> list[Score]:
        return [pair.new for pair in self.pairs]

    @property
    def old_runs(self) -> list[Score]:
        return [pair.old for pair in self.pairs]


Judge = Callable[[Evidence], Result]


class Stop(NamedTuple):
    evidence: Evidence  # the pairs of this call come first
    ending: Ending


def answer_of(result: Result) -> bool | None:
    """True if all required checks hold, False if one fails, and else None."""
    return all_of(check.held for check in result.checks if check.required)


def after_count(fresh: Sequence[Pair], earlier: Sequence[Pair], judge: Judge) -> Stop:
    """The evidence of a fixed number of pairs. Only a first try gets the ordinary interval."""
    return Stop(_watched_evidence(fresh, earlier, judge) if earlier else Evidence(fresh), "counted")


def until_settled(
    coming: Iterator[Pair], earlier: Sequence[Pair], judge: Judge, show: Callable[[Result], None]
) -> Stop:
    """The evidence once more pairs would not help, or `coming` has ended, or Ctrl+C was pressed."""
    fresh: list[Pair] = []
    ending: Ending = "gave_up"
    next_look = 0.0
    try:
        for pair in coming:
            fresh.append(pair)
            if len(fresh) < next_look:
                continue
            next_look = LOOK_GROWTH * len(fresh)
            evidence = _watched_evidence(fresh, earlier, judge)
            result = judge(evidence)
            show(result)
            if len(fresh) >= FEWEST_PAIRS and (reason := _reason_to_stop(evidence, result, judge)):
                ending = reason
                break
    except KeyboardInterrupt as interrupt:
        if interrupt.args or not fresh:  # it has the number of any signal but Ctrl+C's
            raise
        ending = "interrupted"
    pairs = [*fresh, *earlier]
    if ending in ("gave_up", "interrupted") and _are_idle_copies(pairs, judge):
        ending = "copies"
    if ending == "copies" or (ending == "items" and not earlier):
        # The repeats chose this moment, and the gain did not: it is one look, as at a fixed number.
        return Stop(Evidence(pairs), ending)
    return Stop(_watched_evidence(fresh, earlier, judge), ending)


def _watched_evidence(fresh: Sequence[Pair], earlier: Sequence[Pair], judge: Judge) -> Evidence:
    """All pairs under the sequence, with a doubt if the fresh ones alone say the opposite."""
    pairs = [*fresh, *earlier]
    evidence = Evidence(pairs, len(pairs))
    if not earlier:
        return evidence
    count = plural(len(earlier), "pair")
    answer = answer_of(judge(evidence))
    if answer is not None and answer_of(judge(Evidence(fresh))) is (not answer):
        return evidence._replace(warnings=[cautions.PAIRS_DISAGREE.to_caution(pairs=count)])
    return evidence._replace(warnings=[cautions.EARLIER_PAIRS.to_caution(pairs=count)])


def _reason_to_stop(evidence: Evidence, result: Result, judge: Judge) -> Ending | None:
    pairs = evidence.pairs
    if _are_idle_copies(pairs, judge):
        may_show_noise_yet = len(pairs) < FEWEST_COPIES and _width(pairs, judge) is None
        return None if may_show_noise_yet else "copies"
    if answer_of(result) is not None:
        return "settled"
    if any(warning.doubts and warning not in evidence.warnings for warning in result.warnings):
        return "doubt"
    if len(pairs) >= FEWEST_FOR_ITEMS and not _are_copies(pairs) and _width(pairs, judge) is None:
        return "doubt"  # as where one metric of several never changes, and so shows no noise
    if len(pairs) >= MOST_COPIES and _are_copies(pairs) and "runs_needed" not in result.summary:
        return "copies"
    lacks_items = "items_needed" in result.summary and "runs_needed" not in result.summary
    if lacks_items and len(pairs) >= FEWEST_FOR_ITEMS and not _is_narrowing(pairs, judge):
        return "items"
    return None


def _are_copies(pairs: Sequence[Pair]) -> bool:
    return len(pairs) > 1 and all(pair == pairs[0] for pair in pairs)


def _are_idle_copies(pairs: Sequence[Pair], judge: Judge) -> bool:
    """Whether all pairs are the same and add nothing. Runs that all pass do add something."""
    return _are_copies(pairs) and not _is_narrowing(pairs, judge)


def _is_narrowing(pairs: Sequence[Pair], judge: Judge) -> bool:
    """Whether the interval is clearly narrower than with half of the pairs."""
    half, whole = (_width(part, judge) for part in (pairs[: len(pairs) // 2], pairs))
    if half is None or whole is None:
        return whole is not None
    return half.row != whole.row or whole.size < STILL_NARROWING * half.size


class _Width(NamedTuple):
    size: float
    row: str  # of a card, whose rows have units of their own


def _width(pairs: Sequence[Pair], judge: Judge) -> _Width | None:
    """That of the interval which is furthest from settled, or None if it has no ends."""
    result = judge(Evidence(pairs, WATCHED_FOR_WIDTHS))
    gain = result.summary.get("checked_gain", Estimate())
    if gain.low is None or gain.high is None:
        return None
    return _Width(gain.high - gain.low, (result.input or {}).get("checked", {}).get("row", ""))


def is_worth_keeping(stop: Stop, judge: Judge) -> bool:
    """Whether a later try could come out otherwise by luck, and so must add to these pairs."""
    return not _are_idle_copies(stop.evidence.pairs, judge)
