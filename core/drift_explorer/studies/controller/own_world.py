"""A world and a policy that are given as code. Every call into them is checked."""

import math
from collections.abc import Callable
from copy import deepcopy
from numbers import Real
from typing import Any

import numpy as np

from drift_explorer.arrays import Array, Floats
from drift_explorer.engine.own_code import OwnCode
from drift_explorer.settings.code import Code
from drift_explorer.studies.controller.protocol import OnlineWorld
from drift_explorer.studies.controller.road import Road
from drift_explorer.studies.controller.settings import ControllerSettings

ArrayPolicy = Callable[[Array], Array]
NEEDED = {
    "logged": "logged(episodes, rng)",
    "step": "step(states, actions, rng)",
    "fixed": "fixed(states)",
    "oracle": "oracle(states)",
}
OPTIONAL = ("starts", "behaviour", "train", "position")
LARGEST_COST = 1e50  # an interval takes its fourth power


class OwnWorld(OnlineWorld[Array]):
    """States are an array with a row for each episode."""

    def __init__(self, settings: ControllerSettings) -> None:
        self._policy = settings.policy
        named = settings.world if isinstance(settings.world, Code) else Code.of(Road, "road")
        self._code = OwnCode(named, "world", settings.with_)
        world = self._code.instance()
        with self._code.running("could not be read"):
            members = {name: getattr(world, name, None) for name in (*NEEDED, *OPTIONAL)}
        methods = {
            name: _Function(self._code, name, member)
            for name, member in members.items()
            if member is not None
        }
        self._methods = methods
        if missing := [call for name, call in NEEDED.items() if name not in methods]:
            raise self._code.fault(
                f"has no {' or '.join(missing)}. A world needs the methods {', '.join(NEEDED)}."
            )
        if not (isinstance(self._policy, Code) or self.has("train")):
            raise self._code.fault("has no train(states). Add one, or name a policy with --policy.")
        # The first states and the first actions set the shape of a row for all later ones.
        self._row_shapes: dict[str, tuple[int, ...]] = {"costs": (), "positions": ()}
        self._action_kind = ""

    def has(self, method: str) -> bool:
        return method in self._methods

    def logged(self, episodes: int, rng: np.random.Generator) -> Array:
        return self._draw_states("logged", episodes, rng)

    def starts(self, episodes: int, rng: np.random.Generator) -> Array:
        return self._draw_states("starts", episodes, rng)

    def step(self, states: Array, actions: Array, rng: np.random.Generator) -> tuple[Array, Floats]:
        step = self._methods["step"]
        given = step(states, actions, rng)
        if not isinstance(given, tuple) or len(given) != 2:
            raise step.fault(f"gave {_kind(given)}. Return a pair: the next states, and costs.")
        after = self._states(step, given[0], len(states))
        costs = self._numbers(step, "costs", given[1], len(states))
        if (largest := np.abs(costs).max()) > LARGEST_COST:
            raise step.fault(
                f"gave a cost of {largest:.1e}, so a policy has run away. Lower horizon, or cap "
                "the cost."
            )
        return after, costs

    def fixed(self, states: Array) -> Array:
        return self._actions(self._methods["fixed"], states)

    def oracle(self, states: Array) -> Array:
        return self._actions(self._methods["oracle"], states)

    def behaviour(self, states: Array) -> Array:
        """The actions of the policy that made the log."""
        return self._actions(self._methods.get("behaviour", self._methods["oracle"]), states)

    def position(self, states: Array) -> Floats:
        position = self._methods["position"]
        return self._numbers(position, "positions", position(states), len(states))

    def train(self, states: Array) -> ArrayPolicy:
        train = self._methods["train"]
        return self._as_policy(self._code, "the policy from train", train(states))

    def policy(self, training_states: Array) -> ArrayPolicy:
        """The policy to test: the user's own, or else one that is trained on these states."""
        if not isinstance(self._policy, Code):
            return self.train(training_states)
        code = OwnCode(self._policy, "policy")
        return self._as_policy(
            code, "", code.instance() if isinstance(code.value, type) else code.value
        )

    def _as_policy(self, code: OwnCode, name: str, given: Any) -> ArrayPolicy:
        with code.running("could not be read"):
            choose = _Function(code, name, getattr(given, "predict", given))
        if not callable(choose.function):
            raise choose.fault(
                f"is {_kind(given)}. Give a function of the states, or a model with predict."
            )
        return lambda states: self._actions(choose, states)

    def _draw_states(self, method: str, episodes: int, rng: np.random.Generator) -> Array:
        draw = self._methods[method]
        return self._states(draw, draw(episodes, rng), episodes)

    def _states(self, source: "_Function", given: Any, episodes: int) -> Array:
        if not isinstance(given, np.ndarray) or given.dtype.hasobject:
            raise source.fault(
                f"gave {_kind(given)} as its states. Return a NumPy array of numbers."
            )
        return self._rows(source, "states", given, episodes)

    def _actions(self, source: "_Function", states: Array) -> Array:
        actions = self._rows(source, "actions", source(states), len(states))
        kind = "words" if isinstance(actions.flat[0], str) else "numbers"
        self._action_kind = self._action_kind or kind
        if kind != self._action_kind:
            raise source.fault(
                f"gave {kind} as its actions. Return {self._action_kind}, like the oracle."
            )
        return actions

    def _numbers(self, source: "_Function", noun: str, given: Any, episodes: int) -> Floats:
        values = self._rows(source, noun, given, episodes)
        if values.dtype.kind not in "biuf":
            raise source.fault(f"gave {noun} of the type {values.dtype}. Return numbers.")
        return values.astype(float, copy=False)

    def _rows(self, source: "_Function", noun: str, given: Any, episodes: int) -> Array:
        """Our own copy of what was given, which has a finite row for each episode."""
        with source.code.running(f"{source.failed}: its {noun} make no array"):
            values = np.array(given)
        if values.ndim == 0 or values.size == 0:
            raise source.fault(
                f"gave {_kind(given)} as its {noun}. Return an array with a row for each episode."
            )
        wanted = (episodes, *self._row_shapes.setdefault(noun, values.shape[1:]))
        if values.shape != wanted:
            like = ", like the oracle's" if noun == "actions" else ""
            raise source.fault(
                f"gave {noun} of the shape {values.shape}. Return a row for each episode{like}: "
                f"{wanted}."
            )
        if np.ma.is_masked(given) or not _is_finite(values):
            raise source.fault(
                f"gave NaN, None or infinity among its {noun}. Return finite values. If a policy "
                "runs away, bound the states or lower horizon."
            )
        return values


