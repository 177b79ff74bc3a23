"""One rollout of the frozen controller, step by step. On the boat it has both beliefs."""

from functools import lru_cache, partial

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.engine.gather import Gather
from drift_explorer.result import Cell, Estimate, Result, Specimen, Verdict
from drift_explorer.settings.request import Request
from drift_explorer.studies.controller import beliefs, rollouts
from drift_explorer.studies.controller.actions import ACTIONS
from drift_explorer.studies.controller.corpus import corpus
from drift_explorer.studies.controller.roots import Futures, Sampler
from drift_explorer.studies.controller.settings import ControllerSettings
from drift_explorer.studies.controller.training import Training
from drift_explorer.studies.controller.trial import Trial
from drift_explorer.studies.controller.world import FAMILIES, SINE

DRAWN_POINTS = 400


def work(request: Request[ControllerSettings], start: int, failed: bool) -> Gather:
    """The search for one rollout.

    A rollout has failed if it loses a mode on the boat, and elsewhere if it does harm.
    """
    replay = _replay_on_boat if request.cells[0].on_boat else _episode
    return Gather(request, [partial(replay, request, start, failed)])


def _episode(request: Request[ControllerSettings], start: int, harmful: bool) -> Result:
    (settings,) = request.cells
    drives = Trial(settings, 0).drives()
    order = np.roll(np.arange(settings.episodes), -start)
    if harmful:
        order = order[drives.excess[order] > 0]
    if not order.size:
        text = f"The policy does harm in none of these {settings.episodes:,} rollouts."
        return request.result(Verdict("none_found", text), [])
    index = int(order[0])
    cell = Cell({"run": index}, 1, specimens=[drives.specimen(index)])
    return request.result(
        Verdict("found", f"rollout {index + 1:,} of {settings.episodes:,}"), [cell]
    )


@lru_cache(maxsize=1)  # stepping on to the next rollout then needs no training
def _rollouts(
    settings: ControllerSettings, schedule: str
) -> tuple[Futures, list[rollouts.Move], list[dict[str, Floats]]]:
    sampler, target = Sampler(settings, 0), settings.target
    splits = corpus(sampler)
    random = sampler.random("training")
    model = Training(target, target, splits["train"], splits["validation"], random).advance()
    drawn = rollouts.Rollouts.draw(sampler, "online", schedule)
    moves = list(drawn.moves(rollouts.controller(model.best)))
    return drawn.futures, moves, [rollouts.diagnostics(move) for move in moves]


def _replay_on_boat(request: Request[ControllerSettings], start: int, mode_lost: bool) -> Result:
    (settings,) = request.cells
    futures, moves, steps = _rollouts(settings, settings.schedule)
    count = len(futures.group)
    order = np.roll(np.arange(count), -start)
    if mode_lost:
        loses_a_mode = np.any([step["mode_drop"] for step in steps], axis=0)
        order = order[loses_a_mode[order]]
    if not order.size:
        text = f"The controller loses a mode in none of these {count} rollouts."
        return request.result(Verdict("none_found", text), [])

    index = int(order[0])
    shapes = beliefs.densities(moves, index, DRAWN_POINTS)

    cells = [
        Cell(
            key={"run": index, "step": step + 1},
            n=1,
            metrics={
                name: Estimate(float(values[index]))
                for name, values in (steps[step] | {"cost": move.costs}).items()
            },
            specimens=[Specimen(index, "", {}, [shapes[step]])],
            notes={
                "family": FAMILIES[futures.family[index]],
                "step": "ordinary" if move.before.moment.step.shape[index] == SINE else "probe",
                "action": ACTIONS[move.actions[index]],
                "oracle": ACTIONS[move.before.costs[index].argmin()],
            },
        )
        for step, move in enumerate(moves)
    ]
    return request.result(Verdict("found", f"rollout {index + 1} of {count}"), cells)
