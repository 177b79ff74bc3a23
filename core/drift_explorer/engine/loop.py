"""The engine: one generator of ever more precise Results.

A cancelled task that runs for longer than a new worker takes to start has its worker killed.
"""

import itertools
import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Protocol

from drift_explorer.errors import WorkerError
from drift_explorer.result import Result


class Step(NamedTuple):
    """What a task gives back: a part to merge, and the task that carries on from it, if any."""

    part: Any
    then: "Task | None" = None


Task = Callable[[], Step]


class Progress(NamedTuple):
    fraction: float
    label: str
    note: str = ""  # what depends on the machine, and so is no part of the Result


class Update(NamedTuple):
    result: Result
    progress: Progress
    final: bool


class Work(Protocol):
    """Tasks for the workers, and the running summary that their parts merge into."""

    def tasks(self) -> Iterator[Task | None]:
        """None says that the next task depends on a part that is not yet merged."""

    def merge(self, part: Any) -> None: ...

    def progress(self) -> Progress: ...

    def result(self, complete: bool) -> Result: ...


@dataclass
class _Chain:
    """A task and those that carry on from it."""

    running: Future[Step] | None
    parts: deque[Any] = field(default_factory=deque)


def updates(
    work: Work, executor: Executor, every: float = 0.0, stop: Future[Any] | None = None
) -> Generator[Update]:
    """Yield a Result at most once in `every` seconds, and the complete one last.

    Parts merge in the order of their tasks, whichever worker finishes first. Closing the
    generator cancels what is left, and so does finishing `stop` from another thread.
    """
    stop = stop or Future()
    tasks = work.tasks()
    chains: deque[_Chain] = deque()
    due = math.inf if math.isinf(every) else 0.0

    def top_up() -> None:
        room = getattr(executor, "tasks_in_flight", 2 * (os.cpu_count() or 1)) - len(chains)
        for task in itertools.islice(tasks, max(room, 0)):
            if task is None:
                break
            chains.append(_Chain(executor.submit(_perform, task)))

    try:
        top_up()
        while chains:
            running = [chain.running for chain in chains if chain.running]
            wait([stop, *running], return_when=FIRST_COMPLETED)
            if stop.done():
                return
            _collect(chains, executor)
            merged = _merge(chains, work)
            top_up()
            if chains and merged and time.monotonic() >= due:
                began = time.monotonic()
                yield Update(work.result(complete=False), work.progress(), False)
                if every:
                    # A large Result is built less often, so that it never starves the merging.
                    took = time.monotonic() - began
                    due = time.monotonic() + max(every, 5 * took)
        yield Update(work.result(complete=True), work.progress(), True)
    except (BrokenExecutor, CancelledError) as error:
        raise WorkerError("The workers stopped before the end. Run it again.") from error
    finally:
        for chain in chains:
            if chain.running:
                chain.running.cancel()


def finish(work: Work, executor: Executor) -> Result:
    """The complete Result alone."""
    return deque(updates(work, executor, every=math.inf), maxlen=1)[0].result


def _collect(chains: deque[_Chain], executor: Executor) -> None:
    for chain in chains:
        if chain.running and chain.running.done():
            step = chain.running.result()
            chain.parts.append(step.part)
            chain.running = executor.submit(_perform, step.then) if step.then else None


def _merge(chains: deque[_Chain], work: Work) -> bool:
    merged = False
    while chains:
        while chains[0].parts:
            work.merge(chains[0].parts.popleft())
            merged = True
        if chains[0].running:
            break
        chains.popleft()
    return merged


def _perform(task: Task) -> Step:
    # Threads in BLAS would change the order of sums, and so the last digits of a result.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return task()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
