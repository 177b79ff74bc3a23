"""Roots, the beliefs just before a decision, and the futures that follow them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers, take_rows
from drift_explorer.engine.streams import random_stream
from drift_explorer.errors import InputError
from drift_explorer.studies.controller import mixture
from drift_explorer.studies.controller.decision import Branching, Moment, behaviour
from drift_explorer.studies.controller.reference import BeliefGrid
from drift_explorer.studies.controller.settings import ControllerSettings, SampleSize
from drift_explorer.studies.controller.world import (
    PERIODIC,
    Dynamics,
    Episodes,
    World,
    draw_episodes,
    draw_step,
    expected,
)

EDGE_MASS = 1e-6
LAST_ROOT = 12
PAIRS = 12


class Roots(NamedTuple):
    episodes: Episodes
    group: Integers  # the episode's number
    time: Integers  # of the decision, from 1
    belief: Floats
    exact: Floats


class Futures(NamedTuple):
    """Several draws from each root. Arrays are (states, …)."""

    root: Integers
    group: Integers
    family: Integers
    belief: Floats
    moments: list[Moment]


@dataclass(frozen=True)
class Sampler:
    """The source of one run's episodes. Each `name` has random streams of its own."""

    settings: ControllerSettings
    run: int
    most_at_edge: float = EDGE_MASS

    @property
    def for_large_samples(self) -> "Sampler":
        """The sampler for large samples.

        Among a thousand episodes one strays further, and counts for a thousandth as much.
        """
        return replace(self, most_at_edge=1_000 * EDGE_MASS)

    @property
    def grid(self) -> BeliefGrid:
        return _grid(self.settings.reach)

    @property
    def world(self) -> World:
        noise, persistence = self.settings.observation_noise, self.settings.persistence
        return World(self.settings.process_noise, noise, noise, persistence, 0.9 * persistence)

    def random(self, name: str) -> np.random.Generator:
        return random_stream(self.settings.seed, name, self.run)

    def decision(self, belief: Floats, *ahead: Moment) -> Branching:
        return Branching(self.grid, self.settings.work_price, belief, *ahead)

    def roots(self, name: str, world: World, sizes: list[SampleSize], carrier: str) -> Roots:
        """The roots of a sample. In each size every episode has one root, and some have two."""
        random = self.random(f"{name} episodes")
        policy = behaviour(carrier, self.random(f"{name} behaviour"))
        count = sum(size.groups for size in sizes)
        episodes, belief = draw_episodes(world, count, random)
        group, time = _decision_times(sizes, random)
        exact = self.grid.masses(belief)
        self._guard(exact)
        roots = Roots(take_rows(episodes, group), group, time, belief[group], exact[group])
        last_root = np.zeros(count, int)
        np.maximum.at(last_root, group, time)
        path = _path(world, episodes, np.ones(count, int), self.grid.sample(exact, random), random)
        for now, (step, observed) in zip(range(1, last_root.max()), path, strict=False):
            going = last_root > now  # an episode is filtered only as far as it is needed
            moment = self._moment(exact[going], take_rows(step, going), observed[going])
            decision = self.decision(belief[going], moment)
            belief[going], exact[going] = decision.belief_after(policy(decision)), moment.exact
            due = time == now + 1
            roots.belief[due], roots.exact[due] = belief[group[due]], exact[group[due]]
        return roots

    def futures(self, name: str, world: World, roots: Roots, draws: int, steps: int) -> Futures:
        """The futures of some roots.

        The draws from a root share its steps: the same gains and the same probes.
        """
        root = np.arange(len(roots.group)).repeat(draws)
        shared = len(root) // len(roots.time)
        random = self.random(f"{name} futures")
        exact, moments = roots.exact[root], []
        path = _path(world, roots.episodes, roots.time, self.grid.sample(exact, random), random)
        for step, observed in itertools.islice(path, steps):
            moments.append(self._moment(exact, step, observed))
            exact = moments[-1].exact
        family = roots.episodes.family.repeat(shared)
        return Futures(root, roots.group[root], family, roots.belief[root], moments)

    def equal_moments(self) -> Roots:
        """Pairs of beliefs, one hump and two, with the same mean and variance and one episode."""
        random = self.random("equal-moments episodes")
        episodes, _ = draw_episodes(self.world._replace(families=(PERIODIC,)), PAIRS, random)
        mean, variance = random.uniform(-1, 1, PAIRS), random.uniform(1, 9, PAIRS)
        half, narrow, apart = np.full(PAIRS, 0.5), np.full(PAIRS, 0.2), np.sqrt(variance - 0.2)
        one = mixture.of([2 * half], [mean], [variance])
        two = mixture.of([half, half], [mean - apart, mean + apart], [narrow, narrow])
        belief = np.stack([one, two], axis=1).reshape(2 * PAIRS, *one.shape[1:])
        group, time = np.arange(PAIRS).repeat(2), np.ones(PAIRS, int)
        return Roots(episodes, group, time, belief, self.grid.masses(belief))

    def _moment(self, exact: Floats, step: Dynamics, observed: Floats) -> Moment:
        exact, entropy = self.grid.filter_step(exact, step, observed)
        self._guard(exact)
        return Moment(step, observed, exact, entropy)

    def _guard(self, exact: Floats) -> None:
        if self.grid.edge_mass(exact).max() > self.most_at_edge:
            raise _off_grid(self.settings)


def _path(
    world: World, episodes: Episodes, time: Integers, hidden: Floats, random: np.random.Generator
) -> Iterator[tuple[Dynamics, Floats]]:
    """Each step, and what is observed in it. An episode may stand for several rows of `hidden`."""
    rows = np.arange(len(time)).repeat(len(hidden) // len(time))
    while True:
        step = take_rows(draw_step(world, episodes, time, random), rows)
        hidden = random.normal(step.persistence * hidden, np.sqrt(step.process_noise))
        yield step, random.normal(expected(step, hidden[:, None])[:, 0], np.sqrt(step.noise))
        time = time + 1


@cache
def _grid(reach: int) -> BeliefGrid:
    return BeliefGrid(reach, precision=np.float32)  # twice as quick, and costs agree to 2e-4


def _off_grid(settings: ControllerSettings) -> InputError:
    """The error for a belief that leaves the grid.

    It names the settings that were raised, since the usual ones stay on the grid.
    """
    usual = ControllerSettings()
    spreading = ("process_noise", "persistence", "horizon", "observation_noise")
    raised = [name for name in spreading if getattr(settings, name) > getattr(usual, name)]
    message = f"The belief runs off the grid, which ends at ±{settings.reach}"
    if not raised or settings.reach < usual.reach:
        return InputError(f"{message}. Raise reach.", "reach")
    causes = " and ".join(f"{name} {getattr(settings, name):g}" for name in raised)
    remedy = f"Raise reach, or lower {' or '.join(raised)}."
    return InputError(f"{message}, with {causes}. {remedy}", raised[0])


def _decision_times(
    sizes: list[SampleSize], random: np.random.Generator
) -> tuple[Integers, Integers]:
    """The group and the time of each root."""
    groups, times, first = [], [], 0
    for size in sizes:
        order = random.permuted(np.tile(np.arange(1, LAST_ROOT + 1), (size.groups, 1)), axis=1)
        twice = random.permutation(size.groups)[: size.roots - size.groups]
        groups += [first + np.arange(size.groups), first + twice]
        times += [order[:, 0], order[twice, 1]]
        first += size.groups
    return np.concatenate(groups), np.concatenate(times)
