"""How a policy did, as sums over groups, and the cell that those make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from msgspec import UNSET

from drift_explorer.arrays import Floats, Integers
from drift_explorer.engine.streams import random_stream
from drift_explorer.result import Cell, Estimate, Key, Series, Specimen
from drift_explorer.stats import evidence
from drift_explorer.stats.intervals import Interval, finite_list, wilson
from drift_explorer.stats.recovery import group_sums, ratios, worst_5
from drift_explorer.stats.summaries import Moments
from drift_explorer.studies.controller import causes
from drift_explorer.studies.controller.settings import FRESH_STAGES, ControllerSettings

SMALLEST_GAIN = 0.02  # of the fixed cost; below it, recovery is undetermined


class OutcomeKey(NamedTuple):
    """The key of a cell."""

    stage: str
    policy: str
    schedule: str | None = None
    horizon: int | None = None
    family: str | None = None
    training_seed: int | None = None


@dataclass(frozen=True)
class Outcome:
    """Arrays have a row for each point of `at`, and then one for the cell's own figures."""

    counts: Floats  # (groups,)
    sums: dict[str, Floats]  # (rows, groups)
    figures: dict[str, Floats]  # (rows,): what is no sum
    fixed_action: str
    axis: str = ""
    at: Sequence[int] = ()
    # For the causes of the drop: the policy's, the fixed and the oracle's cost, (3, rungs, groups).
    rungs: Floats | None = None
    specimens: Sequence[Specimen] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    clearly_harms: bool = False  # set, if it has rungs, as its groups become one

    @classmethod
    def of(cls, readings: dict[str, Floats], group: Integers, fixed_action: str = "") -> "Outcome":
        """`readings` are (rows, states), with cost, fixed_cost and oracle_cost among them."""
        _, group, counts = np.unique(group, return_inverse=True, return_counts=True)
        sums = {name: group_sums(values, group, 0) for name, values in readings.items()}
        tails = {"worst_5": "cost", "fixed_worst_5": "fixed_cost"}
        figures = {name: worst_5(readings[cost]) for name, cost in tails.items()}
        return cls(counts.astype(float), sums, figures, fixed_action)

    def row(self, final: int, axis: str = "", at: Sequence[int] = ()) -> "Outcome":
        """With one row as the cell's figures; the series, if `at` is given, has them all."""
        rows = [*range(len(at)), final]
        sums = {name: values[rows] for name, values in self.sums.items()}
        figures = {name: values[rows] for name, values in self.figures.items()}
        return replace(self, sums=sums, figures=figures, axis=axis, at=at)

    def as_one_group(self) -> "Outcome":
        if len(self.counts) == 1:
            return self
        sums = {name: values.sum(axis=1, keepdims=True) for name, values in self.sums.items()}
        pooled = replace(self, counts=self.counts.sum(keepdims=True), sums=sums)
        if self.rungs is None:
            return pooled
        gain = Moments(self.sums["fixed_cost"][-1:] - self.sums["cost"][-1:]).interval().estimate()
        rungs = self.rungs.sum(axis=-1, keepdims=True)
        return replace(pooled, rungs=rungs, clearly_harms=bool(evidence.below(gain)))


Outcomes = dict[OutcomeKey, Outcome]


def _gains(cost: Floats, fixed: Floats, oracle: Floats, on_boat: bool) -> tuple[Floats, Floats]:
    """The policy's and the oracle's, each (rows, groups). A negligible oracle's gain is 0."""
    oracle_gain = fixed - oracle
    if on_boat:
        real = oracle_gain.sum(axis=1) > SMALLEST_GAIN * fixed.sum(axis=1)
    else:  # costs may have any zero there, so a share of them says nothing
        real = Moments(oracle_gain).interval().low > 0
    return fixed - cost, oracle_gain * real[:, None]


def _harm_shares(runs: list[Outcome]) -> dict[str, Estimate]:
    """How many of the runs did harm: by their own intervals, and by their estimates alone."""
    harmful = sum(run.clearly_harms for run in runs)
    lower = sum(run.sums["cost"][-1, 0] > run.sums["fixed_cost"][-1, 0] for run in runs)
    counts = {"harmful_share": harmful, "below_fixed_share": lower}
    return {name: wilson(count, len(runs)).estimate() for name, count in counts.items()}


def cell(key: Key, runs: list[Outcome], settings: ControllerSettings, series: bool) -> Cell:
    """One run has intervals over its episodes. Of several, each is one group."""
    first = runs[0]
    pooled = runs if len(runs) == 1 else [run.as_one_group() for run in runs]
    rows = slice(None) if series else slice(-1, None)  # the last has the cell's own figures
    counts = np.hstack([run.counts for run in pooled])
    sums = {name: np.hstack([run.sums[name][rows] for run in pooled]) for name in first.sums}
    on_boat = settings.on_boat
    gain, oracle_gain = _gains(sums["cost"], sums["fixed_cost"], sums["oracle_cost"], on_boat)

    above = np.vstack([gain, *sums.values()])
    below = np.vstack([oracle_gain, np.tile(counts, (len(above) - len(gain), 1))])
    # On the large samples the formula is as good as the bootstrap, which would take seconds.
    method = settings.interval if on_boat and key["stage"] not in FRESH_STAGES else "analytic"
    found, dropped = ratios(above, below, method, random_stream(settings.seed, "bootstrap"))
    parts = np.reshape(found, (3, -1, len(gain))).swapaxes(0, 1)
    intervals = {
        name: Interval(*part) for name, part in zip(["recovery", *sums], parts, strict=True)
    }
    for name in first.figures:
        intervals[name] = Moments(np.stack([run.figures[name][rows] for run in runs], 1)).interval()

    metrics = {name: interval.estimate(-1) for name, interval in intervals.items()}
    if rungs := [run.rungs for run in pooled if run.rungs is not None]:
        cost, fixed, oracle = np.concatenate(rungs, axis=-1)
        drops = causes.drops(*_gains(cost, fixed, oracle, on_boat))
        metrics |= {name: interval.estimate() for name, interval in drops.items()}
        if len(runs) > 1 and not any("shared_luck" in run.notes for run in runs):
            metrics |= _harm_shares(pooled)
    sizes = {"groups": len(counts), "states": counts.sum(), "dropped": dropped[len(gain) - 1]}
    over_time = None
    if series and first.at:
        lines = {
            name: Interval(value[:-1], low[:-1], high[:-1]).estimates()
            for name, (value, low, high) in intervals.items()
        }
        over_time = Series(first.axis, list(first.at), lines)
    samples = {}
    if settings.samples:
        samples["gain"] = finite_list(gain[-1])
        samples["oracle_gain"] = finite_list(sums["fixed_cost"][-1] - sums["oracle_cost"][-1])
    notes = dict(first.notes)
    if first.fixed_action:
        notes["fixed_action"] = ", ".join(sorted({run.fixed_action for run in runs}))
    return Cell(
        key=key,
        n=len(runs),
        metrics=metrics | {name: Estimate(float(size)) for name, size in sizes.items()},
        series=over_time,
        samples=samples,
        notes=notes,
        specimens=list(first.specimens) if series and first.specimens else UNSET,
    )
