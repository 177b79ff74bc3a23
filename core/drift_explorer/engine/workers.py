"""Executors: this process, or local worker processes."""

import importlib
import math
import multiprocessing
import os
import pickle
import queue
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

from drift_explorer.engine.outcomes import attempt, unpickle_outcome
from drift_explorer.errors import CrashError, WorkerError
from drift_explorer.settings.declaring import Setting
from drift_explorer.settings.kinds import Number

MOST_WORKERS = 256
WORKERS = Setting(
    1,
    Number(1, MOST_WORKERS, whole=True),
    "Worker processes; by default, one for each core that may be used. They never change a result.",
    sweeps=False,
    name="workers",
)
WORKER_NAME = "drift-explorer worker"
NO_MAIN_GUARD = 87  # a worker's exit code
KILLED = -9  # the exit code after SIGKILL, which the system sends when memory runs out
TERMINATED = -15  # after SIGTERM, which also comes from outside
EXIT_SECONDS = 5  # for a worker that has closed its pipe to end by itself
LATEST_START_SECONDS = 2  # for the worker that waits until an app has started


class InProcess(Executor):
    """Runs each task as it is submitted."""

    tasks_in_flight = 1

    def submit(self, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(call(*args, **kwargs))
        return future


class Processes(Executor):
    """Worker processes that can be killed one by one.

    ProcessPoolExecutor cannot stop a running task, and hangs for good if a worker dies while it
    sends a result. Here each worker has a pipe of its own, whose end tells of its death.

    In the `background` of an app, workers give way to it. The app needs a core for its own start,
    so the last of several workers starts only when there is a first answer to show.
    """

    def __init__(self, count: int, *, background: bool = False) -> None:
        _end_if_unguarded()
        self.tasks_in_flight = 2 * count
        self._queue: queue.SimpleQueue[tuple[Future[Any], Any] | None] = queue.SimpleQueue()
        self._closed, self._has_answered = threading.Event(), threading.Event()
        # A killed worker cannot remove its temporary files, so they all go in here.
        self._scratch = tempfile.mkdtemp(prefix="drift-explorer-")
        last_waits = background and count > 1
        workers = _start_workers(count - 1 if last_waits else count, background, self._scratch)
        self._threads = [
            threading.Thread(target=self._attend, args=(worker,), daemon=True) for worker in workers
        ]
        if last_waits:
            self._threads.append(threading.Thread(target=self._attend_late_worker, daemon=True))
        for thread in self._threads:
            thread.start()

    def submit(self, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((future, partial(call, *args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Kill the workers, whatever they are doing."""
        self._closed.set()
        self._has_answered.set()
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _attend_late_worker(self) -> None:
        self._has_answered.wait(LATEST_START_SECONDS)
        if self._closed.is_set():
            return
        try:
            worker = _Worker(background=True, scratch=self._scratch)
        except OSError:  # the others do its share
            return
        # It takes no task until it is ready. If it died instead, its first task starts it again.
        with suppress(EOFError, OSError):
            worker.start_seconds = pickle.loads(self._await_answer(worker, Future()))
        self._attend(worker)

    def _attend(self, worker: "_Worker") -> None:
        while task := self._queue.get():
            future, call = task
            if future.cancelled() or self._closed.is_set():
                _settle(future, (False, WorkerError("The workers were shut down.")))
                continue
            _settle(future, self._outcome(worker, future, call))
            self._has_answered.set()
            del task, future, call  # an idle thread should not keep the last part alive
        worker.kill()

    def _outcome(self, worker: "_Worker", future: Future[Any], call: Any) -> tuple[bool, Any]:
        try:
            worker.revive()
            if math.isinf(worker.start_seconds):
                worker.start_seconds = pickle.loads(self._await_answer(worker, future))
            if future.cancelled():
                return False, None
            worker.pipe.send_bytes(pickle.dumps(call))
            return unpickle_outcome(self._await_answer(worker, future))
        except (EOFError, OSError):
            return False, worker.cause_of_death()
        except Exception as error:  # the task could not be pickled
            return False, error

    def _await_answer(self, worker: "_Worker", future: Future[Any]) -> bytes:
        """The worker's next message.

        A cancelled task may finish if that is quicker than starting a new worker would be.
        """
        wanted = time.monotonic()
        while not worker.pipe.poll(0.02):
            if not future.cancelled():
                wanted = time.monotonic()
            if self._closed.is_set() or time.monotonic() - wanted > worker.start_seconds:
                worker.kill()
        return worker.pipe.recv_bytes()


def _end_if_unguarded() -> None:
    """End this process if it is a worker that asks for workers as it starts.

    A new worker imports the user's script. One with no guard then asks for workers again.
    """
    is_worker = multiprocessing.current_process().name == WORKER_NAME
    if is_worker and multiprocessing.parent_process() is None:  # None until it has started
        os._exit(NO_MAIN_GUARD)


def _start_workers(count: int, background: bool, scratch: str) -> list["_Worker"]:
    workers: list[_Worker] = []
    try:
        if multiprocessing.current_process().daemon:
            raise OSError("a worker of another pool may have no processes of its own")
        while len(workers) < count:
            workers.append(_Worker(background, scratch))
    except OSError as error:
        for worker in workers:
            worker.kill()
            worker.pipe.close()
        shutil.rmtree(scratch, ignore_errors=True)
        raise WorkerError(
            f"Only {len(workers)} of {count} workers could start: {error.strerror or error}. "
            "Ask for fewer, or for 1, which needs no other process."
        ) from None
    return workers


def _settle(future: Future[Any], outcome: tuple[bool, Any]) -> None:
    # A future counts as pending until now, so that `cancel` works on a running task too.
    succeeded, value = outcome
    if future.set_running_or_notify_cancel():
        if succeeded:
            future.set_result(value)
        else:
            future.set_exception(value)


class _Worker:
    def __init__(self, background: bool, scratch: str) -> None:
        self._background, self._scratch = background, scratch
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.start_seconds = math.inf  # until its first message tells
        self._process = context.Process(
            target=_serve,
            args=(far_end, self._background, self._scratch),
            name=WORKER_NAME,
            daemon=True,
        )
        with _interrupts_held():
            self._process.start()
        far_end.close()
        # Lowered from here, since its imports would slow the app.
        if self._background and os.name == "posix":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid or 0, os.nice(0) + 10)

    def revive(self) -> None:
        if not self._process.is_alive():
            self.pipe.close()
            self._start()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()

    def cause_of_death(self) -> WorkerError:
        self._process.join(EXIT_SECONDS)
        self.kill()
        code = self._process.exitcode
        if code == NO_MAIN_GUARD:
            return WorkerError(
                "Each worker imports your script, which then asks for workers again. Put its calls "
                'under `if __name__ == "__main__":`, or give workers=1.'
            )
        if code in (KILLED, TERMINATED):
            return WorkerError(
                "A worker process died: it was killed, perhaps for lack of memory. Run it again, "
                "with fewer workers if it recurs."
            )
        if math.isinf(self.start_seconds):
            return WorkerError(
                f"A worker process could not start (exit code {code}). Each imports the main "
                "script, so that must be a file that can be imported. Or give workers=1."
            )
        how = signal.strsignal(-code) if code and code < 0 else f"exit code {code}"
        return CrashError(
            f"A worker process died in the code that it ran ({how}). If you gave it code of your "
            "own, look there first. After a crash, PYTHONFAULTHANDLER=1 shows the line."
        )


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold back Ctrl-C, so that a process started in here never sees it, even as it imports."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, background: bool, scratch: str) -> None:
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, args=(scratch,), daemon=True).start()
    if background:  # the terminal is the app's
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    importlib.import_module("numpy")  # half of what a start costs
    try:
        pipe.send(time.process_time())
        while True:
            pipe.send_bytes(attempt(pipe.recv_bytes()))
    except (EOFError, OSError):
        _follow_parent(scratch)


def _follow_parent(scratch: str) -> None:
    """Die with the parent, even if it was killed outright."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


@contextmanager
def executor_for(workers: int | str | Executor) -> Iterator[Executor]:
    """An executor with so many workers, or the given one.

    A given executor is borrowed; one made here is shut down afterwards.
    """
    if isinstance(workers, Executor):
        yield workers
        return
    (count,) = WORKERS.parse(workers)
    with InProcess() if count == 1 else Processes(count) as executor:
        yield executor
