"""`audit` on logs with turnover, seasons, slips and weights."""

import re

import numpy as np
import pandas
import pytest
from scipy import optimize, stats

from drift_explorer import InputError, audit
from tests.core.test_audit import codes, totals


def column(result, name):
    return {cell.key["unit"]: cell.metrics[name].value for cell in result.cells}


def even(units, periods=range(12), visits=10, found=1):
    return [(period, unit, visits, found) for period in periods for unit in units]


def test_the_plan_is_drawn_by_the_seed_and_the_log():
    rows = even(range(50), range(2))
    log = totals(rows)
    first = audit(log, next_visits=5)
    plan = column(first, "next_visits")
    assert sorted(plan.values()) == [0] * 45 + [1] * 5
    assert list(column(first, "next_chance").values()) == pytest.approx([1 / 50] * 50)
    assert plan == column(audit(log.sample(frac=1, random_state=0), next_visits=5), "next_visits")
    assert plan != column(audit(log, next_visits=5, seed=1), "next_visits")
    assert plan != column(audit(totals(rows + even(range(50), [2])), next_visits=5), "next_visits")


@pytest.mark.parametrize("gone", [5, 8])
def test_abandoned_units_need_no_steady_leader(gone):
    """Of 20 units. The others take turns at being busy, so none leads."""
    busy = [
        (day, unit, 20 if (day + unit) % 2 else 4, 1)
        for day in range(12)
        for unit in range(gone, 20)
    ]
    result = audit(totals(busy + even(range(gone), [0])))
    assert result.checks[0].held is False
    assert f"and {gone - 3} more had no visits in the last 6 periods" in result.verdict.text
    surely_worse = audit(totals(busy + even(range(gone), [0], 1_000, 0)))
    assert surely_worse.checks[0].held


def test_sparse_even_visits_are_no_abandonment():
    random = np.random.default_rng(0)
    log = totals([(day, unit, 20, 2) for day in range(8) for unit in random.choice(300, 20, False)])
    assert audit(log, roster=pandas.DataFrame({"unit": range(300)})).checks[0].held


def test_a_few_units_that_go_unvisited_may_be_luck():
    log = totals(even("ab", [0]) + even("cd", [1]) + even("ef", [2, 3]))
    assert audit(log).checks[0].held


def test_turnover_is_no_lock_in():
    stayed, closed = even(range(2, 10)), even(range(2), range(4))
    assert audit(totals(stayed + closed + even([10, 11], range(10, 12)))).checks[0].held
    unexplained = audit(totals(stayed + closed))
    assert unexplained.checks[0].held is False
    assert "--roster" in unexplained.verdict.next


def test_heavy_turnover_takes_a_roster_to_tell():
    log = totals(even(range(4, 8)) + even(range(4), range(4)) + even(range(8, 12), range(4, 12)))
    log["period"] = pandas.Timestamp("2025-01-06") + pandas.to_timedelta(7 * log.period, "D")
    assert (audit(log).verdict.code, audit(log).checks[0].held) == ("cannot_tell", None)
    roster = pandas.DataFrame({"unit": range(12), "opened": None, "closed": None})
    roster.loc[:3, "closed"], roster.loc[8:, "opened"] = "31 Jan 2025", "3 Feb 2025"
    result = audit(log, roster=roster, every="week", next_visits=80, goal="learn")
    assert (result.checks[0].held, result.summary["starved_units"].value) == (True, 0)
    assert [column(result, "next_visits")[str(unit)] for unit in range(12)] == [0] * 4 + [10] * 8
    assert result.cell(unit="0").notes["status"] == "closed"
    all_open = audit(log, roster=roster.assign(opened=None, closed="no"))
    assert (all_open.checks[0].held, "roster_dates" in codes(all_open)) == (False, True)


@pytest.mark.parametrize(("visits", "held"), [(1, True), (6, False)])
def test_a_stray_label_and_a_unit_that_had_its_share(visits, held):
    log = totals(
        even("a", visits=10, found=2) + even("b", visits=4, found=0) + [(0, "c", visits, 0)]
    )
    result = audit(log)
    assert (result.checks[0].held, "stray_label" in codes(result)) == (held, held)
    assert (column(result, "next_chance")["c"] == 0) == held


def test_a_share_of_a_quiet_period_does_not_make_a_unit():
    log = totals(even("a", found=2) + even("b", visits=4) + [(-1, "c", 2, 0)])
    assert "stray_label" in codes(audit(log))


def test_adjusted_rates_compare_within_periods():
    """B is a quarter better in each period, but A is visited when rates are high."""
    log = totals([(1, "A", 900, 360), (1, "B", 100, 50), (2, "A", 100, 8), (2, "B", 900, 90)])
    result = audit(log, floor=0)
    assert column(result, "rate") == pytest.approx({"A": 0.368, "B": 0.14})
    assert column(result, "rate_adjusted") == pytest.approx({"A": 0.24, "B": 0.3})
    assert column(result, "rank_by_rate") == {"A": 2, "B": 1}
    assert column(result, "next_chance")["B"] > 0.5
    assert "shared_trend" in codes(result)
    assert "shared_trend" not in codes(audit(totals(even("AB"))))


