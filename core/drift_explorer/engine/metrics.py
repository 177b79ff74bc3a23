"""How a study's readings become metrics."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from drift_explorer.arrays import Array
from drift_explorer.result import Estimate, Estimates, Histogram, Series, Specimen
from drift_explorer.stats import bootstrap
from drift_explorer.stats.intervals import Interval, finite_list
from drift_explorer.stats.summaries import Count, Largest, Moments, Summary, Tally
from drift_explorer.terms import Term

# By name, (times, runs); or (runs,) for what is read only once.
Readings = dict[str, Array]
Statistic = Literal["mean", "rate", "percentile", "largest"]

FINAL_STEPS = 10_000
SERIES_STEPS = 500
HISTOGRAM_PARTS = 20


@dataclass(frozen=True)
class Metric(Term):
    """A statistic, over runs, of the reading of the same name or of the one named by `of`."""

    statistic: Statistic = "mean"
    of: str = ""
    level: float = 0.5
    final: bool = True  # false where only the series makes sense
    optional: bool = False  # some settings give no such reading, and then it is null
    # A percentile's reading lies from 0 to 1. This gives the values that it stands for, in order.
    unpacked: Callable[[Array], Array] = np.asarray

    @property
    def reading(self) -> str:
        return self.of or self.name

    @property
    def slot(self) -> tuple[str, str]:
        """Percentiles of one reading share a summary."""
        return self.reading, self.statistic

    def summarise(self, values: Array, steps: int) -> Summary:
        if self.statistic == "percentile":
            return Tally(values, steps)
        if self.statistic == "mean":
            return Moments(values)
        return Count(values) if self.statistic == "rate" else Largest(values)

    def interval(self, summary: Summary) -> Interval:
        if isinstance(summary, Tally):
            return Interval(*map(self.unpacked, summary.percentile(self.level)))
        assert isinstance(summary, Moments | Count | Largest)
        return summary.interval()


@dataclass
class CellSummary:
    """What is remembered of one cell's runs."""

    runs: int = 0
    final: dict[tuple[str, str], Summary] = field(default_factory=dict)
    series: dict[tuple[str, str], Summary] = field(default_factory=dict)
    samples: dict[str, list[Array]] = field(default_factory=dict)
    specimens: list[Specimen] = field(default_factory=list)

    @classmethod
    def of(
        cls, readings: Readings, metrics: Iterable[Metric], *, series: bool, samples: bool
    ) -> "CellSummary":
        summary = cls()
        one_for_each_slot = {each.slot: each for each in metrics if each.reading in readings}
        for metric in one_for_each_slot.values():
            values = readings[metric.reading]
            summary.runs = values.shape[-1]
            if series and values.ndim == 2:
                summary.series[metric.slot] = metric.summarise(values, SERIES_STEPS)
            if metric.final:
                summary.final[metric.slot] = metric.summarise(last(values)[None], FINAL_STEPS)
                if samples and metric.statistic != "largest":
                    summary.samples[metric.reading] = [last(values).copy()]
        return summary

    def merge(self, later: "CellSummary") -> None:
        self.runs += later.runs
        self.specimens += later.specimens
        for mine, theirs in ((self.final, later.final), (self.series, later.series)):
            for slot, summary in theirs.items():
                if slot in mine:
                    mine[slot].merge(summary)
                else:
                    mine[slot] = summary
        for reading, blocks in later.samples.items():
            self.samples.setdefault(reading, []).extend(blocks)

    def estimates(self, metrics: Iterable[Metric]) -> dict[str, Estimate]:
        """Final values. A metric that this cell does not have is null."""
        return {
            metric.name: metric.interval(self.final[metric.slot]).estimate()
            if metric.slot in self.final
            else Estimate()
            for metric in metrics
            if metric.final
        }

    def every_run(self, reading: str) -> Array:
        return np.concatenate(self.samples[reading])

    def sample_lists(self, metrics: Iterable[Metric]) -> dict[str, list[float | None]]:
        return {
            metric.name: finite_list(self.every_run(metric.reading) + 0)  # flags become 0 and 1
            for metric in metrics
            if metric.statistic in ("mean", "rate") and metric.reading in self.samples
        }

    def bootstrapped(
        self, metrics: Iterable[Metric], random: np.random.Generator
    ) -> dict[str, Estimate]:
        """Final values with bootstrap intervals. One run leaves nothing to resample."""
        estimates = self.estimates(metrics)
        kept = [metric for metric in metrics if metric.final and metric.reading in self.samples]
        columns = np.stack([self.every_run(metric.reading) for metric in kept], axis=1)
        means = bootstrap.resampled_sums(columns, random) / self.runs
        for metric, values, resampled in zip(kept, columns.T, means.T, strict=True):
            if metric.statistic == "percentile":
                resampled = metric.unpacked(
                    bootstrap.resampled_percentiles(values, metric.level, random)
                )
            low, high = bootstrap.bounds(resampled) if self.runs > 1 else (None, None)
            estimates[metric.name] = Estimate(estimates[metric.name].value, low, high)
        return estimates

    def over_time(
        self, metrics: Iterable[Metric], axis: str, at: Iterable[int], final: dict[str, Estimate]
    ) -> Series:
        lines: dict[str, Estimates] = {}
        for metric in metrics:
            if metric.slot in self.series:
                line = lines[metric.name] = metric.interval(self.series[metric.slot]).estimates()
                if end := final.get(metric.name):  # one figure for the end, whatever the method
                    line.value[-1], line.low[-1], line.high[-1] = end.value, end.low, end.high
        return Series(axis, list(at), lines)

    def histograms(self, metrics: Iterable[Metric]) -> dict[str, Histogram]:
        """Of the readings that are tallied as they are."""
        plain = {metric.reading for metric in metrics if metric.unpacked is np.asarray}
        return {
            reading: Histogram(*summary.histogram(HISTOGRAM_PARTS))
            for (reading, _), summary in self.series.items()
            if isinstance(summary, Tally) and reading in plain
        }


def last(values: Array) -> Array:
    """A reading at the end: (runs,)."""
    return values if values.ndim == 1 else values[-1]
