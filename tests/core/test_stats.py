import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from drift_explorer.result import Estimate
from drift_explorer.stats import allocation, bootstrap, intervals, quantiles, summaries
from drift_explorer.stats.recovery import most_influential, ratios
from drift_explorer.stats.split import split_change

numbers = st.floats(-1e3, 1e3)


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 9, 34, 100, 101, 1999, 10**7])
def test_students_quantile(degrees):
    assert quantiles.student(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), abs=1e-8)


@pytest.mark.parametrize("degrees", [0.5, 1.001, 1.3, 1.5, 2.5, 5.5, 30.5, 99.9])
@pytest.mark.parametrize("tail", [0.49, 0.1, 0.025, 1e-3, 1e-6, 1e-14])
def test_students_quantile_at_welchs_degrees_and_far_tails(degrees, tail):
    assert stats.t.sf(quantiles.student(degrees, tail), degrees) == pytest.approx(tail, 1e-9, 0)


@given(st.floats(1, 1e6), st.floats(-10, -0.4))
def test_students_quantile_anywhere(degrees, power):
    exact = stats.t.isf(10**power, degrees)
    assert quantiles.student(degrees, 10**power) == pytest.approx(exact, rel=2e-6)


@given(st.integers(1, 10_000), st.floats(0, 1))
def test_wilson(trials, share):
    count = round(share * trials)
    theirs = stats.binomtest(count, trials).proportion_ci(method="wilson")
    ours = intervals.wilson(count, trials).estimate()
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=1e-12)


@pytest.mark.parametrize("count", [0, 1, 5, 40, 3000])
def test_poisson_is_near_the_exact_interval(count):
    ours = intervals.poisson(count, 1).estimate()
    exact = stats.gamma.ppf(0.025, count) if count else 0, stats.gamma.ppf(0.975, count + 1)
    assert (ours.low, ours.high) == pytest.approx(exact, abs=0.025)


@pytest.mark.parametrize(("trials", "chance"), [(1, 0.1), (50, 0.9), (2000, 0.1), (10**7, 0.9)])
def test_binomial_range(trials, chance):
    assert quantiles.binomial_range(trials, chance) == tuple(
        stats.binom.ppf([0.025, 0.975], trials, chance)
    )


@given(st.lists(numbers, min_size=1, max_size=30), st.lists(numbers, min_size=1, max_size=30))
def test_merged_moments_are_those_of_the_whole(first, second):
    merged = summaries.Moments(np.array(first))
    merged.merge(summaries.Moments(np.array(second)))
    whole = np.array(first + second)
    half = stats.t.ppf(0.975, len(whole) - 1) * whole.std(ddof=1) / len(whole) ** 0.5
    found = merged.interval().estimate()
    assert (found.value, found.high) == pytest.approx((whole.mean(), whole.mean() + half), abs=1e-6)


def test_percentile_intervals_cover():
    values = np.random.default_rng(0).beta(2, 5, (2_000, 300))
    found = summaries.Tally(values, 10_000).percentile(0.1)
    truth = stats.beta.ppf(0.1, 2, 5)
    assert found.value == pytest.approx(
        np.quantile(values, 0.1, 1, method="inverted_cdf"), abs=1e-4
    )
    assert 0.94 < np.mean((found.low <= truth) & (truth <= found.high)) < 0.98


def test_paired_rates_cover():
    only_a, only_b, _ = np.random.default_rng(0).multinomial(200, [0.1, 0.04, 0.86], 4_000).T
    found = intervals.paired_rates(only_a, only_b, 200)
    assert 0.94 < np.mean((found.low <= 0.06) & (found.high >= 0.06)) < 0.97


def test_the_bootstrap_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=150)
    ours = bootstrap.bounds(
        bootstrap.resampled_sums(values[:, None], np.random.default_rng(1)) / 150
    )
    theirs = stats.bootstrap((values,), np.mean, method="percentile", random_state=2)
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)


def test_an_unpaired_difference_gives_newcombes_example():
    found = intervals.difference(
        *(intervals.wilson(*each).estimate() for each in ((56, 70), (48, 80)))
    )
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert intervals.difference(Estimate(1.0), Estimate(0.5, 0, 1)) == Estimate(0.5)


@given(st.lists(st.tuples(numbers, numbers, numbers), min_size=2, max_size=12))
def test_the_terms_add_up(rounds):
    score, rescore, bridge = np.array(rounds).T
    terms = split_change(score, rescore[1:], bridge[1:])
    assert terms.environment + terms.learning + terms.ruler == pytest.approx(
        np.diff(score), abs=1e-9
    )


def test_fiellers_bounds_are_where_the_t_test_turns():
    random = np.random.default_rng(0)
    below = random.gamma(3, size=12)
    above = 0.4 * below + random.normal(size=12)
    found = ratios(above[None], below[None], "analytic", random).interval.estimate()
    for bound in (found.low, found.high):
        assert stats.ttest_1samp(above - bound * below, 0).pvalue == pytest.approx(0.05)


def test_the_most_influential_group_by_a_plain_loop():
    above, below = np.random.default_rng(0).gamma(1, size=(2, 9))
    without = [np.delete(above, group).sum() / np.delete(below, group).sum() for group in range(9)]
    group = int(np.argmax(np.abs(np.array(without) - above.sum() / below.sum())))
    assert most_influential(above, below) == (group, pytest.approx(without[group]))


@given(
    st.lists(st.floats(0, 1, allow_subnormal=False), min_size=1, max_size=40),
    st.integers(0, 10**6),
    st.floats(0, 1),
)
def test_a_plan_is_whole_and_sums(rates, total, floor):
    fair = np.full(len(rates), 1 / len(rates))
    shares = allocation.planned_shares(np.array(rates), fair, floor * fair)
    plan = allocation.draw_visits(shares, total, np.random.default_rng(0))
    assert (np.abs(plan - total * shares) < 1 + 1e-6).all()
    assert plan.sum() == total
    assert (plan > total * floor * fair - 1).all()


def test_shrinkage_comes_closer_to_the_truth():
    random = np.random.default_rng(0)
    truth, visits = random.beta(8, 60, 500), random.integers(1, 200, 500)
    found = random.binomial(visits, truth)
    shrunk = allocation.shrunk_rates(1.0 * found, 1.0 * visits, counts=False)
    best = (found + 8) / (visits + 68)  # the posterior mean under the true prior
    assert np.abs(shrunk - best).max() < 0.015
    assert np.mean((shrunk - truth) ** 2) < np.mean((found / visits - truth) ** 2) / 2


def test_shrinkage_of_equal_samples_by_its_closed_form():
    rates = np.array([0.1, 0.2, 0.3, 0.4])
    luck = 0.25 * 0.75 / 50
    kept = 1 - luck / rates.var(ddof=1)
    shrunk = allocation.shrunk_rates(50 * rates, np.full(4, 50.0), counts=False)
    assert shrunk == pytest.approx(0.25 + kept * (rates - 0.25))
