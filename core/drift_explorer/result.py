"""The one shape of every answer. It holds all that a screen or a report needs."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from drift_explorer.version import __version__

if TYPE_CHECKING:
    import pandas

FORMAT = 1

Key = dict[str, Any]
Shape = dict[str, list[float]]
# What makes a "frame" or "html" of a Result. These need all the other layers, so `api` adds them.
CONVERTERS: dict[str, Callable[["Result"], Any]] = {}


class Estimate(Struct, frozen=True):
    """A value and its 95% interval. Whatever the data cannot give is null."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class Estimates(Struct, frozen=True):
    """An estimate at each point of a series."""

    value: list[float | None]
    low: list[float | None]
    high: list[float | None]


class Series(Struct, frozen=True):
    """Metrics over time."""

    axis: str
    at: list[int | float]
    metrics: dict[str, Estimates]


class Histogram(Struct, frozen=True):
    """Runs in each bin: a row of counts for each point of the cell's series."""

    edges: list[float]
    counts: list[list[int]]


class Specimen(Struct, frozen=True):
    """One single run, kept so that it can be drawn."""

    run: int  # from 0
    shows: str  # the metric of its illusion, if it has one
    readings: dict[str, list[float]]  # over time
    shapes: list[Shape] = []  # for each point in time, the curves of its picture


class Cell(Struct, frozen=True):
    """The outcome under one combination of settings."""

    key: Key
    n: int
    metrics: dict[str, Estimate] = {}
    series: Series | None = None
    histograms: dict[str, Histogram] = {}
    samples: dict[str, list[int | float | None]] = {}
    published: dict[str, float] = {}
    notes: dict[str, str] = {}
    # Left out where there are none, so that a saved file without them is written back as it was.
    specimens: list[Specimen] | UnsetType = UNSET

    @property
    def kept_runs(self) -> list[Specimen]:
        return [] if self.specimens is UNSET else self.specimens

    def estimate(self, metric: str, position: int | None = None) -> Estimate:
        """A metric at the end, or at a position in the series. Blank where there is none."""
        if position is None or self.series is None or metric not in self.series.metrics:
            return self.metrics.get(metric, Estimate())
        series = self.series.metrics[metric]
        return Estimate(series.value[position], series.low[position], series.high[position])


class Contrast(Struct, frozen=True):
    """A metric in cell `a` minus the same in cell `b`, paired by run."""

    metric: str
    a: Key
    b: Key
    value: float | None
    low: float | None
    high: float | None


class Check(Struct, frozen=True):
    """An expectation. `held` is null where the data cannot tell."""

    name: str
    required: bool
    held: bool | None
    detail: str


class Caution(Struct, frozen=True, omit_defaults=True):
    """Something to know before trusting the numbers.

    One that `doubts` a "pass", or any "answer", turns it into "cannot tell". `remedy` settles it.
    """

    code: str
    message: str
    doubts: Literal["", "pass", "answer"] = ""
    remedy: str = ""


class Verdict(Struct, frozen=True):
    """What the result means, and the next measurement to take."""

    code: str
    text: str
    next: str | None = None
    cell: Key | UnsetType = UNSET  # that it speaks of, where the settings make several


WAITING = Verdict("waiting", "Waiting for the first numbers…")


class Result(Struct, frozen=True, kw_only=True):
    """The answer of a study or an instrument.

    Attributes:
        format: The version of the file format.
        version: The version of drift-explorer that made it.
        study: The name of the study or the instrument.
        command: The shortest command that gives these numbers.
        settings: Every setting, as a value or a list of values.
        complete: False while more runs are to come.
        verdict: What it means: a `code`, a sentence as `text`, and what to measure `next`.
        cells: One for each combination of settings, or for each round, unit or plan of a log.
        summary: Estimates that speak of a whole log, by name.
        contrasts: Differences between cells, paired by run.
        checks: Expectations. Each one's `held` is True, False, or None for "cannot tell".
        warnings: What to know before trusting the numbers.
        input: For an instrument, what was read and what was left out.
    """

    format: int = FORMAT
    version: str = __version__
    study: str
    command: str
    settings: dict[str, Any]
    complete: bool
    verdict: Verdict
    cells: list[Cell]
    summary: dict[str, Estimate] = {}
    contrasts: list[Contrast] = []
    checks: list[Check] = []
    warnings: list[Caution] = []
    input: dict[str, Any] | None = None

    @property
    def passed(self) -> bool:
        """True only if the result is complete, has a required check, and every such check held."""
        answers = [check.held for check in self.checks if check.required]
        return self.complete and bool(answers) and all(answers)

    def cell(self, **key: Any) -> Cell:
        """The one cell whose key has these values, as in `cell(delta=0.48, direction="adverse")`.

        Args:
            **key: Enough of a cell's `key` to tell it from the others.

        Raises:
            KeyError: No cell matches, or several do.
        """
        wanted = msgspec.json.decode(msgspec.json.encode(key))  # tuples become lists
        found = [cell for cell in self.cells if wanted.items() <= cell.key.items()]
        fewest = min((len(cell.key) for cell in found), default=0)
        found = [cell for cell in found if len(cell.key) == fewest]  # a whole, and not its slices
        if len(found) != 1:
            raise KeyError(f"{len(found)} cells match {key}")
        return found[0]

    def to_json(self) -> str:
        """The text that `--export json` writes."""
        text = msgspec.json.encode(self).decode()
        # JSON allows these control characters bare, but a terminal would obey them.
        return re.sub("[\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"

    def to_frame(self) -> "pandas.DataFrame":
        """The rows of `--export csv` as a pandas data frame."""
        return CONVERTERS["frame"](self)

    def __repr__(self) -> str:
        return f"<Result of {self.study}, {len(self.cells)} cells: {self.verdict.text!r}>"

    def _repr_html_(self) -> str:
        return str(CONVERTERS["html"](self))
