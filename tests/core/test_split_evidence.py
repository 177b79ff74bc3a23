"""What `split` takes for evidence, and what it does not."""

import math
import re

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from drift_explorer import InputError, Ledger, split
from tests.core.test_split import codes
from tests.proofs import instruments
from tests.proofs.split import by_item, by_round, one_change

Z = stats.norm.ppf(0.975)


def bounds(result, name="learning_total"):
    return result.summary[name].low, result.summary[name].high


def answer(result):
    return result.verdict.code, result.checks[0].held


def rounds(gains, world=0.0, **columns):
    """A log that starts at 10, in which the world moves by `world` and plans gain `gains`."""
    score = 10 + np.cumsum([0, *np.add(gains, world)])
    table = {"round": range(len(score)), "score": score, "rescore": score - [np.nan, *gains]}
    return pandas.DataFrame(table | columns)


def pair(new, old, **columns):
    """One change, with a row for each reading of an item."""
    parts = [
        pandas.DataFrame(
            {"period": period, "plan": plan, "score": 1.0 * np.array(scores)} | columns
        )
        for period, plan, scores in ((1, 1, old), (2, 1, old), (2, 2, new))
    ]
    return pandas.concat(parts, ignore_index=True)


def items(new, old, **columns):
    return pair(new, old, item=range(len(new)), **columns)


def test_bare_readings_get_t_over_the_rounds_terms():
    gains = np.random.default_rng(0).normal(0.2, 1, 11)
    theirs = stats.ttest_1samp(gains, 0).confidence_interval()
    result = split(rounds(gains))
    assert bounds(result) == pytest.approx((11 * theirs.low, 11 * theirs.high))
    assert result.cells[0].metrics["learning"].low is None
    needed = 7.84 * gains.var(ddof=1) / gains.mean() ** 2
    assert result.summary["rounds_needed"].value == math.ceil(needed)


def test_equal_steps_of_the_last_digit_are_no_evidence(write):
    log = write("round,score,rescore\n1,0.700,\n2,0.701,0.700\n3,0.702,0.701\n")
    assert answer(split(log)) == ("cannot_tell", None)
    # Rounding to 0.001 has a variance of a twelfth of its square, in each of four readings.
    reach = stats.t.ppf(0.975, 1) * 0.001 * math.sqrt(4 / 12)
    assert bounds(split(log, fresh=True)) == pytest.approx((0.002 - reach, 0.002 + reach))
    assert answer(split(log, noise=0)) == ("earned", True)


def test_gains_that_cancel_are_no_gain(write):
    log = write("round,score,rescore\n1,0,\n2,0.1,0\n3,0.2,0\n4,0,0.3\n")
    assert answer(split(log, noise=0)) == ("no_learning", False)


def test_noise_is_the_deviation_of_one_reading():
    assert bounds(split(rounds([1, -0.5]), noise=0.1)) == pytest.approx(
        (0.5 - Z * 0.2, 0.5 + Z * 0.2)
    )


def test_a_pass_rates_size_gives_its_error(write):
    log = write("round,score,rescore,n\n1,80%,,98\n2,90%,80%,198\n")
    error = math.sqrt((0.896 * 0.104 + 0.797 * 0.203) / 200)
    for size in ("n", 198):
        assert bounds(split(log, sample_size=size)) == pytest.approx(
            (0.1 - Z * error, 0.1 + Z * error)
        )
    assert split(log, sample_size="n").checks[0].held
    assert split(log, sample_size=20).summary["items_needed"].value > 100


def test_three_lucky_nights_do_not_pass(write):
    log = write("round,score,rescore,frozen\n1,.6,,.5\n2,.61,.49,.51\n3,.62,.51,.5\n")
    result = split(log)
    assert answer(result) == ("winners_curse", None)
    assert result.summary["learning_total"].value == pytest.approx(0.23)
    assert bounds(result) == bounds(result, "environment_total") == (None, None)
    assert answer(split(log, fresh=True)) == ("earned", True)


def test_the_frozen_plan_confirms_learning_that_the_world_takes_back():
    gains = np.random.default_rng(0).normal(1, 0.3, 8)
    log = rounds(gains, -1)
    assert answer(split(log)) == ("cannot_tell", None)
    lasted = split(log.assign(frozen=10 - np.arange(9)))
    assert (lasted.checks[0].held, codes(lasted)) == (True, set())
    assert bounds(lasted)[0] < gains.sum()
    assert "lasting gain" in lasted.verdict.text

    leads = np.array([0, 0, 1.0, 1.2, 0.8, 1.1, 0.9, 1.3, 0.7])
    faded = split(log.assign(frozen=log.rescore.fillna(10) - leads))
    low = stats.ttest_1samp(leads[2:], 0).confidence_interval().low
    assert faded.summary["learning_confirmed"].value == pytest.approx(low)
    assert (faded.checks[0].held, bounds(faded)) == (True, (None, None))
    assert (
        split(log.assign(frozen=log.rescore.fillna(10) - leads), min_effect=2).checks[0].held
        is None
    )


