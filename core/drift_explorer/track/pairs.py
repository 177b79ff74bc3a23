"""Reading plans side by side, in a balanced order, and keeping each reading as it is paid for."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from drift_explorer.display.spelling import plural
from drift_explorer.ledger.entries import Score, items
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.git import Tell

STALE_SECONDS = 3_600  # half a pair that is older was not read side by side with the rest
LARGEST_HASHED = 10_000_000  # bytes


class Side(NamedTuple):
    label: str
    plan: Any
    ruler: str


def balanced(pairs: int, sides: int, chance: random.Random) -> list[list[int]]:
    """For each pair, the order of its sides: as often forward as backward, and else at random."""
    forward = list(range(sides))
    ways = chance.sample([forward, forward[::-1]], 2)
    orders = [ways[pair % 2] for pair in range(pairs)]
    chance.shuffle(orders)
    return orders


class PendingReadings:
    """The readings of one job. They are on disk from when they end until the job is done.

    They are dropped once one of the `files` that the command names has been edited.
    """

    def __init__(self, folder: OwnFolder, name: str, job: object, files: Sequence[str]) -> None:
        self._folder, self._name, self._job = folder, name, name_of(job)
        self._stamps = {path: _stamp(path) for path in files}
        self._lines: list[dict[str, Any]] = []
        path = folder.path / name
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # cut off by a kill
                record = json.loads(line)
                if record["job"] == self._job:
                    self._lines.append(record)
        now = set(self._stamps.values())
        self.outdated = not all(now.issuperset(line["files"]) for line in self._lines)
        if self.outdated:
            self._lines = []
            folder.clear(name)
        self.seed: int = self._lines[0]["seed"] if self._lines else random.getrandbits(48)

    def of_pair(self, pair: int, sides: int) -> dict[int, Score]:
        lines = [line for line in self._lines if line["pair"] == pair]
        if len({line["side"] for line in lines}) < sides:
            lines = [line for line in lines if time.time() - line["at"] < STALE_SECONDS]
        return {line["side"]: line["score"] for line in lines}

    def add(self, pair: int, side: int, score: Score) -> None:
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        # A file that changed during the evaluation is one that the command writes.
        files = [stamp for path, stamp in before.items() if stamp == self._stamps[path]]
        facts = {"job": self._job, "seed": self.seed, "at": time.time(), "pair": pair, "side": side}
        line = json.dumps(facts | {"files": files, "score": score})
        self._folder.append(self._name, f"\n{line}".encode())


def _stamp(path: str) -> str:
    """Differs once the file has changed. It shows nothing of a word of the command."""
    try:
        status = Path(path).stat()
        if status.st_size > LARGEST_HASHED:
            return name_of([path, status.st_size, status.st_mtime_ns])
        return name_of([path, hashlib.sha256(Path(path).read_bytes()).hexdigest()])
    except OSError:
        return ""


def name_of(job: object) -> str:
    return hashlib.sha256(json.dumps(job).encode()).hexdigest()[:16]


def read_in_pairs(
    sides: Sequence[Side],
    pairs: int,
    pending: PendingReadings,
    measure: Callable[[Side], Score],
    tell: Tell,
) -> list[list[Score]]:
    """For each side, its score in each pair."""
    found = [pending.of_pair(pair, len(sides)) for pair in range(pairs)]
    total = pairs * len(sides)
    done = sum(map(len, found))
    if pending.outdated:
        tell("A file that the command names has changed, so the scores from before are dropped.")
    if done:
        tell(f"Going on after {plural(done, 'evaluation')} from before.")
    seconds: list[float] = []
    for pair, order in enumerate(balanced(pairs, len(sides), random.Random(pending.seed))):
        for side in order:
            if side in found[pair]:
                continue
            left = f", about {_spelled(fmean(seconds) * (total - done))} left" if seconds else ""
            tell(f"Evaluation {done + 1:,} of {total:,}: {sides[side].label}{left}")
            began = time.monotonic()
            found[pair][side] = measure(sides[side])
            pending.add(pair, side, found[pair][side])
            seconds.append(time.monotonic() - began)
            done += 1
    return [[scores[side] for scores in found] for side in range(len(sides))]


def _spelled(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def mean_of(runs: Sequence[Score]) -> Score:
    """Each item's mean over the runs that have it."""
    if all(each == runs[0] for each in runs):
        return runs[0]
    by_run = [items(each) for each in runs]
    names = dict.fromkeys(name for each in by_run for name in each)
    means = {name: fmean(each[name] for each in by_run if name in each) for name in names}
    return means[""] if list(means) == [""] else means
