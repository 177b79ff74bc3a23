"""The rule for evidence, the allowances for selection, and how a sentence shows them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from drift_explorer.display.spelling import phrase
from drift_explorer.result import Estimate
from drift_explorer.stats import allocation, evidence, quantiles, selection, variances
from tests import faults


@pytest.mark.parametrize(
    ("found", "above", "below", "at_least"),
    [
        (Estimate(2, 1.5, 3), True, False, True),
        (Estimate(2, 1, 3), None, False, True),
        (Estimate(2, 0, 3), None, None, None),
        (Estimate(0, -1, 1), False, None, None),
        (Estimate(0, -1, 0.5), False, True, False),
        (Estimate(1, 1, 1), False, False, True),
        (Estimate(9), None, None, None),
    ],
)
def test_only_a_whole_interval_settles_anything(found, above, below, at_least):
    rules = evidence.above, evidence.below, evidence.at_least
    assert [rule(found, 1) for rule in rules] == [above, below, at_least]


def test_one_failure_outweighs_a_doubt():
    answers = [True, True], [True, None], [None, False, True]
    assert list(map(evidence.all_of, answers)) == [True, None, False]


@pytest.mark.parametrize("degrees", [1, 2, 2.5, 7.3, 60, 150, math.inf])
@pytest.mark.parametrize("tail", [0.025, 0.0005])
def test_students_quantile_at_any_tail(degrees, tail):
    close = 0.03 if degrees in (2.5, 7.3) else 1e-6
    assert quantiles.student(degrees, tail) == pytest.approx(stats.t.isf(tail, degrees), rel=close)


@given(st.lists(st.lists(st.floats(-9, 9), min_size=1, max_size=9), min_size=2, max_size=6))
def test_influences_are_the_jackknife(clusters):
    rows = np.concatenate(clusters)
    without = [
        np.concatenate(clusters[:out] + clusters[out + 1 :]).mean() for out in range(len(clusters))
    ]
    theirs = (1 - 1 / len(clusters)) * np.square(without - rows.mean()).sum()
    sums, sizes = (np.array([*map(each, clusters)], float) for each in (sum, len))
    assert np.square(variances.influences(sums, sizes)).sum() == pytest.approx(theirs, abs=1e-9)


def test_the_floor_of_gated_gains_is_where_their_test_turns():
    gains = np.array([1.5, 2.5, 0.8, 3.0, 2.2])
    truth = selection.gate_floor(gains, np.ones(5), np.zeros(5), 5, 0.025) / 5
    places = stats.norm.ppf(stats.truncnorm.cdf(gains, -truth, np.inf, loc=truth))
    assert places.sum() / math.sqrt(5) == pytest.approx(stats.norm.ppf(0.975), abs=1e-5)


def test_the_luckiest_of_many_tries_seldom_have_a_floor_above_nothing():
    best = np.sort(np.random.default_rng(0).normal(size=(400, 100)))[:, -10:]
    floors = np.array(
        [selection.gate_floor(each, np.ones(10), np.zeros(10), 100, 0.025) for each in best]
    )
    assert 0.003 < (floors > 0).mean() < 0.05


@pytest.mark.parametrize("choices", [1, 20, 10**6])
def test_a_searchs_reach_is_a_little_beyond_bonferronis(choices):
    reach = selection.search_reach(quantiles.Z, math.log(choices))
    assert 0 <= reach - stats.norm.isf(0.025 / choices) + 1e-9 < 0.2


def test_each_unit_is_drawn_as_often_as_its_share_says():
    random, shares = np.random.default_rng(0), np.array([0.5, 0.3, 0.15, 0.04, 0.01, 0])
    plans = np.array([allocation.draw_visits(shares, 3, random) for _ in range(5_000)])
    assert plans.mean(axis=0) == pytest.approx(3 * shares, abs=0.015)
    assert not plans[:, -1].any()


@pytest.mark.parametrize(
    ("found", "style", "line", "told"),
    [
        (Estimate(-0.02, -0.03, -0.004), "percent", 0, "−2.0% [−3.0, −0.4]"),
        (Estimate(-0.02, -0.03, 0.004), "percent", 0, "−2% [−3, 1]"),
        (Estimate(0.85, 0.8004, 0.9), "percent", 0.8, "85.00% [80.04, 90.00]"),
        (Estimate(0.1, 0.0002, 0.2), "signed", 0, "+0.1000 [+0.0002, +0.2000]"),
        (Estimate(0.1, 0, 0.2), "signed", 0, "+0.100 [0.000, +0.200]"),
    ],
)
def test_a_sentence_has_the_digits_to_bear_out_its_claim(found, style, line, told):
    assert phrase(found, style, line=line) == told


def test_each_planted_fault_still_has_its_place():
    for file, changes in faults.FAULTS.items():
        source = (faults.ROOT / "core/drift_explorer" / file).read_text("utf-8")
        assert [right for right, _ in changes if right not in source] == [], file
