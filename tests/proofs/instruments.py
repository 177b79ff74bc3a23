"""The instruments on columns in memory. To open a table takes 50 times as long as to judge it.

A test holds that each of these gives what the public function gives for the same table.
"""

from functools import cache

import numpy as np

from drift_explorer import catalog
from drift_explorer.evidence.readings import LoggedRound, Reading, RoundLog
from drift_explorer.questions.audit import measure as audit_measure
from drift_explorer.questions.audit.units import gathered
from drift_explorer.questions.audit.visits import VisitLog
from drift_explorer.questions.recovery import measure as recovery_measure
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.split import measure as split_measure
from drift_explorer.questions.split.guards import gaps
from drift_explorer.questions.versus import measure as versus_measure
from drift_explorer.questions.versus.plans import Plans, Scored
from drift_explorer.sources.columns.labels import Labels


@cache
def request(instrument, **settings):
    return catalog.subject(instrument).request({"file": "log.csv", **settings})


def labels(values, spell=str):
    names, codes = np.unique(values, return_inverse=True)
    return Labels(codes, [spell(name) for name in names.tolist()])


def rounds_of(table):
    """`table` is sorted by round, group and item, and has a row a round or a row an item."""

    def reading(name, rows):
        if name not in table:
            return None
        rows = rows[~np.isnan(table[name][rows])]
        if not len(rows):
            return None
        if "item" in table:
            groups = table["group"][rows] if "group" in table else None
            return Reading.of_rows(table["item"][rows], table[name][rows], groups)
        error = table["score_error"][rows[0]] if "score_error" in table else np.nan
        return Reading(float(table[name][rows[0]]), error)

    numbers, starts = np.unique(table["round"], return_index=True)
    numbers, rows = numbers.tolist(), np.split(np.arange(len(table["round"])), starts[1:])
    return [
        LoggedRound(
            number,
            reading("score", own),
            reading("rescore", own) if number > numbers[0] else None,
            reading("frozen", own),
            after_gap=gap,
        )
        for number, own, gap in zip(numbers, rows, gaps(numbers), strict=True)
    ]


def split(table, **settings):
    return split_measure.judged(request("split", **settings), RoundLog(rounds_of(table), {}, []))


def visit_log(table):
    rows = len(table["unit"])
    made, found = 1.0 * table.get("visits", np.ones(rows)), np.nan_to_num(1.0 * table["found"])
    graded = bool((found % 1).any())
    return VisitLog(
        labels(table["unit"]),
        found,
        made,
        made * ~np.isnan(table["found"]),
        graded or bool("visits" not in table and found.max() > 1),
        labels(table["period"], int) if "period" in table else None,
        table.get("propensity"),
        np.arange(rows) + 1,
        {},
        [],
        graded,
    )


def units_of(table, reference=None):
    sample = (
        None
        if reference is None
        else visit_log({name: reference[name].to_numpy() for name in reference})
    )
    return gathered(request("audit").cells[0], visit_log(table), sample)


def audit(table, reference=None):
    return audit_measure.judged(request("audit"), units_of(table, reference))


def recovery(table, **settings):
    """With `actions`, the table has the columns weak, strong and chosen."""
    actions, picks = None, {}
    if "actions" in settings:
        actions = np.array([table["weak"], table["strong"]])
        picks = {"chosen": (table["chosen"] == "strong").astype(int)}
        baseline, policies = actions[0], {"chosen": np.choose(picks["chosen"], actions)}
        oracle = actions.min(axis=0)
    else:
        baseline, policies = table["baseline"], {"policy": table["policy"]}
        oracle = table.get("oracle", np.minimum(baseline, table["policy"]))
    slices = labels(table["by"]) if "by" in table else None
    fixed, rows = "weak" if picks else None, np.arange(len(baseline)) + 1
    costs = Costs(baseline, oracle, policies, None, slices, rows, fixed, actions, picks, {}, [])
    return recovery_measure.judged(request("recovery", **settings), costs)


def versus(table, **settings):
    """`table` is sorted by plan and item."""
    names, starts = np.unique(table["plan"], return_index=True)
    readings = {}
    for name, rows in zip(names, np.split(np.arange(len(table["plan"])), starts[1:]), strict=True):
        scores = table["score"][rows]
        has_items = "item" in table
        reading = Reading.of_rows(table["item"][rows], scores) if has_items else Reading(scores[0])
        readings[str(name)] = reading
    read = Plans(readings, lambda plan: Scored(np.zeros(0), {}), {}, [])
    return versus_measure.judged(request("versus", **settings), read)
