"""What a record leaves possible, against scipy and plain draws."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from drift_explorer.stats import allocation
from drift_explorer.stats.adjusted import EquivalentSample
from drift_explorer.stats.posterior import Belief, Posterior, chances_of_best


def posterior(found, visits, counts=False):
    return Posterior.of(
        EquivalentSample.of(np.array(found, float), np.array(visits, float), 1), counts
    )


@pytest.mark.parametrize(
    ("a", "b", "counts"),
    [
        ([1, 1, 1], [1, 1, 1], False),
        ([5_000, 2, 30], [13_000, 9, 70], False),  # narrow beside wide
        ([10**7, 10**7 + 3_000], [10**9, 10**9], False),
        ([3, 400, 1], [900, 99_000, 500], False),
        ([2, 300, 9], [1, 100, 4], True),
    ],
)
def test_thompsons_shares_by_quadrature(a, b, counts):
    rates = stats.gamma(a, scale=1 / np.array(b)) if counts else stats.beta(a, b)

    def chance(unit):
        def others_below(level):
            return np.delete(rates.cdf(rates.ppf(level)[unit]), unit).prod()

        return integrate.fixed_quad(np.vectorize(others_below), 0, 1, n=60)[0]

    ours = chances_of_best(Belief(np.array([a], float).T, np.array([b], float).T, counts))[:, 0]
    assert ours == pytest.approx([chance(unit) for unit in range(len(a))], abs=0.01)


@pytest.mark.parametrize("counts", [False, True])
def test_the_prior_is_near_the_marginal_likelihoods_peak(counts):
    random = np.random.default_rng(0)
    visits = random.integers(1, 60, 3_000)
    if counts:
        found = random.poisson(visits * random.gamma(3, 1 / 2, 3_000))
    else:
        found = random.binomial(visits, random.beta(3, 21, 3_000))
    prior = posterior(found, visits, counts).prior
    assert (prior.a, prior.b) == pytest.approx((3, 2 if counts else 21), rel=0.2)


def test_the_weights_follow_scipys_beta_binomial():
    found, visits = [3, 0, 40, 7], [10, 4, 300, 11]
    ours = posterior(found, visits)
    same_spread = ours.spreads == ours.spreads[ours.weights.argmax()]
    priors = Belief.around(ours.centres[same_spread, None], ours.spreads[same_spread, None], False)
    theirs = stats.betabinom.pmf(found, visits, priors.a, priors.b).prod(axis=1)
    weights = ours.weights[same_spread]
    assert weights / weights.sum() == pytest.approx(theirs / theirs.sum(), rel=1e-3)


@pytest.mark.parametrize("counts", [False, True])
def test_a_total_has_the_moments_of_the_draws(counts):
    ours = posterior([3, 0, 40, 7, 0], [10, 4, 300, 11, 0], counts)
    shares = np.array([0.3, 0.2, -1, 0.4, 0.1])
    totals = shares @ ours.draw_rates(200_000, np.random.default_rng(0))
    assert ours.weighted_sum(shares) == pytest.approx((totals.mean(), totals.var()), rel=0.05)


@given(
    st.lists(st.tuples(st.integers(0, 10**9), st.floats(0, 1)), min_size=1, max_size=6),
    st.booleans(),
)
def test_any_record_gives_shares(records, counts):
    visits, rates = np.array(records, float).T
    found = (visits * rates).round()
    ours = posterior(found, visits, counts)
    shares = chances_of_best(ours.prior.after(found[:, None], visits[:, None]))
    assert (shares.min() >= 0, shares.sum()) == (True, pytest.approx(1))
    mean, variance = ours.weighted_sum(shares[:, 0])
    assert 0 < mean < np.inf
    assert variance > 0


def test_runs_are_shrunk_each_by_itself():
    visits = np.random.default_rng(0).integers(0, 50, (6, 5)) * 1.0
    found = (visits * np.linspace(0, 0.6, 6)[:, None] * [0, 1, 1, 1, 1]).round()
    alone = [allocation.shrunk_rates(found[:, run], visits[:, run], False) for run in range(5)]
    assert allocation.shrunk_rates(found, visits, False) == pytest.approx(np.transpose(alone))
