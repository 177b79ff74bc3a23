"""The words for the score's level, and how they join the verdict and the checks on learning."""

import re
import shlex
from typing import Any

from msgspec.structs import replace

from drift_explorer.display.spelling import number, phrase, plural, scale_of
from drift_explorer.questions import ladder
from drift_explorer.questions.split.history import LevelMove, ScoreHistory
from drift_explorer.questions.split.keeping_up import UNSEEN_FALL, KeepingUp
from drift_explorer.questions.split.paces import Cause
from drift_explorer.result import Check, Estimate, Verdict
from drift_explorer.stats.evidence import all_of, negated
from drift_explorer.stats.partition import SHORTEST_LEVEL
from drift_explorer.stats.steps import FEWEST_ROUNDS

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_REVISION = re.compile(r"\w[\w./@^~+-]{0,99}", re.ASCII)
_ADVICE: dict[Cause, str] = {
    "world": "Look at what changed in the data {when}, and see whether retraining sooner helps.",
    "learning": "Look at what changed in the training or the release {when}.",
    "both": "Look at what changed in both the data and the training {when}.",
    "neither": "Score a plan from before the fall again today, to see whether the world has moved.",
    "evaluator": "Score a plan from before the fall with today's evaluator.",
    "unknown": "Score a plan from before the fall again today, to see whether the world has moved.",
}


def with_level(
    verdict: Verdict, checks: list[Check], level: KeepingUp, asks_learning: bool
) -> tuple[Verdict, list[Check]]:
    """The verdict and the checks on learning, with what the level adds.

    Unless the log or a flag `asks_learning`, --keep-up is the whole question.
    """
    learned = all_of(check.held for check in checks)
    if level.is_required and not asks_learning:
        checks, learned = [replace(check, required=False) for check in checks], True
    if level.is_required or level.decision.held is False:
        check = ladder.check("keeping_up", level.decision, _check_detail(level))
        checks = [*checks, replace(check, required=level.is_required)]
    verdict = _with_moves(verdict, level, learned is True)
    if level.is_required:
        verdict = _as_gate(verdict, level, learned, asks_learning)
    return verdict, checks


def _with_moves(verdict: Verdict, level: KeepingUp, has_learned: bool) -> Verdict:
    """The verdict, with the worst move if the level has fallen, and else with the last."""
    history, move = level.history, level.worst_move
    is_bare = not level.whole.terms.has_rescores
    if move is None:
        history = level.whole
        # A slope for the better is what the verdict on learning speaks of already.
        moves = [move for move in history.moves if move.is_step or is_bare]
        move = moves[-1] if moves else None
    if move is None:
        count = len(history.terms.rounds)
        if is_bare and history.levels:
            shown = f"No step or slope is clear in its {plural(count, 'round')}."
        elif is_bare and count < FEWEST_ROUNDS:
            shown = f"It takes {FEWEST_ROUNDS} rounds to tell a step or a slope from noise."
        else:
            return verdict
        if history.terms.totals["learning"].missing:  # then the series is all that there is to tell
            return replace(verdict, text=f"{shown} {verdict.text}")
        return replace(verdict, text=f"{verdict.text} {shown}") if history.levels else verdict
    move_phrase = _move_in_words(history, move, "most lasting" if level.worst_move else "last")
    if is_bare and verdict.code == "cannot_tell" and move.paces.cause == "unknown":
        advice = _track_command(history, move, level.metric.sign) or verdict.next
        text = f"It {move_phrase}; this log cannot say why.{_before_and_after(history, move)}"
        return Verdict(verdict.code, text, advice)
    text = f"{verdict.text} Its level {move_phrase}.{_cause_in_words(move)}"
    if level.decision.held is False and has_learned:
        when = _when_phrase(history.terms.rounds[move.stretch.start].label)
        return Verdict(verdict.code, text, _ADVICE[move.paces.cause].format(when=when))
    return replace(verdict, text=text)


def _as_gate(
    verdict: Verdict, level: KeepingUp, learned: bool | None, asks_learning: bool
) -> Verdict:
    """The verdict where the level is required to hold, so that it agrees with the exit code."""
    decision = level.decision
    if decision.held is False:
        return Verdict("worse", f"It is not keeping up. {verdict.text}", verdict.next)
    if learned is False or (decision.held and asks_learning):
        return verdict
    text = verdict.text
    if not asks_learning and not level.whole.moves:
        text = ""  # it would only say that learning is unknown
    if decision.held:
        text = f"It is keeping up: the log rules out {_limit_phrase(level)}. {text}"
        return Verdict("no_worse", text.rstrip(), verdict.next)
    doubt = decision.doubt
    reason = doubt.message if doubt else _why_unknown(level)
    text = f"This log cannot tell whether it is keeping up. {reason} {text}"
    return Verdict(
        "cannot_tell", text.rstrip(), doubt.remedy if doubt else _advice_to_settle(level)
    )


def _when_phrase(label: Any, is_sure: bool = True) -> str:
    about = "" if is_sure else "about "
    return f"on {about}{label}" if _DATE.match(str(label)) else f"at {about}round {label}"


def _unsigned_phrase(size: Estimate) -> str:
    """A size and its interval, without its sign."""
    return phrase(size if (size.value or 0) > 0 else negated(size), scale=scale_of([size.value]))


