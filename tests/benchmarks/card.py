"""A report card on a million rows."""

import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import duckdb

import drift_explorer
from tests.benchmarks.logs import UNIFORM
from tests.benchmarks.measuring import Figure, medians, peak_megabytes

COLUMNS = f"""'plan ' || i // 500000 AS plan, i % 500000 AS item,
    'segment ' || hash(i % 500000) % 100 AS segment, 'user ' || i % 50000 AS "user",
    ({UNIFORM(1)} < 0.8)::INT AS correct, 100 * {UNIFORM(2)} AS latency, {UNIFORM(3)} AS cost"""
CARD = {"metric": ["correct", "latency:lower:10%", "cost:lower"], "by": "segment"}


def refused(path):
    with suppress(drift_explorer.InputError):
        drift_explorer.versus(path, score="correct", by="user")
        raise AssertionError("50,000 slices were not refused")


def card():
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "scores.csv"))
        duckdb.sql(f"SELECT {COLUMNS} FROM range(1000000) AS numbers(i)").to_csv(path)
        versus = partial(drift_explorer.versus, path)
        calls = partial(versus, score="correct"), partial(versus, **CARD), partial(refused, path)
        one, whole, refusal = medians(*calls, clock=time.perf_counter, repeats=5)
        yield Figure("card: 3 metrics and 100 slices in a million rows", whole, "s")
        yield Figure("card: against one metric", whole / one, "×", most=3)
        yield Figure(
            "card: to refuse 50,000 slices, against one metric", refusal / one, "×", most=1.5
        )
        peak = peak_megabytes(f"drift_explorer.versus({path!r}, **{CARD!r})")
        yield Figure("card: memory", peak, "MB", most=500)
