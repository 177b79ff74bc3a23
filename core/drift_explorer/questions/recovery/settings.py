"""The settings of `recovery`."""

from dataclasses import dataclass
from typing import Self

from drift_explorer.errors import InputError
from drift_explorer.settings.declaring import interval_setting
from drift_explorer.settings.kinds import Number, Switch
from drift_explorer.sources.settings import (
    ColumnNames,
    Layout,
    LogSettings,
    column,
    option,
    trust_option,
)


@dataclass(frozen=True)
class RecoverySettings(LogSettings):
    subject = "recovery"
    layouts = (
        Layout("column per policy", ("baseline", "policy"), ("oracle", "group", "by")),
        Layout("column per action", ("actions", "chosen"), ("baseline", "group", "by")),
        Layout(
            "row per action", ("item", "action", "score", "chosen"), ("baseline", "group", "by")
        ),
    )

    baseline: str | None = column(
        "The cost of what you would do without the policy; or one of the actions.",
        "baseline",
        "fixed",
        "default",
        "sbs",
    )
    policy: tuple[str, ...] | None = option(
        None,
        ColumnNames(hints=("policy", "model", "controller", "selector", "learned")),
        "The cost under a policy. May be repeated.",
    )
    oracle: str | None = column(
        "The cost of the best choice in hindsight; else the best of the other columns.",
        "oracle",
        "best",
        "optimal",
        "vbs",
    )
    group: str | None = column(
        "Rows of one group may depend on each other.",
        "episode",
        "family",
        "session",
        "user",
        "fold",
        joins=True,
    )
    by: str | None = column(
        "Give a figure for each value, such as offline and online.",
        "stage",
        "phase",
        "mode",
        joins=True,
    )
    higher_is_better: bool = option(False, Switch(), "The columns are rewards, not costs.")
    lower_is_better: bool = option(False, Switch(), "They are costs, whatever their names say.")
    actions: tuple[str, ...] | None = option(
        None, ColumnNames(), "In place of policy and oracle: a cost column for each action."
    )
    chosen: tuple[str, ...] | None = option(
        None,
        ColumnNames(),
        "The column that names the chosen action, or marks its row. May be repeated.",
    )
    item: str | None = column(
        "With a row for each case and action: the case.", "case", "task", "instance", joins=True
    )
    action: str | None = column("The action of such a row.", "arm", "solver", "model", joins=True)
    score: str | None = column("The cost or reward of such a row.", "cost", "reward")
    promote_at: float | None = option(
        None, Number(-100, 100), "The recovery that --check requires; else any clear gain will do."
    )
    trust: tuple[str, ...] | None = trust_option(
        "odd_scores", "rows_left_out", "oracle_unknown", "oracle_beaten", "mix_only"
    )
    interval: str = interval_setting("analytic")
    seed: int = option(0, Number(0, 10**15, whole=True), "The seed of the bootstrap.")

    def settle(self) -> Self:
        if self.higher_is_better and self.lower_is_better:
            message = "Give --higher-is-better or --lower-is-better, not both."
            raise InputError(message, "lower_is_better")
        return self

    @property
    def sign(self) -> int:
        """1 where higher is better, and else −1."""
        return 1 if self.higher_is_better else -1