def _move_in_words(history: ScoreHistory, move: LevelMove, rank: str) -> str:
    """A move, as in "fell by 0.057 on 2026-10-08". `rank` says which of several it is."""
    rounds, rises = history.terms.rounds, move.direction > 0
    first, last = rounds[move.stretch.start].label, rounds[move.stretch.end - 1].label
    amount = _unsigned_phrase(move.size)
    if move.is_step:
        when = _when_phrase(first, move.earliest == move.latest)
        words = f"{'rose' if rises else 'fell'} by {amount} {when}"
        if not move.is_sudden:
            words += ", perhaps gradually"
    else:
        span = f"{first} to {last}" if _DATE.match(str(first)) else f"round {first} to {last}"
        words = f"slopes {'up' if rises else 'down'} by {amount} a round from {span}"
    if len(history.moves) > 1:
        words += f" (the {rank} of {len(history.moves):,} moves)"
    return words


def _before_and_after(history: ScoreHistory, move: LevelMove) -> str:
    """A sentence with the level on each side of a step. Empty for a slope."""
    if not (move.is_step and history.levels):
        return ""
    start, scale = move.stretch.start, scale_of([move.size.value])
    before, after = (
        number(float(history.levels.fitted[at]), scale=scale) for at in (start - 1, start)
    )
    return f" Its level went from {before} to {after}."


def _cause_in_words(move: LevelMove) -> str:
    cause, world, learning = move.paces
    scale = scale_of([world.value, learning.value])
    by_world, by_learning = (phrase(shift, "signed", scale) for shift in (world, learning))
    sentences: dict[Cause, str] = {
        "world": f" There the world's pace changed, by {by_world} a round.",
        "learning": f" There the learning's pace changed, by {by_learning} a round.",
        "both": f" There the world's pace changed by {by_world}, the learning's by {by_learning}.",
        "neither": " Neither the world's pace nor the learning's clearly changed that way.",
        "evaluator": " The evaluator changed there.",
        "unknown": "",
    }
    return sentences[cause]


def _track_command(history: ScoreHistory, move: LevelMove, sign: int) -> str | None:
    """How to score the versions on each side of a move in today's world."""
    rounds = history.terms.rounds
    if move.is_step:
        old, new = rounds[move.earliest - 1], rounds[move.latest]
    else:
        old, new = rounds[move.stretch.start], rounds[move.stretch.end - 1]
    flags = " --lower-is-better" if sign < 0 else ""
    if old.commit and old.commit == new.commit:
        return (
            f"Rounds {old.label} and {new.label} ran the same commit, so look at the data, the "
            "evaluator and the machine."
        )
    if not (old.commit and new.commit):
        return (
            f"Look at what changed between rounds {old.label} and {new.label}. If your system "
            "did, score both versions today: if they score alike, it was the world that moved."
        )
    if all(_REVISION.fullmatch(side.commit) for side in (old, new)):
        against = f"drift-explorer track --against {shlex.quote(old.commit)}{flags} -- COMMAND"
        return f"Score both sides today: git checkout {shlex.quote(new.commit)} && {against}"
    return (
        f"Check out the commit of round {new.label}, and score it beside that of round "
        f"{old.label}: drift-explorer track --against COMMIT{flags} -- COMMAND"
    )


def _word_for_fall(level: KeepingUp) -> str:
    return "fall" if level.metric.sign > 0 else "rise"


def _spell_amount(amount: float) -> str:
    return number(amount, scale=scale_of([amount]))


def _limit_phrase(level: KeepingUp) -> str:
    """What the check must rule out, as in "a fall of over 0.04 (5%)"."""
    if not level.limit:
        return f"any {_word_for_fall(level)}"
    percent = 100 * UNSEEN_FALL if level.metric.tolerance is None else level.metric.percent
    share = "" if percent is None else f" ({percent:g}%)"
    return f"a {_word_for_fall(level)} of over {_spell_amount(level.limit)}{share}"


def _why_unknown(level: KeepingUp) -> str:
    if level.change is None:
        rounds = "rounds"
        if any(today.new_ruler for today in level.whole.terms.later):
            rounds += " by today's evaluator"
        return f"It takes {FEWEST_ROUNDS} {rounds} to judge a level."
    if level.deepest is None:
        return "The scores repeat exactly, which shows no noise."
    if level.is_dropping:
        return "The newest scores are far worse than the level before them."
    deepest = _spell_amount(level.deepest)
    return f"It must rule out {_limit_phrase(level)}, and one of {deepest} is possible."


def _advice_to_settle(level: KeepingUp) -> str:
    if level.change is None:
        return "Log more rounds."
    if level.deepest is None:
        return "Give --noise, which is 0 if the score is exact."
    if level.is_dropping:
        return f"Score it again: it takes {SHORTEST_LEVEL} rounds to tell a step from a spike."
    return (
        "Judge the mean of more rounds with --last N, make the score less noisy, or give the "
        "--tolerance that matters to you."
    )


def _check_detail(level: KeepingUp) -> str:
    if level.change and level.has_fallen:
        change, since = level.logged_change, level.history.terms.rounds[level.change.since].label
        change_phrase = phrase(change, "signed", scale_of([change.value]))
        detail = (
            f"Today's level is clearly worse than it was {_when_phrase(since)}: {change_phrase}."
        )
        if level.metric.tolerance is not None:
            detail += f" The check must rule out {_limit_phrase(level)}."
    elif level.decision.clears(level.decision.bounds):
        detail = (
            f"The level's {_word_for_fall(level)} is at most {_spell_amount(level.deepest or 0)}; "
            f"the check must rule out {_limit_phrase(level)}."
        )
    else:
        detail = f"The level may not have held. {_why_unknown(level)}"
    if level.change and level.history is not level.whole:
        detail += (
            f" The evaluator has been the same since round {level.history.terms.rounds[0].label}."
        )
    return detail
