"""Work that is a few whole jobs, with nothing to show until all are done."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from drift_explorer.engine.loop import Progress, Step, Task
from drift_explorer.result import WAITING, Result
from drift_explorer.settings.request import Request


class Gather:
    """Each job runs in a worker, and `combine` makes one Result of their answers."""

    def __init__(
        self,
        request: Request[Any],
        jobs: Sequence[Callable[[], Any]],
        combine: Callable[..., Result] = lambda only: only,
    ) -> None:
        self._request, self._jobs, self._combine = request, jobs, combine
        self._answers: list[Any] = []

    def tasks(self) -> Iterator[Task]:
        return (partial(_step, job) for job in self._jobs)

    def merge(self, part: Any) -> None:
        self._answers.append(part)

    def progress(self) -> Progress:
        fraction = len(self._answers) / len(self._jobs)
        return Progress(fraction, "done" if fraction == 1 else "working")

    def result(self, complete: bool) -> Result:
        if complete:
            return self._combine(*self._answers)
        return self._request.result(WAITING, [], complete=False)


def _step(job: Callable[[], Any]) -> Step:
    return Step(job())
