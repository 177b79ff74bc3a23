"""The studies: against the plain loops, over workers, and at ten times the size."""

import time
from contextlib import closing
from functools import partial

import numpy as np

from drift_explorer import catalog, run
from drift_explorer.engine.loop import updates
from drift_explorer.engine.workers import Processes
from tests import baselines
from tests.benchmarks.measuring import (
    RELEASE,
    Figure,
    by_the_clock,
    in_yardsticks,
    medians,
    peak_megabytes,
    seconds,
    speed_against_release,
)


def speed():
    plain, ours = medians(partial(baselines.drift_grid, 20), partial(run, "drift", runs=8_000))
    yield Figure("drift grid, against the plain loop", plain / 20 / (ours / 8_000), "×", least=100)
    table = partial(run, "inspection", rates=(0.1, 0.12), runs=16_000)
    plain, ours = medians(partial(baselines.inspection_table, 40), table)
    yield Figure(
        "inspection table, against the plain loop", plain / 40 / (ours / 16_000), "×", least=300
    )
    plain, ours = medians(partial(baselines.drift_grid, 120), partial(run, "controller"), repeats=2)
    yield Figure("the yardstick", plain / 6, "s")
    yield Figure("controller run", ours / (plain / 6), "yardsticks", most=6)


def road():
    drive = partial(seconds, partial(run, "controller", world="road"))
    yield from in_yardsticks("road run", drive, most=0.3, turns=5)
    usual, tenfold = (
        peak_megabytes(f"drift_explorer.go_online('road', runs={runs})") for runs in (20, 200)
    )
    yield Figure("memory: road, 20 runs", usual, "MB", most=200)
    yield Figure("memory: road, ten times the runs", tenfold / usual, "×", most=1.2)


def release():
    """Runs per CPU second, against the last release's."""
    for name, call, turns, least in (
        ("drift grid", "run('drift', runs=4_000)", 7, 1.15),
        ("inspection table", "run('inspection', rates=(0.1, 0.12), runs=16_000)", 5, 1.25),
        ("controller run", "run('controller')", 3, 0.95),  # as fast, within the noise
    ):
        ratio = speed_against_release(call, turns)
        yield Figure(f"{name}, against {RELEASE}", ratio, "×", least=least)


def workers():
    with Processes(1) as one, Processes(2) as two:
        runs = (partial(run, "drift", runs=20_000, workers=pool) for pool in (one, two))
        alone, shared = medians(*runs, clock=time.perf_counter)
        yield Figure("two workers against one", alone / shared, "×", least=1.7)

        for name, whole, most in (("first full picture", False, 2), ("finished", True, 10)):
            drawing = by_the_clock(partial(draw_map, two, whole))
            yield from in_yardsticks(f"20 × 20 map: {name}", drawing, most)


def draw_map(executor, whole):
    drift = catalog.subject("drift")
    with closing(updates(drift.work(drift.request({}, "map"), None), executor, 0.1)) as stream:
        for update in stream:
            heat = drift.sheet(drift.view(update.result)).panels["sweep"]()
            if not whole and not any(None in row for row in heat.values):
                return


def memory():
    for study, runs in (("drift", 5_000), ("inspection", 8_000)):
        usual, tenfold = (
            peak_megabytes(f"drift_explorer.run({study!r}, runs={size})")
            for size in (runs, 10 * runs)
        )
        yield Figure(f"memory: {study}, {runs:,} runs", usual, "MB", most=300)
        yield Figure(f"memory: {study}, {10 * runs:,} runs", tenfold, "MB", most=300)
        yield Figure(f"memory: {study}, ten times the runs", tenfold / usual, "×", most=1.5)
    peak = peak_megabytes("drift_explorer.run('controller')")
    yield Figure("memory: controller, one run", peak, "MB", most=200)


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
