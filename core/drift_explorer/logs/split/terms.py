"""The split of a log's rounds, by the drift study's own arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drift_explorer.logs.split.readings import Mix, Round, total
from drift_explorer.result import Cell, Estimate
from drift_explorer.stats.split import split

MISSING = Mix(missing=True)


@dataclass(frozen=True)
class Terms:
    """`changes` has, by name, a term for each round from the second."""

    rounds: Sequence[Round]
    changes: dict[str, list[Mix]]

    @classmethod
    def of(cls, rounds: Sequence[Round]) -> "Terms":
        later = rounds[1:]
        scores = [Mix.of(each.score) for each in rounds]
        rescores = [Mix.of(each.rescore) for each in later]
        bridges = list(map(_bridge, rounds, later))
        terms = split(*(np.array(each, object) for each in (scores, rescores, bridges)))
        changes = {name: list(values) for name, values in terms._asdict().items()}
        changes["ruler"] = [
            MISSING if unbridged(each) else ruler
            for each, ruler in zip(later, terms.ruler, strict=True)
        ]
        changes["unattributed"] = [
            Mix() if each.rescore else naive for each, naive in zip(later, terms.naive, strict=True)
        ]
        changes["learning_reversed"] = [
            Mix.of(today.early) - before for today, before in zip(later, scores, strict=False)
        ]
        return cls(rounds, changes)

    def summed(self, name: str) -> Mix:
        """Over the rounds that have a re-score."""
        terms = [
            term
            for term, each in zip(self.changes[name], self.rounds[1:], strict=True)
            if each.rescore or name in ("naive", "unattributed")
        ]
        return total(terms) if terms else MISSING

    def cells(self) -> list[Cell]:
        return [
            Cell(
                {"round": each.label},
                1 if each.score.items is None else len(each.score.items),
                {name: terms[index].estimate() for name, terms in self.changes.items()}
                | {
                    name: Mix.of(getattr(each, name)).estimate()
                    for name in ("score", "rescore", "frozen")
                },
            )
            for index, each in enumerate(self.rounds[1:])
        ]

    def summary(self) -> dict[str, Estimate]:
        first, last = self.rounds[0], self.rounds[-1]
        names = ("naive", "environment", "learning", "ruler", "unattributed")
        found = {f"{name}_total": self.summed(name).estimate() for name in names}
        frozen = Mix.of(last.frozen or (last.rescore if len(self.rounds) == 2 else None))
        reverse = total(self.changes["learning_reversed"])
        both = total([reverse, *self.changes["learning"]]).estimate()
        optional = {
            "first_score": Mix.of(first.score).estimate(),
            "frozen_end": (frozen - Mix.of(first.frozen or first.score)).estimate(),
            "lasting_gain": (Mix.of(last.score) - frozen).estimate(),
            "learning_reversed": reverse.estimate(),
            "learning_average": Estimate(*(x and x / 2 for x in (both.value, both.low, both.high))),
        }
        return found | {name: each for name, each in optional.items() if each.value is not None}


def unbridged(today: Round) -> bool:
    return today.new_ruler and not (today.bridge or today.rejudged)


def _bridge(before: Round, today: Round) -> Mix:
    """Last round's plan today, as the old evaluator would have read it."""
    rescore = Mix.of(today.rescore)
    if not today.new_ruler or unbridged(today) or not today.rescore:
        return rescore
    if today.bridge:
        return Mix.of(today.bridge)
    return rescore - (Mix.of(today.rejudged) - Mix.of(before.score))
