"""A log with a row for each case and action."""

from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers, sums_by
from drift_explorer.cautions import recovery as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery import actions, nouns, traces
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, combined
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.words import quoted

MOST_COSTS = 20_000_000  # cases times actions
YES, NO = {"1", "1.0", "true", "yes"}, {"0", "0.0", "false", "no"}


class RowPerAction:
    """Reads a log with a row for each case and action.

    Repeats of a case and action are averaged. A case needs every action, and one choice.
    """

    def __init__(self, header: Header, settings: RecoverySettings) -> None:
        self.header, self.settings = header, settings
        self.item = header.several("item", settings.item, required=True)
        self.action = header.several("action", settings.action, required=True)
        self.score = header.one("score", settings.score)
        self.chosen = actions.columns_of_flag(header, "chosen", settings.chosen)
        self.measured = [self.score]
        self.labelled = [*self.item, *self.action, *self.chosen]
        self.noun = nouns.noun_among((header.names[column] for column in self.item), "case")

    def costs(self, rows: Rows, numbers: Floats, parts: list[Labels]) -> tuple[Costs, Integers]:
        """The costs, and a row of each case. `parts` are the labels of groups and slices."""
        (scores,) = numbers
        items, taken = rows.labels(self.item), rows.labels(self.action)
        rows.require(items.codes < 0, self.item)
        rows.require(taken.codes < 0, self.action)
        rows.require(np.isnan(scores), [self.score])
        used = np.flatnonzero(rows.kept)
        # One name may serve for a case in each group and slice, as a step's number does.
        cases, taken = combined([items, *parts]).of(rows.kept), taken.of(rows.kept)
        costs = -self.settings.sign * scores[used]
        table = self._mean_costs(cases, taken, costs)
        picks = {
            self.header.names[column]: self._chosen_actions(rows, column, cases, taken)
            for column in self.chosen
        }

        whole = np.ones(len(cases.names), bool)
        lacks = {"score for some action": np.isnan(table).any(axis=0)}
        lacks |= {f"action marked in {quoted(name)}": places < 0 for name, places in picks.items()}
        for lacking, incomplete in lacks.items():
            self._leave_out_cases(rows, used, cases, incomplete & whole, lacking)
            whole &= ~incomplete
        firsts = used[cases.first_rows(np.arange(len(used)))][whole]
        of_choices = actions.costs_of_choices(
            table[:, whole],
            taken.names,
            {name: places[whole] for name, places in picks.items()},
            self.settings.baseline,
            rows.cells.row_numbers(firsts),
        )
        by_action = {name: costs[taken.codes == code] for code, name in enumerate(taken.names)}
        doubts = [
            *traces.odd_score_doubts(by_action, of_choices.baseline_name, self.settings.sign),
            *traces.direction_doubts([self.header.name_of(self.score)], self.settings),
        ]
        return replace(of_choices, noun=self.noun, warnings=doubts), firsts

    def _mean_costs(self, cases: Labels, taken: Labels, costs: Floats) -> Floats:
        """(actions, cases): the mean cost, or NaN where there is no row."""
        shape = len(taken.names), len(cases.names)
        if shape[0] * shape[1] > MOST_COSTS:
            raise InputError(
                f"There are {shape[0]:,} actions and {shape[1]:,} cases, and each case needs a row "
                "for every action. Check --action and --item.",
                "action",
            )
        places = np.ravel_multi_index((taken.codes, cases.codes), shape)
        counts = np.bincount(places, minlength=shape[0] * shape[1])
        means: Floats = sums_by(places, costs, len(counts)) / np.where(counts, counts, np.nan)
        return means.reshape(shape)

    def _chosen_actions(self, rows: Rows, column: int, cases: Labels, taken: Labels) -> Integers:
        """Each case's chosen action, or −1. The column names it, or marks its row with a 1."""
        if _holds_marks(rows, column, cases, taken.names):
            texts = rows.cells.texts(column)
            marked = texts.where([label.lower() in YES for label in texts.names])
            chosen = np.where(marked[rows.kept], taken.codes, -1)
        else:
            chosen = actions.named_picks(rows, column, taken.names)[rows.kept]
        picks = np.full(len(cases.names), -1)
        picks[cases.codes[chosen >= 0]] = chosen[chosen >= 0]
        clashing = np.flatnonzero(rows.kept)[(chosen >= 0) & (chosen != picks[cases.codes])]
        fault = f"is one of two choices for its {self.noun}. Keep one, or part them with --by."
        rows.refuse(clashing.tolist(), column, fault)
        return picks

    def _leave_out_cases(
        self, rows: Rows, used: Integers, cases: Labels, incomplete: Flags, lacking: str
    ) -> None:
        if not incomplete.any():
            return
        names = few(quoted(cases.names[place][0]) for place in np.flatnonzero(incomplete))
        count = nouns.count_phrase(int(incomplete.sum()), self.noun)
        rows.warnings.append(
            cautions.CASES_LEFT_OUT.to_caution(cases=count, lacking=lacking, names=names)
        )
        rows.leave_out(used[incomplete[cases.codes]].tolist(), f"no {lacking}")
        if not rows.kept.any():
            raise InputError(
                f"{rows.table.name} has no {self.noun} to use: {count} had no {lacking}. Each "
                "needs a row for every action, and one of them chosen.",
                "action",
            )


def _holds_marks(rows: Rows, column: int, cases: Labels, names: list[str]) -> bool:
    """Whether a column says yes or no of each row, and does not name an action."""
    texts = rows.cells.texts(column)
    labels = rows.kept_names(texts)
    if not all(label.lower() in YES | NO for label in labels):
        return False
    if not actions.are_actions(labels, names):
        return True
    # Actions may be named 0 and 1, too. But a name is the same in all the rows of a case.
    case_and_label = combined([cases, Labels(texts.codes[rows.kept], texts.names)])
    return len(case_and_label.names) > len({case for case, _ in case_and_label.names})
