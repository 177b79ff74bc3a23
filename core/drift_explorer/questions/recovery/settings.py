"""The settings of `recovery`."""

from dataclasses import dataclass

from drift_explorer.settings.declaring import interval_setting
from drift_explorer.settings.kinds import Number, Switch
from drift_explorer.sources.settings import ColumnNames, Layout, LogSettings, column, option


@dataclass(frozen=True)
class RecoverySettings(LogSettings):
    subject = "recovery"
    layouts = (
        Layout("a cost a policy", ("baseline", "policy"), ("oracle", "group", "by")),
        Layout("a cost an action", ("actions", "chosen"), ("baseline", "group", "by")),
    )

    baseline: str | None = column(
        "The cost of what you would do without the policy; with --actions, one of them.",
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
    actions: tuple[str, ...] | None = option(
        None, ColumnNames(), "In place of policy and oracle: a cost column for each action."
    )
    chosen: tuple[str, ...] | None = option(
        None,
        ColumnNames(),
        "With --actions: the column that names the chosen one. May be repeated.",
    )
    promote_at: float | None = option(
        None, Number(-100, 100), "Adds a required check: the whole interval must be above this."
    )
    interval: str = interval_setting("analytic")
    seed: int = option(0, Number(0, 10**15, whole=True), "The seed of the bootstrap.")
