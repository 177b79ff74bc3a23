"""One run in the road or in a user's world: offline, with the loop cut, online, and corrected."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Array, Floats
from drift_explorer.engine.streams import random_stream
from drift_explorer.result import Specimen
from drift_explorer.studies.controller import causes, protocol
from drift_explorer.studies.controller.outcome import Outcome, OutcomeKey, Outcomes
from drift_explorer.studies.controller.own_world import ArrayPolicy, OwnWorld
from drift_explorer.studies.controller.settings import ControllerSettings

DRIVERS = ("learned", "fixed", "oracle")  # in the order of `causes.rungs`
OFFLINE = OutcomeKey("offline", "learned")
LOOP_CUT = OutcomeKey("loop-cut", "learned")
ONLINE = OutcomeKey("online", "learned")
CORRECTED = OutcomeKey("online", "corrected")
# Independent episodes pass this many standard errors less than once in ten million tests.
SHARED_LUCK = 6


class Drive(NamedTuple):
    """How one policy fared."""

    costs: Floats  # (steps, episodes)
    path: Floats | None  # (steps + 1, episodes), from the start; if the world has `position`


class Drives(NamedTuple):
    offline: Floats  # (drivers, episodes): the cost of one step from the logged states
    cut: dict[str, Drive]  # by driver
    closed: dict[str, Drive]  # the same, and "corrected" if the world can train

    @property
    def excess(self) -> Floats:
        """What the policy costs online beyond the fixed one: (episodes,)."""
        excess: Floats = (self.closed["learned"].costs - self.closed["fixed"].costs).sum(axis=0)
        return excess

    def specimen(self, episode: int) -> Specimen:
        """One episode: each driver's cost so far, and its path if it has one, from step 0."""
        readings = {}
        for stage, drives in ((LOOP_CUT.stage, self.cut), (ONLINE.stage, self.closed)):
            for driver, (costs, path) in drives.items():
                readings[f"{stage} {driver} cost"] = [0.0, *costs[:, episode].cumsum().tolist()]
                if path is not None:
                    readings[f"{stage} {driver} path"] = path[:, episode].tolist()
        return Specimen(episode, "harm" if self.excess[episode] > 0 else "", readings)


