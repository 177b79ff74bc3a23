"""How a policy did, as sums over groups, and the cell that those make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.engine.streams import stream
from drift_explorer.result import Cell, Estimate, Key, Series
from drift_explorer.stats.intervals import Interval, listed
from drift_explorer.stats.recovery import group_sums, ratios, worst_5
from drift_explorer.stats.summaries import Moments
from drift_explorer.studies.controller.settings import ControllerSettings

SMALLEST_GAIN = 0.02  # of the fixed cost; below it, recovery is undetermined


@dataclass(frozen=True)
class Outcome:
    """Arrays have a row for each point of `at`, and then one for the cell's own figures."""

    counts: Floats  # (groups,)
    sums: dict[str, Floats]  # (rows, groups)
    figures: dict[str, Floats]  # (rows,): what is no sum
    fixed_action: str
    axis: str = ""
    at: Sequence[int] = ()

    @classmethod
    def of(cls, readings: dict[str, Floats], group: Integers, fixed_action: str) -> "Outcome":
        """`readings` are (rows, states), with cost, fixed_cost and oracle_cost among them."""
        _, group, counts = np.unique(group, return_inverse=True, return_counts=True)
        sums = {name: group_sums(values, group, 0) for name, values in readings.items()}
        tails = {"worst_5": "cost", "fixed_worst_5": "fixed_cost"}
        figures = {name: worst_5(readings[cost]) for name, cost in tails.items()}
        return cls(1.0 * counts, sums, figures, fixed_action)

    def row(self, final: int, axis: str = "", at: Sequence[int] = ()) -> "Outcome":
        """With one row as the cell's figures; the series, if `at` is given, has them all."""
        rows = [*range(len(at)), final]
        sums = {name: values[rows] for name, values in self.sums.items()}
        figures = {name: values[rows] for name, values in self.figures.items()}
        return replace(self, sums=sums, figures=figures, axis=axis, at=at)

    def as_one_group(self) -> "Outcome":
        sums = {name: values.sum(axis=1, keepdims=True) for name, values in self.sums.items()}
        return replace(self, counts=self.counts.sum(keepdims=True), sums=sums)


def cell(key: Key, runs: list[Outcome], settings: ControllerSettings, series: bool) -> Cell:
    """One run has intervals over its episodes. Of several, each is one group."""
    first = runs[0]
    pooled = runs if len(runs) == 1 else [run.as_one_group() for run in runs]
    rows = slice(None if series else -1, None)
    counts = np.hstack([run.counts for run in pooled])
    sums = {name: np.hstack([run.sums[name][rows] for run in pooled]) for name in first.sums}
    gain, oracle_gain = (sums["fixed_cost"] - sums[cost] for cost in ("cost", "oracle_cost"))
    real = oracle_gain.sum(axis=1) > SMALLEST_GAIN * sums["fixed_cost"].sum(axis=1)

    above = np.vstack([gain, *sums.values()])
    below = np.vstack([oracle_gain * real[:, None], np.tile(counts, (len(above) - len(gain), 1))])
    found, dropped = ratios(above, below, settings.interval, stream(settings.seed, "bootstrap"))
    parts = np.reshape(found, (3, -1, len(gain))).swapaxes(0, 1)
    intervals = {
        name: Interval(*part) for name, part in zip(["recovery", *sums], parts, strict=True)
    }
    for name in first.figures:
        intervals[name] = Moments(np.stack([run.figures[name][rows] for run in runs], 1)).interval()

    metrics = {name: interval.estimate(-1) for name, interval in intervals.items()}
    sizes = {"groups": len(counts), "states": counts.sum(), "dropped": dropped[len(gain) - 1]}
    lines = {name: Interval(*(part[:-1] for part in each)) for name, each in intervals.items()}
    return Cell(
        key=key,
        n=len(runs),
        metrics=metrics | {name: Estimate(float(size)) for name, size in sizes.items()},
        series=Series(
            first.axis, list(first.at), {n: line.estimates() for n, line in lines.items()}
        )
        if series and first.at
        else None,
        samples={"gain": listed(gain[-1]), "oracle_gain": listed(oracle_gain[-1])}
        if settings.samples
        else {},
        notes={"fixed_action": ", ".join(sorted({run.fixed_action for run in runs}))},
    )
