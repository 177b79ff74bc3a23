"""A Dask cluster as an executor."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from drift_explorer.errors import InputError, WorkerError
from drift_explorer.version import __version__

PATIENCE_SECONDS = 4


class _Cluster(Executor):
    """Tells the engine how many tasks keep the workers busy, and words Dask's failures."""

    def __init__(self, client: Any, lost: type[Exception]) -> None:
        self._client, self._lost = client, lost
        self.tasks_in_flight = 2 * sum(client.nthreads().values())

    def submit(self, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            remote = self._client.submit(partial(call, *args, **kwargs), key=None, pure=False)
        except Exception as error:  # Dask raises a bare Exception once its connection is closed
            raise _gone() from error
        remote.add_done_callback(partial(self._settle, future))
        future.add_done_callback(lambda _: remote.release())
        return future

    def _settle(self, future: Future[Any], remote: Any) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(remote.result())
        except self._lost:
            message = "One task killed worker after worker, perhaps for lack of memory."
            future.set_exception(WorkerError(f"{message} Give the workers more."))
        except BaseException as error:
            future.set_exception(error if remote.status == "error" else _gone())


def _gone() -> WorkerError:
    return WorkerError("The connection to the scheduler was lost. Start it again, and run again.")


@contextmanager
def connected(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'drift-explorer[cluster]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it would write over the screen
    try:
        client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"No scheduler answers at {address}. Start one with `dask scheduler`, and give the "
            "address that it prints."
        ) from None
    try:
        _check_workers(client, address)
        yield _Cluster(client, distributed.KilledWorker)
    finally:
        with suppress(OSError):
            client.close(timeout=PATIENCE_SECONDS)


def _check_workers(client: Any, address: str) -> None:
    def installed() -> str:  # nested, so that it travels to a worker that lacks this package
        from importlib import metadata

        return next((each.version for each in metadata.distributions(name="drift-explorer")), "")

    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
    for worker, version in client.run(installed).items():
        if version != __version__:
            raise InputError(
                f"The worker {worker} has drift-explorer {version or 'missing'}. "
                f"Install {__version__} on every worker."
            )