def test_a_rising_world_hides_the_curse_unless_the_frozen_plan_is_read():
    log = rounds([2, 3, -0.1, 2.5, 2, 3], score_error=1, rescore_error=1)
    assert answer(split(log)) == ("earned", True)
    assert answer(split(log.assign(frozen=log.rescore.fillna(10)))) == ("winners_curse", None)


def test_luck_that_is_taken_back_does_not_pass_a_tolerance():
    assert answer(split(rounds([1, -0.1, 1], -2), noise=1, tolerance=3.5)) == (
        "winners_curse",
        None,
    )
    assert answer(split(rounds([1, -0.1, 1]), noise=1, tolerance=3.5)) == ("no_worse", True)


def test_a_kept_plan_whose_reading_is_copied_has_learned_exactly_nothing():
    assert answer(split(rounds([0], 1, plan="a"), noise=1, tolerance=0.1)) == ("no_worse", True)
    unnamed = split(rounds([0], 1), noise=1, tolerance=1)
    assert unnamed.summary["repeats_needed"].value == math.ceil(7.84 * 2)


def test_readings_that_share_a_few_items_take_the_smaller_ones_degrees():
    new, old = np.random.default_rng(0).normal(size=(2, 12))
    new[5:], old[:4] = np.nan, np.nan
    parts = [(each - np.nanmean(each)) / math.sqrt(n * (n - 1)) for each, n in ((new, 5), (old, 8))]
    error = np.linalg.norm(np.nan_to_num(parts[0]) - np.nan_to_num(parts[1]))
    low, high = bounds(split(items(new, old)))
    assert (high - low) / 2 == pytest.approx(stats.t.ppf(0.975, 4) * error)


def test_a_curse_on_the_whole_log_also_holds_for_its_last_round():
    log = rounds([4, 3.9, 4.1, 3.8], -4, score_error=1, rescore_error=1)
    assert answer(split(log, last=1)) == ("winners_curse", None)
    assert split(log, last=1, fresh=True).checks[0].held


@pytest.mark.parametrize(("each", "held"), [(0.9, None), (1.02, None), (1.3, True)])
def test_changes_that_never_lose_are_judged_among_winners(each, held):
    """Twelve gains of `each` standard errors. All pass as read."""
    among_winners = stats.norm.ppf(2 * stats.norm.cdf(each) - 1) * math.sqrt(12)
    assert (among_winners > Z) == bool(held)
    result = split(rounds([each] * 12), noise=math.sqrt(0.5))
    assert result.checks[0].held is held
    assert codes(result) == (set() if held else {"selected_readings"})
    assert split(rounds([each] * 12), noise=math.sqrt(0.5), fresh=True).checks[0].held


def test_a_strict_gate_is_not_fooled_by_the_luckiest_of_many_tries():
    log = rounds([2.6, *[0] * 16] * 3)
    log["plan"] = log.score
    log.loc[log.score == log.rescore, "rescore"] = None  # a plan that was kept needs none
    lucky = split(log, noise=math.sqrt(0.5))
    assert (lucky.checks[0].held, bounds(lucky)) == (None, (None, None))
    assert split(log, noise=math.sqrt(0.5), fresh=True).checks[0].held
    clear = split(log, noise=0.3)
    assert (clear.checks[0].held, bounds(clear)) == (True, (None, None))
    assert codes(clear) == {"selected_readings"}


def searched(holdout):
    def read(test_set):
        return lambda plan: np.random.default_rng([test_set, plan]).normal(size=40)

    ledger = Ledger("rounds.jsonl", read(0), holdout=read(1) if holdout else None)
    for plans in ([0], range(1, 200)):
        with ledger.round() as today:
            best = max(plans, key=today.evaluate)
            official = today.deploy(best)
    assert official == pytest.approx(read(int(holdout))(best).mean())
    return split("rounds.jsonl"), read(int(holdout))(best) - read(int(holdout))(0)


