"""Policies in the closed loop. All face the same futures; each carries its own belief."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.studies.controller import network, protocol
from drift_explorer.studies.controller.actions import ACTIONS, BRANCH
from drift_explorer.studies.controller.decision import Branching, Policy, always, oracle
from drift_explorer.studies.controller.features import seen_in
from drift_explorer.studies.controller.roots import Futures, Sampler
from drift_explorer.studies.controller.settings import FRESH_SIZE, SampleSize
from drift_explorer.studies.controller.world import HAZARD_FAMILIES

SIZES = {"known": SampleSize(94, 128), "hazard": SampleSize(50, 68)}
FUTURES, LOCKING_FUTURES = 4, 2
MODE, KEPT = 0.05, 0.2
_NEVER_DRAWN = np.random.default_rng(0)

Move = protocol.Transition[Branching]


@dataclass(frozen=True)
class Boat(protocol.OnlineWorld[Branching]):
    """Its states bring their futures along, since the exact belief is too dear to filter twice."""

    fixed_action: int = BRANCH

    def step(
        self, states: Branching, actions: Integers, rng: np.random.Generator
    ) -> tuple[Branching, Floats]:
        belief, costs = states.take(actions)
        return states.followed_by(belief), costs

    def fixed(self, states: Branching) -> Integers:
        return always(self.fixed_action)(states)

    def oracle(self, states: Branching) -> Integers:
        return oracle(states)


@dataclass(frozen=True)
class Rollouts:
    sampler: Sampler
    futures: Futures

    @classmethod
    def draw(cls, sampler: Sampler, stage: str, schedule: str) -> "Rollouts":
        """Fresh roots and futures, from streams that only this stage and schedule use."""
        name, world, settings = f"{stage} {schedule}", sampler.world, sampler.settings
        if schedule == "hazard":
            world = world._replace(families=HAZARD_FAMILIES, hazard=True)
        size, futures = SIZES[schedule], FUTURES
        if stage == "locking":
            futures = LOCKING_FUTURES
        elif stage == "fresh-online":
            sampler, size, futures = sampler.for_large_samples, FRESH_SIZE, 1
        roots = sampler.roots(name, world, [size], settings.start_behaviour)
        return cls(sampler, sampler.futures(name, world, roots, futures, settings.horizon))

    @cached_property
    def _starts(self) -> Branching:
        """The states where every policy starts, so that their costs are worked out once."""
        return self.sampler.decision(self.futures.belief, *self.futures.moments)

    @property
    def _horizon(self) -> int:
        return len(self.futures.moments)

    def moves(self, policy: Policy) -> Iterator[Move]:
        return protocol.drive(Boat(), self._starts, policy, self._horizon, _no_luck)

    def total_costs(self, policy: Policy) -> Floats:
        """The policy's cost, summed up to each horizon: (steps, states)."""
        return protocol.closed_loop(Boat(), self._starts, policy, self._horizon, _no_luck)

    def baselines(self, locked: list[int]) -> dict[str, Floats]:
        """What recovery is measured between. `locked` is the fixed action for each horizon."""
        oracle_cost = self.total_costs(oracle)
        costs = {action: self.total_costs(always(action)) for action in set(locked)}
        fixed_cost = np.stack([costs[action][step] for step, action in enumerate(locked)])
        return {"fixed_cost": fixed_cost, "oracle_cost": oracle_cost}

    def loop_cut(self, policy: Policy, fixed_action: int) -> Floats:
        """Each step's costs while `branch` carries the belief: (3, steps, states)."""
        boat, carrier = Boat(fixed_action), always(BRANCH)
        return protocol.loop_cut(boat, self._starts, policy, carrier, self._horizon, _no_luck)


def _no_luck(step: int) -> np.random.Generator:
    return _NEVER_DRAWN


def controller(parameters: Floats) -> Policy:
    return lambda decision: network.choose(parameters, seen_in(decision))


def locked_actions(sampler: Sampler, schedule: str) -> list[int]:
    """The best fixed action for each horizon, on a draw that judges nothing."""
    draw = Rollouts.draw(sampler, "locking", schedule)
    costs = [draw.total_costs(always(action)) for action in range(len(ACTIONS))]
    return [int(action) for action in np.sum(costs, axis=2).argmin(axis=0)]


def diagnostics(move: Move) -> dict[str, Floats]:
    """How one step went, in each state."""
    decision, grid = move.before, move.before.grid
    exact, kept = grid.basins(decision.moment.exact), grid.basins(grid.masses(move.after.belief))
    cost = decision.costs[np.arange(len(move.actions)), move.actions]
    agrees = move.actions == decision.costs.argmin(axis=1)
    dropped = (exact >= MODE) & (kept < KEPT * exact)
    return {
        "agreement": agrees.astype(float),
        "regret": cost - decision.costs.min(axis=1),
        "mode_drop": dropped.any(axis=1).astype(float),
        "basin_error": np.abs(exact - kept).sum(axis=1, dtype=float) / 2,
    }
