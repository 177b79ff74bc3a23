"""Three arms on one moving terrain."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.engine.buffers import buffer_of
from drift_explorer.engine.metrics import Metric, Readings
from drift_explorer.engine.streams import random_stream
from drift_explorer.settings.code import Code
from drift_explorer.stats.split import Split, false_fall, false_rise, split_change
from drift_explorer.studies.drift.draws import Draws, block_size, draws, draws_together, errors
from drift_explorer.studies.drift.evaluator import Evaluation, Evaluator
from drift_explorer.studies.drift.metrics import METRICS, METRICS_BESIDE_OURS, SLIGHT
from drift_explorer.studies.drift.own_searcher import OwnSearch
from drift_explorer.studies.drift.searcher import Evolution, SearchMethod
from drift_explorer.studies.drift.settings import OURS, DriftSettings
from drift_explorer.studies.drift.terrain import Terrain, centres_after, headings

# A user's searcher may be slow, so the first block is played in parts, and only those that are
# needed. They begin at fixed runs, so that more runs never change the earlier ones.
FIRST_PARTS = (0, 30, 100)
BUFFER = 496  # just under a block


class RoundScores(NamedTuple):
    """Each is (runs,) for one round, or (rounds, runs). In round 1 all are the first plan's."""

    deployed: Floats
    rescore: Floats
    bridge: Floats
    frozen: Floats
    reset: Floats
    true_deployed: Floats
    true_rescore: Floats
    true_reset: Floats
    plan: Floats  # the deployed one: it has an axis of dimensions before that of the runs


class Deployment(NamedTuple):
    searcher: Any  # what its SearchMethod remembers
    plan: Floats
    score: Evaluation
    rescore: Evaluation


def simulate(settings: DriftSettings, block: int) -> Readings:
    read = scores(settings, block)
    if not settings.has_own_searcher:
        return measure(settings, read)
    ours = scores(replace(settings, searcher=OURS, with_=None), block)
    runs = read.deployed.shape[-1]
    return measure(settings, read) | beside_ours(read.true_deployed, ours.true_deployed[:, :runs])


def simulate_together(settings: DriftSettings, blocks: range) -> Readings:
    """Some blocks side by side, with our own searcher."""
    return measure(settings, _our_scores(settings, blocks))


def scores(settings: DriftSettings, block: int) -> RoundScores:
    if isinstance(settings.searcher, Code):
        return _own_scores(settings, settings.searcher, block)
    return _our_scores(settings, range(block, block + 1))


def _our_scores(settings: DriftSettings, blocks: range) -> RoundScores:
    # Nothing has moved yet in round 1, so it is the same in all cells of a grid.
    opening = _opening(replace(settings, direction="none", delta=0.0), blocks)
    search = Evolution(settings.refresh_parent)
    luck, noise = draws_together(settings, blocks), _noise(settings, blocks)
    with buffer_of(BUFFER):
        return play(settings, search, luck, noise, opening)


def _own_scores(settings: DriftSettings, code: Code, block: int) -> RoundScores:
    """Those runs of a block that were asked for, with the terrains and errors that ours gets."""
    size, all_luck = block_size(settings), draws(settings, block)
    all_noise = _noise(settings, range(block, block + 1))
    needed = min(size, settings.runs - block * size)
    edges = [*FIRST_PARTS, size] if block == 0 else [0, size]
    parts = []
    for start, stop in itertools.pairwise(edges):
        if start >= needed:
            break
        luck = Draws(*(array[..., start:stop] for array in all_luck))
        noise = None if all_noise is None else all_noise[..., start:stop]
        random = random_stream(settings.seed, f"searcher from {start}", block)
        search = OwnSearch(code, settings.with_, random)
        opening = first_round(settings, search, luck, noise)
        parts.append(play(settings, search, luck, noise, opening))
    joined = (np.concatenate(field, axis=-1) for field in zip(*parts, strict=True))
    return RoundScores(*(field[..., :needed] for field in joined))


def _noise(settings: DriftSettings, blocks: range) -> Floats | None:
    if not settings.noise:
        return None
    shape = settings.rounds, settings.budget, block_size(settings)
    return settings.noise * errors(settings.seed, blocks, *shape)


@lru_cache(maxsize=1)
def _opening(settings: DriftSettings, blocks: range) -> Deployment:
    search = Evolution(settings.refresh_parent)
    return first_round(settings, search, draws_together(settings, blocks), _noise(settings, blocks))


def first_round(
    settings: DriftSettings, search: SearchMethod, luck: Draws, noise: Floats | None
) -> Deployment:
    centres = centres_after(luck.centres, np.zeros_like(luck.centres), moves=0)
    terrain = Terrain(centres, luck.heights, settings.width)
    own = Evaluator(terrain, None if noise is None else noise[0, 0])
    searcher, plan, score = search.begin(own, luck.normals[0])
    if settings.bill(1).fresh:
        score = own.evaluate(plan)
    return Deployment(searcher, plan, score, score)