def test_a_reading_that_repeats_the_searchs_is_not_fresh():
    result, gains = searched(holdout=False)
    assert stats.ttest_1samp(gains, 0).pvalue < 0.05
    assert (answer(result), bounds(result)) == (("winners_curse", None), (None, None))
    assert "holdout" in result.verdict.next


@pytest.mark.parametrize(
    ("own", "wavering", "warned"), [(1, 1e-6, True), (1, 0.3, True), (0, 1, False)]
)
def test_a_judge_that_wavers_still_repeats_the_search(own, wavering, warned):
    """`own` is the luck of a plan on an item, which every reading of it has."""
    random = np.random.default_rng(0)
    ease, luck = random.normal(size=100), random.normal(0, own, (20, 100))
    ledger = Ledger("rounds.jsonl", lambda plan: random.normal(ease + luck[plan], wavering))
    for plans in ([0], range(1, 20)):
        with ledger.round() as today:
            today.deploy(max(plans, key=today.evaluate))
    assert ("winners_curse" in codes(split("rounds.jsonl"))) == warned


def test_a_holdout_takes_the_official_readings():
    result, gains = searched(holdout=True)
    assert bounds(result) == pytest.approx(tuple(stats.ttest_1samp(gains, 0).confidence_interval()))
    assert not codes(result)


def test_the_sequential_interval_by_its_formula():
    variance, prior = 10 * 2, 6 * 2
    reach = math.sqrt((variance + prior) * math.log((variance + prior) / (prior * 0.05**2)))
    result = split(rounds([3, -1] * 5), noise=1, interval="sequential")
    assert bounds(result) == pytest.approx((10 - reach, 10 + reach))
    assert result.checks[0].held is None
    assert split(rounds([3, -1] * 5), noise=1).checks[0].held


def test_groups_get_t_on_their_means():
    random = np.random.default_rng(0)
    group, old = np.arange(6).repeat(5), random.normal(size=30)
    new = old + random.normal(1, 1, 6)[group] + random.normal(0, 0.1, 30)
    theirs = stats.ttest_1samp((new - old).reshape(6, 5).mean(axis=1), 0).confidence_interval()
    log = items(new, old, passage=group).sample(frac=1, random_state=0)
    assert bounds(split(log, group="passage")) == pytest.approx(tuple(theirs))
    assert bounds(split(log.rename(columns={"passage": "group"}))) == pytest.approx(tuple(theirs))
    # Questions may be numbered within each passage.
    assert bounds(split(log.assign(item=log.item % 5), group="passage")) == pytest.approx(
        tuple(theirs)
    )
    assert bounds(split(log.assign(group=log.plan))) == bounds(split(log))


def test_four_passages_cannot_tell():
    log = items([1] * 15 + [0] * 5, [0] * 20, passage=np.arange(4).repeat(5))
    # Student's t would reach to 1.5456, but a pass rate can gain no more than 1.
    assert bounds(split(log, group="passage")) == pytest.approx((-0.0456, 1), abs=1e-4)
    assert split(log).checks[0].held


def test_an_items_repeats_are_averaged():
    new, old = np.random.default_rng(0).normal(size=(2, 6, 3))
    result = split(pair(new.ravel(), old.ravel(), item=np.arange(6).repeat(3)))
    theirs = stats.ttest_rel(new.mean(axis=1), old.mean(axis=1)).confidence_interval()
    assert bounds(result) == pytest.approx(tuple(theirs))
    assert (codes(result), result.cells[0].n) == ({"repeats_averaged"}, 6)
    assert "recipe" in result.checks[0].detail


def test_repeats_with_no_item_give_the_readings_error():
    new, old = np.random.default_rng(0).normal([[1], [0]], [[1], [3]], (2, 5))
    welch = stats.ttest_ind(new, old, equal_var=False).confidence_interval()
    assert bounds(split(pair(new, old))) == pytest.approx(tuple(welch), rel=2e-3)
    # In a row a round, a row holds both plans under one seed.
    seeds = pandas.DataFrame(
        {"round": [1] * 5 + [2] * 5, "score": [*old, *new], "rescore": [*old] * 2}
    )
    assert bounds(split(seeds)) == pytest.approx(
        tuple(stats.ttest_rel(new, old).confidence_interval())
    )


def test_rows_that_were_only_copied_show_no_noise():
    log = pair([0.8], [0.7])
    assert answer(split(pandas.concat([log, log]))) == ("cannot_tell", None)


