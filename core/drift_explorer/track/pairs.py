"""Reading plans side by side, in a balanced order, and keeping each reading as it is paid for."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from drift_explorer.ledger.entries import Score, items
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.git import Tell
from drift_explorer.track.settings import MOST_PAIRS

STALE_SECONDS = 3_600  # half a pair that is older was not read side by side with the rest
LARGEST_HASHED = 10_000_000  # bytes


class Side(NamedTuple):
    label: str
    plan: Any
    ruler: str


def balanced_orders(pairs: int, sides: int, chance: random.Random) -> list[list[int]]:
    """For each pair, the order of its sides: as often forward as backward, and else at random."""
    forward = list(range(sides))
    ways = chance.sample([forward, forward[::-1]], 2)
    orders = [ways[pair % 2] for pair in range(pairs)]
    chance.shuffle(orders)
    return orders


def endless_orders(sides: int, chance: random.Random) -> Iterator[list[int]]:
    """As `balanced_orders`, for pairs that may stop at any time: each two of them are balanced."""
    while True:
        yield from balanced_orders(2, sides, chance)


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
        self.lasting_stamps = set(self._stamps.values())  # without those that the command writes
        self.outdated = not all(self.lasting_stamps >= set(line["files"]) for line in self._lines)
        if self.outdated:
            self._lines = []
            folder.clear(name)
        self.seed: int = self._lines[0]["seed"] if self._lines else random.getrandbits(48)
        self._by_pair: dict[int, list[dict[str, Any]]] = {}
        for record in self._lines:
            self._by_pair.setdefault(record["pair"], []).append(record)

    def count(self, sides: int) -> int:
        """How many saved readings are of use."""
        return sum(len(self.of_pair(pair, sides)) for pair in self._by_pair)

    def of_pair(self, pair: int, sides: int) -> dict[int, Score]:
        """The saved scores of a pair, by side."""
        lines = self._by_pair.get(pair, [])
        if len({line["side"] for line in lines}) < sides:
            lines = [line for line in lines if time.time() - line["at"] < STALE_SECONDS]
        return {line["side"]: line["score"] for line in lines}

    def add(self, pair: int, side: int, score: Score) -> None:
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        # A file that changed during the evaluation is one that the command writes.
        files = [stamp for path, stamp in before.items() if stamp == self._stamps[path]]
        self.lasting_stamps.intersection_update(files)
        facts = {"job": self._job, "seed": self.seed, "at": time.time(), "pair": pair, "side": side}
        line = json.dumps(facts | {"files": files, "score": score})
        self._folder.append(self._name, f"\n{line}".encode())


def _stamp(path: str) -> str:
    """A hash that differs once the file has changed, and shows nothing of its name."""
    try:
        status = Path(path).stat()
        if status.st_size > LARGEST_HASHED:
            return name_of([path, status.st_size, status.st_mtime_ns])
        return name_of([path, hashlib.sha256(Path(path).read_bytes()).hexdigest()])
    except OSError:
        return ""


def name_of(job: object) -> str:
    return hashlib.sha256(json.dumps(job).encode()).hexdigest()[:16]


class PairReader:
    """Gives each side's score in one pair after another, and runs only those that are not saved."""

    def __init__(
        self,
        sides: Sequence[Side],
        pending: PendingReadings,
        measure: Callable[[Side], Score],
        warm_up: Callable[[Sequence[Side]], None],
    ) -> None:
        self._sides, self._pending = sides, pending
        self._measure, self._warm_up = measure, warm_up
        self._chance = random.Random(pending.seed)
        self._runs, self._seconds = 0, 0.0

    def fixed_pairs(self, count: int, tell: Tell) -> Iterator[list[Score]]:
        """So many pairs, with a line for each evaluation."""
        sides = len(self._sides)
        total = count * sides
        saved = sum(len(self._pending.of_pair(pair, sides)) for pair in range(count))

        def announce(side: Side) -> None:
            done = saved + self._runs
            left = f", about {_spelled_seconds(self._seconds_for(total - done))} left"
            tell(f"Evaluation {done + 1:,} of {total:,}: {side.label}{left if self._runs else ''}")

        for pair, order in enumerate(balanced_orders(count, sides, self._chance)):
            yield self._scores_of_pair(pair, order, announce)

    def pairs_until(self, deadline: float) -> Iterator[list[Score]]:
        """One pair, and more while the next is expected to end before this monotonic time."""
        sides = len(self._sides)
        for pair, order in enumerate(islice(endless_orders(sides, self._chance), MOST_PAIRS)):
            if self._runs and time.monotonic() + self._seconds_for(sides) > deadline:
                return
            yield self._scores_of_pair(pair, order, lambda side: None)

    def _seconds_for(self, runs: int) -> float:
        return runs * self._seconds / max(self._runs, 1)

    def _scores_of_pair(
        self, pair: int, order: list[int], announce: Callable[[Side], None]
    ) -> list[Score]:
        scores = self._pending.of_pair(pair, len(order))
        for side in order:
            if side in scores:
                continue
            if not self._runs:
                self._warm_up(self._sides)
            announce(self._sides[side])
            began = time.monotonic()
            scores[side] = self._measure(self._sides[side])
            self._pending.add(pair, side, scores[side])
            self._runs += 1
            self._seconds += time.monotonic() - began
        return [scores[side] for side in sorted(scores)]


def _spelled_seconds(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def mean_of(runs: Sequence[Score]) -> Score:
    """Each item's mean over the runs that have it."""
    if all(run == runs[0] for run in runs):
        return runs[0]
    by_run = [items(run) for run in runs]
    names = dict.fromkeys(name for scores in by_run for name in scores)
    means = {name: fmean(scores[name] for scores in by_run if name in scores) for name in names}
    return means[""] if list(means) == [""] else means