@dataclass(frozen=True)
class Trial:
    """Training, correction and the tests each have episodes of their own."""

    settings: ControllerSettings
    run: int

    def outcomes(self) -> Outcomes:
        drives = self.drives()
        cut = np.stack([drives.cut[driver].costs for driver in DRIVERS])
        closed = np.stack([drives.closed[driver].costs for driver in DRIVERS]).cumsum(axis=1)
        middling = int(np.argsort(drives.excess, kind="stable")[len(drives.excess) // 2])
        shared = self._source_of_shared_luck()
        outcomes = {
            OFFLINE: _outcome(*drives.offline[:, None]),
            LOOP_CUT: _by_step(*cut.cumsum(axis=1)),
            ONLINE: replace(
                _by_step(*closed),
                rungs=causes.rungs(drives.offline, cut, closed),
                specimens=[drives.specimen(middling)],
                notes={"shared_luck": shared} if shared else {},
            ),
        }
        if corrected := drives.closed.get("corrected"):
            outcomes[CORRECTED] = _by_step(corrected.costs.cumsum(axis=0), *closed[1:])
        return outcomes

    def drives(self) -> Drives:
        world, episodes = self._world, self.settings.episodes
        training = world.logged(episodes, self._random("training"))
        world.oracle(training)  # its actions set the shape for those of the others
        learned = world.policy(training)

        logged = world.logged(episodes, self._random("test"))
        starts = world.starts(episodes, self._random("starts")) if world.has("starts") else logged
        # Without `starts`, the first step online is the offline test itself.
        luck = self._luck("offline" if world.has("starts") else "online")
        offline = protocol.loop_cut(world, logged, learned, world.behaviour, 1, luck)[:, 0]

        policies = dict(zip(DRIVERS, (learned, world.fixed, world.oracle), strict=True))
        cut = self._drive_cut(starts, learned)
        closed = {driver: self._drive_closed(starts, policy) for driver, policy in policies.items()}
        if world.has("train"):  # last, since it may refit the very model that was just tested
            corrected = world.train(np.concatenate([training, self._visited_states(learned)]))
            closed["corrected"] = self._drive_closed(starts, corrected)
        return Drives(offline, cut, closed)

    @cached_property
    def _world(self) -> OwnWorld:
        return OwnWorld(self.settings)

    def _random(self, name: str) -> np.random.Generator:
        return random_stream(self.settings.seed, name, self.run)

    def _luck(self, name: str) -> protocol.Luck:
        return lambda step: self._random(f"{name} step {step}")

    def _drive_closed(self, starts: Array, policy: ArrayPolicy) -> Drive:
        record = _DriveLog(self._world, starts)
        horizon, luck = self.settings.horizon, self._luck("online")
        for move in protocol.drive(self._world, starts, policy, horizon, luck):
            record.add(move)
        return record.drive()

    def _drive_cut(self, starts: Array, policy: ArrayPolicy) -> dict[str, Drive]:
        world, horizon, luck = self._world, self.settings.horizon, self._luck("online")
        records = {driver: _DriveLog(world, starts) for driver in DRIVERS}
        for moves in protocol.drive_cut(world, starts, policy, world.behaviour, horizon, luck):
            for record, move in zip(records.values(), moves, strict=True):
                record.add(move)
        return {driver: record.drive() for driver, record in records.items()}

    def _visited_states(self, policy: ArrayPolicy) -> Array:
        """For DAgger: from each of a new batch of the policy's drives, a state at a random step."""
        world, episodes, horizon = self._world, self.settings.episodes, self.settings.horizon
        draw = world.starts if world.has("starts") else world.logged
        starts = draw(episodes, self._random("correction"))
        kept_at = self._random("kept steps").integers(horizon, size=episodes)
        moves = protocol.drive(world, starts, policy, horizon, self._luck("correction"))
        return np.concatenate([move.before[kept_at == step] for step, move in enumerate(moves)])

    def _source_of_shared_luck(self) -> str:
        """The method whose luck moves all episodes together, if there is one."""
        world, episodes = self._world, self.settings.episodes
        names = "first probe", "second probe"
        logged = [world.logged(episodes, self._random(name)) for name in names]
        actions = world.fixed(logged[0])
        stepped = [world.step(logged[0], actions, self._random(f"{name} step")) for name in names]
        pairs = [("logged", logged), *(("step", pair) for pair in zip(*stepped, strict=True))]
        if world.has("starts"):
            pairs.append(("starts", [world.starts(episodes, self._random(name)) for name in names]))
        return next((method for method, pair in pairs if moved_together(*pair)), "")


class _DriveLog:
    """Keeps of each step only what a Drive needs, since states may be large."""

    def __init__(self, world: OwnWorld, starts: Array) -> None:
        self._world = world
        self._costs: list[Floats] = []
        self._path = [world.position(starts)] if world.has("position") else []

    def add(self, move: protocol.Transition[Array]) -> None:
        self._costs.append(move.costs)
        if self._path:
            self._path.append(self._world.position(move.after))

    def drive(self) -> Drive:
        return Drive(np.stack(self._costs), np.stack(self._path) if self._path else None)


def moved_together(first: Array, second: Array) -> bool:
    """Whether a column of (episodes, …) differs between two draws by more than chance allows.

    If episodes are independent, each is as likely to be higher in the one draw as in the other.
    """
    if first.dtype.names:
        return any(moved_together(first[name], second[name]) for name in first.dtype.names)
    if first.dtype.kind not in "biuf":
        return False
    signs = (first > second).astype(int) - (first < second)
    return bool((signs.sum(axis=0) ** 2 > SHARED_LUCK**2 * np.abs(signs).sum(axis=0)).any())


def _outcome(cost: Floats, fixed: Floats, oracle: Floats) -> Outcome:
    """The outcome of costs of the shape (rows, episodes). Each episode is a group."""
    readings = {"cost": cost, "fixed_cost": fixed, "oracle_cost": oracle}
    return Outcome.of(readings, np.arange(cost.shape[1]))


def _by_step(cost: Floats, fixed: Floats, oracle: Floats) -> Outcome:
    """The outcome, with a series, of costs that are summed up to each step."""
    return _outcome(cost, fixed, oracle).row(-1, "step", range(1, len(cost) + 1))
