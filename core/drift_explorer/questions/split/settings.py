"""The settings of `split`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from drift_explorer.errors import InputError
from drift_explorer.questions.comparing import SCORES, TRUSTED, TableSettings
from drift_explorer.questions.measures import MeasureNames, parse_measure
from drift_explorer.settings.kinds import Number, OneOf, Switch, Text
from drift_explorer.sources.settings import Layout, column, option, order_option, trust_option

TIMES = (
    *("date", "day", "week", "month", "iteration", "step", "created", "epoch"),
    *("time", "year", "file"),
)
GATE = ("keep_up", "tolerance")


def _has_periods_across(columns: Sequence[str]) -> bool:
    return len(columns) > 2 and all(any(map(str.isdigit, name)) for name in columns[1:])


def interval_option() -> Any:
    help = "sequential is wider, and stays valid if you check after every round."
    return option("fixed", OneOf(("fixed", "sequential")), help)


@dataclass(frozen=True)
class SplitSettings(TableSettings):
    subject = "split"
    layouts = (
        Layout(
            "a matrix",
            (),
            ("noise", "lower_is_better"),
            GATE,
            switch="matrix",
            fits=_has_periods_across,
        ),
        Layout(
            "row per round",
            ("round", "score", "rescore"),
            ("noise", "lower_is_better"),
            ("plan", "item", "frozen", "bridge", "rescore_error", "deployed", *GATE),
        ),
        Layout(
            "row per score",
            ("period", "plan", "score"),
            ("item", "deployed", "lower_is_better"),
            ("noise", *GATE),
        ),
        Layout(
            "scores alone",
            ("round", "score"),
            ("lower_is_better", *GATE),
            ("plan", "item", "commit", "noise"),
        ),
    )

    round: str | None = column(
        "With one row per round: the round, as a number or a date.",
        *TIMES,
        joins=True,
    )
    score: str | None = column(
        "The score of the round's deployed plan, or of the row's plan. A condition gives 1 or 0.",
        *SCORES,
    )
    metric: str | None = option(
        None,
        Text(MeasureNames.noun),
        "The one metric to follow, of a ledger that has several, or of a table.",
    )
    rescore: str | None = column(
        "Last round's plan, scored in this round. `none` leaves it out.",
        *("incumbent", "rescored", "previous", "champion", "old"),
    )
    period: str | None = column(
        "With one row per score: when it was taken.", "round", *TIMES, joins=True
    )
    plan: str | None = column(
        "Which plan was scored.", "ckpt", "checkpoint", "model", "version", joins=True
    )
    matrix: bool = option(False, Switch(), "Plans down, periods across.")
    frozen: str | None = column("The first plan, scored in this round.")
    evaluator: str | None = column("The version of the evaluator.", "judge", "grader", joins=True)
    bridge: str | None = column(
        "Last round's plan, scored in this round by the previous evaluator."
    )
    commit: str | None = column(
        "Scores alone: the git commit that was scored, to say which two to compare.",
        *("commit", "sha", "revision"),
    )
    score_error: str | None = column("The standard error of the score.")
    rescore_error: str | None = column("The standard error of the re-score.")
    fresh: bool = option(
        False,
        Switch(),
        "Every score was taken after its plan was chosen, and took no part in that.",
    )
    deployed: str | None = column(
        "The deployed plans in order, as a,b,c; or a column or condition that marks their rows."
    )
    order: str | None = order_option()
    last: int | None = option(
        None, Number(1, 10**6, whole=True), "The check looks at this many last rounds, not all."
    )
    keep_up: bool = option(
        False, Switch(), "The check requires that the score's level has not fallen."
    )
    interval: str = interval_option()
    trust: tuple[str, ...] | None = trust_option(*TRUSTED, "newest_missing")

    def settle(self) -> Self:
        if self.metric:
            return self._following(self.metric).settle()
        if self.interval == "sequential" and self.last:
            raise InputError(
                "A sequential interval follows the total from the first round, and --last moves "
                "its start. Leave out one of them.",
                "interval",
            )
        if self.interval == "sequential" and self.keep_up:
            message = "--keep-up has no sequential interval. Leave out one of them."
            raise InputError(message, "interval")
        return super().settle()

    def _following(self, metric: str) -> Self:
        """The settings with that metric as the score."""
        try:
            measure = parse_measure(metric)
        except ValueError as error:
            raise InputError(f"metric cannot be {metric!r}. {error}", "metric") from None
        said_twice = {
            "--score": self.score,
            "--tolerance": measure.tolerance is not None and self.tolerance is not None,
            "--lower-is-better": measure.sign and self.lower_is_better,
            "--higher-is-better": measure.sign and self.higher_is_better,
        }
        for flag, is_given in said_twice.items():
            if is_given:
                raise InputError(f"--metric says that already. Leave out {flag}.", "metric")
        return measure.applied_to(replace(self, score=measure.name, metric=None))
