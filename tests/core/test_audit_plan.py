"""`audit`'s plan: its goals, its price, the rates that it rests on, and kinds of case."""

import numpy as np
import pandas
import pytest

from drift_explorer import InputError, audit, load
from drift_explorer_tui.formats import FORMATS, render
from tests.core.test_audit import codes, totals
from tests.core.test_audit_evidence import column, even

BANDIT = totals(even("a", range(4), 8_000, 640) + even("bcde", range(4), 500, 10))


def routed(rows, periods=range(4)):
    columns = ["kind", "unit", "visits", "found", "propensity"]
    return pandas.DataFrame(rows, columns=columns).merge(
        pandas.DataFrame({"period": periods}), how="cross"
    )


# `large` is better at both kinds, but mostly gets the hard ones.
CASE_MIX = routed(
    [
        ("easy", "small", 900, 810, 0.9),
        ("easy", "large", 100, 95, 0.1),
        ("hard", "small", 50, 15, 0.1),
        ("hard", "large", 450, 270, 0.9),
    ]
)
# Each gets the kind that it is good at. For all cases alike, the two are equally good.
SPECIALISTS = routed(
    [
        ("x", "a", 900, 720, 0.9),
        ("x", "b", 100, 20, 0.1),
        ("y", "a", 100, 20, 0.1),
        ("y", "b", 900, 720, 0.9),
    ]
)


def yields(result):
    return [result.summary[name].value for name in ("yield_now", "yield_planned")]


@pytest.mark.parametrize(("goal", "best"), [("find", 0.92), ("learn", 0.02 + 0.9 * 8 / 16)])
def test_each_goals_plan_and_its_price(goal, best):
    result = audit(BANDIT, goal=goal)
    assert column(result, "next_chance")["a"] == pytest.approx(best, abs=0.004)
    assert yields(result) == pytest.approx([0.068, best * 0.08 + (1 - best) * 0.02], abs=3e-4)
    assert "Today's visits find 6.80% [6.56, 7.05], and the plan's" in result.verdict.text
    assert result.verdict.next.startswith("Carry on")


def test_a_plan_that_is_clearly_better_is_advised():
    unlike = totals(even("a", visits=100, found=30) + even("bc", visits=100, found=10))
    assert audit(unlike).verdict.next.startswith("Spread the next visits")
    assert audit(totals(even("abc", visits=100, found=10))).verdict.next.startswith("Carry on")
    assert "explores less" in audit(BANDIT).verdict.next
    assert audit(BANDIT, floor=0.1).verdict.next.startswith("Spread the next visits")


def test_a_skipped_unit_gets_a_whole_visit_unless_the_floor_is_given():
    log = totals(even("a", visits=40, found=20) + even("b", [0], 200, 1) + even("c", found=0))
    assert column(audit(log, next_visits=15), "next_chance")["b"] == pytest.approx(1 / 15)
    assert column(audit(log, next_visits=15), "next_chance")["c"] == pytest.approx(0.1 / 3)
    assert column(audit(log, next_visits=3), "next_chance")["c"] == pytest.approx(0.5 / 3)
    assert column(audit(log, next_visits=15, floor=0), "next_chance")["b"] < 1e-6


def test_the_plan_and_the_shrunk_rates_start_from_the_adjusted_ones():
    result = audit(CASE_MIX)
    assert column(result, "rate_shrunk") == pytest.approx({"small": 0.7, "large": 0.833}, abs=0.003)
    assert column(result, "next_chance")["large"] == pytest.approx(0.95)


def test_a_router_is_priced_at_what_it_really_finds():
    result = audit(SPECIALISTS)
    assert yields(result) == pytest.approx([0.74, 0.5], abs=0.002)
    assert result.verdict.next.startswith("Carry on")


@pytest.mark.parametrize("moved", [False, True])
def test_the_plan_forgets_a_leader_that_has_fallen(moved):
    """Also once the visits have moved on, when the check has nothing left to find."""
    rows = even("a", range(30), 490, 294) + even("b", range(30), 10, 3)
    rows += even("a", range(30, 40), *((20, 1) if moved else (480, 24)))
    result = audit(totals(rows + even("b", range(30, 40), *((480, 144) if moved else (20, 6)))))
    assert (result.checks[0].held, "rates_changed" in codes(result)) == (moved, True)
    assert column(result, "next_chance")["b"] == pytest.approx(0.95, abs=0.01)


def test_a_season_is_no_change():
    rows = even("a", range(9), 900, 360) + even("b", range(9), 100, 20)
    result = audit(
        totals(rows + even("a", range(9, 12), 900, 90) + even("b", range(9, 12), 100, 5))
    )
    assert "rates_changed" not in codes(result)


def test_a_leaders_early_luck_does_not_lower_the_other_rates():
    """It met them in the first period only, and found four times its rate there."""
    log = totals([(0, "a", 5, 4), *even(range(30), [0], 5, 1), *even("a", range(1, 27), 200, 40)])
    assert column(audit(log), "rate_shrunk")["7"] == pytest.approx(0.2, abs=0.01)


def test_a_season_that_rests_on_a_few_finds_is_taken_out_only_in_part():
    """Six visits suggest that the first period was far richer than the later ones."""
    log = totals([(0, "a", 6, 6), *even(range(10), [0], 50, 10), *even("a", range(1, 4), 200, 10)])
    result = audit(log)
    adjusted, shrunk = (column(result, name)["7"] for name in ("rate_adjusted", "rate_shrunk"))
    assert 1.1 * adjusted < shrunk < 0.2  # between the adjusted rate and the plain one


