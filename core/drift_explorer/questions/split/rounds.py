"""What a log says of each round, whatever its layout."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.result import Caution

ROLES = ("score", "rescore", "frozen", "bridge", "rejudged", "early")


class LoggedRound(NamedTuple):
    label: Any
    score: Reading
    rescore: Reading | None = None  # last round's plan, today
    frozen: Reading | None = None  # the first plan, today
    new_ruler: bool = False
    bridge: Reading | None = None  # last round's plan, today, by the old evaluator
    rejudged: Reading | None = None  # last round's plan, last round, by the new evaluator
    early: Reading | None = None  # today's plan, last round
    fresh: bool = False  # the score is known to be no winning reading
    tried: int = 0  # plans that the search read
    repeats_search: bool = False  # the score is the very reading by which its plan was chosen
    after_gap: bool = False  # the re-score may be of a plan from a round that the log lacks
    plan: str = ""  # its name, where the log has one
    same_name: bool = False  # only its name says that the plan is last round's
    commit: str = ""
    older: Mapping[int, Reading] = {}  # plans from before last round's, today, by their age

    def readings(self) -> dict[str, Reading]:
        return {role: reading for role in ROLES if (reading := getattr(self, role))}

    def with_readings(self, new: Mapping[Reading, Reading]) -> "LoggedRound":
        changed: dict[str, Any] = {role: new[old] for role, old in self.readings().items()}
        return self._replace(**changed)


class RoundLog(NamedTuple):
    rounds: list[LoggedRound]
    account: dict[str, Any]
    warnings: list[Caution]
    metric: LoggedMetric = LoggedMetric()
    has_rescore_column: bool = False  # even if it is empty
    pairs_watched: int = 0  # in the last round, as in Comparison
