"""Against a real Dask cluster on loopback."""

import os
import pickle
import pickletools
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from drift_explorer import InputError, WorkerError, run, stream
from drift_explorer.engine import cluster
from tests.core.test_own_code import rule_in, shares

DASK = str(Path(sys.executable).with_name("dask"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
CAUGHT = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


class LocalCluster:
    """Its scheduler cannot import this package, as on a machine that has only Dask."""

    def __init__(self):
        self.address, self.processes = free_address(), []
        without = package_of("raise ImportError")
        self.scheduler = self._start("scheduler", "--host", self.address, PYTHONPATH=without)

    def _start(self, *words, **environment):
        local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen([DASK, *words, *local], env=os.environ | environment, **QUIET)
        self.processes.append(process)
        return process

    def worker(self, **environment):
        alone = ["--host", "127.0.0.1", "--no-nanny", "--nthreads", "1"]
        return self._start("worker", self.address, *alone, **environment)

    def client(self):
        import distributed

        return distributed.Client(self.address, timeout=60, set_as_default=False)

    def wait_for(self, workers):
        with self.client() as client:
            client.wait_for_workers(workers, timeout=60)

    def wait_until_busy(self):
        with self.client() as client:
            end = time.monotonic() + 60
            while not any(client.processing().values()):
                assert time.monotonic() < end
                time.sleep(0.05)


def package_of(version_file):
    """A PYTHONPATH under which the package has this version.py, and nothing else."""
    folder = Path(tempfile.mkdtemp(dir="."), "drift_explorer").resolve()
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "version.py").write_text(version_file)
    return str(folder.parent)


@pytest.fixture
def dask():
    local = LocalCluster()
    yield local
    for process in local.processes:
        process.kill()
        process.wait()


def command_on(address):
    """The real command, on an endless run, with less patience."""
    script = (
        "from drift_explorer.engine import cluster; cluster.GRACE_SECONDS = 2\n"
        "from drift_explorer_tui.cli import main; main()"
    )
    words = ["drift", "--runs", "100000000", "--export", "json", "--scheduler", address]
    return subprocess.Popen([sys.executable, "-c", script, *words], text=True, **CAUGHT)


def ends_in_one_line(process, code, says):
    try:
        output, error = process.communicate(timeout=90)
    finally:
        process.kill()
    assert error.count("\n") == 1, error
    return (process.returncode, output) == (code, "") and says in error


def test_a_cluster_gives_the_local_cells_whatever_is_killed(dask, tmp_path):
    worker, _ = dask.worker(), dask.worker()
    dask.wait_for(2)
    with cluster.cluster_at(dask.address) as executor:
        results = stream("drift", runs=4_000, workers=executor)
        assert not next(results).complete
        worker.kill()
        assert list(results)[-1] == run("drift", runs=4_000)

        with pytest.raises(InputError, match="there is no file"):
            run("inspection", rule="nowhere.py:mine", workers=executor)
        for first in (0.1, 0.2):  # the same worker, and helpers of one name that change
            rules = [rule_in(tmp_path / "a", first), rule_in(tmp_path / "b", 0.9)]
            assert shares(rules, workers=executor) == [first, 0.9]
        assert shares(lambda found, *_: found * 0 + [0.3, 0.7], workers=executor) == [0.3]

        with pytest.raises(SystemExit):  # it comes back, and the worker lives on
            executor.submit(sys.exit, 1).result(timeout=60)

        results = stream("drift", runs=10**6, workers=executor)
        next(results)
        dask.scheduler.kill()
        time.sleep(0.1)
        with pytest.raises(WorkerError, match="scheduler"):
            list(results)


@pytest.mark.parametrize(
    ("victim", "blow", "says"),
    [
        ("worker", signal.SIGKILL, "has had no workers for 2 seconds"),
        ("scheduler", signal.SIGKILL, "connection to the scheduler was lost"),
        ("scheduler", signal.SIGSTOP, "connection to the scheduler was lost"),
    ],
)
def test_a_cluster_that_fails_in_a_run_is_one_line(dask, victim, blow, says):
    processes = {"worker": dask.worker(), "scheduler": dask.scheduler}
    dask.wait_for(1)
    command = command_on(dask.address)
    dask.wait_until_busy()
    processes[victim].send_signal(blow)
    assert ends_in_one_line(command, 4, says)


def test_a_worker_with_other_code_is_refused_also_if_it_joins_late(dask):
    first = dask.worker()
    dask.wait_for(1)
    with cluster.cluster_at(dask.address) as executor:
        first.kill()
        dask.worker(PYTHONPATH=package_of('__version__ = "0.1.0"'))
        with pytest.raises(InputError, match=r"A worker has drift-explorer 0\.1\.0"):
            run("drift", runs=5, workers=executor)
    refusal = pytest.raises(InputError, match=r"The worker tcp.* has drift-explorer 0\.1\.0")
    with refusal, cluster.cluster_at(dask.address):
        pass


def test_a_worker_on_another_python_is_refused_and_performs_nothing(dask, monkeypatch):
    dask.worker()
    dask.wait_for(1)
    theirs, package = cluster.OUR_VERSIONS
    says = rf"runs Python {theirs}, and this command Python 3\.2\."
    with cluster.cluster_at(dask.address) as executor:
        monkeypatch.setattr(cluster, "OUR_VERSIONS", ("3.2", package))
        with pytest.raises(InputError, match=says):
            executor.submit(Path("performed").resolve().touch).result(timeout=60)
    assert not Path("performed").exists()
    with pytest.raises(InputError, match=says), cluster.cluster_at(dask.address):
        pass


def test_the_version_check_travels_without_bytecode():
    """Bytecode would crash another Python. Dask sends it only where plain pickle fails."""
    sent = pickle.dumps(cluster._with_version_check(None))
    assert b"cloudpickle" not in sent
    assert not any(isinstance(value, bytes) for _, value, _ in pickletools.genops(sent))
    assert pickle.loads(sent)() == (cluster.OUR_VERSIONS, None)


@pytest.mark.parametrize(
    ("protocol", "says"),
    [("tls", "name the certificates in Dask's configuration"), ("tpc", "No scheduler answers")],
)
def test_an_address_that_cannot_be_used_is_one_line(protocol, says):
    assert ends_in_one_line(command_on(free_address().replace("tcp", protocol)), 2, says)


def test_an_unreachable_scheduler_is_a_message(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with (
        pytest.raises(InputError, match="No scheduler answers"),
        cluster.cluster_at(free_address()),
    ):
        pass


def test_a_missing_extra_is_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with (
        pytest.raises(InputError, match=r"pip install '\.\[cluster\]'"),
        cluster.cluster_at(free_address()),
    ):
        pass
