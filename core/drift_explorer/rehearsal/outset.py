"""All that a rehearsal takes from a log."""

from typing import Any, NamedTuple

import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.questions.audit.prospects import Prospects, Yield, mean_yield
from drift_explorer.result import Caution, Estimate

MOST_UNITS = 10_000
MOST_SHOWN = 200


class ShownUnit(NamedTuple):
    """A unit that has figures of its own in the Result."""

    label: str
    kind: int
    unit: int


class Outset(NamedTuple):
    kinds: list[Prospects]  # one, unless --by makes several
    shown: list[ShownUnit]
    summary: dict[str, Estimate]
    warnings: list[Caution]
    account: dict[str, Any]

    @classmethod
    def of(
        cls, kinds: list[Prospects], warnings: list[Caution], account: dict[str, Any]
    ) -> "Outset":
        """Raises InputError if there is nothing to rehearse, or too much."""
        units = sum(len(kind.names) for kind in kinds)
        if all(len(kind.names) < 2 for kind in kinds):
            message = "A rehearsal takes two open units or more. List the others in a --roster."
            raise InputError(message, "roster")
        if units > MOST_UNITS:
            raise InputError(
                f"The log has {units:,} open units, and a rehearsal takes up to {MOST_UNITS:,}. "
                "Keep a part with --where, or name a coarser --unit.",
                "unit",
            )
        if not any(kind.posterior.found.any() for kind in kinds):
            message = "No visit found anything, so there is no gain to measure. Check --found."
            raise InputError(message, "found")
        shown = _most_visited(kinds)
        return cls(kinds, shown, _summary(kinds, shown), warnings, account)

    @property
    def units(self) -> int:
        return sum(len(kind.names) for kind in self.kinds)

    @property
    def counts(self) -> bool:
        return any(kind.counts for kind in self.kinds)


def _summary(kinds: list[Prospects], shown: list[ShownUnit]) -> dict[str, Estimate]:
    """Today's yield, and what the log says of each shown unit's rate."""
    visits = np.array([kind.usual_visits for kind in kinds])
    now = mean_yield([kind.yield_now for kind in kinds], visits)
    summary = {"yield_now": now.estimate(kinds[0].counts)}
    for label, kind, unit in shown:
        whole = kinds[kind].posterior
        alone = whole._replace(found=whole.found[[unit]], visits=whole.visits[[unit]])
        summary[f"rate_of_{label}"] = Yield(*alone.weighted_sum(np.ones(1))).estimate(whole.counts)
    return summary


def _most_visited(kinds: list[Prospects]) -> list[ShownUnit]:
    """The units with the largest shares, today or under Thompson sampling."""
    ranked = []
    for place, kind in enumerate(kinds):
        shares = np.maximum(kind.recent, kind.planned_shares("find", floor=0, visits=1))
        for unit, name in enumerate(kind.names):
            label = name if kind.kind is None else f"{kind.kind} / {name}"
            ranked.append((shares[unit] * kind.usual_visits, ShownUnit(label, place, unit)))
    ranked.sort(key=lambda entry: -entry[0])
    return sorted((shown for _, shown in ranked[:MOST_SHOWN]), key=lambda shown: shown.kind)
