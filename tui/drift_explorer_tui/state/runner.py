"""The engine in a thread, so that the app never waits for it."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from drift_explorer.engine.loop import Update, Work, updates
from drift_explorer.errors import InputError, WorkerError
from drift_explorer_tui import faults

FRAME_SECONDS = 0.1
Failure = InputError | WorkerError


class BugError(WorkerError):
    """An error that nobody foresaw. The app says so, and keeps running."""


class Workers(NamedTuple):
    """Where tasks run, and how another thread has a function called in the tabs' own."""

    executor: Executor
    call_soon: Callable[[Callable[[], None]], object]


class Runner:
    """Runs one Work at a time. Nothing is heard of a Work once another has started."""

    def __init__(self, workers: Workers, failed: Callable[[Failure], None]) -> None:
        self._workers, self._on_failure = workers, failed
        self._stop: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self._stop is not None

    def start(self, work: Work, updated: Callable[[Update], None]) -> None:
        self.stop()
        self._stop = Future()
        threading.Thread(target=self._run, args=(work, updated, self._stop), daemon=True).start()

    def stop(self) -> None:
        if self._stop:
            self._stop.set_result(None)
        self._stop = None

    def _run(self, work: Work, updated: Callable[[Update], None], stop: Future[None]) -> None:
        # Only the newest news is kept, so a slow screen skips frames instead of falling behind.
        news: deque[tuple[Callable[[], None], bool]] = deque(maxlen=1)

        def deliver() -> None:
            if news and stop is self._stop:
                tell, last = news.pop()
                if last:
                    self.stop()
                tell()

        def post(tell: Callable[[], None], last: bool) -> None:
            news.append((tell, last))
            with suppress(RuntimeError):  # the app has closed meanwhile
                self._workers.call_soon(deliver)

        try:
            stream = updates(work, self._workers.executor, FRAME_SECONDS, stop)
            for update in stream:
                post(partial(updated, update), update.final)
        except (InputError, WorkerError) as error:
            post(partial(self._on_failure, error), True)
        except BaseException as error:  # after `sys.exit` in a study, the tab would wait for ever
            post(partial(self._on_failure, BugError(faults.message_for(error))), True)
