"""Reading a log of costs: which layout it has, and what all layouts share."""

from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.cautions import recovery as cautions
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery import long, nouns, traces, wide
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.settings.inputs import natural_key
from drift_explorer.sources import log
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, compact
from drift_explorer.sources.columns.rows import Rows

FEWEST_SUMMED = 3  # rows; fewer add up to the next by chance


def read_costs(settings: RecoverySettings) -> Costs:
    """The costs in a log, with every warning and doubt that its table gives rise to."""
    with log.opened(settings) as opened:
        header = opened.header
        layout = _layout(header, settings)
        if settings.baseline:  # it may name an action, and then has its use with no column
            header.used.setdefault("baseline", [])
        group, by = header.several("group", settings.group), header.several("by", settings.by)
        statuses, likely = traces.status_columns(header), traces.group_columns(header, settings)
        rows = opened.rows([*layout.measured, *layout.labelled, *group, *by, *statuses, *likely])

        table = np.stack([rows.numbers(column) for column in layout.measured])
        groups = rows.labels(group) if group else None
        slices = rows.labels(by) if by else None
        _leave_out_sum(rows, table, [*layout.labelled, *group, *by])
        wanted = rows.kept.copy()
        for labels, columns in ((groups, group), (slices, by)):
            if labels:
                rows.require(labels.codes < 0, columns)
        costs, cases = layout.costs(rows, table, [labels for labels in (groups, slices) if labels])

        ties = {
            header.names[column]: _labels_of_cases(rows.cells.texts(column), cases)
            for column in likely
        }
        noun = costs.noun
        if group:
            noun = nouns.noun_among((header.names[column] for column in group), "group")
        elif own := [name for name, labels in ties.items() if len(labels.names) == len(cases)]:
            noun = nouns.noun_of(own[0]) or noun
        doubts = [
            *traces.failed_row_doubts(rows, statuses),
            *traces.left_out_doubts(rows, wanted, slices),
        ]
        return replace(
            costs,
            groups=_labels_of_cases(groups, cases) if groups else None,
            slices=_in_natural_order(_labels_of_cases(slices, cases)) if slices else None,
            noun=noun,
            likely_groups=ties,
            account=rows.account(),
            warnings=[*rows.warnings, *costs.warnings, *doubts],
        )


def _layout(header: Header, settings: RecoverySettings) -> wide.RowPerCase | long.RowPerAction:
    """The layout that the flags ask for, or else the one that the columns have."""
    for_long = [name for name in ("item", "action", "score") if getattr(settings, name)]
    for_wide = [name for name in ("policy", "oracle", "actions") if getattr(settings, name)]
    if for_long and for_wide:
        raise InputError(
            f"--{for_long[0]} is for a row for each case and action, and --{for_wide[0]} for a "
            "row for each case. Leave one out.",
            for_long[0],
        )
    looks_long = header.has("action") and header.has("chosen") and not header.has("policy")
    if for_long or (looks_long and not for_wide):
        return long.RowPerAction(header, settings)
    return wide.RowPerCase(header, settings)


def _leave_out_sum(rows: Rows, table: Floats, labelled: list[int]) -> None:
    """Leave out a last row that is the sum of the others. It need have no label."""
    if rows.kept.sum() <= FEWEST_SUMMED:
        return
    last = len(rows.kept) - 1 - int(rows.kept[::-1].argmax())
    if labelled and all(rows.cells.at(last, column) for column in labelled):
        return
    totals = table.sum(axis=1, where=rows.kept & ~np.isnan(table))
    if table[:, last].all() and np.allclose(totals, 2 * table[:, last], atol=0):
        rows.leave_out([last], "a total")
        rows.warnings.append(cautions.SUM_LEFT_OUT.to_caution(place=rows.cells.place(last)))


def _labels_of_cases(labels: Labels, cases: Integers) -> Labels:
    """The labels of the rows that stand for the cases. A blank is a label like any other."""
    codes, names = labels.codes[cases], labels.names
    if codes.min() < 0:
        codes, names = np.where(codes < 0, len(names), codes), [*names, ""]
    present, codes = compact(codes, len(names))
    return Labels(codes, [names[place] for place in present.tolist()])


def _in_natural_order(labels: Labels) -> Labels:
    ordered = labels.renamed([(natural_key(name), name) for name in labels.names])
    return Labels(ordered.codes, [name for _, name in ordered.names])
