"""What the engine needs to know of a study that simulates its runs in blocks."""

import dataclasses
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from drift_explorer.arrays import Flags
from drift_explorer.engine.metrics import Metric, Readings
from drift_explorer.errors import DeclarationError
from drift_explorer.result import Caution, Cell, Check, Contrast, Estimate, Specimen, Verdict
from drift_explorer.settings.declaring import StudySettings
from drift_explorer.settings.request import Request

S = TypeVar("S", bound=StudySettings)


@dataclass(frozen=True)
class Pair(Generic[S]):
    """A contrast to measure: the metric in `a` minus the same in `b`."""

    metric: str
    a: S
    b: S


@dataclass(frozen=True)
class Evidence(Generic[S]):
    """What has been measured so far. Cells with no runs yet are left out."""

    request: Request[S]
    cells: dict[S, Cell]
    contrasts: Sequence[Contrast]

    def gaps(self, metric: str) -> list[Estimate]:
        """The contrasts of one metric."""
        own = [contrast for contrast in self.contrasts if contrast.metric == metric]
        return [Estimate(contrast.value, contrast.low, contrast.high) for contrast in own]


class Findings(NamedTuple):
    verdict: Verdict
    checks: Sequence[Check] = ()
    warnings: Sequence[Caution] = ()


def _usual_seconds(settings: StudySettings) -> float:
    return 0.02


def _one_block(settings: StudySettings) -> int:
    return 1


def _no_pairs(cells: Sequence[S]) -> list[Pair[S]]:
    return []


def _no_figures(settings: StudySettings) -> dict[str, float]:
    return {}


def _no_picks(readings: Readings) -> list[int]:
    return []


@dataclass(frozen=True, kw_only=True)
class Simulation(Generic[S]):
    """Its functions travel to the workers by name, so each stands at the top of a module."""

    axis: str  # what time is counted in, such as "day"
    times: Callable[[S], list[int]]  # those at which a reading is taken
    block_size: Callable[[S], int]  # runs that are simulated at once
    simulate: Callable[[S, int], Readings]  # from a cell's settings and a block's number
    metrics: Callable[[S], Sequence[Metric]]
    judge: Callable[[Evidence[S]], Findings]
    # About how many seconds one block takes. It sizes the tasks and never changes a result.
    block_seconds: Callable[[S], float] = _usual_seconds
    # For speed, where numpy's calls cost more than their sums: the readings of a range of blocks
    # side by side, exactly as `simulate` gives each, and how many blocks it takes at once.
    simulate_together: Callable[[S, range], Readings] | None = None
    blocks_at_once: Callable[[S], int] = _one_block
    pairs: Callable[[Sequence[S]], list[Pair[S]]] = _no_pairs
    published: Callable[[S], dict[str, float]] = _no_figures  # by metric
    # For the view of one run: which runs show the illusion, and more detail than `simulate` has.
    fooled: Callable[[Readings], Flags] | None = None
    trace: Callable[[S, int], Readings] | None = None
    # For pictures: which runs of the first block to keep, and what to keep of a block's run.
    picks: Callable[[Readings], list[int]] = _no_picks
    specimen: Callable[[S, int, Readings, int], Specimen] | None = None

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            try:
                pickle.dumps(getattr(self, field.name))
            except (pickle.PicklingError, AttributeError):
                raise DeclarationError(
                    f"A Simulation's `{field.name}` cannot be sent to a worker. Make it a function "
                    "at the top of a module, not a lambda or an inner function."
                ) from None

    def specimen_of(self, settings: S, block: int, readings: Readings, index: int) -> Specimen:
        """What is kept of one run of a block: at the least, its number."""
        if self.specimen:
            return self.specimen(settings, block, readings, index)
        return Specimen(run=block * self.block_size(settings) + index, shows="", readings={})
