"""A log with a row for each case, and a column for each policy or for each action."""

from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery import actions, traces
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.rows import Rows


class RowPerCase:
    """Reads a log with a row for each case.

    `priced` are the actions' columns, or the baseline's and then the policies'.
    """

    def __init__(self, header: Header, settings: RecoverySettings) -> None:
        self.header, self.settings = header, settings
        self.chosen: list[int] = []
        self.oracle: int | None = None
        if settings.actions:
            if settings.oracle or settings.policy:
                message = "actions gives the policy and the oracle. Leave those out."
                raise InputError(message, "actions")
            self.priced = actions.columns_of_flag(header, "actions", settings.actions)
            self.chosen = actions.columns_of_flag(header, "chosen", settings.chosen)
        elif settings.chosen:
            message = "chosen needs --actions, a cost column for each; or --action, for a row each."
            raise InputError(message, "chosen")
        else:
            baseline = header.one("baseline", settings.baseline)
            self.oracle = header.optional("oracle", settings.oracle)
            self.priced = [baseline, *actions.columns_of_flag(header, "policy", settings.policy)]
        self.measured = self.priced if self.oracle is None else [*self.priced, self.oracle]
        self.labelled = self.chosen

    def costs(self, rows: Rows, table: Floats, parts: list[Labels]) -> tuple[Costs, Integers]:
        """The costs, and the row of each case. `parts` are the labels of groups and slices."""
        # A row with no oracle still shows a gain or a loss.
        for column, values in zip(self.priced, table, strict=False):
            rows.require(np.isnan(values), [column])
        names = [self.header.names[column] for column in self.measured]
        picks = {}
        for column in self.chosen:
            picks[self.header.names[column]] = places = actions.named_picks(rows, column, names)
            rows.require(places < 0, [column])
        if not rows.kept.all():
            table = table[:, rows.kept]
        if self.settings.higher_is_better:
            table = -table
        if picks:
            picks = {name: places[rows.kept] for name, places in picks.items()}
            baseline = self.settings.baseline
            costs = actions.costs_of_choices(table, names, picks, baseline, rows.row_numbers)
        else:
            costs = self._costs_of_policies(table, names, rows.row_numbers)
        by_name = dict(zip(names, table, strict=True))
        doubts = list(traces.odd_score_doubts(by_name, costs.baseline_name, self.settings.sign))
        name_doubts = list(traces.direction_doubts(names, self.settings))
        # An oracle shows which way is better, whatever the names say.
        if name_doubts and (self.oracle is None or not np.nansum(costs.baseline - costs.oracle)):
            doubts += name_doubts
        return replace(costs, warnings=doubts), np.flatnonzero(rows.kept)

    def _costs_of_policies(self, table: Floats, names: list[str], row_numbers: Integers) -> Costs:
        return Costs(
            table[0],
            table.min(axis=0) if self.oracle is None else table[-1],
            {names[place]: table[place] for place in range(1, len(self.priced))},
            row_numbers,
            baseline_name=names[0],
            oracle_derived=self.oracle is None,
            oracle_guess=traces.oracle_guess(self.header),
        )
