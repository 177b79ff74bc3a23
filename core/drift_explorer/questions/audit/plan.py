"""Where the next visits should go, and what they would find."""

import math
import zlib
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.engine.streams import random_stream
from drift_explorer.questions.audit.basis import Basis, basis_of, prospects_of
from drift_explorer.questions.audit.prospects import Prospects, Yield, visits_by_kind
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.units import Units
from drift_explorer.stats import allocation
from drift_explorer.stats.quantiles import Z

WORTH_A_CHANGE = 0.01  # of today's yield


class Price(NamedTuple):
    """A plan's yield beside today's."""

    now: Yield
    planned: Yield
    is_better: bool
    only_explores_less: bool  # it clearly finds more, but no more at today's floor


class Plan(NamedTuple):
    """Where the next visits should go. Arrays are (units,)."""

    basis: Basis
    recent: Floats  # the shares of today's allocation
    chances: Floats  # that one planned visit goes to each unit
    visits: Integers
    price: Price | None = None  # None if no open unit has an outcome


def plans_by_kind(kinds: list[Units], settings: AuditSettings) -> list[Plan]:
    """A plan for each kind of case, with its price."""
    bases = [basis_of(units) for units in kinds]
    prospects = [prospects_of(units, basis) for units, basis in zip(kinds, bases, strict=True)]
    with_open_units = [kind for kind in prospects if kind]
    totals = iter(visits_by_kind(with_open_units, settings.next_visits) if with_open_units else ())
    planned = []
    for units, basis, of_kind in zip(kinds, bases, prospects, strict=True):
        plan = (
            plan_of(units, basis, of_kind, next(totals), settings)
            if of_kind
            else _no_plan(units, basis)
        )
        if of_kind and of_kind.posterior.visits.any():
            price = _price(of_kind, plan.chances[units.plannable], int(plan.visits.sum()), settings)
            plan = plan._replace(price=price)
        planned.append(plan)
    return planned


def _no_plan(units: Units, basis: Basis) -> Plan:
    nothing = np.zeros(len(units.names))
    return Plan(basis, nothing, nothing, nothing.astype(int))


def plan_of(
    units: Units, basis: Basis, prospects: Prospects, total: int, settings: AuditSettings
) -> Plan:
    """The plan for `total` visits to one kind of case."""
    planned = prospects.planned_shares(settings.goal, settings.floor, total)
    recent, chances = np.zeros((2, len(units.names)))
    recent[units.plannable], chances[units.plannable] = prospects.recent, planned
    # The same log gives the same plan, and a longer one another.
    digest = zlib.crc32(np.array([units.visits, units.found], "<f8").round(6).tobytes())
    visits = allocation.draw_visits(chances, total, random_stream(settings.seed, "plan", digest))
    return Plan(basis, recent, chances, visits)


def _price(prospects: Prospects, planned: Floats, total: int, settings: AuditSettings) -> Price:
    now = prospects.yield_now

    def clearly_gains(shares: Floats) -> bool:
        gain = prospects.gain_of(shares)
        return gain.mean - Z * math.sqrt(gain.variance) > WORTH_A_CHANGE * now.mean

    finds_more = is_better = clearly_gains(planned)
    # To keep all units from starving is a choice, and no fault that a lower floor would mend.
    floor_now = min(allocation.STARVED, float((prospects.recent / prospects.fair).min()))
    if finds_more and settings.floor is None and floor_now > (planned / prospects.fair).min():
        is_better = clearly_gains(prospects.planned_shares(settings.goal, floor_now, total))
    return Price(now, prospects.yield_of(planned), is_better, finds_more and not is_better)