def test_passes_get_bonett_and_prices_interval():
    result = split(items([1] * 8 + [0] * 2 + [1] * 40, [0] * 8 + [1] * 42))
    error = math.sqrt((12 / 52 - (6 / 52) ** 2) / 52)
    assert bounds(result) == pytest.approx((6 / 52 - Z * error, 6 / 52 + Z * error))
    assert bounds(result, "first_score") == pytest.approx(
        tuple(stats.binomtest(42, 50).proportion_ci(method="wilson"))
    )
    assert answer(split(items([1] * 3, [0] * 3))) == ("cannot_tell", None)
    assert split(items([1] * 20, [1] * 20), tolerance=0.01).checks[0].held is None


def test_marks_that_hardly_change_keep_a_width():
    old = np.arange(30) % 5 + 1
    low, high = bounds(split(items(old, old)))
    assert -low == high == pytest.approx(Z * math.sqrt(2) / 32)


def test_learning_is_taken_on_shared_items():
    result = split(items([1] * 11 + [np.nan] * 11, [1] * 11 + [0] * 9 + [1] * 2))
    found = {name: each.value for name, each in result.summary.items()}
    assert (found["learning_total"], found["environment_total"]) == (0, 0)
    assert found["naive_total"] == found["unattributed_total"] == pytest.approx(9 / 22)
    assert "leaves out 11 items" in result.warnings[0].message


@pytest.mark.parametrize(("lacking", "held"), [(2, True), (40, None)])
@pytest.mark.parametrize("sign", [1, -1])
def test_items_left_out_may_turn_the_verdict(lacking, held, sign):
    new, old = [1] * 60 + [np.nan] * lacking, [0] * 20 + [1] * (40 + lacking)
    result = split(items(sign * np.array(new), sign * np.array(old)), lower_is_better=sign < 0)
    assert result.checks[0].held is held
    assert (f"{lacking} items" in result.verdict.next) == (held is None)


def test_an_illusion_is_named_only_where_intervals_show_it():
    assert answer(split(rounds([5], 6), noise=1)) == ("earned", True)
    assert answer(split(rounds([5], 6), noise=0.1)) == ("false_rise", True)
    assert answer(split(rounds([-5], 6), noise=1)) == ("no_learning", False)
    assert answer(split(rounds([5], -6), noise=1)) == ("false_fall", True)


@pytest.mark.parametrize(
    ("labels", "warned"),
    [
        ([0, 1, 4, 5, 9, 10], True),
        ([0, 30, 70, 120], True),
        ([100, 200, 300, 400], False),
        ([500, 1000, 1500, 1732], False),
        ([202411, 202412, 202501, 202502], False),
    ],
)
def test_missing_rounds(labels, warned):
    log = rounds([1, -1, 1, -1, 1][: len(labels) - 1]).assign(round=labels)
    assert ("rounds_missing" in codes(split(log))) == warned


