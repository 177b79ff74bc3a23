"""Which plan came first, and so is the baseline unless one is named."""

from collections.abc import Sequence

import numpy as np

from drift_explorer.arrays import Flags, Integers
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import order
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows

MOST_PLANS = 10_000


def in_order(rows: Rows, labels: Labels) -> tuple[Labels, bool]:
    """The plans of the rows that count, from the earliest; and whether the first is so by chance.

    That is the order of the files as typed, of a tool's own clock, or else of the rows.
    """
    plans, is_chance = _plans_by_age(rows, labels, rows.kept)
    if rows.failed is not None:  # the next plan is no stand-in for a first that did not finish
        begun, _ = _plans_by_age(rows, labels, rows.kept | (rows.failed & (labels.codes >= 0)))
        is_chance = is_chance or begun.names[0] != plans.names[0]
    return plans, is_chance


def _plans_by_age(rows: Rows, labels: Labels, among: Flags) -> tuple[Labels, bool]:
    plans = labels.of(among)
    if len(plans.names) > MOST_PLANS:
        message = f"The log has over {MOST_PLANS:,} plans, the limit. Check --plan, or use --where."
        raise InputError(message, "plan")
    firsts = plans.first_rows(np.arange(len(plans.codes)))
    ranked: Integers = firsts.argsort()
    is_chance = False
    is_typed = rows.settings.file is not None and len(rows.settings.file.names) > 1
    if rows.table.habits.started and len(plans.names) > 1 and not is_typed:
        ranked, is_chance = _by_clock(rows, np.flatnonzero(among)[firsts], ranked)
    names = [plans.names[code] for code in ranked.tolist()]
    return Labels(ranked.argsort()[plans.codes], names), is_chance


def _by_clock(rows: Rows, firsts: Integers, as_in_file: Integers) -> tuple[Integers, bool]:
    """`firsts` has a row of the table for each plan."""
    habits = rows.table.habits
    times = _cells(rows, habits.started, firsts)
    try:
        places = order.certain_places(times, rows.settings.dates) if all(times) else None
    except order.UnorderedError:
        places = None
    if not places:
        return as_in_file, True
    ranked = sorted(as_in_file.tolist(), key=places.__getitem__)
    first, second = ranked[:2]
    calls = _cells(rows, [habits.call], firsts[[first, second]])
    is_one_call = all(calls) and calls[0] == calls[1]
    return np.array(ranked), is_one_call or places[first] == places[second]


def _cells(rows: Rows, names: Sequence[str], at: Integers) -> list[str]:
    """Those rows' cells in the first of these columns that the log has, or else empty ones."""
    columns = [column for name in names if name and (column := rows.header.place(name)) is not None]
    if not columns:
        return [""] * len(at)
    texts = rows.cells.texts(columns[0])
    return [texts.names[code] if code >= 0 else "" for code in texts.codes[at].tolist()]
