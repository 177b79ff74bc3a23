"""Where one day's visits go, and what they find. Arrays are (districts, runs)."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from drift_explorer.arrays import Floats, Integers, in_cache_lines
from drift_explorer.engine.streams import random_stream
from drift_explorer.studies.inspection.settings import InspectionSettings

MOST_SINGLY = 64  # beyond this many visits a day, drawing their counts is quicker
STEPS = 2**15
# As arrays, since numpy converts a Python number anew each time.
_STEPS, _STEP = np.array(STEPS, np.float32), np.array(1 / STEPS, np.float32)
MOST_UNIFORMS = 16_500_000  # drawn at once: 33 MB, a year of the published model


class VisitLuck:
    """The luck of one block's visits. Cells with the same seed share it, which pairs them."""

    def __init__(
        self, settings: InspectionSettings, block: int, block_size: int, runs: int
    ) -> None:
        """Only the first `runs` of the block are simulated."""
        self._visits = settings.visits
        self._random = random_stream(settings.seed, "visit counts", block)
        if settings.visits <= MOST_SINGLY:
            self._uniforms = _uniforms_by_day(settings, block, block_size, runs)
            self._stretches = _Stretches(settings.districts, settings.visits, runs)

    def next_day(self, shares: Floats, chances: Floats) -> Integers:
        """The visits made, and the violations found: (2, districts, runs)."""
        if self._visits > MOST_SINGLY:
            made = self._random.multinomial(self._visits, shares.T).T
            return np.stack([made, self._random.binomial(made, chances)])
        return self._stretches.count_visits(shares, chances, next(self._uniforms))


def _uniforms_by_day(
    settings: InspectionSettings, block: int, block_size: int, runs: int
) -> Iterator[Integers]:
    """Each day's uniforms, (visits + 1, runs). They are drawn for many days at once."""
    rows = settings.visits + 1
    span = MOST_UNIFORMS // (rows * block_size)
    for period, first_day in enumerate(range(0, settings.days, span)):
        shape = min(span, settings.days - first_day), rows, block_size
        yield from _uniforms(settings.seed, block, period, shape)[..., :runs]


@lru_cache(maxsize=1)
def _uniforms(seed: int, block: int, period: int, shape: tuple[int, int, int]) -> Integers:
    """Whole numbers below STEPS: (days, visits + 1, runs)."""
    _uniforms.cache_clear()  # so that these take the memory of the last ones, and no new pages
    days, rows, runs = shape
    source = random_stream(seed, f"visits {period}", block).bit_generator
    bits = source.random_raw((days, rows, runs // 4)).view(np.uint16)
    bits >>= 1
    return bits


class _Stretches:
    """One uniform decides a visit.

    Each district owns a stretch of the uniforms' range as long as its share, and the first part
    of that stretch is a find. One more uniform rounds the stretches at random, which makes every
    chance right to 1e-7 although a visit takes only 15 bits.

    A day's arithmetic is so short that to allocate, slice or broadcast costs as much again. So
    the arrays and their views are made once, and those that meet have one shape and type.
    """

    def __init__(self, districts: int, visits: int, runs: int) -> None:
        self._lengths = in_cache_lines((districts, runs), np.float32)
        self._chances = in_cache_lines((districts, runs), np.float32)
        self._last_chances: Floats | None = None
        # The edges: where each district's stretch starts, and then where its finds end.
        edges = in_cache_lines((2 * districts, runs), np.float32)
        self._starts, self._find_ends = np.split(edges, 2)
        self._first_start, self._second_start, self._first_length = *edges[:2], self._lengths[0]
        self._running_sums = in_cache_lines((districts - 1, runs), np.float64)
        self._neighbours = list(pairwise(self._running_sums))
        below = in_cache_lines((2 * districts, runs), np.uint8)  # how many uniforms lie below each
        below[...] = 0
        below_starts, below_find_ends = np.split(below, 2)
        # None lies below the first.
        self._edges, self._below_edges = edges[1:], below[1:]
        self._whole_edges = in_cache_lines(self._edges.shape, np.uint16)
        self._is_below = in_cache_lines((visits, *self._edges.shape), bool)
        self._counts = in_cache_lines((2, districts, runs), np.uint8)
        made, found = self._counts
        # Each count is the uniforms below one edge, less those below another.
        self._differences = (
            (below_starts[1:], below_starts[:-1], made[:-1]),
            (np.full(runs, visits, np.uint8), below_starts[-1], made[-1]),
            (below_find_ends, below_starts, found),
        )

    def count_visits(self, shares: Floats, chances: Floats, uniforms: Integers) -> Integers:
        self._lay_out(shares, chances, rounding=uniforms[0])
        np.less(uniforms[1:, None], self._whole_edges, out=self._is_below)
        np.add.reduce(self._is_below.view(np.uint8), axis=0, out=self._below_edges)
        for upper, lower, count in self._differences:
            np.subtract(upper, lower, out=count)
        return self._counts.copy()

    def _lay_out(self, shares: Floats, chances: Floats, rounding: Integers) -> None:
        if chances is not self._last_chances:  # in most worlds they never change
            self._last_chances = chances
            self._chances[...] = chances
        self._first_start[...] = rounding
        self._first_start *= _STEP
        np.multiply(shares, _STEPS, out=self._lengths)
        if len(shares) == 2:  # one addition does it
            np.add(self._first_start, self._first_length, out=self._second_start)
        else:
            self._running_sums[...] = shares[:-1]
            for above, row in self._neighbours:  # cumsum would go down one run at a time
                row += above
            self._running_sums *= STEPS
            np.add(self._running_sums, self._first_start, out=self._starts[1:])
        self._lengths *= self._chances
        np.add(self._starts, self._lengths, out=self._find_ends)
        self._whole_edges[...] = self._edges