def play(
    settings: DriftSettings,
    search: SearchMethod,
    luck: Draws,
    noise: Floats | None,
    arm: Deployment,
) -> RoundScores:
    """All rounds, from the deployed arm as it stands after the first."""
    first_plan, first = arm.plan, arm.score
    velocity = settings.delta * headings(
        settings.direction, luck.centres, first_plan, luck.headings
    )

    reading, truth = first.reading, first.truth
    rounds = [
        RoundScores(reading, reading, reading, reading, reading, truth, truth, truth, first_plan)
    ]
    for moves in range(1, settings.rounds):
        terrain = Terrain(
            centres_after(luck.centres, velocity, moves), luck.heights, settings.width
        )
        by_arm = [None, None] if noise is None else noise[moves]
        own, other = (Evaluator(terrain, own_errors) for own_errors in by_arm)
        bill = settings.bill(moves + 1)
        normals = luck.normals[moves, : bill.children]
        incumbent, arm = arm.plan, redeploy(settings, search, arm, own, normals, moves + 1)
        reset_plan, reset = search.afresh(other, normals)
        if bill.fresh:
            reset = other.evaluate(reset_plan)
        shift = settings.ruler_shift if moves + 1 >= settings.ruler_round else 0.0
        rescore = arm.rescore.reading + shift
        rounds.append(
            RoundScores(
                deployed=arm.score.reading + shift,
                rescore=rescore,
                bridge=own.evaluate(incumbent).reading if bill.bridge else rescore,
                frozen=other.evaluate(first_plan).reading + shift,
                reset=reset.reading + shift,
                true_deployed=arm.score.truth,
                true_rescore=arm.rescore.truth,
                true_reset=reset.truth,
                plan=arm.plan,
            )
        )
    return RoundScores(*(np.stack(by_round) for by_round in zip(*rounds, strict=True)))


def redeploy(
    settings: DriftSettings,
    search: SearchMethod,
    arm: Deployment,
    evaluator: Evaluator,
    normals: Floats,
    round_: int,
) -> Deployment:
    """One round of the deployed arm: re-score the incumbent, search, and keep the better plan."""
    rescore = evaluator.evaluate(arm.plan)
    searcher, challenger, challenge = search.resume(
        arm.searcher, evaluator, normals, arm.plan, rescore, round_
    )
    if settings.margin:
        wins = challenge.reading > rescore.reading + settings.margin
    else:
        wins = challenge.merit > rescore.merit
    plan = np.where(wins, challenger, arm.plan)
    if settings.bill(round_).fresh:
        return Deployment(searcher, plan, evaluator.evaluate(plan), evaluator.evaluate(arm.plan))
    return Deployment(searcher, plan, Evaluation(*np.where(wins, challenge, rescore)), rescore)


def measure(settings: DriftSettings, read: RoundScores) -> Readings:
    """Readings for rounds 2 onward. A total covers rounds 2 to its own."""
    terms = split_change(read.deployed, read.rescore[1:], read.bridge[1:])
    total = _running_totals(terms)
    truth = _running_totals(
        split_change(read.true_deployed, read.true_rescore[1:], read.true_rescore[1:])
    )
    frozen_change = read.frozen - read.frozen[0]
    residual = terms.naive - terms.environment - terms.learning - terms.ruler
    return {
        **terms._asdict(),
        **{f"{name}_total": term for name, term in total._asdict().items()},
        "true_environment_total": truth.environment,
        "true_learning_total": truth.learning,
        "learning_bias": total.learning - truth.learning,
        "false_rise": false_rise(total, settings.min_effect),
        "false_fall": false_fall(total, settings.min_effect),
        "marked_false_fall": false_fall(total, SLIGHT),
        "frozen_peak": np.maximum.accumulate(frozen_change)[1:],
        "frozen_end": frozen_change[1:],
        "carry_over": (read.true_deployed - read.true_reset)[1:],
        "first_score": read.deployed[0],
        "deployed": read.deployed[1:],
        "rescore": read.rescore[1:],
        "plans": read.plan,
        "reset": read.reset[1:],
        "frozen": read.frozen[1:],
        "largest_residual": np.abs(residual).max(axis=0),
        "largest_movement": np.abs(np.vstack([terms.environment, frozen_change])).max(axis=0),
    }


def beside_ours(yours: Floats, ours: Floats) -> Readings:
    """The readings that compare both searchers' true scores, (rounds, runs).

    A gain is the mean of the rounds so far.
    """
    rounds = np.arange(1, len(yours) + 1)[:, None]
    gain = ((yours - ours).cumsum(axis=0) / rounds)[1:]
    return {
        "gain_over_ours": gain,
        "ahead_of_ours": gain > 0,
        "behind_ours": gain < 0,
        "your_first_true_score": yours[0],
        "our_first_true_score": ours[0],
        "your_true_score": yours[1:],
        "our_true_score": ours[1:],
    }


def _running_totals(terms: Split) -> Split:
    return Split(*(term.cumsum(axis=0) for term in terms))


def metrics(settings: DriftSettings) -> Sequence[Metric]:
    return METRICS_BESIDE_OURS if settings.has_own_searcher else METRICS


def times(settings: DriftSettings) -> list[int]:
    return list(range(2, settings.rounds + 1))


def block_seconds(settings: DriftSettings) -> float:
    if settings.has_own_searcher:
        return 1.0  # nobody knows, so each cell gets a task of its own
    children = 2 * settings.rounds * settings.budget
    per_child = 3e-8 + 4e-10 * settings.dimensions * settings.bumps
    return children * per_child * block_size(settings)
