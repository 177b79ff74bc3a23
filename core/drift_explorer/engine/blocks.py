"""The work of a study whose runs come in blocks."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

from msgspec import UNSET

from drift_explorer.arrays import Array
from drift_explorer.display.spelling import few, plural
from drift_explorer.engine.loop import Progress, Step, Task, Work
from drift_explorer.engine.metrics import CellSummary, last
from drift_explorer.engine.readings import of_block
from drift_explorer.engine.simulation import Evidence, Findings, Pair, S, Simulation
from drift_explorer.engine.streams import random_stream
from drift_explorer.errors import InputError
from drift_explorer.result import WAITING, Caution, Cell, Contrast, Estimate, Result
from drift_explorer.settings.request import Request
from drift_explorer.stats import bootstrap
from drift_explorer.stats.summaries import Disagreements, Moments

TASK_SECONDS = 0.11
HEAD_START_RUNS = 2_000
MOST_CELLS_WITH_SERIES = 64
MOST_KEPT_RUNS = 1_000_000
FEW_RUNS = 30


@dataclass(frozen=True)
class BlockSummary(Generic[S]):
    cells: dict[S, CellSummary]
    ends: dict[tuple[Pair[S], S], Array]  # a pair's last reading in one of its cells: (runs,)


@dataclass(frozen=True)
class BlockTask(Generic[S]):
    """One block of runs, for a few cells."""

    simulation: Simulation[S]
    block: int
    cells: Sequence[S]
    pairs: Sequence[Pair[S]]  # those that have one of these cells
    series: bool

    def __call__(self) -> Step:
        summaries, ends = {}, {}
        for cell in self.cells:
            readings = of_block(self.simulation, cell, self.block)
            summaries[cell] = CellSummary.of(
                readings,
                self.simulation.metrics(cell),
                series=self.series,
                samples=keeps_runs(cell),
            )
            if self.series and self.block == 0:
                summaries[cell].specimens = [
                    self.simulation.kept(cell, 0, readings, index)
                    for index in self.simulation.picks(readings)
                ]
            for pair in self.pairs:
                if cell in (pair.a, pair.b):
                    ends[pair, cell] = last(readings[pair.metric]).copy()
        return Step(BlockSummary(summaries, ends))


class PairedDifference:
    """One cell's last readings minus another's, run by run. Their blocks may come apart."""

    def __init__(self) -> None:
        self.waiting_a: deque[Array] = deque()
        self.waiting_b: deque[Array] = deque()
        self.summary: Moments | Disagreements | None = None

    def subtract_waiting(self) -> None:
        """Take in the blocks that both cells now have."""
        while self.waiting_a and self.waiting_b:
            a, b = self.waiting_a.popleft(), self.waiting_b.popleft()
            block = Disagreements(a.astype(int) - b) if a.dtype == bool else Moments(a - b)
            if self.summary is None:
                self.summary = block
            else:
                self.summary.merge(block)  # type: ignore[arg-type]


def in_blocks(simulation: Simulation[S]) -> Callable[[Request[S], S | None], Work]:
    """A study's `work`."""
    return partial(BlockWork, simulation)


def keeps_runs(cell: S) -> bool:
    return cell.samples or cell.interval == "bootstrap"


