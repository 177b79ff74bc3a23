"""The split of a log's rounds, by the drift study's own arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drift_explorer.evidence.lead import Lead, lead
from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.quantity import MISSING, Quantity, total
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.split.rounds import LoggedRound
from drift_explorer.result import Cell
from drift_explorer.stats.sequence import watched_tail
from drift_explorer.stats.split import split_change


@dataclass(frozen=True)
class Terms:
    """The terms into which each round's change splits.

    `changes` has, by name, a term for each round from the second. So has `leads`.
    """

    rounds: Sequence[LoggedRound]
    changes: dict[str, list[Quantity]]
    leads: list[Lead]  # of the new plan over the previous one: its learning
    from_start: bool = True  # it begins with the log's first round

    @classmethod
    def of(cls, rounds: Sequence[LoggedRound]) -> "Terms":
        later = rounds[1:]
        scores = [Quantity.of(today.score) for today in rounds]
        rescores = [Quantity.of(today.rescore) for today in later]
        bridges = list(map(_bridge, rounds, later))
        terms = split_change(*(np.array(column, object) for column in (scores, rescores, bridges)))
        leads = [lead(today.score, today.rescore) for today in later]
        changes = {name: list(values) for name, values in terms._asdict().items()}
        changes["learning"] = [over_previous.quantity for over_previous in leads]
        changes["ruler"] = [
            MISSING if is_unbridged(today) else ruler
            for today, ruler in zip(later, terms.ruler, strict=True)
        ]
        changes["unattributed"] = list(map(_unattributed, terms.naive, terms.learning, leads))
        changes["learning_reversed"] = [
            lead(today.early, before.score).quantity
            for today, before in zip(later, rounds, strict=False)
        ]
        return cls(rounds, changes, leads)

    def last(self, count: int | None) -> "Terms":
        """Only the last so many changes."""
        if count is None or count >= len(self.leads):
            return self
        changes = {name: terms[-count:] for name, terms in self.changes.items()}
        return Terms(self.rounds[-count - 1 :], changes, self.leads[-count:], from_start=False)

    @property
    def later(self) -> Sequence[LoggedRound]:
        return self.rounds[1:]

    @property
    def has_rescores(self) -> bool:
        """Whether an old plan was ever scored beside a new one. To keep a plan is not that."""
        return any(today.rescore and today.rescore is not today.score for today in self.later)

    @cached_property
    def totals(self) -> dict[str, Quantity]:
        """Each term's sum, by name.

        The world, the learning and the evaluator count only in the rounds that have a re-score.
        """
        totals = {}
        for name, terms in self.changes.items():
            if name in ("environment", "learning", "ruler"):
                terms = [
                    term for term, today in zip(terms, self.later, strict=True) if today.rescore
                ]
            totals[name] = total(terms) if terms else MISSING
        return totals

    @property
    def outside_change(self) -> Quantity:
        """What the world and the evaluator did."""
        totals = self.totals
        return totals["naive"] - totals["learning"] - totals["unattributed"]

    @cached_property
    def lasting_gain(self) -> Quantity:
        last = self.rounds[-1]
        return lead(last.score, last.frozen or self._rescore_of_first).quantity

    @property
    def frozen_end(self) -> Quantity:
        first, last = self.rounds[0], self.rounds[-1]
        return Quantity.of(last.frozen or self._rescore_of_first) - Quantity.of(
            first.frozen or first.score
        )

    @property
    def _rescore_of_first(self) -> Reading | None:
        return self.rounds[-1].rescore if self.from_start and len(self.rounds) == 2 else None

    def cells(self, pairs_watched: int = 0) -> list[Cell]:
        """A cell for each change. `pairs_watched` is of the last."""
        cells = []
        for index, today in enumerate(self.later):
            quantities = {name: terms[index] for name, terms in self.changes.items()}
            quantities |= {
                name: Quantity.of(getattr(today, name)) for name in ("score", "rescore", "frozen")
            }
            metrics = {name: estimate_of(quantity) for name, quantity in quantities.items()}
            if pairs_watched and index == len(self.later) - 1:
                tail = watched_tail(pairs_watched)
                metrics["learning"] = estimate_of(quantities["learning"], tail=tail)
            cells.append(Cell({"round": today.label}, today.score.size or 1, metrics))
        return cells


def is_unbridged(today: LoggedRound) -> bool:
    """Whether the evaluator changed in this round, with no reading that links the two."""
    return today.new_ruler and not (today.bridge or today.rejudged)


def _bridge(before: LoggedRound, today: LoggedRound) -> Quantity:
    """Last round's plan today, as the old evaluator would have read it."""
    rescore = Quantity.of(today.rescore)
    if not today.new_ruler or is_unbridged(today) or not today.rescore:
        return rescore
    if today.bridge:
        return Quantity.of(today.bridge)
    return rescore - (Quantity.of(today.rejudged) - Quantity.of(before.score))


def _unattributed(naive: Quantity, as_read: Quantity, paired: Lead) -> Quantity:
    """A change with no re-score, or what items that only one plan was read on did to it."""
    if as_read.missing:
        return naive
    return as_read - paired.quantity if paired.left_out else Quantity()
