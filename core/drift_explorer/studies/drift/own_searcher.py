"""A user's search in place of ours. It pays for each evaluation from the same budget.

The reset arm gets a new copy of the searcher in each round, for which it is round 1.
"""

import copy
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.engine.own_code import OwnCode
from drift_explorer.settings.code import Code
from drift_explorer.studies.drift.evaluator import Evaluation, Evaluator
from drift_explorer.studies.drift.searcher import CHILDREN, best_child

ASK = "(best, score, round, left, rng)"


class AskAndTell(NamedTuple):
    """One arm's copy of the user's searcher. A plain function is told nothing."""

    ask: Callable[..., Any]
    tell: Callable[..., Any] | None


class OwnSearch:
    """A `SearchMethod`. Of `normals`, which are our searcher's luck, it takes only the shape."""

    def __init__(self, code: Code, keywords: str | None, random: np.random.Generator) -> None:
        self._code, self._random = OwnCode(code, "searcher", keywords), random

    def begin(self, evaluator: Evaluator, normals: Floats) -> tuple[AskAndTell, Floats, Evaluation]:
        origin = np.zeros(normals.shape[1:])
        opening = evaluator.evaluate(origin)
        return self.resume(self._new_searcher(), evaluator, normals, origin, opening, 1)

    def afresh(self, evaluator: Evaluator, normals: Floats) -> tuple[Floats, Evaluation]:
        return self.begin(evaluator, normals)[1:]

    def resume(
        self,
        searcher: AskAndTell,
        evaluator: Evaluator,
        normals: Floats,
        incumbent: Floats,
        rescore: Evaluation,
        round_: int,
    ) -> tuple[AskAndTell, Floats, Evaluation]:
        budget, _, runs = normals.shape
        children, merits = np.empty(normals.shape), np.empty((budget, runs))
        best, best_merit, spent = incumbent, rescore.merit, 0
        while left := budget - spent:
            asked = self._ask(searcher, best, evaluator.readings(best_merit), round_, left)
            plans = asked if asked.ndim == 3 else asked[:, None]
            new = slice(spent, spent + plans.shape[1])
            children[new] = plans.transpose(1, 2, 0)
            merits[new] = _merits(evaluator, children[new])
            for child, merit in zip(children[new], merits[new], strict=True):
                best = np.where(merit > best_merit, child, best)
                best_merit = np.maximum(merit, best_merit)
            if searcher.tell:
                scores = evaluator.readings(merits[new]).T.reshape(asked.shape[:-1]).copy()
                with self._code.running(f"failed in tell, in round {round_}"):
                    searcher.tell(asked, scores)
            spent = new.stop
        return searcher, *best_child(evaluator, children, merits)

    def _new_searcher(self) -> AskAndTell:
        given = self._code.value
        with self._code.running("could not be made"):
            if inspect.isclass(getattr(given, "func", given)):  # --with makes a class a `partial`
                made = given()
            else:
                made = copy.deepcopy(given)
            ask, tell = getattr(made, "ask", made), getattr(made, "tell", None)
        if not _takes_five_arguments(ask) or (ask is not made and not callable(tell)):
            raise self._code.fault(
                f"is no searcher. Give a function of {ASK}, or a class or an object with the "
                f"methods ask{ASK} and tell(plans, scores). Any further argument needs a default, "
                "or a value from --with."
            )
        return AskAndTell(ask, tell)

    def _ask(
        self, searcher: AskAndTell, best: Floats, score: Floats, round_: int, left: int
    ) -> Floats:
        """The plans that the budget allows, inside the box: (runs, [plans,] dimensions)."""
        with self._code.running(f"failed in round {round_}"):
            given = searcher.ask(best.T.copy(), score.copy(), round_, left, self._random)
            asked = None if given is None else np.asarray(given, float)
        dimensions, runs = best.shape
        if asked is None or not _has_shape(asked, runs, dimensions):
            what = "nothing" if asked is None else f"the shape {asked.shape}"
            raise self._code.fault(
                f"returned {what} in round {round_}. It must return (runs, dimensions), here "
                f"({runs}, {dimensions}), or (runs, plans, dimensions) for several plans at once."
            )
        if not np.isfinite(asked).all():
            raise self._code.fault(
                f"returned NaN or infinity in round {round_}. A plan's numbers lie from −1 to 1."
            )
        affordable = asked[:, :left] if asked.ndim == 3 else asked
        return affordable.clip(-1, 1)


def _takes_five_arguments(ask: Any) -> bool:
    try:
        inspect.signature(ask).bind(*range(5))
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature, so the call itself must tell
        pass
    return True


def _has_shape(asked: Floats, runs: int, dimensions: int) -> bool:
    if asked.ndim not in (2, 3) or asked.size == 0:
        return False
    return (asked.shape[0], asked.shape[-1]) == (runs, dimensions)


def _merits(evaluator: Evaluator, plans: Floats) -> Floats:
    """The plans' merits, in broods of our size, for which a block's memory is planned."""
    starts = range(0, len(plans), CHILDREN)
    return np.concatenate([evaluator.merits(plans[start : start + CHILDREN]) for start in starts])
