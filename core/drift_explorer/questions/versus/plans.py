"""What is known of each plan, whatever it was read from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.errors import InputError
from drift_explorer.evidence.observations import Observations
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.ledger.entries import Score, items
from drift_explorer.ledger.scores import ScoreReader
from drift_explorer.questions import names
from drift_explorer.questions.stated import NO_ITEMS_TO_UNPAIR, LoggedMetric, pass_rate
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.words import quoted

if TYPE_CHECKING:
    from drift_explorer.questions.of_timings import Spreads


@dataclass(frozen=True, eq=False)
class PlanRows:
    """One plan's rows for one metric. Arrays are (rows,)."""

    observed: Observations
    labels: dict[str, Labels]  # by "item", "group", SLICE and MEMBER, where the log has them
    places: Integers  # in the log
    sizes: Floats | None = None  # of which each score is a pass rate
    spreads: "Spreads | None" = None  # by place, where a row is a mean of samples

    @classmethod
    def of(cls, scores: Scores, item_names: list[Any]) -> "PlanRows":
        labels = {"item": Labels(scores.items, item_names)}
        return cls(Observations(scores), labels, np.arange(len(scores.values)))

    @property
    def has_scores(self) -> bool:
        return self.observed.scores.errors < len(self.places)

    @property
    def size(self) -> int:
        """How many items or repeats have a score."""
        if self.spreads and len(self.places) == 1 and (reading := self.reading()):
            return reading.size or 1
        scores = self.observed.scores
        scored = scores.items[~scores.erred] if scores.errors else scores.items
        return int(np.count_nonzero(scored[1:] != scored[:-1])) + bool(len(scored))

    def reading(self) -> Reading | None:
        reading = Reading.of(self.observed.scores)
        if reading and self.spreads and len(self.places) == 1:
            reading = self.spreads.reading(reading.value, self.places[0])
        if reading and self.sizes is not None:
            return pass_rate(reading, int(self.sizes[0]))
        return reading

    def only(self, rows: Integers) -> "PlanRows":
        labels = {
            kind: Labels(own.codes.take(rows), own.names) for kind, own in self.labels.items()
        }
        sizes = None if self.sizes is None else self.sizes[rows]
        return PlanRows(
            self.observed.only(rows), labels, self.places.take(rows), sizes, self.spreads
        )

    def without_errors(self) -> "PlanRows":
        """Without the rows that erred."""
        return self.only(np.flatnonzero(~self.observed.scores.erred))

    def split_by(self, kind: str) -> Iterator["PlanRows"]:
        """The rows of each slice or member, in the order of their names. Some may have none."""
        codes, part_names = self.labels[kind]
        order = codes.astype(np.int16).argsort(kind="stable")  # which sorts such codes in one pass
        ends = np.bincount(codes, minlength=len(part_names)).cumsum()
        return map(self.only, np.split(order, ends[:-1]))

    def with_one_item_as_repeats(self) -> "PlanRows":
        """Where a part is a single item, its noise is that of its repeats."""
        scores = self.observed.scores
        if scores.unit != "items" or len(scores.items) < 2 or np.ptp(scores.items):
            return self
        if scores.runs is None:
            repeats = Scores(scores.values, self.places, unit="rows")
        else:
            repeats = Scores(scores.values, scores.runs, unit="runs")
        return self._with(repeats).only(repeats.items.argsort(kind="stable"))

    def apart_from(self, other: "PlanRows") -> tuple["PlanRows", "PlanRows"]:
        """Both, each with items and groups of its own."""
        ours, theirs = self.observed.scores, other.observed.scores
        if ours.unit != "items":
            raise InputError(NO_ITEMS_TO_UNPAIR, "unpaired")
        shifted = ours.unpaired(theirs.next_code)
        return self._with(shifted), other._with(replace(theirs, paired=False))

    def _with(self, scores: Scores) -> "PlanRows":
        return replace(self, observed=replace(self.observed, scores=scores))


def _no_columns(places: Integers) -> dict[str, list[str]]:
    return {}


@dataclass(frozen=True)
class Plans:
    # From the earliest. None for a plan with no score, and for all in a card, which makes its own.
    readings: dict[str, Reading | None]
    rows_of: Callable[[str, int], PlanRows]  # from a plan, and a metric's place
    account: dict[str, Any]
    warnings: list[Caution]
    metrics: Sequence[LoggedMetric] = (LoggedMetric(),)
    first_is_chance: bool = False
    evaluators: Mapping[str, frozenset[str]] = field(default_factory=dict)
    pairs_watched: int = 0  # as in Comparison
    is_card: bool = False
    other_columns: Callable[[Integers], dict[str, list[str]]] = _no_columns  # at these places

    @property
    def score_name(self) -> str:
        titles = self.metrics[0].names
        return titles[0] if len(titles) == 1 else "score"


def of_runs(runs: Mapping[str, Sequence[Score]], source: str, metric: LoggedMetric) -> Plans:
    """From each plan's scores as a ledger has them, one for each run."""
    reader = ScoreReader()
    readings = {plan: reader.reading(own, "") for plan, own in runs.items()}
    warnings = [
        doubt for own in runs.values() for doubt in names.doubts_of_items(list(items(own[0])))
    ]
    rows = sum(len(items(score)) for own in runs.values() for score in own)
    rows_of = _rows_of(readings, reader.item_names)
    return Plans(readings, rows_of, account_of(source, rows), warnings, [metric])


def of_sequences(scores: Mapping[Any, Any], folds: int | None) -> Plans:
    """From each plan's plain sequence of scores, paired by position."""
    arrays = {}
    for plan, values in scores.items():
        try:
            arrays[str(plan)] = np.array(values, float, ndmin=1)
        except (TypeError, ValueError):
            arrays[str(plan)] = np.full(1, np.inf)
        if arrays[str(plan)].ndim > 1 or np.isinf(arrays[str(plan)]).any():
            message = f"The scores of {quoted(str(plan))} are no sequence of finite numbers."
            raise InputError(
                f"{message} Give one for each item, and NaN or None where it has none."
            )
    lengths = {len(values) for values in arrays.values()}
    if len(lengths) != 1:
        raise InputError("The plans' scores are paired by position. Give each plan as many.")
    places = np.arange(*lengths)
    readings = {plan: Reading.of(Scores(own, places, folds=folds)) for plan, own in arrays.items()}
    rows = sum(int(np.isfinite(values).sum()) for values in arrays.values())
    return Plans(readings, _rows_of(readings, places.tolist()), account_of("a dict", rows), [])


def _rows_of(
    readings: Mapping[str, Reading | None], item_names: list[Any]
) -> Callable[[str, int], PlanRows]:
    def rows_of(plan: str, metric: int) -> PlanRows:
        reading = readings[plan]
        if reading and reading.has_items and reading.scores:
            return PlanRows.of(reading.scores, item_names)
        return PlanRows.of(Scores(np.zeros(0), np.zeros(0, int)), [])

    return rows_of


def account_of(source: str, rows: int) -> dict[str, Any]:
    """What was read, where that was no table."""
    return {
        "file": source,
        "read_as": "scores",
        "columns": {},
        "rows_used": rows,
        "rows_left_out": [],
    }
