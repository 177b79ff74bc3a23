"""The controller study on a user's own world and policy."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from drift_explorer.api.calls import run_study
from drift_explorer.errors import InputError
from drift_explorer.result import Result


def go_online(
    world: object,
    policy: object = None,
    *,
    horizon: int | Iterable[int] | str = 20,
    episodes: int | Iterable[int] | str = 2_000,
    runs: int = 1,
    seed: int | Iterable[int] | str = 0,
    with_: Mapping[str, Any] | str | None = None,
    samples: bool = False,
    workers: int | Executor = 1,
) -> Result:
    """Test a policy on logged states and then on states of its own making, and explain the drop.

    States, actions and costs are NumPy arrays with a row for each episode. A world has:

    - `logged(episodes, rng)`: states as your log has them.
    - `step(states, actions, rng)`: the next states, and the costs, where lower is better.
    - `fixed(states)` and `oracle(states)`: the actions that stand for 0% and for 100%.

    It may also have:

    - `starts(episodes, rng)`: where it begins online, if not in logged states.
    - `behaviour(states)`: the actions of the policy that made the log, if not the oracle.
    - `train(states)`: a policy that is fitted on these states. It adds the corrected policy.
    - `position(states)`: a number for each episode, which the picture draws.

    Args:
        world: An object or a class with those methods, "FILE.py:NAME", or "road".
        policy: A function from states to actions, a model with `predict`, or "FILE.py:NAME". A
            list compares several. Without it, the world's `train` makes one.
        horizon: Steps in a row online. A list or a range sweeps it.
        episodes: Episodes to train on, and as many to test on.
        runs: Repeats of the whole test, with its training. Several are pooled.
        seed: The master seed. The same seed gives the same numbers.
        with_: Keyword arguments for a world that is a class. A list of values sweeps one.
        samples: Keep each episode's gain in the Result, or of several runs each run's.
        workers: A number of processes, where 1 is this one, or any Executor.

    Returns:
        The Result. Its `summary` has `offline_recovery`, `online_recovery`, `drop` and its three
        causes. It has `passed` if online recovery is clearly above 0.

    Raises:
        InputError: A setting cannot be used, or your code failed. It names the code and the cause.
    """
    if isinstance(world, str) and world.strip().lower() == "boat":
        raise InputError('The boat trains its own policy. Call run("controller") for it.', "world")
    settings = {
        "world": world,
        "policy": "trained" if policy is None else policy,
        "horizon": horizon,
        "episodes": episodes,
        "runs": runs,
        "seed": seed,
        "with_": with_,
        "samples": samples,
    }
    return run_study("controller", None, workers, settings)