class _Function:
    """One function in a user's code. Its first call is made twice, to see that it repeats."""

    def __init__(self, code: OwnCode, name: str, function: Any) -> None:
        self.code, self.function = code, function
        self.failed = f"failed in {name}" if name else "failed"
        self._repeats = name == "train"  # that would take long, and models do not compare

    def fault(self, cause: str) -> Exception:
        """The error to raise. `cause` goes on from "it"."""
        return self.code.fault(f"{self.failed}: it {cause}")

    def __call__(self, *arguments: Any) -> Any:
        if self._repeats:
            return self._call(arguments)
        self._repeats = True
        first = self._call(deepcopy(arguments))
        with self.code.running("gave what cannot be copied"):
            first = deepcopy(first)  # it may write its next answer in the same place
        second = self._call(arguments)
        if _differ(first, second):
            raise self.fault(
                "gave two answers to the same input, so the policies would not face the same luck. "
                "Draw only from the rng that is passed in. Keep all memory, and a policy's luck, "
                "in the states."
            )
        return second

    def _call(self, arguments: tuple[Any, ...]) -> Any:
        lent = [value.copy() if isinstance(value, np.ndarray) else value for value in arguments]
        with self.code.running(self.failed):
            given = self.function(*lent)
        for noun, kept, copy in zip(("states", "actions"), arguments, lent, strict=False):
            if isinstance(kept, np.ndarray) and not np.array_equal(kept, copy):
                raise self.fault(f"changed the {noun} that it was given. Change a copy of them.")
        return given


def _differ(first: Any, second: Any) -> bool:
    """Whether two answers are unlike by more than rounding. Malformed ones are refused later."""
    if isinstance(first, tuple) and isinstance(second, tuple):
        return any(map(_differ, first, second))
    try:
        one, other = np.asarray(first), np.asarray(second)
    except (ValueError, TypeError, RuntimeError):
        return False
    if one.shape != other.shape:
        return True
    if one.ndim == 0 or not (_is_finite(one) and _is_finite(other)):
        return False
    if one.dtype.kind == other.dtype.kind == "f":
        return not np.allclose(one, other, rtol=1e-5, atol=1e-6 * np.abs(one).max(initial=0))
    return not np.array_equal(one, other)


def _is_finite(values: Array) -> bool:
    if values.dtype.names:
        return all(_is_finite(values[name]) for name in values.dtype.names)
    if values.dtype.hasobject:  # such as a classifier's labels
        return all(
            isinstance(value, str) or (isinstance(value, Real) and math.isfinite(value))
            for value in values.flat
        )
    return values.dtype.kind not in "fc" or bool(np.isfinite(values).all())


def _kind(given: Any) -> str:
    if isinstance(given, np.ndarray):
        return (
            "an array of objects"
            if given.dtype.hasobject
            else f"one array of the shape {given.shape}"
        )
    return "None" if given is None else f"one {type(given).__name__}"
