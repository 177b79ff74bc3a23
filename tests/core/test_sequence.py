import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.lead import lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.ledger.scores import ScoreReader
from drift_explorer.stats.quantiles import student_tail
from drift_explorer.stats.sequence import PRECISION, reach_in_errors, watched_tail


@given(st.integers(1, 20_000), st.floats(1, 30))
def test_students_tail_agrees_with_scipy(degrees, value):
    assert student_tail(degrees, value) == pytest.approx(stats.t.sf(value, degrees), rel=1e-7)


@pytest.mark.parametrize(("pairs", "tail"), [(4, 0.025), (8, 0.025), (50, 0.025), (12, 0.0005)])
def test_the_interval_ends_where_the_mixture_of_likelihood_ratios_reaches_its_bound(pairs, tail):
    reach = reach_in_errors(pairs, tail)

    def weighted_density(effect):
        prior = stats.norm.pdf(effect, scale=PRECISION**-0.5)
        return stats.nct.pdf(reach, pairs - 1, effect * math.sqrt(pairs)) * prior

    mixture, _ = integrate.quad(weighted_density, -3, 25 / math.sqrt(pairs) + 1, limit=200)
    assert mixture / stats.t.pdf(reach, pairs - 1) == pytest.approx(1 / (2 * tail), rel=1e-3)


@pytest.mark.parametrize("tail", [0.025, 0.0005])
@pytest.mark.parametrize("pairs", [1, 2, 3, 4, 7, 30, 400])
def test_a_watched_comparison_has_the_width_of_the_sequence(pairs, tail):
    new, old = np.random.default_rng(pairs).normal(10, 1, (2, pairs))
    reader = ScoreReader()
    leads = [lead(reader.reading(new.tolist(), ""), reader.reading(old.tolist(), ""))]
    comparison = Comparison(leads, ScoreMetric(tolerance=5.0), tail=tail, pairs_watched=pairs)
    gain, reach = comparison.bounds, reach_in_errors(pairs, tail)
    assert math.isinf(reach) == (pairs < (4 if tail == 0.025 else 7))
    if math.isinf(reach):
        assert (gain.low, gain.high, comparison.decision.held) == (None, None, None)
    else:
        assert gain.high - gain.value == pytest.approx(reach * stats.sem(new - old), rel=1e-5)


def test_a_tail_that_nobody_watched_stays():
    assert watched_tail(0, 0.01) == 0.01
