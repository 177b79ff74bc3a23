import re

import numpy as np
import pandas
import pytest
from scipy import stats

from drift_explorer import InputError, audit, examples, run


def totals(rows):
    return pandas.DataFrame(rows, columns=["period", "unit", "visits", "found"])


def codes(result):
    return {warning.code for warning in result.warnings}


def test_the_studys_log_gives_back_its_figures(write):
    settings = {"rule": "proportional", "rates": (0.1, 0.12)}
    study = run("inspection", runs=1, **settings).cells[0].metrics
    result = audit(write(examples.log("audit", **settings)))
    assert (result.summary["found"].value, result.summary["visits"].value) == (
        study["found_total"].value,
        3650,
    )
    records = [result.cell(unit=f"district {number}").metrics for number in (1, 2)]
    rates = [(each["found"].value + 1) / (each["visits"].value + 1) for each in records]
    assert np.abs(np.subtract(rates, (0.1, 0.12))).mean() == pytest.approx(
        study["rate_error"].value
    )


def test_figures_by_pandas_and_scipy():
    random = np.random.default_rng(0)
    chances = np.array([0.6, 0.3, 0.07, 0.03])
    unit = random.choice(4, 3_000, p=chances)
    log = pandas.DataFrame(
        {
            "unit": unit,
            "found": random.random(3_000) < 0.1 + 0.05 * unit,
            "propensity": chances[unit],
        }
    )
    result, groups = audit(log, next_visits=77), log.groupby("unit").found
    for name, (count, size) in groups.agg(["sum", "size"]).iterrows():
        found = result.cell(unit=str(name)).metrics["rate"]
        assert (found.low, found.high) == pytest.approx(
            tuple(stats.binomtest(count, size).proportion_ci(method="wilson"))
        )
    assert result.summary["effective_units"].value == pytest.approx(
        1 / ((groups.size() / 3_000) ** 2).sum()
    )
    assert result.summary["starved_units"].value == 1
    assert result.summary["uniform_rate"].value == pytest.approx(
        np.average(log.found, weights=1 / log.propensity)
    )
    assert sum(cell.metrics["next_visits"].value for cell in result.cells) == 77
    assert (result.verdict.code, result.checks[0].held) == ("cannot_tell", None)
    assert "rankings_differ" in codes(result)


@pytest.mark.parametrize(
    ("rule", "held", "says"),
    [
        ("greedy", False, "Locked in"),
        ("per-visit", True, "No lock-in"),
    ],
)
def test_lock_in_on_the_studys_logs(rule, held, says, write):
    result = audit(write(examples.log("audit", rule=rule, rates=(0.1, 0.1))), every="week")
    assert result.checks[0].held is held
    assert says in result.verdict.text
    assert len(result.input["periods"]) == 53


def test_a_starved_unit_that_is_still_measured_is_no_lock_in():
    leader = [(day, "a", 19, 2) for day in range(40)]
    trickle = [(day, "b", 1, int(day % 20 == 0)) for day in range(40)]
    result = audit(totals(leader + trickle))
    assert (result.checks[0].held, result.cell(unit="b").notes["status"]) == (True, "starved")
    assert audit(totals(leader + trickle[::10])).checks[0].held is False


def test_concentration_alone_is_not_lock_in():
    log = totals(
        [
            (day, unit, *numbers)
            for day in range(20)
            for unit, numbers in (("a", (500, 250)), ("b", (20, 0)))
        ]
    )
    assert audit(log).checks[0].held


def test_a_set_of_leaders_can_lock_in():
    rows = [(day, unit, 50 + 9 * (day % 3 == unit), 5) for day in range(20) for unit in range(3)]
    result = audit(totals(rows + [(0, unit, 4, 0) for unit in range(3, 9)]))
    assert result.checks[0].held is False
    assert [cell.notes["status"] for cell in result.cells[:3]] == ["leader"] * 3
    assert result.cell(unit="5").metrics["rate_shrunk"].value > 0.05


def test_a_roster_and_a_reference():
    log = totals([(day, "A", 100, 30) for day in range(12)] + [(0, "b", 100, 1)])
    roster = pandas.DataFrame({"unit": ["a", "b", "c"], "size": [1, 1, 2]})
    result = audit(
        log, roster=roster, reference=totals([(0, "B", 200, 80)]), next_visits=100, floor=1
    )
    assert [cell.metrics["next_visits"].value for cell in result.cells] == [25, 25, 50]
    assert result.cell(unit="c").metrics["rate"].value is None
    assert result.cell(unit="b").metrics["reference_rate"].value == 0.4
    assert {"not_seen_lately", "reference_differs"} <= codes(result)
    assert result.checks[0].held is False


def test_found_by_value_and_periods_with_times(write):
    log = write(
        "Unit,When,Results\nNA,01/31/2024 11:30 PM,Fail\nNA,01/31/2024 1:00 AM,pass\n"
        "NA,02/01/2024 9:00 AM,FAIL HARD\n"
    )
    result = audit(log, found=["results=fail", "results=Fail hard"], period="when")
    assert result.cell(unit="NA").metrics["found"].value == 2
    assert result.input["periods"] == ["2024-01-31", "2024-02-01"]
    assert "value_not_seen" in codes(audit(log, found="results=Failed"))


def test_counts_get_poisson_intervals(write):
    assert audit(write("unit,found\na,3\na,5\n")).summary["rate"].high == pytest.approx(
        stats.gamma.ppf(0.975, 9) / 2, rel=1e-3
    )
    assert audit(write("unit,visits,found\na,2,8\n"), counts=True).summary["rate"].value == 4


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("unit,visits,found\na,5,1\nb,2,3\n", "row 3: '3' in 'found' is more than"),
        ("unit,found\na,-1\n", "row 2: '-1' in 'found' is not a count"),
        ("unit,found\na,Fail\n", "give COLUMN=VALUE"),
        ("unit,found,propensity\na,1,0\n", "row 2: '0' in 'propensity'"),
        ("unit,visits,found\na,0,0\n", "no visits at all"),
    ],
)
def test_faults(text, says, write):
    with pytest.raises(InputError, match=re.escape(says)):
        audit(write(text))


def test_two_leaders_lock_in_within_four_periods():
    rows = [(day, unit, 50, 5) for day in range(4) for unit in "ab"]
    assert audit(totals([*rows, (0, "c", 40, 3)])).checks[0].held is False
    one_row = totals([*rows, (0, "c", 1, 0)])
    assert audit(one_row, roster=pandas.DataFrame({"unit": [*"abc"]})).checks[0].held is False
    assert audit(one_row).checks[0].held


def test_an_audit_names_a_unit_that_stands_out(write):
    def verdict(found):
        return audit(write(f"unit,visits,found\na,100,{found}\nb,100,10\nc,100,8\n")).verdict.text

    assert "'a' stands out: its rate is 45% [35, 55], the next 10%." in verdict(45)
    assert "stands out" not in verdict(15)
