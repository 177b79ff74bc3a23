"""One step of a batch of states: what can be done, what it costs, and who chooses."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers, take_rows
from drift_explorer.studies.controller import mixture
from drift_explorer.studies.controller.actions import ACTIONS, BRANCH, GAUSSIAN, WORK, outcomes
from drift_explorer.studies.controller.reference import BeliefGrid
from drift_explorer.studies.controller.world import LINEAR, Dynamics


class Moment(NamedTuple):
    """What happened in a step. No policy can change it, so all share it."""

    step: Dynamics
    observed: Floats
    exact: Floats  # (states, points), with this observation taken in
    entropy: Floats


class Branching:
    """The boat's states: a belief, and the moments that lie ahead of it."""

    def __init__(self, grid: BeliefGrid, work_price: float, belief: Floats, *ahead: Moment) -> None:
        self.grid, self.belief, self._work_price, self._ahead = grid, belief, work_price, ahead

    @property
    def moment(self) -> Moment:
        return self._ahead[0]

    def followed_by(self, belief: Floats) -> "Branching":
        """The states of the next step, which start from this belief."""
        return Branching(self.grid, self._work_price, belief, *self._ahead[1:])

    @cached_property
    def predicted(self) -> Floats:
        step = self.moment.step
        return mixture.predicted(self.belief, step.persistence, step.process_noise)

    @cached_property
    def beliefs(self) -> Floats:
        """The belief after each action: (actions, states, 3, slots)."""
        every = list(range(len(ACTIONS)))
        step, observed = self.moment.step, self.moment.observed
        return np.stack(outcomes(every, self.predicted, step, observed, self.grid.precision))

    @cached_property
    def costs(self) -> Floats:
        """J of each action: (states, actions)."""
        costs = [self._cost(belief, action) for action, belief in enumerate(self.beliefs)]
        return np.stack(costs, axis=1)

    def belief_after(self, actions: Integers) -> Floats:
        if "beliefs" in vars(self):  # already cached; else only the chosen actions are worked out
            chosen: Floats = self.beliefs[actions, np.arange(len(actions))]
            return chosen
        belief = np.empty_like(self.predicted)
        for action in np.unique(actions).tolist():
            rows = actions == action
            step, observed = take_rows(self.moment.step, rows), self.moment.observed[rows]
            (belief[rows],) = outcomes(
                [action], self.predicted[rows], step, observed, self.grid.precision
            )
        return belief

    def take(self, actions: Integers) -> tuple[Floats, Floats]:
        """The belief and the cost of one action in each state."""
        belief = self.belief_after(actions)
        if "costs" in vars(self):  # already cached
            return belief, self.costs[np.arange(len(actions)), actions]
        return belief, self._cost(belief, actions)

    def _cost(self, belief: Floats, actions: Integers | int) -> Floats:
        divergence = self.grid.cross_entropy(self.moment.exact, belief) - self.moment.entropy
        cost: Floats = divergence + self._work_price * WORK[actions]
        return cost


Policy = Callable[[Branching], Integers]


def oracle(decision: Branching) -> Integers:
    return np.asarray(decision.costs.argmin(axis=1))


def always(action: int) -> Policy:
    return lambda decision: np.full(len(decision.predicted), action)


def simple_rule(decision: Branching) -> Integers:
    """Branch where the observation bends much across the belief; else one Gaussian."""
    step = decision.moment.step
    _, variance = mixture.moments(decision.predicted)
    bend = np.abs(step.gain) * step.frequency**2 * variance * (step.shape != LINEAR)
    return np.where(bend > 1, BRANCH, GAUSSIAN)


def behaviour(name: str, random: np.random.Generator) -> Policy:
    if name == "random":
        return lambda decision: random.integers(len(ACTIONS), size=len(decision.predicted))
    if name == "oracle":
        return oracle
    if name == "rule":
        return simple_rule
    return always(ACTIONS.index(name))
