"""The settings of `versus`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from drift_explorer.errors import InputError
from drift_explorer.questions.comparing import SCORES, TRUSTED, TableSettings
from drift_explorer.questions.measures import CardSettings
from drift_explorer.settings.kinds import Text
from drift_explorer.sources.settings import ColumnNames, Layout, column, option, trust_option

COLUMN_PER_PLAN = "column per plan"


def _never(columns: Sequence[str]) -> bool:
    """No name tells a column of scores from any other, so the values or the user must."""
    return False


@dataclass(frozen=True)
class VersusSettings(CardSettings, TableSettings):
    subject = "versus"
    layouts = (
        Layout("row per score", ("plan", "score"), ("item", "baseline", "lower_is_better")),
        Layout(
            COLUMN_PER_PLAN, ("score",), ("baseline", "lower_is_better"), ("item",), fits=_never
        ),
    )

    plan: str | None = column(
        "Which plan was scored.", "model", "prompt", "params", "ckpt", "version", joins=True
    )
    score: tuple[str, ...] | None = option(
        None,
        ColumnNames(hints=SCORES),
        "The score. Several columns, or a pattern, are items with --plan, and plans without.",
    )
    baseline: str | None = option(None, Text("NAME"), "The plan to beat; else the log's first.")
    evaluator: str | None = column("The judge or the version of the test set.", joins=True)
    trust: tuple[str, ...] | None = trust_option(*TRUSTED, "evaluators_differ", "process_noise")
    items_of: str | None = option(
        None,
        Text("ROW|all"),
        "List the items that moved in a row of the card, or in all, with the log's other columns.",
    )

    def settle(self) -> Self:
        if self.metric and self.score:
            raise InputError("--metric names the score already. Leave out --score.", "score")
        return super().settle()
