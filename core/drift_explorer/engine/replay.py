"""One single run, simulated again from its number."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic

import numpy as np

from drift_explorer.engine.loop import Progress, Step, Task, Work
from drift_explorer.engine.metrics import Readings, last
from drift_explorer.engine.simulation import S, Simulation
from drift_explorer.errors import DeclarationError
from drift_explorer.result import WAITING, Cell, Estimate, Result, Series, Specimen, Verdict
from drift_explorer.settings.request import Request
from drift_explorer.stats.intervals import Interval

MOST_RUNS_SEARCHED = 20_000


@dataclass(frozen=True)
class _Search(Generic[S]):
    """Looks through one block, from `start`, and hands the rest of the search on."""

    simulation: Simulation[S]
    cell: S
    start: int
    left: int
    fooled_only: bool

    def __call__(self) -> Step:
        size = self.simulation.block_size(self.cell)
        block, offset = divmod(self.start, size)
        count = min(size - offset, self.cell.runs - self.start, self.left)
        trace = self.simulation.trace or self.simulation.simulate
        readings = trace(self.cell, block)
        wanted = np.ones(size, bool)
        if self.fooled_only:
            assert self.simulation.fooled
            wanted = self.simulation.fooled(readings)
        hits = np.flatnonzero(wanted[offset : offset + count])
        if hits.size:
            index = offset + int(hits[0])
            run = {
                name: values[..., index] + 0.0  # flags become numbers
                for name, values in readings.items()
                if values.ndim <= 2  # the rest are for the specimen
            }
            return Step((self.simulation.specimen_of(self.cell, block, readings, index), run))
        rest = replace(self, start=(self.start + count) % self.cell.runs, left=self.left - count)
        return Step(None, rest if rest.left else None)


def replay_work(simulation: Simulation[S]) -> Callable[[Request[S], int, bool], Work]:
    """The `work` of a study's SingleRun."""
    if simulation.fooled is None:
        raise DeclarationError(
            "To show single runs, a Simulation needs `fooled`, which says which runs show the "
            "illusion. Add it, or declare single_run=None."
        )
    return partial(Replay, simulation)


class Replay(Generic[S]):
    """Run `start` (from 0), or the first from there on that shows the illusion, wrapping round."""

    def __init__(
        self, simulation: Simulation[S], request: Request[S], start: int, fooled_only: bool
    ) -> None:
        (cell,) = request.cells
        searched = min(cell.runs, MOST_RUNS_SEARCHED)
        self._search = _Search(simulation, cell, start % cell.runs, searched, fooled_only)
        self._request = request
        self._found: tuple[Specimen, Readings] | None = None

    def tasks(self) -> Iterator[Task]:
        yield self._search

    def merge(self, part: tuple[Specimen, Readings] | None) -> None:
        self._found = part

    def progress(self) -> Progress:
        if self._found is None:
            return Progress(0.0, "searching")
        return Progress(1.0, f"run {self._found[0].run + 1:,} of {self._search.cell.runs:,}")

    def result(self, complete: bool) -> Result:
        cells, verdict = [], WAITING
        if self._found:
            cells = [self._cell(*self._found)]
            verdict = Verdict("found", self.progress().label)
        elif complete:
            text = f"None of the {self._search.left:,} runs searched shows the illusion."
            verdict = Verdict("none_found", text)
        return self._request.result(verdict, cells, complete=complete)

    def _cell(self, specimen: Specimen, run: Readings) -> Cell:
        simulation, cell = self._search.simulation, self._search.cell
        lines = {
            name: Interval(values, values * np.nan, values * np.nan).estimates()
            for name, values in run.items()
            if values.ndim
        }
        return Cell(
            key=self._request.key(cell) | {"run": specimen.run},
            n=1,
            metrics={
                name: Estimate(float(last(values[..., None])[0])) for name, values in run.items()
            },
            series=Series(simulation.axis, list(simulation.times(cell)), lines),
            specimens=[specimen],
        )
