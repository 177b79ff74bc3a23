"""One run's costs, state by state, as a user's log would have them."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.arrays import Array
from drift_explorer.studies.controller import network, rollouts
from drift_explorer.studies.controller.corpus import corpus
from drift_explorer.studies.controller.roots import Sampler
from drift_explorer.studies.controller.settings import ControllerSettings
from drift_explorer.studies.controller.training import Training
from drift_explorer.studies.controller.trial import Trial

COLUMNS = ("by", "group", "baseline", "policy", "oracle")


def rows(settings: ControllerSettings, run: int) -> Iterator[tuple[object, ...]]:
    stages = _of_boat(settings, run) if settings.on_boat else _of_trial(settings, run)
    for stage, columns in stages.items():
        for group, *costs in zip(*(column.tolist() for column in columns), strict=True):
            yield stage, f"{stage} episode {group}", *costs


def _of_trial(settings: ControllerSettings, run: int) -> dict[str, tuple[Array, ...]]:
    drives, episodes = Trial(settings, run).drives(), np.arange(settings.episodes)
    own, fixed, oracle = drives.offline
    online = (drives.closed[driver].costs.sum(axis=0) for driver in ("fixed", "learned", "oracle"))
    return {"offline": (episodes, fixed, own, oracle), "online": (episodes, *online)}


def _of_boat(settings: ControllerSettings, run: int) -> dict[str, tuple[Array, ...]]:
    sampler, target = Sampler(settings, run), settings.target
    train, validation, test = corpus(sampler).values()
    model = Training(target, target, train, validation, sampler.random("training")).advance().best
    drawn = rollouts.Rollouts.draw(sampler, "online", settings.schedule)
    baselines = drawn.baselines(rollouts.locked_actions(sampler, settings.schedule))
    return {
        "offline": (
            test.group,
            test.cost_of(train.best_fixed_action),
            test.cost_of(network.choose(model, test.seen)),
            test.costs.min(axis=1),
        ),
        "online": (
            drawn.futures.group,
            baselines["fixed_cost"][-1],
            drawn.total_costs(rollouts.controller(model))[-1],
            baselines["oracle_cost"][-1],
        ),
    }
