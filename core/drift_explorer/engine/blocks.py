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
from drift_explorer.engine.metrics import CellSummary, Readings, last
from drift_explorer.engine.readings import of_blocks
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
    """Of one block of one cell."""

    cell: S
    summary: CellSummary
    ends: dict[Pair[S], Array]  # the last reading of each of the cell's pairs: (runs,)


@dataclass(frozen=True)
class BlockTask(Generic[S]):
    """One block of runs, or a few side by side, for a few cells."""

    simulation: Simulation[S]
    blocks: range
    cells: Sequence[S]
    pairs: Sequence[Pair[S]]  # those that have one of these cells
    series: bool

    def __call__(self) -> Step:
        summaries = []
        for cell in self.cells:
            by_block = of_blocks(self.simulation, cell, self.blocks)
            for block, readings in zip(self.blocks, by_block, strict=True):
                summaries.append(self._summary(cell, block, readings))
        return Step(summaries)

    def _summary(self, cell: S, block: int, readings: Readings) -> BlockSummary[S]:
        metrics = self.simulation.metrics(cell)
        summary = CellSummary.of(readings, metrics, series=self.series, samples=keeps_runs(cell))
        if self.series and block == 0:
            summary.specimens = [
                self.simulation.specimen_of(cell, 0, readings, index)
                for index in self.simulation.picks(readings)
            ]
        own_pairs = [pair for pair in self.pairs if cell in (pair.a, pair.b)]
        ends = {pair: last(readings[pair.metric]).copy() for pair in own_pairs}
        return BlockSummary(cell, summary, ends)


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
    """A study's `work`, for a simulation in blocks."""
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
        if (first := self._first) is not None:
            # Block by block, for the sake of the first picture.
            size, at_once = self._layout(first)
            wanted = at_once * math.ceil(HEAD_START_RUNS / (at_once * size))
            head_start, pairs = min(wanted, self._block_count(first)), self._pairs_of([first])
            for block in range(head_start):
                blocks = range(block, block + 1)
                yield BlockTask(self._simulation, blocks, [first], pairs, self._series)
        # All cells advance together, whatever the size of their blocks.
        queues = [self._tasks_of(batch, head_start) for batch in self._batches()]
        for _, task in heapq.merge(*queues, key=lambda entry: entry[0]):
            if task.cells:
                yield task

    def _block_count(self, cell: S) -> int:
        return math.ceil(self._runs / self._simulation.block_size(cell))

    def _layout(self, cell: S) -> tuple[int, int]:
        """The runs in a block, and the blocks in a task."""
        at_once = min(self._simulation.blocks_at_once(cell), self._block_count(cell))
        return self._simulation.block_size(cell), at_once

    def _batches(self) -> Iterator[list[S]]:
        """Neighbouring cells with one layout, as many as make a short task."""
        for (_, at_once), cells in itertools.groupby(self._request.coarse_first(), self._layout):
            batch: list[S] = []
            for cell in cells:
                seconds = at_once * sum(map(self._simulation.block_seconds, [*batch, cell]))
                if batch and seconds > TASK_SECONDS:
                    yield batch
                    batch = []
                batch.append(cell)
            yield batch

    def _tasks_of(self, batch: list[S], head_start: int) -> Iterator[tuple[int, BlockTask[S]]]:
        """A batch's tasks, each after the number of its first run."""
        size, at_once = self._layout(batch[0])
        count, pairs = self._block_count(batch[0]), self._pairs_of(batch)
        for start in range(0, count, at_once):
            blocks = range(start, min(start + at_once, count))
            cells = [cell for cell in batch if cell != self._first or start >= head_start]
            yield start * size, BlockTask(self._simulation, blocks, cells, pairs, self._series)

    def _pairs_of(self, cells: list[S]) -> list[Pair[S]]:
        return [pair for pair in self._differences if pair.a in cells or pair.b in cells]

    def merge(self, part: list[BlockSummary[S]]) -> None:
        for block in part:
            self._summaries[block.cell].merge(block.summary)
            self._cells.pop(block.cell, None)
            for pair, ends in block.ends.items():
                difference = self._differences[pair]
                if block.cell == pair.a:
                    difference.waiting_a.append(ends)
                if block.cell == pair.b:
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
            final = summary.bootstrap_estimates(metrics, random_stream(cell.seed, "bootstrap"))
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
        """The names of the metrics that were read in some cell, and still have no value there."""
        names = [
            metric.name
            for cell, summary in self._summaries.items()
            for metric in self._simulation.metrics(cell)
            if summary.has_read(metric)
            and metric.final
            and self._cells[cell].metrics[metric.name].value is None
        ]
        return list(dict.fromkeys(names))
