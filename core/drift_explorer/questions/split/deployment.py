"""Which plan was deployed in each period, where no column says so."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from drift_explorer.cautions import split as cautions
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import order
from drift_explorer.sources.columns.periods import labels_listed, spelled
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import normalized, quoted

REMEDY = "List the plans in order with --deployed a,b,c, or name a true/false column with it."
PlansRead = Sequence[set[str]]  # for each period


def as_listed(
    rows: Rows, labels: Sequence[Any], read: PlansRead, given: str
) -> dict[int, set[str]]:
    plans = labels_listed(sorted(set().union(*read)), given, "deployed", rows.settings.keep_case)
    if len(plans) != len(labels):
        raise InputError(
            f"--deployed lists {plural(len(plans), 'plan')} for {plural(len(labels), 'period')} "
            f"({few(labels)}). Give one for each, and repeat a plan that stayed.",
            "deployed",
        )
    for label, plan, present in zip(labels, plans, read, strict=True):
        if plan not in present:
            message = f"{quoted(plan)} was not scored in {label}. Check the order of --deployed."
            raise InputError(message, "deployed")
    return {period: {plan} for period, plan in enumerate(plans)}


def inferred(rows: Rows, labels: Sequence[Any], read: PlansRead) -> dict[int, set[str]]:
    """The plans labelled like the periods. Or else each period's only plan, or only new one."""
    own_period = _namesakes(labels, set().union(*read), rows.settings.dates)
    named = {}
    for period, present in enumerate(read):
        if plans := {plan for plan in present if own_period[plan] == period}:
            named[period] = plans
    if named:
        return named
    found = {}
    seen: set[str] = set()
    for period, present in enumerate(read):
        candidates = present if len(present) == 1 else present - seen
        if len(candidates) != 1:
            raise InputError(
                f"No plan is labelled like a period, and {labels[period]} has "
                f"{few(map(quoted, sorted(present)))}, so the log does not say which was deployed. "
                f"{REMEDY}",
                "deployed",
            )
        found[period] = candidates
        seen |= present
    rule = "only plan" if all(len(each) == 1 for each in read) else "only new plan"
    plans_in_order = few(quoted(min(each)) for each in found.values())
    rows.warnings.append(cautions.DEPLOYED_INFERRED.said(rule=rule, plans=plans_in_order))
    return found


def _namesakes(labels: Sequence[Any], plans: set[str], dates: str) -> Mapping[str, int | None]:
    """The period that each plan is named after, however it is spelled: 2015 / 01 is 2015-1."""

    def words(label: Any) -> tuple[Any, ...]:
        parts = re.findall(r"\d{1,30}|[^\W\d]+", normalized(str(label)))
        return tuple(int(part) if part.isdecimal() else part for part in parts)

    periods_by_name = {words(label): period for period, label in enumerate(labels)}
    names = sorted(plans)
    respelled: list[Any] = names
    with suppress(order.UnorderedError):
        respelled = list(map(spelled, order.places(names, dates), names))

    def period(name: str, other: Any) -> int | None:
        spellings = (words(other), words(name), words(name)[::-1])
        return next((periods_by_name[each] for each in spellings if each in periods_by_name), None)

    return dict(zip(names, map(period, names, respelled), strict=True))
