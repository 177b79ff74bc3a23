"""One run of the article's protocol, as short stages that each report what they measured."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats, Integers, join_rows, take_rows
from drift_explorer.studies.controller import beliefs, causes, network, rollouts
from drift_explorer.studies.controller.actions import ACTIONS
from drift_explorer.studies.controller.corpus import States, corpus, first_step, label_states
from drift_explorer.studies.controller.decision import Policy, simple_rule
from drift_explorer.studies.controller.features import features
from drift_explorer.studies.controller.outcome import Outcome, OutcomeKey, Outcomes
from drift_explorer.studies.controller.rollouts import Rollouts
from drift_explorer.studies.controller.roots import PAIRS, Sampler
from drift_explorer.studies.controller.settings import (
    DRAWS,
    FRESH_SIZE,
    SCHEDULES,
    ControllerSettings,
    SampleSize,
)
from drift_explorer.studies.controller.training import BATCHES, CHECK_EVERY, Training
from drift_explorer.studies.controller.world import FAMILIES, World

MODELS = ("raw", "conditional", "control")
SHIFT_SIZE, SHIFT_DRAWS = SampleSize(48, 64), 4
TRAINING_STAGES = 4
TRAINING_SEEDS = (1, 2, 3)


class Draw(NamedTuple):
    """Rollouts, and what the fixed action and the oracle cost in them: (steps, states)."""

    rollouts: Rollouts
    baselines: dict[str, Floats]


@dataclass
class Experiment:
    """What one stage leaves for the next."""

    sampler: Sampler
    splits: dict[str, States] = field(default_factory=dict)
    training: Training | None = None
    models: dict[str, Floats] = field(default_factory=dict)
    locked: dict[str, list[int]] = field(default_factory=dict)
    draws: dict[tuple[str, str], Draw] = field(default_factory=dict)  # by stage and schedule
    fresh_states: States | None = None
    offline_rung: Floats | None = None  # the controller's, fixed and oracle's cost in `fresh`
    visited: list[States] = field(default_factory=list)
    rotated: list[tuple[States, Integers, int]] = field(default_factory=list)
    latency: float = 0.0


Stage = Callable[[Experiment], Outcomes]


def stages(settings: ControllerSettings) -> Iterator[tuple[str, Stage]]:
    yield "corpus", build_corpus
    # What the headline needs comes first.
    yield from [("training", partial(train, settings.target))] * TRAINING_STAGES
    yield "offline", judge_fresh
    for schedule in SCHEDULES:
        yield "online", partial(lock_fixed_actions, schedule)
        yield "online", partial(start_rollouts, "fresh-online", schedule)
        yield "online", partial(go_online_afresh, schedule)
        # The picture of the beliefs comes from these, and belongs beside the online figure.
        yield "diagnostics", partial(start_rollouts, "online", schedule)
        yield "diagnostics", partial(go_online, schedule)
    for model in MODELS:
        if model != settings.target:
            yield from [("training", partial(train, model))] * TRAINING_STAGES
    yield "offline", open_test
    for shift in ("periodic", "probe", "dynamics"):
        yield "shifts", partial(judge_shift, shift)
    yield "shifts", judge_equal_moments
    for seed in TRAINING_SEEDS:
        for fold in range(settings.folds):
            yield "rotation", partial(judge_fold, seed, fold)
    yield "correction", aggregate_visited
    yield from [("correction", partial(train, "corrected"))] * TRAINING_STAGES
    yield "correction", judge_correction
    for schedule in SCHEDULES:
        yield "final", partial(judge_correction_afresh, schedule)
    for schedule in SCHEDULES:
        yield "final", partial(start_rollouts, "final", schedule)
        yield "final", partial(judge_final, schedule)
    if settings.gate:
        for schedule in SCHEDULES:
            yield "gate", partial(start_rollouts, "gate", schedule)
            yield "gate", partial(judge_gate, schedule)


def build_corpus(run: Experiment) -> Outcomes:
    run.splits = corpus(run.sampler)
    return _judge_offline(run, "validation", run.splits["validation"], ["rule"])


def train(model: str, run: Experiment) -> Outcomes:
    validation = run.splits["validation"]
    if run.training is None:
        states = [run.splits["train"]]
        if model == "corrected":
            states += run.visited
        target = model if model in ("raw", "conditional") else run.sampler.settings.target
        random = run.sampler.random("training")  # the same for all, so only the data differs
        run.training = Training(model, target, join_rows(states), validation, random)
    training = run.training.advance(BATCHES // TRAINING_STAGES)
    at = range(CHECK_EVERY, CHECK_EVERY * len(training.curve) + 1, CHECK_EVERY)
    if at[-1] == BATCHES:
        run.models[model] = training.best
        run.training = None
    curve = _outcome_of(validation, np.stack(training.curve), run.splits["train"].best_fixed_action)
    return {OutcomeKey("validation", model): curve.row(training.best_checkpoint, "batch", at)}


def judge_fresh(run: Experiment) -> Outcomes:
    """Judge offline as on the test split, but on enough episodes to tell."""
    sampler, world = run.sampler.for_large_samples, run.sampler.world
    roots = sampler.roots("fresh", world, [FRESH_SIZE], sampler.settings.behaviour)
    states = first_step(sampler, sampler.futures("fresh", world, roots, 1, 1))
    outcomes = _judge_offline(run, "fresh", states, [sampler.settings.target, "rule"])
    run.fresh_states = states
    run.offline_rung = _rung(outcomes[OutcomeKey("fresh", sampler.settings.target)])
    return outcomes


def _rung(outcome: Outcome) -> Floats:
    return np.stack([outcome.sums[name][-1] for name in ("cost", "fixed_cost", "oracle_cost")])


def open_test(run: Experiment) -> Outcomes:
    """Judge all models on the test split, and those that have not met it on the large sample."""
    states = run.fresh_states
    run.fresh_states = None
    assert states is not None
    others = [model for model in MODELS if model != run.sampler.settings.target]
    tested = _judge_offline(run, "test", run.splits["test"], [*MODELS, "rule"])
    return _judge_offline(run, "fresh", states, others) | tested


def judge_shift(shift: str, run: Experiment) -> Outcomes:
    sampler, name = run.sampler, f"shift-{shift}"
    world = _shifted_world(sampler.world, shift)
    roots = sampler.roots(name, world, [SHIFT_SIZE], sampler.settings.behaviour)
    states = first_step(sampler, sampler.futures(name, world, roots, SHIFT_DRAWS, 1))
    return _judge_offline(run, name, states, [*MODELS, "rule"])


def _shifted_world(world: World, shift: str) -> World:
    if shift == "periodic":
        return world._replace(noise=2.5 * world.noise, families=(0, 4))
    if shift == "probe":
        return world._replace(probe_noise=4 * world.noise, families=(1, 2, 5))
    return world._replace(
        process_noise=2 * world.process_noise,
        persistence=0.97 * world.persistence,
        alias_persistence=0.8 * world.persistence,
    )


def judge_equal_moments(run: Experiment) -> Outcomes:
    sampler, name = run.sampler, "equal-moments"
    futures = sampler.futures(name, sampler.world, sampler.equal_moments(), DRAWS, 1)
    states = first_step(sampler, futures)
    best = states.costs.reshape(PAIRS, 2, DRAWS, -1).mean(axis=2).argmin(axis=-1)
    differ = {"pairs_differ": np.array([np.count_nonzero(best[:, 0] != best[:, 1])], float)}
    outcomes = _judge_offline(run, name, states, [*MODELS, "rule"])
    return {
        place: replace(outcome, figures=outcome.figures | differ)
        for place, outcome in outcomes.items()
    }


def judge_fold(seed: int, fold: int, run: Experiment) -> Outcomes:
    """Test one fold, by a model that the next fold validates and the rest train."""
    sampler = run.sampler
    states = join_rows(list(run.splits.values()))
    folds, target = sampler.settings.folds, sampler.settings.target
    order = sampler.random("folds").permutation(states.group.max() + 1)
    role = np.minimum((order[states.group] - fold) % folds, 2)
    test, validation, rest = (take_rows(states, role == number) for number in range(3))
    random = sampler.random(f"rotation {seed}")
    model = Training(target, target, rest, validation, random).advance(BATCHES)
    run.rotated.append((test, network.choose(model.best, test.seen), rest.best_fixed_action))
    if fold < folds - 1:
        return {}
    done = run.rotated
    run.rotated = []
    tested = join_rows([test for test, _, _ in done])
    cost = tested.cost_of(np.concatenate([chosen for _, chosen, _ in done]))
    fixed = np.concatenate([np.full(len(chosen), action) for _, chosen, action in done])
    return {
        OutcomeKey("rotation", target, training_seed=seed): _outcome_of(tested, cost[None], fixed)
    }


def lock_fixed_actions(schedule: str, run: Experiment) -> Outcomes:
    run.locked[schedule] = rollouts.locked_actions(run.sampler, schedule)
    return {}


def start_rollouts(stage: str, schedule: str, run: Experiment) -> Outcomes:
    drawn = Rollouts.draw(run.sampler, stage, schedule)
    run.draws[stage, schedule] = Draw(drawn, drawn.baselines(run.locked[schedule]))
    return {}


def go_online_afresh(schedule: str, run: Experiment) -> Outcomes:
    """Judge the large online sample, with what the causes of the drop need."""
    assert run.offline_rung is not None
    settings, draw = run.sampler.settings, run.draws["fresh-online", schedule]
    policy = rollouts.controller(run.models[settings.target])
    cost = draw.rollouts.total_costs(policy)
    place = OutcomeKey("fresh-online", settings.target, schedule)
    outcomes = _online_outcomes(run, draw, place, {"cost": cost})
    outcomes |= _roll_out(run, draw, "fresh-online", schedule, {"rule": simple_rule})

    closed = np.stack([cost, draw.baselines["fixed_cost"], draw.baselines["oracle_cost"]])
    cut = draw.rollouts.loop_cut(policy, run.locked[schedule][-1])
    rungs = causes.rungs(run.offline_rung, cut, closed)
    whole = place._replace(horizon=settings.horizon, family="all")
    return outcomes | {whole: replace(outcomes[whole], rungs=rungs)}


def go_online(schedule: str, run: Experiment) -> Outcomes:
    draw = run.draws.pop(("online", schedule))
    target = run.sampler.settings.target
    policy = rollouts.controller(run.models[target])
    moves = list(draw.rollouts.moves(policy))
    steps = [rollouts.diagnostics(move) for move in moves]
    own, _, best = draw.rollouts.loop_cut(policy, run.locked[schedule][-1])
    readings = {
        "cost": np.cumsum([move.costs for move in moves], axis=0),
        **{name: np.stack([step[name] for step in steps]) for name in steps[0]},
        "loop_cut_regret": own - best,
    }
    futures = draw.rollouts.futures
    apart = futures._replace(group=2 * futures.group + SCHEDULES.index(schedule))
    run.visited += [label_states(move.before, apart) for move in moves]
    run.latency = _latency(run.models[target], moves[0])
    outcomes = _online_outcomes(run, draw, OutcomeKey("online", target, schedule), readings)
    whole = OutcomeKey("online", target, schedule, len(moves), "all")
    specimen = beliefs.specimen(moves, readings["mode_drop"])
    outcomes[whole] = replace(outcomes[whole], specimens=[specimen])
    return outcomes | _roll_out(run, draw, "online", schedule, {"rule": simple_rule})


def _latency(parameters: Floats, move: rollouts.Move) -> float:
    """Seconds for one decision in one state."""
    one, moment = slice(1), move.before.moment
    state = move.before.predicted[one], take_rows(moment.step, one), moment.observed[one]
    began = time.process_time()
    for _ in range(20):
        network.choose(parameters, features(*state))
    return (time.process_time() - began) / 20


def aggregate_visited(run: Experiment) -> Outcomes:
    """Keep the visited states for DAgger, but no more than the training set has."""
    visited = join_rows(run.visited)
    order = run.sampler.random("aggregation").permutation(len(visited.group))
    run.visited = [take_rows(visited, order[: len(run.splits["train"].group)])]
    return {}


def judge_correction(run: Experiment) -> Outcomes:
    return _judge_offline(
        run, "visited", run.visited[0], [run.sampler.settings.target, "corrected"]
    )


def judge_correction_afresh(schedule: str, run: Experiment) -> Outcomes:
    """Judge the correction on the large sample, which it has not seen."""
    draw = run.draws.pop(("fresh-online", schedule))
    policy = rollouts.controller(run.models["corrected"])
    return _roll_out(run, draw, "fresh-online", schedule, {"corrected": policy})


def judge_final(schedule: str, run: Experiment) -> Outcomes:
    models = (run.sampler.settings.target, "corrected")
    policies = {model: rollouts.controller(run.models[model]) for model in models}
    draw = run.draws.pop(("final", schedule))
    return _roll_out(run, draw, "final", schedule, policies | {"rule": simple_rule})


def judge_gate(schedule: str, run: Experiment) -> Outcomes:
    policy = rollouts.controller(run.models["corrected"]) if schedule == "known" else simple_rule
    return _roll_out(run, run.draws.pop(("gate", schedule)), "final", schedule, {"gate": policy})


def _outcome_of(states: States, cost: Floats, fixed: Integers | int) -> Outcome:
    """The outcome of these costs, (rows, states), against the fixed action and the oracle."""
    best = states.costs.min(axis=1)
    readings = {
        "cost": cost,
        "fixed_cost": np.broadcast_to(states.cost_of(fixed), cost.shape),
        "oracle_cost": np.broadcast_to(best, cost.shape),
        "regret": cost - best,
    }
    return Outcome.of(
        readings, states.group, ", ".join(ACTIONS[action] for action in np.unique(fixed))
    )


def _judge_offline(run: Experiment, stage: str, states: States, policies: list[str]) -> Outcomes:
    def actions(policy: str) -> Integers:
        if policy == "rule":
            return states.rule
        return network.choose(run.models[policy], states.seen_by(policy))

    fixed = run.splits["train"].best_fixed_action
    return {
        OutcomeKey(stage, policy): _outcome_of(states, states.cost_of(actions(policy))[None], fixed)
        for policy in policies
    }


def _roll_out(
    run: Experiment, draw: Draw, stage: str, schedule: str, policies: dict[str, Policy]
) -> Outcomes:
    outcomes: Outcomes = {}
    for name, policy in policies.items():
        readings = {"cost": draw.rollouts.total_costs(policy)}
        outcomes |= _online_outcomes(run, draw, OutcomeKey(stage, name, schedule), readings)
    return outcomes


def _online_outcomes(
    run: Experiment, draw: Draw, place: OutcomeKey, readings: dict[str, Floats]
) -> Outcomes:
    """A cell for each horizon and family. The longest horizon has the series by step."""
    assert place.schedule is not None
    futures, locked = draw.rollouts.futures, run.locked[place.schedule]
    family = futures.family
    members = {FAMILIES[code]: family == code for code in np.unique(family)}
    outcomes = {}
    for horizon in sorted({1, len(locked)}):
        for name, rows in {"all": family >= 0, **members}.items():
            own = {key: values[:, rows] for key, values in (readings | draw.baselines).items()}
            outcome = Outcome.of(own, futures.group[rows], ACTIONS[locked[horizon - 1]])
            has_series = horizon == len(locked) and name == "all"
            steps = range(1, horizon + 1) if has_series else ()
            key = place._replace(horizon=horizon, family=name)
            outcomes[key] = outcome.row(horizon - 1, "step", steps)
    return outcomes