def test_a_sparse_log_with_no_trend_is_not_said_to_have_one():
    random = np.random.default_rng(0)
    log = {"period": np.arange(12).repeat(40), "unit": random.integers(500, size=480)}
    result = audit(pandas.DataFrame(log | {"found": random.random(480) < 0.2}))
    assert "shared_trend" not in codes(result)


def test_an_unlucky_unit_among_many_abandoned_is_no_stray():
    log = totals(even(range(6)) + even(range(6, 12), [0]) + [(0, 12, 3, 0)])
    assert "stray_label" not in codes(audit(log))


def test_adjusted_counts_against_a_poisson_regression():
    random = np.random.default_rng(0)
    visits = random.integers(20, 400, (5, 2))
    found = random.poisson(visits * random.uniform(0.5, 2, (5, 1)) * [1, 1.3])
    design = np.column_stack([np.eye(5).repeat(2, axis=0), np.tile([0, 1], 5)])

    def expected(logs):
        return visits.ravel() * np.exp(design @ logs)

    logs = optimize.fsolve(lambda logs: design.T @ (found.ravel() - expected(logs)), np.zeros(6))
    parts = visits.sum(axis=1) / visits.sum() * np.exp(logs[:5] + logs[5])
    slope = np.append(parts, parts.sum())
    error = np.sqrt(slope @ np.linalg.inv(design.T * expected(logs) @ design) @ slope)
    rows = [(day, unit, visits[day, unit], found[day, unit]) for day, unit in np.ndindex(5, 2)]
    ours = audit(totals(rows), counts=True).cell(unit="1").metrics["rate_adjusted"]
    assert ours.value == pytest.approx(parts.sum())
    assert ours.high - ours.low == pytest.approx(2 * 1.96 * error, rel=0.02)


def test_units_that_never_share_a_period_have_no_adjusted_rate():
    result = audit(totals(even("a", range(3), found=3) + even("b", range(3, 6))))
    assert column(result, "rate_adjusted") == {"a": None, "b": None}
    assert column(result, "rank_by_rate") == {"a": 1, "b": 2}


def test_propensities_weight_each_units_rate():
    """Each unit gets nine tenths of one kind of case, and finds as often as the other."""
    log = pandas.DataFrame(
        [("a", 900, 720, 0.9), ("a", 100, 20, 0.1), ("b", 100, 80, 0.1), ("b", 900, 180, 0.9)],
        columns=["unit", "visits", "found", "propensity"],
    ).merge(pandas.DataFrame({"period": range(4)}), how="cross")
    result = audit(log)
    assert column(result, "rate_adjusted") == pytest.approx({"a": 0.5, "b": 0.5})
    assert "case_mix" in codes(result)
    assert "propensity" not in result.verdict.next
    own = log[log.unit == "a"]
    error = np.sqrt((own.visits * 0.25 / own.propensity**2).sum()) / 8_000
    found = result.cell(unit="a").metrics["rate_adjusted"]
    assert found.high - 0.5 == pytest.approx(stats.norm.ppf(0.975) * error, rel=0.01)


def test_certain_choices_cannot_be_weighted():
    result = audit(totals(even("ab")).assign(propensity=1))
    assert result.summary["uniform_rate"].value is None
    assert set(column(result, "rate_adjusted").values()) == {None}
    assert "no_overlap" in codes(result)


def test_a_tiny_weight_gives_no_negative_bound_and_the_heavy_row_is_named(write):
    log = write("unit,found,propensity\na,2,0.9\nb,0,0.01\nc,0,0.5\nc,0,0.5\nd,0,0.02\n")
    result = audit(log)
    assert result.summary["uniform_rate"].low == 0
    assert any(each.message.startswith("Row 3 has") for each in result.warnings)


VIOLATIONS = """shop,unit,period,found
1,north,2024-01-10,1
1,north,2024-01-10,1
1,north,2024-01-10,0
1,north,2024-02-10,0
2,south,2024-01-10,0
3,south,1900-01-01,1
"""


def test_several_rows_can_be_one_visit(write):
    result = audit(write(VIOLATIONS), visit_id="shop,period")
    assert (column(result, "visits"), column(result, "found")) == (
        {"north": 2, "south": 1},
        {"north": 1, "south": 0},
    )
    assert result.input["periods"] == ["2024-01-10", "2024-02-10"]
    assert "odd_date" in codes(result)
    assert column(audit("log.csv", visit_id="shop,period", counts=True), "found")["north"] == 2
    assert "visit_spans_periods" in codes(audit("log.csv", visit_id="shop"))


def test_old_dates_are_no_placeholders(write):
    log = write("unit,period,found\na,1899-06-01,1\na,1900-01-01,1\na,1901-03-01,0\n")
    assert "odd_date" not in codes(audit(log))


@pytest.mark.parametrize(
    "text", ["unit,visits,found\na,4.500,6\na,3.500,4\n", "unit;visits;found\na;4,5;6\na;3,5;4\n"]
)
def test_visits_may_be_an_exposure(text, write):
    assert audit(write(text), counts=True).summary["rate"].value == 1.25


@pytest.mark.parametrize(
    ("settings", "says"),
    [({}, "such as money, give --counts"), ({"visit_id": "unit"}, "give --visits none")],
)
def test_what_cannot_apply_names_the_remedy(settings, says, write):
    with pytest.raises(InputError, match=re.escape(says)):
        audit(write("unit,visits,found\na,4.5,1\n"), **settings)
