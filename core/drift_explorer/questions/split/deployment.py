"""Which plan was deployed in each period, where no column says so."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from drift_explorer.cautions import split as cautions
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import order
from drift_explorer.sources.columns.periods import labels_listed, period_key
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import normalized, quoted

REMEDY = "List the plans in order with --deployed a,b,c, or name a true/false column with it."
PlansRead = Sequence[set[str]]  # for each period


def listed_plans(
    rows: Rows, labels: Sequence[Any], plans_read: PlansRead, given: str
) -> dict[int, set[str]]:
    """Each period's deployed plan, from the list that --deployed gives."""
    plans = labels_listed(
        sorted(set().union(*plans_read)), given, "deployed", rows.settings.keep_case
    )
    if len(plans) != len(labels):
        raise InputError(
            f"--deployed lists {plural(len(plans), 'plan')} for {plural(len(labels), 'period')} "
            f"({few(labels)}). Give one for each, and repeat a plan that stayed.",
            "deployed",
        )
    for label, plan, present in zip(labels, plans, plans_read, strict=True):
        if plan not in present:
            message = f"{quoted(plan)} was not scored in {label}. Check the order of --deployed."
            raise InputError(message, "deployed")
    return {period: {plan} for period, plan in enumerate(plans)}


def inferred_plans(rows: Rows, labels: Sequence[Any], plans_read: PlansRead) -> dict[int, set[str]]:
    """Each period's deployed plan: the one labelled like it, or else its only or only new one."""
    own_period = _namesakes(labels, set().union(*plans_read), rows.settings.dates)
    named = {}
    for period, present in enumerate(plans_read):
        if plans := {plan for plan in present if own_period[plan] == period}:
            named[period] = plans
    if named:
        return named
    by_period = {}
    seen: set[str] = set()
    for period, present in enumerate(plans_read):
        candidates = present if len(present) == 1 else present - seen
        if len(candidates) != 1:
            raise InputError(
                f"No plan is labelled like a period, and {labels[period]} has "
                f"{few(map(quoted, sorted(present)))}, so the log does not say which was deployed. "
                f"{REMEDY}",
                "deployed",
            )
        by_period[period] = candidates
        seen |= present
    rule = "only plan" if all(len(present) == 1 for present in plans_read) else "only new plan"
    plans_in_order = few(quoted(min(deployed)) for deployed in by_period.values())
    rows.warnings.append(cautions.DEPLOYED_INFERRED.to_caution(rule=rule, plans=plans_in_order))
    return by_period


def _namesakes(labels: Sequence[Any], plans: set[str], dates: str) -> Mapping[str, int | None]:
    """The period that each plan is named after, however it is spelled: 2015 / 01 is 2015-1."""

    def words(label: Any) -> tuple[Any, ...]:
        parts = re.findall(r"\d{1,30}|[^\W\d]+", normalized(str(label)))
        return tuple(int(part) if part.isdecimal() else part for part in parts)

    periods_by_name = {words(label): period for period, label in enumerate(labels)}
    names = sorted(plans)
    respelled: list[Any] = names
    with suppress(order.UnorderedError):
        respelled = list(map(period_key, order.places(names, dates), names))

    def period(name: str, other: Any) -> int | None:
        spellings = (words(other), words(name), words(name)[::-1])
        return next(
            (periods_by_name[spelling] for spelling in spellings if spelling in periods_by_name),
            None,
        )

    return dict(zip(names, map(period, names, respelled), strict=True))
