"""The percentile bootstrap."""

import numpy as np

from drift_explorer.arrays import Array, Floats
from drift_explorer.stats.quantiles import TAIL
from drift_explorer.stats.summaries import percentile_rank

RESAMPLES = 2_000
MOST_DRAWS = 100_000  # held at once, so that memory does not multiply by the resamples


def resampled_sums(values: Array, random: np.random.Generator) -> Floats:
    """Sums over resampled rows: (rows, columns) → (resamples, columns)."""
    rows = len(values)
    columns = np.ascontiguousarray(values.T, dtype=float)
    sums = np.empty((RESAMPLES, len(columns)))
    batch = max(1, MOST_DRAWS // rows)
    for part in np.split(sums, range(batch, RESAMPLES, batch)):
        picks = random.integers(rows, size=(len(part), rows))
        picks += rows * np.arange(len(part))[:, None]
        weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        np.einsum("cr,sr->sc", columns, weights.astype(float), out=part)
    return sums


def resampled_percentiles(values: Array, level: float, random: np.random.Generator) -> Floats:
    """A percentile of each resample, drawn directly: the k-th smallest of n uniforms is Beta."""
    runs = len(values)
    rank = percentile_rank(runs, level)
    places = random.beta(rank, runs + 1 - rank, RESAMPLES) * runs
    percentiles: Floats = np.sort(values)[places.astype(np.intp).clip(max=runs - 1)]
    return percentiles


def bounds(resampled: Floats) -> tuple[float, float]:
    """The ends of the 95% interval: the 2.5th and 97.5th percentiles of the resamples."""
    low, high = np.quantile(resampled, [TAIL, 1 - TAIL])
    return float(low), float(high)
