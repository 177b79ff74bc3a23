"""What a world must offer, and the two ways to run a policy in it: loop closed and loop cut."""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from drift_explorer.arrays import Array, Floats

S = TypeVar("S")  # the states of a batch of episodes
# Gives a step's generator, afresh at each call, so that all policies face the same numbers.
Luck = Callable[[int], np.random.Generator]


class OnlineWorld(Protocol[S]):
    """A world on batches of episodes. Actions and costs have a row for each episode."""

    def step(self, states: S, actions: Array, rng: np.random.Generator) -> tuple[S, Floats]:
        """The next states, and what the step cost."""

    def fixed(self, states: S) -> Array:
        """The actions of the simple policy, which stands for 0% recovery."""

    def oracle(self, states: S) -> Array:
        """The actions of the best policy, which stands for 100%."""


class Transition(NamedTuple, Generic[S]):
    before: S
    actions: Array
    after: S
    costs: Floats


def drive(
    world: OnlineWorld[S], states: S, policy: Callable[[S], Array], horizon: int, luck: Luck
) -> Iterator[Transition[S]]:
    """Each step of a closed loop, in which the policy's choices make its next states."""
    for step in range(horizon):
        actions = policy(states)
        after, costs = world.step(states, actions, luck(step))
        yield Transition(states, actions, after, costs)
        states = after


def closed_loop(
    world: OnlineWorld[S], states: S, policy: Callable[[S], Array], horizon: int, luck: Luck
) -> Floats:
    """The policy's cost, summed up to each step: (steps, episodes)."""
    return np.cumsum([move.costs for move in drive(world, states, policy, horizon, luck)], axis=0)


def drive_cut(
    world: OnlineWorld[S],
    states: S,
    policy: Callable[[S], Array],
    carrier: Callable[[S], Array],
    horizon: int,
    luck: Luck,
) -> Iterator[list[Transition[S]]]:
    """Each step where `carrier` makes the states, so that no choice reaches the next.

    A step has the moves of the policy, the fixed policy and the oracle.
    """
    for step in range(horizon):
        choices = [choose(states) for choose in (policy, world.fixed, world.oracle)]
        yield [
            Transition(states, actions, *world.step(states, actions, luck(step)))
            for actions in choices
        ]
        states, _ = world.step(states, carrier(states), luck(step))


def loop_cut(
    world: OnlineWorld[S],
    states: S,
    policy: Callable[[S], Array],
    carrier: Callable[[S], Array],
    horizon: int,
    luck: Luck,
) -> Floats:
    """The cost of each move of `drive_cut`: (3, steps, episodes)."""
    steps = drive_cut(world, states, policy, carrier, horizon, luck)
    return np.stack([[move.costs for move in moves] for moves in steps], axis=1)
