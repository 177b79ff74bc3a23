"""The verdict, the check and the warnings of `versus`, in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.display.spelling import few, number, phrase, plural, scale_of
from drift_explorer.questions.versus.contest import Contest
from drift_explorer.questions.versus.plans import Scored
from drift_explorer.result import Caution, Check, Verdict
from drift_explorer.sources.words import quoted

RUN_AGAIN = 3  # challengers, where nothing shows the noise
MOVED = {"item": 5, "group": 3}  # named each way


def _told(contest: Contest) -> str:
    """The winner's gain, with whatever the answer rests on."""
    read, line = contest.gain_as_read, contest.sign * contest.judged.line
    scale = scale_of([read.value])
    left = phrase(contest.best_gain, "signed", scale, line)
    start = f"{quoted(contest.winner)} is"
    against = f"against {quoted(contest.baseline)}"
    if contest.judged.left_out:
        against += " on shared items"
    if not contest.judged.selection:
        return f"{start} {left} {against}"
    return (
        f"{start} {number(read.value, 'signed', scale)} {against} as read, and {left} without the "
        f"luck of being the best of {len(contest.leads):,}"
    )


def verdict(contest: Contest, noise_advice: str | None = None) -> Verdict:
    """`noise_advice` is the next step where nothing shows the noise."""
    judged = contest.judged
    tolerant = judged.allowed_loss is not None
    if judged.held is None and tolerant and judged.got_worse:
        code, opening = "cannot_tell", "It is worse, but perhaps within the tolerance"
    elif judged.held is None and tolerant:
        code, opening = "cannot_tell", "This log cannot tell whether a loss is within the tolerance"
    elif judged.held is None:
        code, opening = "cannot_tell", "This log cannot tell"
    elif judged.held and judged.learned:
        code, opening = "better", "It is better"
    elif judged.held:
        code, opening = "no_worse", "No worse than allowed"
    elif tolerant:
        code, opening = "worse", "Worse than the tolerance allows"
    elif judged.got_worse:
        code, opening = "worse", "It is worse"
    elif judged.line:
        code, opening = "not_better", "Less gain than required"
    else:
        code, opening = "not_better", "No better"
    text = f"{opening}: {_told(contest)}."
    rivals = contest.like_the_winner
    if rivals and contest.gain_as_read.low is not None:
        text += f" {few(map(quoted, rivals), 3)} cannot be told from it."
    return Verdict(code, text, _next(contest, noise_advice))


def _next(contest: Contest, noise_advice: str | None) -> str | None:
    judged = contest.judged
    if contest.gain_as_read.low is None:
        best = [name for name in contest.ranking if name != contest.baseline][:RUN_AGAIN]
        names = few(map(quoted, [*best, contest.baseline]))
        return noise_advice or (
            f"Nothing shows how noisy a score is. Run {names} again a few times; "
            "or give --item, --sample-size or --noise (0 if scores are exact)."
        )
    if judged.held is not None:
        return None
    if judged.passes(judged.confirmed) is not None:
        return f"Read both plans on the {plural(judged.left_out, 'item')} that one of them lacks."
    if contest.needed is None:
        return "Four times the data would halve the interval. Or give the --tolerance that matters."
    noun, size = contest.needed
    both = f"{quoted(contest.winner)} and {quoted(contest.baseline)}"
    if noun == "repeats":
        return f"Average about {size:,} new readings each of {both}."
    now = min(each.size or 0 for each in judged.learning.mix.weights)
    return f"Read {both} on about {size:,} items, which is {size - now:,} more."


def check(contest: Contest) -> Check:
    judged = contest.judged
    side = "above" if contest.sign > 0 else "below"
    limit = f"{contest.sign * judged.line:zg}".replace("-", "−")
    name = "better" if judged.allowed_loss is None else "no_worse"
    return Check(name, True, judged.held, f"{_told(contest)}; it must be clearly {side} {limit}.")


def warnings(contest: Contest) -> Iterator[Caution]:
    if lacking := [name for name, each in contest.leads.items() if each.left_out]:
        message = f"{few(map(quoted, lacking))}: compared on the items shared with the baseline."
        yield Caution("items_differ", message)
    if unpaired := [name for name, each in contest.leads.items() if each.unpaired]:
        message = f"{few(map(quoted, unpaired))}: read on other items, and compared unpaired."
        yield Caution("items_differ", message)
    judged = contest.judged
    if judged.passes(judged.learning.as_read) and not judged.passes(judged.confirmed):
        message = "As read the winner would pass, but the best of so many often does by luck."
        yield Caution("winners_curse", message)


def moved(new: Scored, old: Scored) -> list[dict[str, Any]]:
    """The items and groups whose score changed most, each way."""
    found = []
    for kind, labels in new.labels.items():
        changes = _means(new, kind) - _means(old, kind)
        known = np.flatnonzero(~np.isnan(changes) & (changes != 0))
        known = known[np.argsort(-changes[known], kind="stable")]
        rose, fell = known[changes[known] > 0], known[changes[known] < 0]
        for place in [*rose[: MOVED[kind]].tolist(), *fell[-MOVED[kind] :].tolist()]:
            found.append(
                {"kind": kind, "name": labels.names[place], "change": float(changes[place])}
            )
    return found


def _means(rows: Scored, kind: str) -> Floats:
    codes, names = rows.labels[kind]
    known = (codes >= 0) & ~np.isnan(rows.scores)
    sums = np.bincount(codes[known], rows.scores[known], len(names))
    counts = np.bincount(codes[known], minlength=len(names))
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
