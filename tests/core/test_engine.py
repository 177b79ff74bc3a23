import multiprocessing
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from drift_explorer import WorkerError, catalog, run, stream
from drift_explorer.engine import cores
from drift_explorer.engine.blocks import BlockWork
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.loop import finish
from drift_explorer.engine.workers import InProcess, Processes
from drift_explorer.studies.drift.study import SIMULATION

CELL = {"direction": "adverse", "delta": 0.48}


@pytest.mark.parametrize(("study", "runs"), [("drift", 1_300), ("inspection", 4_500)])
def test_workers_never_change_a_result(study, runs, workers):
    alone = run(study, runs=runs).to_json()
    assert run(study, runs=runs, workers=workers).to_json() == alone
    with ThreadPoolExecutor(3) as threads:
        assert run(study, runs=runs, workers=threads).to_json() == alone


def test_the_seed_does():
    assert run("drift", runs=50, seed=1, **CELL).cells != run("drift", runs=50, **CELL).cells


@pytest.mark.parametrize(
    ("study", "cell", "metric"),
    [
        ("drift", CELL, "learning_total"),
        ("inspection", {"rule": "proportional", "rates": (0.1, 0.12)}, "share_mean"),
    ],
)
def test_a_run_is_the_same_alone_in_a_grid_and_among_more(study, cell, metric):
    few = run(study, runs=7, samples=True, **cell).cells[0].samples[metric]
    assert run(study, runs=700, samples=True).cell(**cell).samples[metric][:7] == few


def test_a_stream_sharpens_and_ends_on_the_whole_result():
    results = list(stream("drift", runs=30_000, **CELL))
    widths = [
        (found := each.cells[0].metrics["learning_total"]).high - found.low for each in results
    ]
    assert [each.complete for each in results] == [False] * (len(results) - 1) + [True]
    assert widths[-1] < widths[0]
    assert results[-1] == run("drift", runs=30_000, **CELL)


def test_a_head_start_changes_nothing_but_the_order():
    subject = catalog.subject("drift")
    request = subject.request({"runs": 2_600})
    assert finish(subject.work(request, request.cell(CELL)), InProcess()) == run(
        "drift", runs=2_600
    )


def test_blocks_side_by_side_give_what_they_give_alone():
    subject = catalog.subject("drift")
    request = subject.request({"runs": 1_200, "delta": 0.48, "noise": (0, 0.05), "samples": True})
    alone = BlockWork(replace(SIMULATION, simulate_together=None), request, None)
    assert SIMULATION.blocks_at_once(request.cells[0]) > 1
    assert finish(subject.work(request, None), InProcess()) == finish(alone, InProcess())


def test_a_contrast_costs_no_further_runs():
    simulated = []

    class Counting(InProcess):
        def submit(self, call, task):
            simulated.extend((cell, block) for cell in task.cells for block in task.blocks)
            return super().submit(call, task)

    subject = catalog.subject("inspection")
    request = subject.request({"runs": 4_100, "rates": (0.1, 0.12), "samples": True})
    result = finish(subject.work(request, request.cell({"rule": "per-visit"})), Counting())
    assert len(simulated) == len(set(simulated)) == 2 * len(request.cells)
    a, b = (result.cell(rule=rule).samples["locked"] for rule in ("proportional", "per-visit"))
    assert result.contrasts[0].value == pytest.approx(np.subtract(a, b).mean())


def test_intervals_and_contrasts_are_those_of_the_samples():
    result = run("drift", runs=900, delta=0.48, samples=True)
    a, b = (
        np.array(result.cell(direction=way).samples["false_rise"])
        for way in ("favorable", "adverse")
    )
    assert result.contrasts[0].value == pytest.approx((a - b).mean())
    values = np.array(result.cells[0].samples["learning_total"])
    half = 1.9626 * values.std(ddof=1) / 30
    assert result.cells[0].metrics["learning_total"].high == pytest.approx(
        values.mean() + half, abs=1e-5
    )


def test_one_run_replays_as_it_ran():
    subject = catalog.subject("drift")
    request = subject.request(
        {"runs": 900, "samples": True, "direction": "favorable", "delta": 0.04}
    )
    samples = finish(subject.work(request, None), InProcess()).cells[0].samples
    (found,) = finish(subject.single_run.work(request, 700, True), InProcess()).cells
    fooled = np.flatnonzero(np.add(samples["false_rise"], samples["false_fall"]))
    assert found.key["run"] == fooled[fooled >= 700][0]
    assert found.metrics["learning_total"].value == samples["learning_total"][found.key["run"]]


@pytest.mark.parametrize("study", ["drift", "inspection"])
@pytest.mark.parametrize("interval", ["analytic", "bootstrap"])
def test_a_single_run_works(study, interval):
    result = run(study, runs=1, interval=interval)
    assert {cell.n for cell in result.cells} == {1}
    assert "few_runs" in [warning.code for warning in result.warnings]


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_dead_worker_is_a_message_and_the_next_run_works():
    with Processes(1) as executor:
        with pytest.raises(WorkerError, match="A worker process died"):
            finish(Gather(catalog.subject("drift").request({}), [_die]), executor)
        assert run("drift", runs=5, workers=executor).complete


def test_cancelling_frees_a_worker_from_a_long_task():
    with Processes(1) as executor:
        first = executor.submit(os.getpid).result()
        endless = executor.submit(partial(time.sleep, 3_600))
        time.sleep(0.2)
        endless.cancel()
        assert executor.submit(os.getpid).result(timeout=60) != first


def test_an_apps_last_worker_starts_after_the_first_answer(monkeypatch):
    monkeypatch.setattr("drift_explorer.engine.workers.LATEST_START_SECONDS", 3_600)
    before = set(multiprocessing.active_children())
    with Processes(2, background=True) as executor:
        (first,) = set(multiprocessing.active_children()) - before
        assert executor.submit(os.getpid).result(timeout=60) == first.pid
        executor.submit(time.sleep, 3_600)
        executor.submit(os.getpid).result(timeout=60)
    assert set(multiprocessing.active_children()) <= before


def test_an_apps_last_worker_starts_also_behind_a_long_first_task(monkeypatch):
    monkeypatch.setattr("drift_explorer.engine.workers.LATEST_START_SECONDS", 0.1)
    with Processes(2, background=True) as executor:
        executor.submit(time.sleep, 3_600)
        assert executor.submit(os.getpid).result(timeout=60) != os.getpid()


def test_cancelling_spares_a_worker_that_is_still_starting():
    before = set(multiprocessing.active_children())
    with Processes(1) as executor:
        (worker,) = set(multiprocessing.active_children()) - before
        os.kill(worker.pid, signal.SIGSTOP)  # a very slow machine
        unwanted = executor.submit(_die)
        time.sleep(0.1)
        unwanted.cancel()
        time.sleep(0.4)
        os.kill(worker.pid, signal.SIGCONT)
        assert executor.submit(os.getpid).result(timeout=60) == worker.pid


@pytest.mark.parametrize(
    ("files", "usable"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "1600000 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_a_containers_limit_caps_the_cores(monkeypatch, tmp_path, write, files, usable):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        write(f"{text}\n", name)
    monkeypatch.setattr(cores, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    assert cores.usable_cores() == usable