def test_the_plan_follows_a_reference_that_contradicts_the_log():
    log = totals([*even("a", visits=200, found=40), (0, "b", 2_000, 20)])
    result = audit(log, reference=totals([(0, "a", 100, 20), (0, "b", 100, 50)]))
    assert column(result, "next_chance")["b"] > 0.9


def test_the_chances_of_a_plan_cost_it_no_precision():
    rows = [(day, "a", 90, 9, 0.9) for day in range(4)] + [
        (day, "b", 10, 2, 0.1) for day in range(4)
    ]
    rows += [(4, "a", 1, 1, 0.01), (4, "b", 99, 20, 0.99)]
    log = pandas.DataFrame(rows, columns=["period", "unit", "visits", "found", "propensity"])
    assert column(audit(log), "next_chance") == column(audit(log, propensity="none"), "next_chance")


def test_a_plans_propensities_may_begin_midway_and_hide_nothing():
    log = totals(even("a", visits=90, found=5) + even("b", visits=10, found=4))
    log["propensity"] = (log.visits / 100).where(log.period == 11)
    result, without = audit(log), audit(log, propensity="none")
    assert (result.checks[0].held, result.cells) == (False, without.cells)
    assert "late_propensities" in codes(result)
    assert "as its propensity" not in result.verdict.next


@pytest.mark.parametrize(("first", "held"), [(3, True), (7, None)])
def test_a_routers_propensities_may_begin_midway(first, held):
    rows = [("x", "a", 900, 720, 0.9), ("x", "b", 100, 20, 0.1)]
    log = routed([*rows, ("y", "a", 400, 80, 0.8), ("y", "b", 100, 10, 0.2)], range(8))
    log["propensity"] = log.propensity.where(log.period >= first)
    result, later = audit(log), audit(log[log.period >= first])
    assert column(result, "rate_adjusted") == pytest.approx(column(later, "rate_adjusted"))
    assert (result.summary["visits"].value, result.checks[0].held) == (12_000, held)
    assert "late_propensities" in codes(result)


def test_a_blank_among_the_propensities_is_still_refused():
    with pytest.raises(InputError, match="is not a chance"):
        audit(CASE_MIX.assign(propensity=CASE_MIX.propensity.where(CASE_MIX.period != 2)))


def test_each_kind_is_audited_and_planned_as_if_alone(write):
    result = audit(CASE_MIX, by="kind")
    for kind in ("easy", "hard"):
        alone = audit(CASE_MIX, where=f"kind={kind}")
        for cell in alone.cells:
            assert result.cell(by=kind, **cell.key).metrics == cell.metrics
        assert result.summary[f"yield_now_{kind}"] == alone.summary["yield_now"]
    assert result.input["kinds"] == {"easy": "locked_in", "hard": "no_lock_in"}
    assert (result.checks[0].held, result.verdict.text[:21]) == (False, "For 'easy': locked in")
    saved = load(write(result.to_json(), "saved.json"))
    assert all("hard" in render(saved, name) for name in FORMATS)


def test_kinds_share_the_planned_visits_and_keep_a_routers_gain():
    result = audit(SPECIALISTS, by="kind", next_visits=101)
    assert sum(cell.metrics["next_visits"].value for cell in result.cells) == 101
    assert yields(result) == pytest.approx([0.74, 0.95 * 0.8 + 0.05 * 0.2], abs=0.002)
    assert result.passed


def test_a_unit_that_a_kind_never_got_is_a_doubt_unless_each_has_its_own():
    def by_kind(x, y, **settings):
        parts = totals(even(x)).assign(kind="x"), totals(even(y)).assign(kind="y")
        return audit(pandas.concat(parts), by="kind", **settings).checks[0].held

    assert (by_kind("abc", "ab"), by_kind("ab", "cd")) == (None, True)
    assert by_kind("abc", "ab", trust="not_tried")
    assert by_kind("abc", "ab", roster=pandas.DataFrame({"unit": [*"abc"]})) is False
    assert by_kind("abc", "ab", roster=pandas.DataFrame({"unit": [*"abcab"], "kind": [*"xxxyy"]}))


def test_too_many_kinds_are_refused():
    with pytest.raises(InputError, match="101 kinds of case"):
        audit(totals(even("ab", range(101))).assign(kind=lambda log: log.period), by="kind")


def with_label(label, rows, rate=0.2):
    random = np.random.default_rng(0)
    unit = random.choice([*"abc"], 2_000).astype(object)
    unit[rows] = label
    found = random.random(2_000) < np.where(unit == label, rate, 0.2)
    return pandas.DataFrame({"period": np.arange(2_000) // 5, "unit": unit, "found": found})


@pytest.mark.parametrize("label", ["All", "TOTAL", "Other", "unknown"])
def test_a_catch_all_label_on_a_few_rows_raises_no_alarm(label):
    result = audit(with_label(label, slice(7, None, 100)))
    assert (result.passed, column(result, "next_chance")[label]) == (True, 0)
    assert "stray_label" in codes(result)


def test_the_name_alone_makes_no_catch_all():
    spread, early = slice(7, None, 100), slice(0, 40, 2)
    assert audit(with_label("All Saints", spread)).checks[0].held is False
    assert audit(with_label("All", early)).checks[0].held is False
    assert audit(with_label("All", spread, rate=1)).checks[0].held is None
    listed = pandas.DataFrame({"unit": ["a", "b", "c", "All"]})
    assert audit(with_label("All", spread), roster=listed).checks[0].held is False
