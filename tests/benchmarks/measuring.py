"""Timing, and a figure beside its target."""

import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import NamedTuple

from tests import baselines

RELEASE = "2a56869"  # the last one
PROCESSES = 3


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    least: float = 0.0
    most: float = float("inf")

    @property
    def met(self):
        return self.least <= self.value <= self.most

    @property
    def target(self):
        if self.least:
            return f"≥ {self.least:g}"
        return f"≤ {self.most:g}" if math.isfinite(self.most) else ""

    def __str__(self):
        mark = "  " if self.met else "✗ "
        return f"{mark}{self.name:62}{self.value:9.3f} {self.unit:11}{self.target}"


def seconds(call, clock=time.process_time):
    began = clock()
    call()
    return clock() - began


def medians(*calls, clock=time.process_time, repeats=3):
    """The median of a few turns each. Taking turns spreads a busy spell over all of them."""
    turns = [[seconds(call, clock) for call in calls] for _ in range(repeats)]
    return [median(times) for times in zip(*turns, strict=True)]


def yardstick():
    """The seconds that a fixed plain Python loop takes just now."""
    return seconds(partial(baselines.drift_grid, 20))


def in_yardsticks(name, measure, most, turns=3):
    """`measure` gives seconds. Each turn is set against the yardstick that is taken beside it."""
    pairs = [(measure(), yardstick()) for _ in range(turns)]
    yield Figure(name, median(taken for taken, _ in pairs), "s")
    yield Figure(name, median(taken / yard for taken, yard in pairs), "yardsticks", most=most)


def by_the_clock(call):
    return partial(seconds, call, time.perf_counter)


def speed_against_release(call, turns):
    """The CPU time of a call in the last release, over ours. Each has processes, in turns.

    Where a process's arrays happen to lie can cost it a tenth, so there are several of each.
    """
    script = (
        "import sys, time\nfrom drift_explorer import run\nfor _ in sys.stdin:\n"
        f"    began = time.process_time(); {call}; print(time.process_time() - began, flush=True)"
    )

    def started(path):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes)

    def turn(process):
        process.stdin.write("\n")
        return float(process.stdout.readline())

    ratios = []
    with released() as path:
        for _ in range(PROCESSES):
            with started(path) as theirs, started("core") as ours:
                _start_up, *warm = (turn(theirs) / turn(ours) for _ in range(1 + turns))
            ratios += warm
    return median(ratios)


def peak_megabytes(code):
    """Of a new process that runs this code."""
    # The process's own high-water mark: getrusage would also count its parent's.
    status = "print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
    script = f"import drift_explorer\n{code}\n{status}"
    return (
        int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
        / 1e3
    )


@contextmanager
def released():
    """A PYTHONPATH under which the last release runs in place of this checkout."""
    with tempfile.TemporaryDirectory() as folder:
        archive = ["git", "archive", RELEASE, "core", "tui"]
        files = subprocess.run(archive, capture_output=True).stdout
        if not files:
            sys.exit(f"This needs a clone with commit {RELEASE}. Run: git fetch --unshallow")
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        yield f"{folder}/core{os.pathsep}{folder}/tui"
