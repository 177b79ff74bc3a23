"""One run's costs, state by state, as a user's log would have them."""

from collections.abc import Iterator

from drift_explorer.studies.controller import network, rollouts
from drift_explorer.studies.controller.corpus import corpus
from drift_explorer.studies.controller.roots import Sampler
from drift_explorer.studies.controller.settings import ControllerSettings
from drift_explorer.studies.controller.training import Training

COLUMNS = ("by", "group", "baseline", "policy", "oracle")


def rows(settings: ControllerSettings, run: int) -> Iterator[tuple[object, ...]]:
    sampler, target = Sampler(settings, run), settings.target
    train, validation, test = corpus(sampler).values()
    model = Training(target, target, train, validation, sampler.random("training")).advance().best
    drawn = rollouts.Rollouts.drawn(sampler, "online", settings.schedule)
    baselines = drawn.baselines(rollouts.locked_actions(sampler, settings.schedule))
    stages = {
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
    for stage, columns in stages.items():
        for group, *costs in zip(*(column.tolist() for column in columns), strict=True):
            yield stage, f"{stage} episode {group}", *costs
