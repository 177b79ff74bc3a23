"""The settings of `versus`."""

from collections.abc import Sequence
from dataclasses import dataclass

from drift_explorer.questions.comparing import SCORES, TRUSTED, TableSettings
from drift_explorer.settings.kinds import Text
from drift_explorer.sources.settings import ColumnNames, Layout, column, option, trust_option

COLUMN_PER_PLAN = "column per plan"


def _never(columns: Sequence[str]) -> bool:
    """No name tells a column of scores from any other, so the values or the user must."""
    return False


@dataclass(frozen=True)
class VersusSettings(TableSettings):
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
    trust: tuple[str, ...] | None = trust_option(*TRUSTED, "evaluators_differ")