class BlockWork(Generic[S]):
    """Every cell of a request. The cell `first`, if given, gets a head start."""

    def __init__(self, simulation: Simulation[S], request: Request[S], first: S | None) -> None:
        self._simulation, self._request, self._first = simulation, request, first
        self._runs = request.cells[0].runs
        self._total = self._runs * len(request.cells)
        if keeps_runs(request.cells[0]) and self._total > MOST_KEPT_RUNS:
            raise InputError(
                f"samples and the bootstrap keep every run, up to {MOST_KEPT_RUNS:,} over all "
                f"cells; this has {self._total:,}. Lower runs, or do without them.",
                "runs",
            )
        self._series = len(request.cells) <= MOST_CELLS_WITH_SERIES
        self._summaries = {cell: CellSummary() for cell in request.cells}
        self._differences = {pair: PairedDifference() for pair in simulation.pairs(request.cells)}
        self._cells: dict[S, Cell] = {}  # rebuilt only after more runs

    def tasks(self) -> Iterator[Task]:
        head_start = 0
        if self._first is not None:
            head_start = self._blocks(self._first, min(self._runs, HEAD_START_RUNS))
            pairs = self._pairs_of([self._first])
            for block in range(head_start):
                yield BlockTask(self._simulation, block, [self._first], pairs, self._series)
        # All cells advance together, whatever the size of their blocks.
        queues = [self._tasks_of(batch, head_start) for batch in self._batches()]
        for _, task in heapq.merge(*queues, key=lambda entry: entry[0]):
            if task.cells:
                yield task

    def _blocks(self, cell: S, runs: int) -> int:
        return math.ceil(runs / self._simulation.block_size(cell))

    def _batches(self) -> Iterator[list[S]]:
        """Neighbouring cells with one block size, as many as make a short task."""
        for _, cells in itertools.groupby(
            self._request.coarse_first(), self._simulation.block_size
        ):
            batch: list[S] = []
            for cell in cells:
                seconds = sum(map(self._simulation.block_seconds, [*batch, cell]))
                if batch and seconds > TASK_SECONDS:
                    yield batch
                    batch = []
                batch.append(cell)
            yield batch

    def _tasks_of(self, batch: list[S], head_start: int) -> Iterator[tuple[int, BlockTask[S]]]:
        pairs = self._pairs_of(batch)
        size = self._simulation.block_size(batch[0])
        for block in range(self._blocks(batch[0], self._runs)):
            cells = [cell for cell in batch if cell != self._first or block >= head_start]
            yield block * size, BlockTask(self._simulation, block, cells, pairs, self._series)

    def _pairs_of(self, cells: list[S]) -> list[Pair[S]]:
        return [pair for pair in self._differences if pair.a in cells or pair.b in cells]

    def merge(self, part: BlockSummary[S]) -> None:
        for cell, summary in part.cells.items():
            self._summaries[cell].merge(summary)
            self._cells.pop(cell, None)
        for (pair, cell), ends in part.ends.items():
            difference = self._differences[pair]
            if cell == pair.a:
                difference.waiting_a.append(ends)
            if cell == pair.b:
                difference.waiting_b.append(ends)
            difference.subtract_waiting()

    def progress(self) -> Progress:
        done = [summary.runs for summary in self._summaries.values()]
        runs = plural(self._runs, "run")
        label = runs if min(done) == self._runs else f"{sum(done) // len(done):,} of {runs}"
        return Progress(sum(done) / self._total, label)

    def result(self, complete: bool) -> Result:
        resample = complete and self._request.cells[0].interval == "bootstrap"
        for cell in self._request.cells:
            if cell not in self._cells or (complete and keeps_runs(cell)):
                self._cells[cell] = self._cell(cell, complete, resample)
        cells = {cell: self._cells[cell] for cell in self._request.cells}
        contrasts = [
            self._contrast(pair, difference.summary.interval().estimate(), resample)
            for pair, difference in self._differences.items()
            if difference.summary
        ]
        findings = Findings(WAITING)
        if measured := {settings: cell for settings, cell in cells.items() if cell.n}:
            findings = self._simulation.judge(Evidence(self._request, measured, contrasts))
        return self._request.result(
            findings.verdict,
            list(cells.values()),
            complete=complete,
            contrasts=contrasts,
            checks=list(findings.checks),
            warnings=[*findings.warnings, *self._warnings(complete)],
        )

    def _cell(self, cell: S, complete: bool, resample: bool) -> Cell:
        summary, metrics = self._summaries[cell], self._simulation.metrics(cell)
        if resample:
            final = summary.bootstrapped(metrics, random_stream(cell.seed, "bootstrap"))
        else:
            final = summary.estimates(metrics)
        axis, times = self._simulation.axis, self._simulation.times(cell)
        return Cell(
            key=self._request.key(cell),
            n=summary.runs,
            metrics=final,
            series=summary.over_time(metrics, axis, times, final) if self._series else None,
            histograms=summary.histograms(metrics),
            samples=summary.sample_lists(metrics) if cell.samples and complete else {},
            published=self._simulation.published(cell),
            specimens=list(summary.specimens) or UNSET,
        )

    def _contrast(self, pair: Pair[S], gap: Estimate, resample: bool) -> Contrast:
        low, high = gap.low, gap.high
        if resample and self._runs > 1:
            a, b = (self._summaries[cell].every_run(pair.metric) for cell in (pair.a, pair.b))
            sums = bootstrap.resampled_sums(
                (a - b.astype(float))[:, None], random_stream(pair.a.seed, "bootstrap")
            )
            low, high = bootstrap.bounds(sums / self._runs)
        keys = self._request.key(pair.a), self._request.key(pair.b)
        return Contrast(pair.metric, *keys, gap.value, low, high)

    def _warnings(self, complete: bool) -> list[Caution]:
        warnings = []
        if self._runs < FEW_RUNS:
            message = f"With fewer than {FEW_RUNS} runs the intervals are rough."
            warnings.append(Caution("few_runs", message))
        if complete and (spoiled := self._spoiled_metrics()):
            message = f"Some runs gave NaN or infinity, so there is no figure for {few(spoiled)}."
            warnings.append(Caution("not_a_number", message))
        return warnings

    def _spoiled_metrics(self) -> list[str]:
        """Those that were read in some cell, and still have no value there."""
        names = [
            metric.name
            for cell, summary in self._summaries.items()
            for metric in self._simulation.metrics(cell)
            if metric.slot in summary.final
            and metric.final
            and self._cells[cell].metrics[metric.name].value is None
        ]
        return list(dict.fromkeys(names))
