"""The settings of `audit`."""

from dataclasses import dataclass, replace
from typing import Self

from drift_explorer.cautions.audit import DOUBT_CODES
from drift_explorer.settings.inputs import Input, Inputs
from drift_explorer.settings.kinds import Number, OneOf, Switch
from drift_explorer.sources.settings import (
    ColumnNames,
    Layout,
    LogSettings,
    column,
    option,
    order_option,
    trust_option,
)

FLOOR_HELP = "The share of the plan that is spread evenly: 0.1, or what keeps all units measured."


@dataclass(frozen=True)
class VisitSettings(LogSettings):
    """How to read a log of visits. A rehearsal has these too."""

    unit: str | None = column(
        "What gets visited: a district, a shop, an item.",
        *("district", "item id", "site", "store", "region", "area", "arm", "zip", "item", "name"),
        joins=True,
    )
    found: tuple[str, ...] | None = option(
        None,
        ColumnNames(
            hints=(
                "click",
                "clicks",
                "violation",
                "violations",
                "finds",
                "hit",
                "hits",
                "failed",
                "reward",
            )
        ),
        "A 0/1, count or reward column; or a condition, such as results=Fail; may be repeated.",
    )
    visits: str | None = column(
        "Visits, where a row is a total.", "inspections", "impressions", "trials"
    )
    period: str | None = column(
        "When the visit was made.",
        "timestamp",
        "date",
        "day",
        "time",
        "week",
        "month",
        joins=True,
    )
    every: str = option("day", OneOf(("day", "week", "month")), "Dates are gathered into these.")
    order: str | None = order_option()
    counts: bool = option(
        False, Switch(), "One visit can find several; --visits may be any exposure, such as money."
    )
    visit_id: str | None = column(
        "Rows with the same value are one visit: a find if any row is.", joins=True
    )
    propensity: str | None = column("The chance with which the unit was chosen.", "propensity")
    by: str | None = column("Each kind of case in this column is taken by itself.", joins=True)
    reference: Input | None = option(
        None, Inputs(), "An independent or random sample with the same columns."
    )
    roster: Input | None = option(
        None,
        Inputs(),
        "All units, visited or not, with columns size, opened and closed if known.",
    )


@dataclass(frozen=True)
class AuditSettings(VisitSettings):
    subject = "audit"
    layouts = (
        Layout("totals of visits", ("unit", "visits", "found"), ("period", "every", "goal")),
        Layout("row per visit", ("unit", "found"), ("period", "every", "goal"), ("visit_id",)),
    )

    goal: str = option(
        "find",
        OneOf(("find", "learn")),
        "What the plan is for: to find the most, or to learn every unit's rate.",
    )
    next_visits: int | None = option(
        None, Number(0, 10**9, whole=True), "Visits to plan: an average period's, or else 100."
    )
    floor: float | None = option(None, Number(0, 1), FLOOR_HELP)
    seed: int = option(0, Number(0, 10**15, whole=True), "The seed of the plan's draw.")
    trust: tuple[str, ...] | None = trust_option(*DOUBT_CODES)

    def for_other_file(self, file: Input | None) -> Self:
        """The settings to read a reference or a roster: without those of the log's own file."""
        return replace(self, file=file, sheet=None, rows=None, encoding=None, order=None)
