"""Work that must first fetch something, such as a user's log, before it knows its tasks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from drift_explorer.engine.loop import Progress, Step, Task, Work
from drift_explorer.result import WAITING, Result
from drift_explorer.settings.request import Request

T = TypeVar("T")


@dataclass(frozen=True)
class _Fetch:
    job: Callable[[], Any]

    def __call__(self) -> Step:
        return Step(self.job())


@dataclass
class Prepared(Generic[T]):
    """`fetch` runs once, in a worker. What it gives makes the real work, and joins each Result."""

    request: Request[Any]
    fetch: Callable[[], T]
    work_from: Callable[[T], Work]
    amended: Callable[[T, Result], Result]
    label: str  # of the progress meanwhile
    here: bool = False  # it runs in this process, as what it reads cannot reach a worker
    _started: tuple[T, Work] | None = None

    def tasks(self) -> Iterator[Task | None]:
        if self.here:
            self.merge(self.fetch())
        else:
            yield _Fetch(self.fetch)
        while self._started is None:
            yield None
        yield from self._started[1].tasks()

    def merge(self, part: Any) -> None:
        if self._started is None:
            self._started = part, self.work_from(part)
        else:
            self._started[1].merge(part)

    def progress(self) -> Progress:
        return Progress(0, self.label) if self._started is None else self._started[1].progress()

    def result(self, complete: bool) -> Result:
        if self._started is None:
            return self.request.result(WAITING, [], complete=False)
        fetched, work = self._started
        return self.amended(fetched, work.result(complete))
