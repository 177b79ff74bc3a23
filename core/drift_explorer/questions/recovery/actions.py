"""From the cost of every action, and the choices among them, to a log of costs."""

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import column_key


def costs_of_choices(
    table: Floats,
    names: list[str],
    picks: dict[str, Integers],
    baseline: str | None,
    row_numbers: Integers,
) -> Costs:
    """The costs of each policy, from (actions, cases). `baseline` names an action, or the best."""
    fixed = _action_index(baseline, names) if baseline else int(table.sum(axis=1).argmin())
    if fixed < 0:
        raise InputError(
            f"With actions, the baseline is one of them: {few(names, 12)}. Name one, or leave "
            "it out to get the best.",
            "baseline",
        )
    cases = np.arange(table.shape[1])
    return Costs(
        table[fixed],
        table.min(axis=0),
        {name: table[pick, cases] for name, pick in picks.items()},
        row_numbers,
        actions=table,
        picks=picks,
        baseline_name=names[fixed],
    )


def named_picks(rows: Rows, column: int, names: list[str]) -> Integers:
    """The place of the action that each row names, or −1 where it is blank."""
    labels = rows.labels([column])
    places = np.array([*(_action_index(label, names) for label in labels.names), -1])[labels.codes]
    fault = f"is none of the actions. They are {few(names, 12)}."
    rows.refuse((places < 0) & (labels.codes >= 0), column, fault)
    return places


def are_actions(labels: list[str], names: list[str]) -> bool:
    """Whether every label names one of the actions."""
    return all(_action_index(label, names) >= 0 for label in labels)


def columns_of_flag(header: Header, setting: str, given: tuple[str, ...] | None) -> list[int]:
    """The columns of a flag that may be repeated."""
    by_text = (header.several(setting, text, required=True) for text in given or (setting,))
    return list(dict.fromkeys(column for columns in by_text for column in columns))


def _action_index(label: str, names: list[str]) -> int:
    """A label's place among the actions, or −1. "skip" names the column skip, or else cost_skip."""
    if label in names:
        return names.index(label)
    key = column_key(label)
    exact = [index for index, name in enumerate(names) if column_key(name) == key]
    spellings = (f"cost{key}", f"{key}cost", f"reward{key}")
    matches = exact or [index for index, name in enumerate(names) if column_key(name) in spellings]
    return matches[0] if len(matches) == 1 else -1
