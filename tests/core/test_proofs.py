from functools import partial

import pytest

from tests import proofs


@pytest.mark.parametrize("case", proofs.COVERS)
def test_intervals_cover_the_truth(case):
    assert 0.93 <= proofs.rate_of(proofs.COVERS[case], 2_000) <= 0.97


def test_the_measure_of_cover_can_fail():
    assert proofs.rate_of(partial(proofs.recovery_cover, 5, "bootstrap"), 500) < 0.9


def test_the_curse_is_told_from_fresh_readings():
    assert proofs.rate_of(partial(proofs.curse_fires, False), 500) >= 0.9
    assert proofs.rate_of(partial(proofs.curse_fires, True), 500) <= 0.05


def test_lock_in_is_told_from_healthy_rules():
    assert proofs.lock_in_rate("greedy", 500) >= 0.9
    assert proofs.lock_in_rate("per-visit", 500) <= 0.05
    assert proofs.lock_in_rate("uniform", 500) <= 0.05
