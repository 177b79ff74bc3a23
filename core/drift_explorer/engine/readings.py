"""Checking what a simulation gave, since a wrong shape or name would give a wrong number."""

from collections.abc import Iterator

from drift_explorer.engine.metrics import Metric, Readings
from drift_explorer.engine.simulation import S, Simulation
from drift_explorer.errors import DeclarationError


def of_blocks(simulation: Simulation[S], cell: S, blocks: range) -> Iterator[Readings]:
    """The checked readings of each block, of those runs that were asked for."""
    size = simulation.block_size(cell)
    for block, whole in zip(blocks, _whole_blocks(simulation, cell, blocks), strict=True):
        runs = min(size, cell.runs - block * size)
        times = len(simulation.times(cell))
        for metric in simulation.metrics(cell):
            for fault in _faults(metric, whole, times, (size, runs)):
                raise DeclarationError(f"The {cell.subject} study's metric {metric.name} {fault}")
        # Simulated whole and then cut, so that more runs never change the earlier ones.
        yield _of_runs(whole, slice(runs))


def _whole_blocks(simulation: Simulation[S], cell: S, blocks: range) -> list[Readings]:
    if len(blocks) == 1 or simulation.simulate_together is None:
        return [simulation.simulate(cell, block) for block in blocks]
    size, together = simulation.block_size(cell), simulation.simulate_together(cell, blocks)
    starts = range(0, len(blocks) * size, size)
    return [_of_runs(together, slice(start, start + size)) for start in starts]


def _of_runs(readings: Readings, runs: slice) -> Readings:
    return {name: values[..., runs] for name, values in readings.items()}


def _faults(metric: Metric, readings: Readings, times: int, runs: tuple[int, int]) -> Iterator[str]:
    """What is wrong with a metric's reading.

    `runs` are those of a whole block, and those that are needed of it.
    """
    if metric.reading not in readings:
        if not metric.optional:
            yield (
                f"needs a reading named {metric.reading}, and `simulate` gave only "
                f"{', '.join(readings)}. If some settings leave it out, declare optional=True."
            )
        return
    values = readings[metric.reading]
    if values.ndim == 0 or values.shape[-1] not in runs or values.shape[:-1] not in ((), (times,)):
        yield (
            f"has a reading of shape {values.shape}. It needs (times, runs), which is "
            f"{(times, runs[0])}, or (runs,)."
        )
    if metric.statistic == "rate" and values.dtype != bool:
        yield f"is a rate, so its reading must be true or false, not {values.dtype}."
    if metric.statistic == "percentile" and not 0 <= values.min() <= values.max() <= 1:
        yield "is a percentile, so its reading must lie from 0 to 1."
