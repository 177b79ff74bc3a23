"""The studies: against the plain loops, over workers, and at ten times the size."""

import os
import subprocess
import sys
import time
from functools import partial

import numpy as np

from drift_explorer import catalog, run
from drift_explorer.engine.loop import updates
from drift_explorer.engine.workers import Processes
from tests import baselines
from tests.benchmarks.measuring import RELEASE, Figure, medians, peak_megabytes, released


def speed():
    plain, ours = medians(partial(baselines.drift_grid, 20), partial(run, "drift", runs=8_000))
    yield Figure("drift grid, against the plain loop", plain / 20 / (ours / 8_000), "×", least=100)
    table = partial(run, "inspection", rates=(0.1, 0.12), runs=16_000)
    plain, ours = medians(partial(baselines.inspection_table, 40), table)
    yield Figure(
        "inspection table, against the plain loop", plain / 40 / (ours / 16_000), "×", least=300
    )
    plain, ours = medians(partial(baselines.drift_grid, 120), partial(run, "controller"), repeats=2)
    yield Figure("drift_grid(120), the machine's yardstick", plain, "s")
    yield Figure("controller run", ours, "s")
    yield Figure("controller run, against drift_grid(120)", ours / plain, "×", most=1)


def controller():
    """In turns with the first release, whose run had neither large sample."""
    with released() as release:
        script = "import drift_explorer; drift_explorer.run('controller')"
        runs = (
            partial(
                subprocess.run,
                [sys.executable, "-c", script],
                env=os.environ | {"PYTHONPATH": path},
                check=True,
            )
            for path in (release, "core")
        )
        theirs, ours = medians(*runs, clock=lambda: sum(os.times()[2:4]))
    yield Figure(f"controller run, against {RELEASE}", ours / theirs, "×", most=1)
    peak = peak_megabytes("drift_explorer.run('controller')")
    yield Figure("controller run: memory", peak, "MB", most=200)


def workers():
    with Processes(1) as one, Processes(2) as two:
        runs = (partial(run, "drift", runs=20_000, workers=each) for each in (one, two))
        alone, shared = medians(*runs, clock=time.perf_counter)
        yield Figure("two workers against one", alone / shared, "×", least=1.7)

        drift, began, painted = catalog.subject("drift"), time.perf_counter(), None
        for update in updates(drift.work(drift.request({}, "map"), None), two, 0.1):
            heat = drift.sheet(drift.view(update.result)).panels["sweep"]()
            if not painted and not any(None in row for row in heat.values):
                painted = time.perf_counter() - began
        yield Figure("20 × 20 map: first full picture", painted, "s", most=2)
        yield Figure("20 × 20 map: finished", time.perf_counter() - began, "s", most=10)


def memory():
    for study, runs in (
        ("drift", 5_000),
        ("drift", 50_000),
        ("inspection", 8_000),
        ("inspection", 80_000),
    ):
        peak = peak_megabytes(f"drift_explorer.run({study!r}, runs={runs})")
        yield Figure(f"memory: {study}, {runs:,} runs", peak, "MB", most=300)


def growth():
    cell = {"rule": "per-visit", "rates": (0.1, 0.12), "runs": 4_000}
    cases = {
        "runs of drift": ("drift", {"runs": 2_000}, {"runs": 20_000}),
        "runs of inspection": ("inspection", {"runs": 4_000}, {"runs": 40_000}),
        "days": ("inspection", cell, cell | {"days": 3_650}),
        "districts, from 2": ("inspection", cell, cell | {"rates": np.linspace(0.05, 0.2, 20)}),
        "districts, from 20": (
            "inspection",
            *(cell | {"rates": np.linspace(0.05, 0.2, count)} for count in (20, 200)),
        ),
    }
    for name, (study, *sizes) in cases.items():
        usual, tenfold = medians(*(partial(run, study, **size) for size in sizes))
        yield Figure(f"ten times the {name}", tenfold / usual, "×", most=12)
