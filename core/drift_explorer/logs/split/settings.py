"""The settings of `split`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from drift_explorer.logs.settings import LogSettings, column, option
from drift_explorer.settings.kinds import Number, Switch


@dataclass(frozen=True)
class SplitSettings(LogSettings):
    subject = "split"

    round: str | None = column(
        "A row a round: the round, as a number or a date.",
        *("date", "day", "week", "month", "iteration", "step", "epoch", "time", "year"),
        prominent=True,
    )
    score: str | None = column(
        "The reading of the round's deployed plan, or of the row's plan.",
        *("deployed", "accuracy", "score", "metric", "reward", "auc", "value", "loss"),
        prominent=True,
    )
    rescore: str | None = column(
        "Last round's plan, read in this round. `none` if the log has no such reading.",
        *("incumbent", "rescored", "previous", "champion", "old"),
        prominent=True,
    )
    period: str | None = column("A row a reading: when it was read.", prominent=True)
    plan: str | None = column(
        "Which plan was read.", "ckpt", "checkpoint", "model", "version", prominent=True
    )
    matrix: bool = option(False, Switch(), "Plans down, periods across.", prominent=True)
    frozen: str | None = column("The first plan, read in this round.")
    evaluator: str | None = column("The version of the evaluator.", "judge", "grader")
    bridge: str | None = column("Last round's plan, read in this round by the previous evaluator.")
    score_error: str | None = column("The standard error of the score.")
    rescore_error: str | None = column("The standard error of the re-score.")
    item: str | None = column("The test item, where a reading has a row for each.")
    deployed: str | None = column("True on the rows that were a period's official reading.")
    lower_is_better: bool = option(False, Switch(), "Turns the verdict round, not the signs.")
    last: int | None = option(
        None, Number(1, 10**6, whole=True), "The check looks at this many last rounds, not all."
    )
    min_effect: float = option(0.0, Number(-1e15, 1e15), "The check needs more learning than this.")

    @classmethod
    def guessed(cls, found: dict[str, Any], columns: Sequence[str]) -> dict[str, Any]:
        """Guess the layout too."""
        names = {name.casefold() for name in columns}
        if len(columns) > 2 and all(any(map(str.isdigit, name)) for name in columns[1:]):
            return {"matrix": True}
        if "score" not in found and "score" not in names and "deployed" in names:
            found["score"] = "deployed"
        has_plan = "plan" in found or "plan" in names
        if has_plan and "round" in found and not ("rescore" in found or "rescore" in names):
            period = found.pop("round")
            found |= {} if "period" in names else {"period": period}
        return found
