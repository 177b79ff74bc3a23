"""A rehearsal of 40 units and 200 visits, for 26 periods under three rules."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from drift_explorer import examples, run
from tests.benchmarks.measuring import Figure, in_yardsticks, peak_megabytes, seconds


def rehearsal():
    world = {"rates": np.linspace(0.02, 0.3, 40), "visits": 200, "days": 104}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "visits.csv")
        log.write_text(examples.log("audit", **world), "utf-8")
        rehearse = partial(run, "inspection", from_log=log, runs=1_000)
        yield from in_yardsticks("rehearsal, 1,000 runs", partial(seconds, rehearse), most=3)
        usual, tenfold = (
            peak_megabytes(f"drift_explorer.run('inspection', from_log={str(log)!r}, runs={runs})")
            for runs in (1_000, 10_000)
        )
    yield Figure("memory: rehearsal, 1,000 runs", usual, "MB", most=300)
    yield Figure("memory: rehearsal, ten times the runs", tenfold / usual, "×", most=1.5)
