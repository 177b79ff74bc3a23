"""Policies in the closed loop. All face the same futures; each carries its own belief."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.studies.controller import network
from drift_explorer.studies.controller.actions import ACTIONS, BRANCH
from drift_explorer.studies.controller.decision import Decision, Policy, always
from drift_explorer.studies.controller.features import seen_in
from drift_explorer.studies.controller.roots import Futures, Sampler
from drift_explorer.studies.controller.settings import Size
from drift_explorer.studies.controller.world import HAZARD_FAMILIES

SIZES = {"known": Size(94, 128), "hazard": Size(50, 68)}
FUTURES, LOCKING_FUTURES = 4, 2
MODE, KEPT = 0.05, 0.2


class Move(NamedTuple):
    decision: Decision
    actions: Integers
    belief: Floats
    cost: Floats


def draw(sampler: Sampler, stage: str, schedule: str, futures: int = FUTURES) -> Futures:
    """Fresh roots and futures, from streams that only this stage and schedule use."""
    name, world, settings = f"{stage} {schedule}", sampler.world, sampler.settings
    if schedule == "hazard":
        world = world._replace(families=HAZARD_FAMILIES, hazard=True)
    roots = sampler.roots(name, world, [SIZES[schedule]], settings.start_behaviour)
    return sampler.futures(name, world, roots, futures, settings.horizon)


def controller(parameters: Floats) -> Policy:
    return lambda decision: network.choose(parameters, seen_in(decision))


def moves(sampler: Sampler, futures: Futures, policy: Policy) -> Iterator[Move]:
    belief = futures.belief
    for moment in futures.moments:
        decision = sampler.decision(belief, moment)
        actions = policy(decision)
        belief, cost = decision.take(actions)
        yield Move(decision, actions, belief, cost)


def total_costs(sampler: Sampler, futures: Futures, policy: Policy) -> Floats:
    """Summed up to each horizon: (steps, states)."""
    return np.cumsum([move.cost for move in moves(sampler, futures, policy)], axis=0)


def locked_actions(sampler: Sampler, schedule: str) -> list[int]:
    """The best fixed action for each horizon, on a draw that judges nothing."""
    futures = draw(sampler, "locking", schedule, LOCKING_FUTURES)
    costs = [total_costs(sampler, futures, always(action)) for action in range(len(ACTIONS))]
    return [int(action) for action in np.sum(costs, axis=2).argmin(axis=0)]


def fixed_costs(sampler: Sampler, futures: Futures, locked: list[int]) -> Floats:
    costs = {action: total_costs(sampler, futures, always(action)) for action in set(locked)}
    return np.stack([costs[action][step] for step, action in enumerate(locked)])


def diagnosed(move: Move) -> dict[str, Floats]:
    """How one step went, in each state."""
    decision, grid = move.decision, move.decision.grid
    exact, kept = grid.basins(decision.moment.exact), grid.basins(grid.masses(move.belief))
    return {
        "agreement": 1.0 * (move.actions == decision.costs.argmin(axis=1)),
        "regret": _regret(decision, move.actions),
        "mode_drop": 1.0 * ((exact >= MODE) & (kept < KEPT * exact)).any(axis=1),
        "basin_error": np.abs(exact - kept).sum(axis=1) / 2,
    }


def loop_cut_regret(sampler: Sampler, futures: Futures, policy: Policy) -> Floats:
    """The policy's regret where `branch` carries the belief: (steps, states)."""
    regrets = []

    def advised(decision: Decision) -> Integers:
        regrets.append(_regret(decision, policy(decision)))
        return always(BRANCH)(decision)

    total_costs(sampler, futures, advised)
    return np.stack(regrets)


def _regret(decision: Decision, actions: Integers) -> Floats:
    regret: Floats = decision.costs[np.arange(len(actions)), actions] - decision.costs.min(axis=1)
    return regret
