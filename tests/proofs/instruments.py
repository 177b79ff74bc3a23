"""The instruments on columns in memory. To open a table takes 50 times as long as to judge it.

A test holds that each of these gives what the public function gives for the same table.
"""

from functools import cache

import numpy as np

from drift_explorer import catalog
from drift_explorer.evidence.observations import Observations
from drift_explorer.evidence.readings import Reading
from drift_explorer.evidence.scores import Scores
from drift_explorer.questions.audit import measure as audit_measure
from drift_explorer.questions.audit.kinds import kinds_in
from drift_explorer.questions.audit.units import gather_units
from drift_explorer.questions.audit.visits import VisitLog
from drift_explorer.questions.recovery import measure as recovery_measure
from drift_explorer.questions.recovery.actions import costs_of_choices
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.split import measure as split_measure
from drift_explorer.questions.split.guards import gaps_before
from drift_explorer.questions.split.rounds import LoggedRound, RoundLog
from drift_explorer.questions.versus import measure as versus_measure
from drift_explorer.questions.versus.plans import PlanRows, Plans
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
        if np.isnan(table[name][rows]).all():
            return None
        if "item" in table:
            groups = table["group"][rows] if "group" in table else None
            return Reading.of(Scores(1.0 * table[name][rows], table["item"][rows], groups))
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
        for number, own, gap in zip(numbers, rows, gaps_before(numbers), strict=True)
    ]


def split(table, **settings):
    return split_measure.result_of(request("split", **settings), RoundLog(rounds_of(table), {}, []))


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
        kinds=labels(table["by"]) if "by" in table else None,
    )


def units_of(table, reference=None):
    sample = (
        None
        if reference is None
        else visit_log({name: reference[name].to_numpy() for name in reference})
    )
    return gather_units(request("audit").cells[0], visit_log(table), sample)


def audit(table, reference=None, **settings):
    if settings:
        asked = request("audit", **settings)
        return audit_measure.result_of(asked, *kinds_in(asked.cells[0], visit_log(table), None))
    return audit_measure.result_of(request("audit"), units_of(table, reference))


def recovery(table, **settings):
    """With `actions`, the table has the columns weak, strong and chosen."""
    rows = np.arange(len(next(iter(table.values())))) + 1
    if "actions" in settings:
        actions = np.array([table["weak"], table["strong"]])
        picks = {"chosen": (table["chosen"] == "strong").astype(int)}
        costs = costs_of_choices(actions, ["weak", "strong"], picks, "weak", rows)
    else:
        baseline, policy = table["baseline"], table["policy"]
        oracle = table.get("oracle", np.minimum(baseline, policy))
        slices = labels(table["by"]) if "by" in table else None
        derived = "oracle" not in table
        costs = Costs(
            baseline, oracle, {"policy": policy}, rows, slices=slices, oracle_derived=derived
        )
    return recovery_measure.result_of(request("recovery", **settings), costs)


def versus(table, **settings):
    """`table` is sorted by plan and item."""
    names, starts = np.unique(table["plan"], return_index=True)
    readings = {}
    for name, rows in zip(names, np.split(np.arange(len(table["plan"])), starts[1:]), strict=True):
        scores, runs = table["score"][rows], table["run"][rows] if "run" in table else None
        if "item" in table:
            own = Scores(scores, table["item"][rows], runs=runs, folds=settings.get("folds"))
        else:
            own = Scores(scores, rows, unit="rows")
        readings[str(name)] = Reading.of(own)
    no_rows = PlanRows.of(Scores(np.zeros(0), np.zeros(0, int)), [])
    read = Plans(readings, lambda plan, metric: no_rows, {}, [])
    return versus_measure.result_of(request("versus", **settings), read)


def card(table, **settings):
    """`table` is sorted by plan, and then by item or run. Its metric's columns are truth, score."""
    places = np.arange(len(table["plan"]))
    if "item" in table:
        scores = Scores(table["score"], table["item"])
    elif "run" in table:
        scores = Scores(table["score"], table["run"], unit="runs")
    else:
        scores = Scores(table["score"], places, unit="rows")
    columns = {"item": "item", "slice": settings.get("by"), "member": settings.get("suite")}
    named = {kind: labels(table[name]) for kind, name in columns.items() if name in table}
    rows = PlanRows(Observations(scores, table.get("truth")), named, places)
    by_plan = {plan: rows.only(places[table["plan"] == plan]) for plan in ("a", "b")}
    read = Plans(dict.fromkeys(by_plan), lambda plan, metric: by_plan[plan], {}, [], is_card=True)
    return versus_measure.result_of(request("versus", **settings), read)
