"""How many cores this process may use."""

import math
import os
from pathlib import Path

CONTROL_GROUP = Path("/sys/fs/cgroup")
# Each gives a container's quota and its period: in version 2 of control groups, and in version 1.
QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cores() -> int:
    """How many cores `taskset` and a container's limit leave to this process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(min(cores or 1, _container_limit()))


def _container_limit() -> float:
    for names in QUOTA_FILES:
        try:
            words = " ".join((CONTROL_GROUP / name).read_text() for name in names).split()
            quota, period = map(int, words)
        except (OSError, ValueError):  # no such file, or the quota is "max"
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return math.inf
