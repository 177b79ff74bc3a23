"""The rule of `audit`'s check, and each doubt with the flag that settles it."""

from string import ascii_lowercase

import numpy as np
import pandas
import pytest

from drift_explorer import InputError, audit
from drift_explorer.questions.audit import measure
from drift_explorer.questions.audit.units import gather_units
from drift_explorer.result import Caution
from tests.core.test_audit import codes, totals
from tests.core.test_audit_evidence import column, even
from tests.proofs import instruments


def name_of(unit):
    return ascii_lowercase[unit % 26] * (1 + unit // 26)


def drawn(visits, rates, seed=0):
    """A log of totals. `visits` is (periods, units), and the units are a, b, c and so on."""
    visits = np.asarray(visits)
    found = np.random.default_rng(seed).binomial(visits, rates)
    places = zip(*np.nonzero(visits), strict=True)
    return totals(
        [(day, name_of(unit), visits[day, unit], found[day, unit]) for day, unit in places]
    )


def by_visit(log):
    """The same log, with a row for each visit."""
    rows = log.loc[log.index.repeat(log.visits)]
    found = rows.groupby(level=0).cumcount() < rows.found
    return rows.assign(found=1.0 * found).drop(columns="visits").reset_index(drop=True)


def held(log, **settings):
    return audit(log, **settings).checks[0].held


def wronged(result):
    return {cell.key["unit"] for cell in result.cells if "may be better" in cell.notes["status"]}


def assert_doubt(code, log, **settings):
    """The doubt keeps the log from passing, names its flag, and is settled by it."""
    result = audit(log, **settings)
    assert (result.verdict.code, result.checks[0].held) == ("cannot_tell", None)
    assert [each.code for each in result.warnings if each.doubts] == [code]
    assert f"--trust {code}" in result.verdict.next
    trusted = audit(log, trust=code, **settings)
    assert (trusted.checks[0].held, code in codes(trusted)) == (True, True)


def decaying():
    return drawn([[490, 10]] * 40, [[0.6, 0.1]] * 28 + [[0.05, 0.35]] * 12)


def worse_leader():
    return drawn([[170, 30]] * 20, [0.05, 0.5])


def healthy_bandit():
    return drawn([[8_000, 500, 500, 500, 500]] * 4, [0.08, 0.02, 0.02, 0.02, 0.02])


def two_abandoned():
    return drawn([[20] * 10] + [[20] * 8 + [0, 0]] * 11, [0.1] * 8 + [0.6] * 2)


def graded(small):
    random = np.random.default_rng(0)
    log = by_visit(totals(even(["large"], range(20), 28) + even(["small"], range(20), 2)))
    means = np.where(log.unit == "large", 0.38, small)
    return log.assign(found=random.normal(means, 0.12).clip(0, 1))


def test_a_leader_that_decays_fails_on_a_recent_window():
    result = audit(decaying())
    assert (result.verdict.code, wronged(result)) == ("locked_in", {"b"})
    assert "'a' got 98% of the visits in the last 10 periods" in result.verdict.text


def test_a_leader_that_is_worse_fails_though_nobody_is_starved():
    result = audit(worse_leader())
    assert (result.checks[0].held, result.summary["starved_units"].value) == (False, 0)


def test_a_healthy_bandit_and_even_visits_pass():
    assert held(healthy_bandit())
    assert held(drawn([[5_000, 4_700]] * 12, [0.1, 0.5]))


def test_visits_that_are_even_but_for_luck_pass_whatever_they_find():
    swings = [[180, 20], [40, 160], [180, 20]] * 4
    assert held(drawn(swings, [0.1, 0.5]))


def test_visits_that_have_moved_to_the_better_unit_pass():
    assert held(drawn([[190, 10]] * 37 + [[90, 110]] * 3, [0.1, 0.5]))
    assert held(drawn([[200, 0]] * 37 + [[100, 100]] * 3, [0.1, 0.1]), roster=roster("ab"))
    assert held(drawn([[8, 0]] * 37 + [[4, 4]] * 3, [0.1, 0.1]), roster=roster("ab"))


def test_a_unit_that_was_left_when_it_fell_behind_passes():
    visits = [[600, 400]] * 24 + [[100, 900]] * 16
    assert held(drawn(visits, [[0.9, 0.2]] * 24 + [[0.05, 0.2]] * 16))


def test_a_lead_that_luck_explains_passes():
    assert held(totals(even("a", visits=90, found=18) + even("b", visits=10, found=3)))


def test_the_whole_record_settles_a_lead_that_the_later_half_shows():
    leader, days = even("a", range(20), 90, 18), range(20)
    assert held(totals(leader + [(day, "b", 10, 3 + day % 2) for day in days])) is False
    assert held(totals(leader + [(day, "b", 10, 9 if day < 10 else 2) for day in days]))


def test_rows_of_no_visits_hide_no_lock_in():
    days = [day for day in range(28) if day % 7 < 5]
    busy = even("a", days, 50, 5) + [(day, "b", 1, day // 7 % 2) for day in days[::5]]
    idle = even("ab", range(28), 0, 0)
    assert held(totals(busy)) is held(totals(busy + idle)) is False


def test_the_propensities_decide_which_unit_is_better():
    rows = [("a", 900, 270, 0.99), ("a", 10, 0, 0.1), ("b", 9, 6, 0.01), ("b", 90, 2, 0.9)]
    log = pandas.DataFrame(rows, columns=["unit", "visits", "found", "propensity"])
    log = log.merge(pandas.DataFrame({"period": range(8)}), how="cross")
    assert (held(log), held(log, propensity="none")) == (False, True)


def test_a_high_season_makes_no_unit_better():
    visits = [[100, 100], [900, 20]] * 10
    assert held(drawn(visits, [[0.6, 0.6], [0.05, 0.05]] * 10))


def test_a_low_season_writes_no_unit_off():
    visits = [[100, 100]] * 2 + [[200, 0]] * 10
    assert held(drawn(visits, [[0.05, 0.05]] * 2 + [[0.4, 0.4]] * 10)) is False


def test_the_reference_can_fail_a_log_and_can_clear_it():
    def sample(found):
        return totals([(0, "a", 500, 100), (0, "b", 500, found)])

    leader = even("a", visits=100, found=20)
    sure, unsure = totals([*leader, (0, "b", 100, 2)]), totals([*leader, (0, "b", 5, 0)])
    assert (held(sure), held(unsure)) == (True, False)
    assert "in the reference" in audit(sure, reference=sample(250)).verdict.text
    assert held(sure, reference=sample(100)) is False
    assert held(unsure, reference=sample(10))


def test_a_few_abandoned_units_fail():
    assert wronged(audit(two_abandoned())) == {"i", "j"}


def test_a_unit_dropped_of_late_fails():
    assert wronged(audit(totals(even("abc", range(20), 40, 8) + even("d", range(15), 40, 8)))) == {
        "d"
    }


def test_many_units_dropped_from_a_sparse_log_fail_together():
    visits = np.random.default_rng(0).poisson(0.25, (24, 200))
    assert held(drawn(visits, 0.2))
    visits[12:, :120] = 0
    assert held(drawn(visits, 0.2)) is False


def test_visits_in_turn_are_no_neglect():
    assert held(drawn(50 * np.eye(8, dtype=int), np.linspace(0.1, 0.4, 8)))


def test_enough_visits_measure_a_unit_and_a_token_does_not():
    leader = even("a", range(56), 1_000, 100)
    assert held(totals(leader + even("b", range(0, 56, 7), 30, 3)))
    assert held(totals(leader + even("b", range(56), 1, 0)[::2])) is False


def test_an_old_record_must_beat_what_the_visits_now_find():
    rates = [[0.6, 0.2]] * 20 + [[0.05, 0.2]] * 4
    visits = [[200, 200]] + [[400, 0]] * 23
    assert (held(drawn(visits, rates)), held(drawn(visits, rates[0]))) == (False, True)


def test_a_pending_visit_is_a_visit():
    log = by_visit(totals(even("abc", range(5), 20, 7) + even("a", range(5, 12), 60)))
    result = audit(log.assign(found=log.found.where(log.period < 5)))
    assert (result.checks[0].held, wronged(result)) == (False, {"b", "c"})
    assert (column(result, "visits")["a"], column(result, "rate")["a"]) == (520, 0.35)
    words = log.assign(found=log.found.map({0: "ok", 1: "bad"}).where(log.period < 5))
    assert audit(words, found="found=bad").cells == result.cells


def test_a_log_with_no_outcome_is_refused(write):
    with pytest.raises(InputError, match="no rows to use"):
        audit(write("unit,found\na,\nb,\n"))


def test_graded_rewards():
    result = audit(graded(0.74))
    assert (result.checks[0].held, "graded" in codes(result)) == (False, True)
    rewards = graded(0.74).query("unit == 'large'").found
    rate = result.cell(unit="large").metrics["rate"]
    assert rate.value == pytest.approx(rewards.mean())
    assert rate.high - rate.low == pytest.approx(2 * 1.96 * rewards.sem(), rel=0.1)
    assert held(graded(0.38))


def test_counts_in_clumps_widen_the_intervals():
    log = by_visit(totals(even("a", visits=90, found=18) + even("b", visits=10, found=3)))
    assert held(log.assign(found=log.found * 50))


def roster(units, **columns):
    return pandas.DataFrame({"unit": [*units], **columns})


def test_the_plan_gives_a_better_unit_more_than_its_size():
    log = drawn([[1_000, 100]] * 4, [0.3, 0.1])
    assert column(audit(log, roster=roster("ab", size=[10, 1])), "next_chance")["a"] > 10 / 11


OLD_UNITS = even("ab", range(20), 30, 21)


@pytest.mark.parametrize(
    "rows",
    [
        [(8, "new", 2, 2), (9, "new", 1, 1)],
        [(12, "new", 2, 2), (17, "new", 1, 1)],
    ],
)
def test_a_stray_that_may_be_a_good_new_unit_is_a_doubt(rows):
    assert_doubt("stray_label", totals(OLD_UNITS + rows))
    assert held(totals(OLD_UNITS + rows), roster=roster(["a", "b", "new"])) is False


def test_a_scattered_stray_is_a_doubt_only_if_clearly_better():
    scattered = even(["odd"], range(0, 10, 2), 1, 1)
    assert held(totals(OLD_UNITS + scattered))
    assert_doubt("stray_label", totals(even("ab", range(20), 30, 3) + scattered))


@pytest.mark.parametrize(("visits", "found"), [(1, 1), (8, 3)])
def test_a_late_slip_is_no_doubt(visits, found):
    assert held(totals([*OLD_UNITS, (15, "slip", visits, found)]))


def test_turnover_that_takes_the_best_unit_is_a_doubt():
    others = even("abcdefg", visits=50, found=5) + even("n", range(4, 12), 50, 5)
    assert "turnover" in codes(audit(totals(others + even("x", range(4), 50, 5))))
    assert_doubt("turnover", totals(others + even("x", range(4), 50, 30)))


def test_a_starved_newcomer_takes_no_place():
    others = even("abcdefg", visits=50, found=5) + even("n", range(4, 12), 2, 0)
    assert held(totals(others + even("x", range(4), 50, 5))) is False


def test_missing_outcomes_that_could_fail_the_log_are_a_doubt():
    log = worse_leader()
    assert_doubt("pending_outcomes", log.assign(found=log.found.where(log.unit == "a")))


def test_missing_outcomes_that_could_not_are_a_warning():
    log = drawn([[170, 30]] * 20, [0.5, 0.05])
    for missing in (log.index == 21, log.period >= 18):
        result = audit(log.assign(found=log.found.mask(missing)))
        assert (result.checks[0].held, "pending_outcomes" in codes(result)) == (True, True)


@pytest.mark.parametrize("blank", ["unit", "period"])
def test_many_visits_with_no_place_are_a_doubt(blank):
    log = by_visit(two_abandoned()).astype({"period": "Int64"})
    assert_doubt("unplaced_visits", log.assign(**{blank: log[blank].mask(log.unit > "h")}))
    log = log[log.unit <= "h"]
    assert held(log.assign(**{blank: log[blank].mask(log.index < 3)}))


def test_a_row_of_totals_is_no_unplaced_visit():
    log = totals([*even("ab"), ("Total", "a", 120, 12), *even("ab", [12])])
    assert held(log.astype({"period": str}))


def test_certain_choices_are_a_doubt_where_rates_decide():
    log = healthy_bandit()
    assert_doubt("no_overlap", log.assign(propensity=1))
    assert_doubt("no_overlap", log.assign(propensity=np.where(log.unit == "a", 1, 0.05)))
    assert held(log.assign(propensity=np.where(log.index == 1, 1, 0.2)))
    assert held(totals(even("ab")).assign(propensity=1))


def test_a_heavy_weight_is_a_doubt_where_rates_decide():
    log = by_visit(worse_leader())
    heavy = log.index == log.query("unit == 'a'").index[-1]
    weighted = log.assign(found=1.0 * (log.found.astype(bool) & (log.unit == "a") | heavy))
    assert_doubt("heavy_weight", weighted.assign(propensity=np.where(heavy, 1e-5, 0.5)))


def test_visits_that_span_periods_are_a_doubt_if_many():
    log = by_visit(totals(even("ab")))
    ids = np.where(log.period >= 10, log.index % 20, log.index)
    assert_doubt("visit_spans_periods", log.assign(shop=ids), visit_id="shop")


def test_units_that_share_no_period_are_a_doubt():
    written_off = even("a", range(1, 12), 100, 30) + even("b", [0], 100, 1)
    assert_doubt("not_compared", totals(written_off))
    apart = even("a", range(0, 24, 2), 500, 50) + even("b", range(1, 24, 2), 30, 15)
    assert_doubt("not_compared", totals(apart))


def test_uneven_visits_that_find_nothing_are_a_doubt():
    assert_doubt("no_finds", healthy_bandit().assign(found=0))
    assert held(totals(even("ab", found=0)))


def test_a_few_visits_that_all_go_to_one_unit_are_a_doubt():
    assert_doubt("few_visits", totals(even("a", range(8), 1, 0) + even("b", range(2), 1, 0)))


@pytest.mark.parametrize(
    ("doubts", "healthy", "locked_in"), [("pass", None, False), ("answer", None, None)]
)
def test_the_readers_doubts_count(doubts, healthy, locked_in):
    def answer(log):
        visits = instruments.visit_log({name: log[name].to_numpy() for name in log})
        visits.warnings.append(Caution("misread", "It may be misread.", doubts, "Look."))
        request = instruments.request("audit")
        return (
            measure.result_of(request, gather_units(request.cells[0], visits, None)).checks[0].held
        )

    assert (answer(healthy_bandit()), answer(worse_leader())) == (healthy, locked_in)


def test_the_headline_names_the_most_promising_of_the_neglected_first():
    tried = [(0, unit, 5, found) for unit, found in zip("abcdef", (0, 0, 1, 0, 0, 2), strict=True)]
    result = audit(totals([*tried, *((day, "z", 50, 10) for day in range(40))]))
    assert result.verdict.text.startswith("Locked in: 'f', 'c', 'a' and 3 more had no visits")
