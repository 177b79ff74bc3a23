"""A question that a log's shape suggests, and what the instruments share in finding theirs."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from drift_explorer.questions import names
from drift_explorer.questions.comparing import SCORES
from drift_explorer.sources.shape import Role, SeenColumn, Shape
from drift_explorer.sources.words import quoted

MOST_SCORES = 4  # columns that each get a question of their own
SCORE_WORDS = {*SCORES, "correct", "rate", "rating", "grade", "quality"} - {"loss"}
_SPREADS = {"std", "stderr", "se", "sd", "sem", "stdev", "ci"}


class Fit(IntEnum):
    POSSIBLE = 1  # offered, but never opened unasked
    LIKELY = 2  # the shape suggests it
    NAMED = 3  # the columns' names, or the tool that wrote them, say so


class Offer(NamedTuple):
    question: str  # in the user's own column names
    settings: Mapping[str, Any]
    fit: Fit
    layout: str = ""  # its name, where the settings leave it open
    instrument: str = ""  # filled in when the offers are gathered


class ScoreChoice(NamedTuple):
    """One way to take a score from a log."""

    name: str  # quoted
    remarks: list[str]  # what else is assumed, to follow the question
    settings: dict[str, Any]
    is_likely: bool

    @property
    def best(self) -> str:
        """The end of its scale that a ranking takes for the best."""
        return "lowest" if self.settings.get("lower_is_better") else "highest"

    def offer(self, question: str, settings: Mapping[str, Any], fit: Fit) -> Offer:
        fit = fit if self.is_likely else Fit.POSSIBLE
        remarks = self.remarks
        if self.best in question.split():  # which says the direction already
            remarks = [remark for remark in remarks if not remark.endswith("is better")]
        if remarks:
            question += f" ({'; '.join(remarks)})"
        return Offer(question, {**settings, **self.settings}, fit)


def measures(shape: Shape) -> list[SeenColumn]:
    """The columns that may be scores."""
    found = [column for column in shape.having(Role.MEASURE) if not column.says(_SPREADS)]
    found = [column for column in found if column.name not in ("score_error", "rescore_error")]
    return [column for column in found if not _is_a_constant(shape, column)] or found


def _is_a_constant(shape: Shape, column: SeenColumn) -> bool:
    """Whether it is a fixed setting, as a temperature is. But a model may pass every item."""
    return not (shape.varies(column) or column.is_binary or column.says(SCORES))


def score_choices(shape: Shape, columns: Sequence[SeenColumn]) -> Iterator[ScoreChoice]:
    """Give each way to take a score. If some columns are named like one, only they are likely."""
    if usual := shape.habits.usual.get("score"):
        columns = [shape.column(name) or SeenColumn(name, []) for name in usual]
    likely = (
        [column for column in columns if column.name.lower() == "score"]
        or [column for column in columns if column.says(SCORE_WORDS)]
        or [column for column in columns if not column.says(names.AMOUNTS)]
        or columns
    )
    others = [column for column in columns if column not in likely]
    for column in [*likely, *others][:MOST_SCORES]:
        for remarks, settings in _assumptions(shape, column):
            score = {"score": column.as_score}
            yield ScoreChoice(quoted(column.as_score), remarks, score | settings, column in likely)


def _assumptions(shape: Shape, score: SeenColumn) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """Each way to settle what the log leaves open, in words and as settings."""
    habits = shape.habits
    remarks: list[str] = []
    settings: dict[str, Any] = {}
    sizes, values = shape.having(Role.SIZE), score.known_values
    is_rate = score.says({"accuracy", "acc", "rate"}) and all(0 <= value <= 1 for value in values)
    if sizes and is_rate and not score.is_binary:
        remarks, settings = [f"over {quoted(sizes[0].name)} items"], {"sample_size": sizes[0].name}
    ways: list[tuple[list[str], dict[str, Any]]] = [([], {})]
    if habits.direction is None:
        ways = [([f"{way} is better"], {f"{way}_is_better": True}) for way in ("higher", "lower")]
    elif not habits.direction and names.direction_of(score.name) < 0:
        ways = [(["lower is better"], {"lower_is_better": True})]
    parts = [f"{habits.keep_apart}={value}" for value in habits.values]
    for words, way in ways:
        if len(parts) < 2:
            yield [*remarks, *words], settings | way
            continue
        for part in parts[:MOST_SCORES]:
            yield [*remarks, *words, f"where {part}"], settings | way | {"where": [part]}


def list_names(columns: Sequence[SeenColumn], conjunction: str = "and") -> str:
    """Their names, for a sentence."""
    *others, last = (quoted(column.name) for column in columns)
    if len(others) > 3:
        others, last = others[:3], f"{len(others) - 2} more"
    return f"{', '.join(others)} {conjunction} {last}" if others else last
