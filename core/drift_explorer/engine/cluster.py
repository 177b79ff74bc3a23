"""A Dask cluster as an executor. Each of its failures becomes one line, in bounded time."""

import logging
import pickle
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from drift_explorer.engine.outcomes import unpickle_outcome
from drift_explorer.errors import InputError, WorkerError
from drift_explorer.version import __version__

PATIENCE_SECONDS = 4  # for the scheduler and a first worker, at the start
GRACE_SECONDS = 20  # for a silent scheduler to answer, or lost workers to come back, in a run
WATCH_SECONDS = 1.0
LOST = "The connection to the scheduler was lost. Start it again, and run again."
OUR_VERSIONS = (f"{sys.version_info.major}.{sys.version_info.minor}", __version__)
# It travels as text: bytecode would crash another Python, and a function's name would need this
# package on the scheduler. Each task brings it along, since a worker may join at any time.
_CHECK_THEN_PERFORM = """
import sys
try:
    from drift_explorer.version import __version__ as installed
except ImportError:
    installed = ""
versions = (f"{sys.version_info.major}.{sys.version_info.minor}", installed)
outcome = None
if versions == wanted and task:
    from drift_explorer.engine.outcomes import attempt
    outcome = attempt(task)
"""


class _Cluster(Executor):
    """An executor on a Dask client.

    Dask would wait for new workers for ever, so a thread of ours watches over the tasks.
    """

    def __init__(self, client: Any, address: str, killed_workers: type[Exception]) -> None:
        self._client, self._address, self._killed_workers = client, address, killed_workers
        self.tasks_in_flight = 2 * self._count_threads()
        self._pending: set[Future[Any]] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        task = pickle.dumps(partial(call, *args, **kwargs))
        try:
            remote = self._client.submit(
                _with_version_check(task), key=f"drift-explorer-{uuid.uuid4().hex}"
            )
        except Exception as error:  # Dask raises a bare Exception once its connection is closed
            raise WorkerError(LOST) from error
        with self._lock:
            self._pending.add(future)
        remote.add_done_callback(partial(self._collect, future))
        future.add_done_callback(lambda _: remote.release())
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _collect(self, future: Future[Any], remote: Any) -> None:
        if future.cancelled():
            self._take(future)
            return
        try:
            versions, outcome = remote.result()
        except self._killed_workers:
            message = "One task killed worker after worker, perhaps for lack of memory."
            remedy = "Give the workers more. A run without --scheduler shows if its code crashes."
            self._fail(future, WorkerError(f"{message} {remedy}"))
        except BaseException as error:  # a cancelled Dask future raises one that is no Exception
            self._fail(future, error if remote.status == "error" else WorkerError(LOST))
        else:
            if outcome is None:
                self._fail(future, _refusal("A worker", versions))
                return
            succeeded, value = unpickle_outcome(outcome)
            if not succeeded:
                self._fail(future, value)
            elif self._take(future):
                future.set_result(value)

    def _take(self, future: Future[Any]) -> bool:
        """Whether it is still wanted, and no other thread has taken it to settle it."""
        with self._lock:
            if future not in self._pending:
                return False
            self._pending.remove(future)
        return future.set_running_or_notify_cancel()

    def _fail(self, future: Future[Any], error: BaseException) -> None:
        if self._take(future):
            future.set_exception(error)

    def _count_threads(self) -> int:
        """The threads of all workers together. Raises if the scheduler does not answer."""
        return sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values())

    def _watch(self) -> None:
        last_well = time.monotonic()
        while not self._closed.wait(WATCH_SECONDS):
            trouble = self._trouble() if self._pending else None
            if trouble is None:
                last_well = time.monotonic()
            elif time.monotonic() - last_well > GRACE_SECONDS:
                with self._lock:
                    waiting = list(self._pending)
                for future in waiting:
                    self._fail(future, WorkerError(trouble))

    def _trouble(self) -> str | None:
        try:
            if self._count_threads():
                return None
        except Exception:
            return LOST
        return (
            f"The scheduler has had no workers for {GRACE_SECONDS} seconds. Start some with "
            f"`dask worker {self._address}`, and run again."
        )


def _with_version_check(task: bytes | None) -> Callable[[], Any]:
    """A call that gives a worker's versions, and the task's outcome only if those are ours."""
    names = {"source": _CHECK_THEN_PERFORM, "wanted": OUR_VERSIONS, "task": task}
    return partial(eval, "exec(source) or (versions, outcome)", names)


def _refusal(worker: str, versions: tuple[str, str]) -> InputError:
    (python, package), our_python = versions, OUR_VERSIONS[0]
    if python != our_python:
        return InputError(
            f"{worker} runs Python {python}, and this command Python {our_python}. "
            f"Start every worker with Python {our_python}."
        )
    has = f"has drift-explorer {package}" if package else "lacks drift-explorer"
    return InputError(f"{worker} {has}. Install {__version__} on every worker.")


@contextmanager
def cluster_at(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at this address, whose workers have our versions."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. In a clone of drift-explorer, run: pip install '.[cluster]'"
        ) from None
    # Dask, Tornado and asyncio log each failure with its traceback, until the process has ended.
    logging.disable(logging.CRITICAL)

    class Client(distributed.Client):  # type: ignore[misc]
        def __del__(self) -> None:
            """Dask's own tries to close a client that never connected, and hangs at the exit."""

    try:
        with warnings.catch_warnings(record=True) as mismatches:  # a refusal would say it better
            client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except Exception as error:  # its type depends on the protocol, and on what is wrong
        raise InputError(_connection_failure(address, error)) from None
    try:
        try:
            _check_workers(client, address)
            cluster = _Cluster(client, address, distributed.KilledWorker)
        except OSError:
            raise WorkerError("The cluster stopped answering. Check it, and run again.") from None
        for mismatch in mismatches:
            warnings.warn(mismatch.message, stacklevel=1)
        with cluster:
            yield cluster
    finally:
        with suppress(OSError):
            client.close(timeout=PATIENCE_SECONDS)


def _connection_failure(address: str, error: Exception) -> str:
    if address.startswith(("tls://", "wss://")) or "encryption" in str(error):
        return (
            f"No secure connection to {address} could be made. Check that a scheduler with TLS is "
            "there, and name the certificates in Dask's configuration: ca-file, client.cert and "
            "client.key, under distributed.comm.tls."
        )
    return (
        f"No scheduler answers at {address}. Start one with `dask scheduler`, and give the "
        "address that it prints."
    )


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
    # `run` has no time limit of its own.
    answers = client.sync(client.run, _with_version_check(None), callback_timeout=GRACE_SECONDS)
    for worker, (versions, _) in answers.items():
        if tuple(versions) != OUR_VERSIONS:
            raise _refusal(f"The worker {worker}", versions)
