"""Timing, and a figure beside its target."""

import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    least: float = 0.0
    most: float = float("inf")

    @property
    def met(self):
        return self.least <= self.value <= self.most

    def __str__(self):
        target = (
            f"≥ {self.least:g}" if self.least else f"≤ {self.most:g}" if self.most < 1e300 else ""
        )
        return f"{'  ' if self.met else '✗ '}{self.name:58}{self.value:9.2f} {self.unit:3}{target}"


def seconds(call, clock=time.process_time):
    began = clock()
    call()
    return clock() - began


def medians(*calls, clock=time.process_time, repeats=3):
    """The median of a few turns each. Taking turns spreads a busy spell over all of them."""
    turns = [[seconds(call, clock) for call in calls] for _ in range(repeats)]
    return [median(times) for times in zip(*turns, strict=True)]


def peak_megabytes(code):
    """Of a new process that runs this code."""
    # The process's own high-water mark: getrusage would also count its parent's.
    status = "print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
    script = f"import drift_explorer\n{code}\n{status}"
    return (
        int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
        / 1e3
    )
