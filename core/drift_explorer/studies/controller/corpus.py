"""States that the oracle has labelled."""

from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers, take_rows
from drift_explorer.stats.recovery import group_sums
from drift_explorer.studies.controller.decision import Branching, simple_rule
from drift_explorer.studies.controller.features import Features, privileged_features, seen_in
from drift_explorer.studies.controller.roots import Futures, Sampler
from drift_explorer.studies.controller.settings import DRAWS

TARGET_CAP = 0.25


class States(NamedTuple):
    seen: Features
    privileged: Floats
    costs: Floats  # (states, actions)
    raw: Floats  # the two targets, (states, actions)
    conditional: Floats
    rule: Integers  # the simple rule's action
    group: Integers

    def seen_by(self, model: str) -> Features:
        if model != "control":
            return self.seen
        return self.seen._replace(context=np.hstack([self.seen.context, self.privileged]))

    def cost_of(self, actions: Integers | int) -> Floats:
        chosen: Floats = self.costs[np.arange(len(self.costs)), actions]
        return chosen

    @property
    def best_fixed_action(self) -> int:
        return int(self.costs.sum(axis=0).argmin())


def label_states(decision: Branching, futures: Futures) -> States:
    costs, root = decision.costs, futures.root
    raw = np.minimum(costs - costs.min(axis=1, keepdims=True), TARGET_CAP) / TARGET_CAP
    raw -= raw.mean(axis=1, keepdims=True)
    conditional = (group_sums(raw.T, root, 0) / np.bincount(root)).T[root]
    return States(
        seen=seen_in(decision),
        privileged=privileged_features(decision),
        costs=costs,
        raw=raw.astype(np.float32),
        conditional=conditional.astype(np.float32),
        rule=simple_rule(decision),
        group=futures.group,
    )


def first_step(sampler: Sampler, futures: Futures) -> States:
    return label_states(sampler.decision(futures.belief, futures.moments[0]), futures)


def corpus(sampler: Sampler) -> dict[str, States]:
    """Training, validation and test states. An episode is in one of them only."""
    settings, world = sampler.settings, sampler.world
    roots = sampler.roots("corpus", world, list(settings.sizes.values()), settings.behaviour)
    states = first_step(sampler, sampler.futures("corpus", world, roots, DRAWS, 1))
    ends = np.cumsum([size.groups for size in settings.sizes.values()])
    split = np.searchsorted(ends, states.group, side="right")
    return {name: take_rows(states, split == index) for index, name in enumerate(settings.sizes)}
