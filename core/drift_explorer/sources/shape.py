"""What a log's columns hold, as far as their names and first rows show."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from drift_explorer.sources.columns import numbers
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.words import MISSING, column_key, normalized

NEARLY_ALL = 0.9  # of a column's cells. The rest may be notes, or a line of totals
TIME_WORDS = {
    *("round", "period", "date", "day", "week", "month", "quarter", "year", "night", "sprint"),
    *("iteration", "iter", "step", "epoch", "generation", "build", "created", "timestamp", "time"),
}
ITEM_WORDS = {
    *("item", "question", "task", "case", "doc", "example", "problem", "instance", "sample"),
    *("query", "test", "fold", "id", "qid", "idx", "index", "benchmark", "dataset"),
}
RUN_WORDS = {"seed", "run", "process", "trial", "repeat", "rep", "episode", "group", "unnamed"}
PLAN_WORDS = {
    *("plan", "model", "prompt", "params", "ckpt", "checkpoint", "version", "variant", "system"),
    *("method", "config", "algorithm", "agent", "llm", "setup", "release", "optimizer", "solver"),
}
_FILLERS = {"no", "nr", "num", "number", "of", "global", "training", "train", "eval", "at"}
SIZE_NAMES = {"n", "samplesize", "nsamples", "nitems", "nquestions", "numsamples", "samples"}
# The two ways in which a trial ends: well, and badly.
OUTCOMES = (
    *(("pass", "fail"), ("passed", "failed"), ("correct", "incorrect"), ("correct", "wrong")),
    *(("right", "wrong"), ("success", "failure"), ("ok", "fail"), ("win", "loss")),
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"\d{4}-(\d\d|w\d\d?|q\d)([-t ].*)?|\d\d?([./-])\d\d?\3\d{4}.*|\d{4}/\d\d?/\d.*"
    rf"|(\d\d?[ -])?{_MONTH}[ -]\d[\d, ]*"
)


class Role(Enum):
    TIME = auto()
    MEASURE = auto()  # numbers, or passes and fails
    SIZE = auto()  # how many items a score is over
    LABEL = auto()
    EMPTY = auto()


@dataclass(frozen=True)
class SeenColumn:
    name: str
    cells: Sequence[str]  # "" where one is missing

    @cached_property
    def words(self) -> set[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower()
        return set(re.findall(r"[a-z]+", spaced))

    def says(self, words: Collection[str]) -> bool:
        return not self.words.isdisjoint(words)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell for cell in self.cells if cell)

    @cached_property
    def values(self) -> list[float]:
        """For each row: its number, or else NaN."""
        mark = "," if numbers.marks_shown(self.counts) == {","} else "."
        parsed = {cell: numbers.parse(cell, mark) for cell in self.counts}
        return [math.nan if (value := parsed.get(cell)) is None else value for cell in self.cells]

    @cached_property
    def known_values(self) -> list[float]:
        return [value for value in self.values if not math.isnan(value)]

    @property
    def is_whole(self) -> bool:
        return all(value.is_integer() for value in self.known_values)

    @property
    def is_binary(self) -> bool:
        return bool(self.outcomes or (self.known_values and set(self.known_values) <= {0, 1}))

    @cached_property
    def outcomes(self) -> tuple[str, str] | None:
        """The words for a good and a bad end, if it holds nothing else."""
        spellings = {normalized(cell): cell for cell in self.counts}
        for good, bad in OUTCOMES:
            if spellings.keys() == {good, bad}:
                return spellings[good], spellings[bad]
        return None

    @property
    def as_score(self) -> str:
        """What `--score` takes for it."""
        return f"{self.name}={self.outcomes[0]}" if self.outcomes else self.name

    @cached_property
    def role(self) -> Role:
        filled = self.counts.total()
        if not filled:
            return Role.EMPTY
        dated = sum(count for cell, count in self.counts.items() if _DATE.fullmatch(cell.lower()))
        if dated >= NEARLY_ALL * filled and not self.says(PLAN_WORDS):
            return Role.TIME
        if self.outcomes:
            return Role.MEASURE
        if len(self.known_values) < min(NEARLY_ALL * filled, max(filled - 1, 3)):
            return Role.TIME if self._is_called(TIME_WORDS) else Role.LABEL
        return self._role_of_numbers()

    def _role_of_numbers(self) -> Role:
        values = self.known_values
        is_in_order = values in (sorted(values), sorted(values, reverse=True))
        if self._is_called(TIME_WORDS - {"time"}) and (self.is_whole or is_in_order):
            return Role.TIME
        if self.words == {"version"}:
            return Role.LABEL
        if not self.is_whole:
            return Role.MEASURE
        if column_key(self.name) in SIZE_NAMES:
            return Role.SIZE
        counts_rows = len(values) > 3 and values == [values[0] + at for at in range(len(values))]
        is_name = self._is_called(ITEM_WORDS | RUN_WORDS) or self.says({"id", "zip"})
        if is_name or (counts_rows and values[0] in (0, 1)):
            return Role.LABEL
        return Role.LABEL if self._is_called(PLAN_WORDS) and self._names_a_plan else Role.MEASURE

    @property
    def _names_a_plan(self) -> bool:
        """Whether its numbers name plans.

        `model` with 1, 2, 3 does; `model_2` with 0 and 1 holds scores.
        """
        return self.name.isalpha() and not self.is_binary

    def _is_called(self, words: set[str]) -> bool:
        """Whether the name is of these words alone: "week_no" is a time, "step_reward" is not."""
        return self.says(words) and self.words <= words | _FILLERS


@dataclass(frozen=True)
class Shape:
    names: Sequence[str]  # of all columns
    columns: Sequence[SeenColumn]  # the first ones
    habits: Habits
    is_whole: bool  # whether these are all the rows
    varying_later: Collection[str] = ()  # columns that have one value here, but not further down

    @classmethod
    def of(
        cls, names: Sequence[str], rows: Sequence[Sequence[str]], habits: Habits, is_whole: bool
    ) -> "Shape":
        columns = [
            SeenColumn(name, ["" if normalized(cell) in MISSING else cell.strip() for cell in own])
            for name, own in zip(names, zip(*rows, strict=True), strict=False)
        ]
        return cls(names, columns, habits, is_whole)

    def column(self, name: str) -> SeenColumn | None:
        key = column_key(name)
        return next((column for column in self.columns if column_key(column.name) == key), None)

    def having(self, role: Role) -> list[SeenColumn]:
        return [column for column in self.columns if column.role is role]

    def varies(self, column: SeenColumn) -> bool:
        return len(column.counts) > 1 or column.name in self.varying_later

    @property
    def time(self) -> SeenColumn | None:
        """The finest of the columns that tell the time."""
        times = filter(self.varies, self.having(Role.TIME))
        return max(times, key=lambda column: len(column.counts), default=None)

    @property
    def labels(self) -> list[SeenColumn]:
        """The columns of labels that most rows have: a column of notes names nothing."""
        varying = filter(self.varies, self.having(Role.LABEL))
        return [label for label in varying if 2 * label.counts.total() > len(label.cells)]

    @property
    def plans(self) -> list[SeenColumn]:
        """The labels whose names say that they name what was scored."""
        plans = [column for column in self.labels if column.says(PLAN_WORDS)]
        if len(plans) > 1:  # beside a model, `prompt_id` is the item
            plans = [column for column in plans if not column.says(ITEM_WORDS)] or plans
        return plans


def distinct_rows(*columns: SeenColumn) -> int:
    """How many combinations of values these columns have."""
    return len({row for row in zip(*(column.cells for column in columns), strict=True) if all(row)})


def tell_rows_apart(*columns: SeenColumn) -> bool:
    """Whether nearly every row has a combination of its own."""
    filled = sum(map(all, zip(*(column.cells for column in columns), strict=True)))
    return distinct_rows(*columns) >= NEARLY_ALL * filled
