"""Reading a log of costs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import natural
from drift_explorer.sources import log
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import column_key


@dataclass(frozen=True)
class Costs:
    """Arrays have a place for each row in use. Rewards are negated, so lower is always better."""

    baseline: Floats
    oracle: Floats
    policies: dict[str, Floats]
    groups: Labels | None
    slices: Labels | None
    row_numbers: Integers
    fixed_action: str | None
    actions: Floats | None  # (actions, rows)
    picks: dict[str, Integers]  # for each policy, its actions
    account: dict[str, Any]
    warnings: list[Caution]


def read(settings: RecoverySettings) -> Costs:
    with log.opened(settings) as opened:
        header = opened.header
        priced, chosen, oracle = _columns(header, settings)
        group = header.several("group", settings.group)
        by = header.several("by", settings.by)
        measured = priced if oracle is None else [*priced, oracle]
        rows = opened.rows([*measured, *chosen, *group, *by])

        table = np.stack([rows.numbers(column) for column in measured])
        for column, values in zip(measured, table, strict=True):
            rows.require(np.isnan(values), [column])
        if not (chosen or group or by):  # else the missing label gives such a row away
            _leave_out_sum(rows, table)
        picks = {header.names[column]: _picks(rows, column, priced) for column in chosen}
        groups = rows.labels(group) if group else None
        slices = rows.labels(by) if by else None
        if groups:
            rows.require(groups.codes < 0, group)
        if slices:
            rows.require(slices.codes < 0, by)
        kept = rows.kept
        if not kept.all():
            table = table[:, kept]
        if settings.higher_is_better:
            table = -table
        picks = {name: pick[kept] for name, pick in picks.items()}
        fixed = 0
        if picks:
            fixed = _fixed_action(header, settings, priced, table)
            policies = {name: table[pick, np.arange(len(pick))] for name, pick in picks.items()}
        else:
            # The first is the baseline.
            policies = {
                header.names[priced[place]]: table[place] for place in range(1, len(priced))
            }
        if oracle is None and not picks:
            message = (
                "There is no oracle column, so the oracle is the best of the baseline and the "
                "policies in each row. Recovery is then of what a choice among them could gain."
            )
            rows.warnings.append(Caution("oracle_derived", message))
        return Costs(
            table[fixed],
            table.min(axis=0) if oracle is None else table[-1],
            policies,
            groups.of(kept) if groups else None,
            _in_order(slices.of(kept)) if slices else None,
            rows.row_numbers,
            header.names[priced[fixed]] if picks else None,
            table if picks else None,
            picks,
            rows.account(),
            rows.warnings,
        )


def _columns(header: Header, settings: RecoverySettings) -> tuple[list[int], list[int], int | None]:
    """The costs (the actions', or the baseline's and then the policies'), choices and oracle."""
    if settings.actions:
        if settings.oracle or settings.policy:
            raise InputError("actions gives the policy and the oracle. Leave those out.", "actions")
        actions = _listed(header, "actions", settings.actions)
        return actions, _listed(header, "chosen", settings.chosen), None
    if settings.chosen:
        raise InputError("chosen needs --actions: a cost column for each action.", "chosen")
    baseline = header.one("baseline", settings.baseline)
    oracle = header.optional("oracle", settings.oracle)
    return [baseline, *_listed(header, "policy", settings.policy)], [], oracle


def _fixed_action(
    header: Header, settings: RecoverySettings, actions: list[int], table: Floats
) -> int:
    """The place of the action that --baseline names, or else of the best one."""
    if not settings.baseline:
        return int(table.sum(axis=1).argmin())
    names = [header.names[action] for action in actions]
    place = _place(settings.baseline, names)
    if place < 0:
        raise InputError(
            f"With --actions, the baseline is one of them: {few(names, 12)}. Name one, or leave "
            "it out to get the best.",
            "baseline",
        )
    return place


def _leave_out_sum(rows: Rows, table: Floats) -> None:
    """A spreadsheet's row of sums need have no label."""
    kept = np.flatnonzero(rows.kept)
    last = table[:, kept[-1]]
    if len(kept) > 3 and last.all() and np.allclose(table.sum(axis=1, where=rows.kept), 2 * last):
        rows.leave_out([int(kept[-1])], "a total")
        message = f"{rows.cells.place(kept[-1])} is the sum of the rows above it, and is left out."
        rows.warnings.append(Caution("rows_left_out", message))


def _listed(header: Header, setting: str, given: tuple[str, ...] | None) -> list[int]:
    found = (header.several(setting, text, required=True) for text in given or (setting,))
    return list(dict.fromkeys(column for columns in found for column in columns))


def _place(label: str, names: list[str]) -> int:
    """A label's place among the actions, or −1. "skip" names the column skip, or else cost_skip."""
    key = column_key(label)
    exact = [index for index, name in enumerate(names) if column_key(name) == key]
    spellings = (f"cost{key}", f"{key}cost", f"reward{key}")
    found = exact or [index for index, name in enumerate(names) if column_key(name) in spellings]
    return found[0] if len(found) == 1 else -1


def _picks(rows: Rows, column: int, actions: list[int]) -> Integers:
    """The place of each row's chosen action."""
    names = [rows.header.names[action] for action in actions]
    labels = rows.labels([column])
    rows.require(labels.codes < 0, [column])
    places = np.array([*(_place(label, names) for label in labels.names), -1])[labels.codes]
    rows.refuse(places < 0, column, f"is none of the actions. They are {few(names, 12)}.")
    return places


def _in_order(labels: Labels) -> Labels:
    found = labels.renamed([(natural(name), name) for name in labels.names])
    return Labels(found.codes, [name for _, name in found.names])
