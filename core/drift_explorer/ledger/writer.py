"""A ledger makes a running loop write the log that `split` needs."""

import copy
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, SupportsIndex, get_args

from drift_explorer.errors import InputError
from drift_explorer.ledger import entries
from drift_explorer.ledger.entries import (
    LedgerEntry,
    Role,
    as_evaluator,
    as_plan,
    as_score,
    identity,
)
from drift_explorer.ledger.state import LedgerState

Evaluate = Callable[[Any], Any]
RECORD_PATIENCE_SECONDS = 5  # for another writer, which may only be recording one line too
WAYS_ON = {
    "rescore": "The incumbent could not be scored. If it is gone for good, close this round with "
    "ledger.record(new_plan, its_score, round=ledger.next_round).",
    "frozen": "The first plan could not be scored. If it is gone, give Ledger(frozen=False).",
    "bridge": "The old evaluator failed. If it is gone for good, give Ledger(bridge=False).",
}


class Ledger:
    """Appends every reading of a loop to a file that `split` reads.

    Args:
        path: The ledger's file, in JSON Lines. One that exists is continued.
        evaluate: Scores a plan. `evaluate(plan)` gives a number, or a list or dict with a number
            for each item. `round` needs it, and `record` does not.
        evaluator: The name of the evaluator's version, which is stored with each reading.
        budget: The evaluations that one round may make, the ledger's own among them. None is no
            limit.
        bridge: After a change of evaluator, the old `evaluate`, or False if that is gone.
        holdout: A second function like `evaluate`, on items that the search never sees. If it is
            given, it takes the official readings, and `evaluate` serves the search alone.
        frozen: Whether the first plan is read again in each round.
        lower_is_better: Which way is better. It is stored, so that `split` needs no flag for it.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        evaluate: Evaluate | None = None,
        *,
        evaluator: str = "",
        budget: int | None = None,
        bridge: Evaluate | Literal[False] | None = None,
        holdout: Evaluate | None = None,
        frozen: bool = True,
        lower_is_better: bool | None = None,
    ) -> None:
        if holdout is not None and not callable(holdout):
            raise InputError("holdout takes a function that scores a plan, as evaluate does.")
        if budget is not None and (not isinstance(budget, SupportsIndex) or int(budget) < 1):
            raise InputError(f"budget cannot be {budget!r}. It takes a whole number from 1.")
        if Path(path).expanduser().is_dir():
            raise InputError(f"{path} is a folder. Name a file for the ledger.")
        self._state = LedgerState(Path(path).expanduser().resolve(), budget, lower_is_better)
        self._evaluate = evaluate
        self._evaluator = as_evaluator(evaluator)
        self._bridge = bridge
        self._holdout = holdout
        self._frozen = frozen

    @property
    def incumbent(self) -> Any:
        """The plan that was deployed last, or None."""
        with self._state.thread_lock:
            self._state.catch_up()
            last = self._state.last_deployed()
        return copy.deepcopy(last.plan) if last else None

    @property
    def next_round(self) -> int:
        """The number of the round that `round()` would open."""
        with self._state.thread_lock:
            self._state.catch_up()
            return self._state.open_round

    @contextmanager
    def round(self, *, restart: bool = False) -> Iterator["Round"]:
        """Open the next round, or the one that a killed process left unfinished.

        Use it as `with ledger.round() as today:`, and end the block with `today.deploy(plan)`.

        Args:
            restart: Leave an unfinished round as it is, and open a new one.
        """
        if self._evaluate is None:
            raise InputError("A round needs Ledger(path, evaluate). Without it, use record.")
        with self._state.writing():
            official = self._evaluate if self._holdout is None else self._holdout
            number = self._state.unused_round if restart else self._state.open_round
            today = Round(self._state, number, self._evaluate, official, self._evaluator)
            today._read_what_is_owed(self._bridge, self._frozen)
            try:
                yield today
            finally:
                today._open = False
            if not self._state.reading(today.number, "score"):
                raise InputError(
                    f"Round {today.number} ended with no plan. Its readings are kept; call "
                    "deploy(plan), with the incumbent to change nothing."
                )

    def record(
        self,
        plan: Any,
        score: Any,
        *,
        round: int,
        role: Role = "score",
        evaluator: str | None = None,
    ) -> None:
        """Store a reading that was made elsewhere. Many threads or processes may do so at once.

        Args:
            plan: The plan that was read, as a JSON value.
            score: A number, or a list or dict with a number for each item.
            round: The number of the round that the reading belongs to.
            role: "score" for the round's deployed plan, "rescore" for last round's, "frozen" for
                the first, "bridge" for last round's under the old evaluator, or "search".
            evaluator: The name of the evaluator's version. Left out, it is the ledger's; for a
                bridge, it is last round's.
        """
        if role not in get_args(Role) or not isinstance(round, SupportsIndex):
            raise InputError(f"round takes a whole number, and role one of {get_args(Role)}.")
        plan, score = as_plan(plan), as_score(score)
        with self._state.thread_lock, self._state.writing(RECORD_PATIENCE_SECONDS):
            before = self._state.last_deployed(before=round)
            usual = before.evaluator if role == "bridge" and before else self._evaluator
            name = usual if evaluator is None else as_evaluator(evaluator)
            self._state.append(LedgerEntry(entries.FORMAT, int(round), role, plan, score, name))


class Round:
    """One round. The incumbent and the frozen plan have been read by the time it is handed out.

    The search never sees those readings, so choosing a plan cannot bias them. Get a round from
    `Ledger.round`.

    Attributes:
        number: The round's number, from 1.
        incumbent: Last round's plan, or None in the first.
    """

    def __init__(
        self,
        state: LedgerState,
        number: int,
        evaluate: Evaluate,
        official: Evaluate,
        evaluator: str,
    ) -> None:
        self._state = state
        self._evaluate = evaluate
        self._official = official
        self._evaluator = evaluator
        self._open = True
        self._running = 0  # evaluations that other threads have begun
        last = state.last_deployed()
        self.number: int = number
        self.incumbent: Any = copy.deepcopy(last.plan) if last else None
        state.check_ruler(self.number, evaluator)
        self._paid: dict[str, deque[float]] = defaultdict(deque)
        for entry in state.searches[self.number]:
            self._paid[identity(entry.plan)].append(entry.mean)

    def _read_what_is_owed(self, bridge: Evaluate | Literal[False] | None, frozen: bool) -> None:
        state = self._state
        last = state.last_deployed()
        first = state.first_deployed() if frozen else last
        owed = list(self._readings_owed(last, first, bridge)) if last and first else []
        owed = [debt for debt in owed if not state.reading(self.number, debt[0])]
        if state.budget is not None and state.spent[self.number] + len(owed) >= state.budget:
            needed = state.spent[self.number] + len(owed) + 1
            raise InputError(
                f"A budget of {state.budget} does not cover round {self.number}'s readings. "
                f"Raise it to {needed} or more."
            )
        for role, plan, read, name in owed:
            try:
                self._read(role, plan, read, name)
            except Exception as error:  # it stays the user's own, which their code may catch
                error.add_note(WAYS_ON[role])
                raise

    def _readings_owed(
        self, last: LedgerEntry, first: LedgerEntry, bridge: Evaluate | Literal[False] | None
    ) -> Iterator[tuple[Role, Any, Evaluate, str]]:
        yield "rescore", last.plan, self._official, self._evaluator
        if identity(first.plan) != identity(last.plan):
            yield "frozen", first.plan, self._official, self._evaluator
        if last.evaluator != self._evaluator and not self._state.reading(self.number, "bridge"):
            if bridge is None:
                raise InputError(
                    f"The evaluator changed from {last.evaluator!r} to {self._evaluator!r}. Give "
                    "bridge=the_old_evaluate to measure that change, or bridge=False if it is gone."
                )
            if bridge:
                yield "bridge", last.plan, bridge, last.evaluator

    @property
    def remaining(self) -> int | None:
        """Evaluations left for the search, or None without a budget. One is held for `deploy`."""
        budget = self._state.budget
        if budget is None:
            return None
        with self._state.thread_lock:
            return max(0, budget - self._state.spent[self.number] - self._running - 1)

    @property
    def tried(self) -> list[tuple[Any, float]]:
        """This round's plans and scores so far, also those from before a kill."""
        return [
            (copy.deepcopy(entry.plan), entry.mean) for entry in self._state.searches[self.number]
        ]

    def evaluate(self, plan: Any) -> float:
        """Read a plan for the search, and return its mean score.

        It counts against the budget. What a killed process already paid for comes from the file.

        Args:
            plan: The plan to try, as a JSON value.
        """
        stored = as_plan(plan)
        with self._state.thread_lock:
            self._check_open()
            self._state.catch_up()  # before it pays, it must know that the file is still there
            if paid := self._paid[identity(stored)]:
                return paid.popleft()
            if self.remaining == 0:
                raise InputError(
                    f"Round {self.number}'s budget is spent. Deploy a plan, or raise it."
                )
            self._running += 1
        entry = None
        try:
            entry = self._measure("search", stored, self._evaluate, self._evaluator)
        finally:
            with self._state.thread_lock:
                self._running -= 1
                if entry:
                    self._state.append(entry)
        return entry.mean

    def deploy(self, plan: Any) -> float:
        """End the round with a plan, read it afresh, and return its mean score.

        Args:
            plan: The plan to deploy, as a JSON value. Give the incumbent to change nothing.
        """
        self._check_open()
        return self._read("score", plan, self._official, self._evaluator)

    def _check_open(self) -> None:
        if not self._open or self._state.reading(self.number, "score"):
            raise InputError(f"Round {self.number} is over. Open the next with ledger.round().")

    def _read(self, role: Role, plan: Any, evaluate: Evaluate, evaluator: str) -> float:
        with self._state.thread_lock:
            self._state.catch_up()
        entry = self._measure(role, as_plan(plan), evaluate, evaluator)
        self._state.append(entry)
        return entry.mean

    def _measure(self, role: Role, plan: Any, evaluate: Evaluate, evaluator: str) -> LedgerEntry:
        score = as_score(evaluate(copy.deepcopy(plan)))  # as it will be read tomorrow
        return LedgerEntry(
            entries.FORMAT, self.number, role, plan, score, evaluator, fresh=role == "score"
        )
