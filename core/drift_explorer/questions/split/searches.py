"""Whether a ledger's official readings only repeat those by which their plans were chosen."""

import math
from collections import Counter, defaultdict

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.ledger.entries import LedgerEntry, identity, items

BEYOND_LUCK = 3  # standard errors
SAME_NUMBER = 1e-3  # of the gain


class Searches:
    """The readings of each round's search. Once it has its plan, only those of that plan."""

    def __init__(self) -> None:
        self.tried = Counter[int]()
        self._held: dict[int, list[LedgerEntry]] = defaultdict(list)

    def add(self, search: LedgerEntry, score: LedgerEntry | None) -> None:
        self.tried[search.round] += 1
        self._held[search.round].append(search)
        if score:
            self.close(score)

    def close(self, score: LedgerEntry) -> None:
        """Let go of the round's readings of plans other than the one that was chosen."""
        plan = identity(score.plan)
        held = self._held[score.round]
        self._held[score.round] = [search for search in held if identity(search.plan) == plan]

    def repeats_by_round(self, finished: list[dict[str, LedgerEntry]]) -> list[bool]:
        """Whether each round's score repeats a reading of its search.

        A round is given as its readings, by their role.
        """
        repeats = []
        for by_role in finished:
            held = self._held[by_role["score"].round]
            repeats.append(any(_score_repeats(search, by_role) for search in held))
        searched = sum(1 for by_role in finished if self.tried[by_role["score"].round])
        # One number can repeat by chance, and so can items that all pass, but not in most rounds.
        usual = 2 * repeats.count(True) > searched
        return [
            repeated and (usual or _items_differ(by_role["score"]))
            for repeated, by_role in zip(repeats, finished, strict=True)
        ]


def _items_differ(entry: LedgerEntry) -> bool:
    return len(set(items(entry.score).values())) > 1


def _score_repeats(search: LedgerEntry, by_role: dict[str, LedgerEntry]) -> bool:
    """Whether the round's score repeats this reading of the search.

    A judge may waver, so it is enough that the two agree far better than score and re-score do.
    """
    score, rescore = by_role["score"], by_role.get("rescore")
    if search.score == score.score:
        return True
    if rescore is None:
        return False
    own, searched, other = (items(entry.score) for entry in (score, search, rescore))
    shared = [name for name in own if name in searched and name in other]
    if len(shared) < 2:
        return abs(search.mean - score.mean) < SAME_NUMBER * abs(score.mean - rescore.mean)
    to_search = np.array([own[name] - searched[name] for name in shared])
    to_other = np.array([own[name] - other[name] for name in shared])
    return _clearly_smaller(to_search, to_other)


def _clearly_smaller(near: Floats, far: Floats) -> bool:
    """Whether `near` clearly varies less than `far`.

    If all three readings were fresh, the log of that ratio would have a variance of 3 / n.
    """
    moved = np.count_nonzero((near != 0) | (far != 0))
    if moved < 2:
        return False
    return bool(near.var() < far.var() * math.exp(-BEYOND_LUCK * math.sqrt(3 / (moved - 1))))
