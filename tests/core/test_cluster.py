"""Against a real Dask cluster on loopback."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from drift_explorer import InputError, WorkerError, run, stream
from drift_explorer.engine import cluster

DASK = str(Path(sys.executable).with_name("dask"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def dask():
    import distributed

    address = free_address()
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes = [subprocess.Popen([DASK, "scheduler", "--host", address, *local], **QUIET)]
    worker = [
        DASK,
        "worker",
        address,
        "--host",
        "127.0.0.1",
        "--no-nanny",
        "--nthreads",
        "1",
        *local,
    ]
    processes += [subprocess.Popen(worker, **QUIET) for _ in range(2)]
    try:
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_cells_whatever_is_killed(dask):
    address, (scheduler, worker, _) = dask
    with cluster.connected(address) as executor:
        results = stream("drift", runs=4_000, workers=executor)
        assert not next(results).complete
        worker.kill()
        assert list(results)[-1] == run("drift", runs=4_000)

        with pytest.raises(InputError, match="there is no file"):
            run("inspection", rule="nowhere.py:mine", workers=executor)

        results = stream("drift", runs=10**6, workers=executor)
        next(results)
        scheduler.kill()
        time.sleep(0.1)
        with pytest.raises(WorkerError, match="scheduler"):
            list(results)


def test_an_unreachable_scheduler_is_a_message(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with pytest.raises(InputError, match="No scheduler answers"), cluster.connected(free_address()):
        pass


def test_a_missing_extra_is_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with (
        pytest.raises(InputError, match=r"drift-explorer\[cluster\]"),
        cluster.connected(free_address()),
    ):
        pass