@pytest.mark.parametrize(
    ("gain", "tolerance", "expected"),
    [
        (-0.2, 0.5, ("no_worse", True)),
        (-0.2, "5%", ("no_worse", True)),
        (-0.3, "5%", ("cannot_tell", None)),
        (-0.9, 0.5, ("worse", False)),
        (1.0, 0.5, ("earned", True)),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_tolerance(gain, tolerance, expected, sign):
    """The interval reaches 0.277 to each side, and the old plan scores 10."""
    result = split(rounds([sign * gain]), noise=0.1, tolerance=tolerance, lower_is_better=sign < 0)
    assert answer(result) == expected
    assert [(check.name, check.required) for check in result.checks] == [("no_worse", True)]


def test_no_change_is_within_no_tolerance():
    assert answer(split(rounds([0]), noise=0, tolerance=0)) == ("no_worse", True)


def test_items_needed_by_its_formula():
    gains = np.random.default_rng(0).normal(0.05, 1, 40)
    log = items(gains, np.zeros(40) + 1e-9)
    for settings, effect in (({}, gains.mean()), ({"min_effect": 0.1}, 0.1)):
        needed = math.ceil(7.84 * gains.var(ddof=1) / effect**2)
        result = split(log, **settings)
        assert result.summary["items_needed"].value == pytest.approx(needed, abs=1)
        assert f"{result.summary['items_needed'].value:,.0f} items" in result.verdict.next
    assert "items_needed" not in split(items(gains + 1, np.zeros(40) + 1e-9)).summary


def test_the_headline_is_of_the_rounds_that_the_check_covers():
    log = rounds([2, 2, 2, -1.175])
    whole, last = split(log, noise=0.1), split(log, noise=0.1, last=1)
    assert (answer(whole), codes(whole)) == (("earned", True), {"last_round_worse"})
    assert answer(last) == ("no_learning", False)
    assert re.search("got worse: over the last round .* learned −1.1[78]", last.verdict.text)
    assert last.summary["learning_total"] == whole.summary["learning_total"]
    assert not codes(split(rounds([2, 2, 2, -0.2]), noise=0.1))


@pytest.mark.parametrize(
    ("names", "warned"), [(("accuracy", "latency_ms"), True), (("acc_fold1", "acc_fold2"), False)]
)
def test_unlike_metrics_in_a_ledger(names, warned):
    Ledger("rounds.jsonl").record("a", dict.fromkeys(names, 1), round=1)
    assert ("unlike_metrics" in codes(split("rounds.jsonl"))) == warned


@pytest.mark.parametrize(
    ("log", "settings", "says"),
    [
        (rounds([1], topic=1), {"group": "topic"}, "Name the column of items with --item"),
        (items([1, 0], [0, 0], topic=1), {"group": "topic"}, "one group"),
        (items([1, 0], [0, 0]), {"noise": 0.1}, "nothing to fill in. Leave it out"),
        (items([1, 0], [0, 0]), {"sample_size": 50}, "Leave out --sample-size"),
        (rounds([1]), {"sample_size": 50}, "pass rates from 0 to 1"),
        (rounds([1]), {"sample_size": 0}, "It takes a column, or a whole number"),
        (rounds([1], n=0.5), {"sample_size": "n"}, "is not a number of items"),
        (rounds([1]), {"sample_size": 50, "noise": 1}, "Leave out one"),
        (rounds([1]), {"tolerance": "-1"}, "a percentage such as 5%"),
        (rounds([1]), {"interval": "sequential", "last": 1}, "Leave out one of them"),
        (
            pandas.DataFrame({"plan": [1], "1": [1]}),
            {"matrix": True, "group": "g"},
            "A matrix has no",
        ),
        (pandas.concat([rounds([1], plan=name) for name in "ab"]), {}, "Pick one with --where"),
    ],
)
def test_a_flag_that_cannot_apply_names_the_remedy(log, settings, says):
    with pytest.raises(InputError, match=re.escape(says)):
        split(log, **settings)


logs = st.builds(
    lambda seed, count, gain, errors: by_round(
        errors,
        score=np.random.default_rng(seed).normal(gain * np.arange(count)).round(1),
        rescore=np.random.default_rng(seed + 1).normal(gain * np.arange(-1, count - 1)).round(1),
    ),
    st.integers(0, 10**6),
    st.integers(2, 9),
    st.floats(-3, 3),
    st.sampled_from([None, 0.0, 1.0]),
)


@given(logs)
def test_lower_is_better_mirrors_the_log(table):
    mirrored = table | {name: -table[name] for name in ("score", "rescore")}
    ours, theirs = instruments.split(table), instruments.split(mirrored, lower_is_better=True)
    assert (answer(ours), codes(ours)) == (answer(theirs), codes(theirs))


@given(logs, st.sampled_from([{}, {"min_effect": 2}, {"interval": "sequential"}]))
def test_the_interval_the_check_and_the_verdict_agree(table, settings):
    result = instruments.split(table, **settings)
    (low, high), (code, held), line = bounds(result), answer(result), settings.get("min_effect", 0)
    if low is not None:
        assert held is (True if low > line else False if high <= line else None)
    assert code == "false_rise" or (held is None) == (code in ("cannot_tell", "winners_curse"))
    assert held is not None or result.verdict.next


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), min_size=4, max_size=30))
def test_the_terms_add_up_whatever_items_are_missing(rows):
    new, old, lacking = np.array(rows, float).T
    new[2:][lacking[2:] == 1] = np.nan
    found = {
        name: each.value for name, each in instruments.split(one_change(new, old)).summary.items()
    }
    parts = (found[f"{name}_total"] for name in ("environment", "learning", "unattributed"))
    assert sum(parts) == pytest.approx(found["naive_total"])


def test_rounds_on_new_items_pool_their_degrees_of_freedom():
    score, rescore = np.random.default_rng(0).normal(size=(2, 21, 3))
    result = instruments.split(by_item(score, rescore, np.arange(63).reshape(21, 3)), fresh=True)
    variances = (score - rescore)[1:].var(axis=1, ddof=1) / 3
    degrees = variances.sum() ** 2 / (variances**2 / 2).sum()
    low, high = bounds(result)
    assert (high - low) / 2 == pytest.approx(
        stats.t.ppf(0.975, degrees) * variances.sum() ** 0.5, 1e-4
    )
