"""A quick case of each proof, and that a proof can fail."""

from functools import partial

import msgspec
import numpy as np
import pandas
import pytest

import drift_explorer
from drift_explorer.evidence.decision import Decision
from tests.proofs import ALL, card, controller, instruments, intervals, track
from tests.proofs.claims import Claim, Figures, Outcome, failures, measured

FIRST_OF_EACH = {claim.log: claim for _, claim in reversed(ALL)}
SLOW = (
    "A year of its own plan",
    "A ledger on one test set",
    "A gate on one test set",
    "A locked-in log, rehearsed",
    "Following the plan to find",
    "Following the plan to learn",
    "Each kind of case",
    *(claim.log for claim in card.claims() if claim.logs < 1_000),
)


@pytest.mark.parametrize("log", FIRST_OF_EACH)
def test_a_quick_case_of_each_claim(log):
    claim = FIRST_OF_EACH[log]
    assert not list(failures(claim, measured(claim, 20 if log in SLOW else 100)))


def test_every_log_is_tried_often_enough_and_at_two_sizes():
    for log in FIRST_OF_EACH:
        own = [claim for _, claim in ALL if claim.log == log]
        assert len({claim.size for claim in own}) >= 2
        assert all(claim.logs >= 500 and claim.found > 0 for claim in own)


def test_a_product_that_can_never_tell_fails(monkeypatch):
    monkeypatch.setattr(Decision, "held", None)
    claim = FIRST_OF_EACH["Topics"]
    assert list(failures(claim, measured(claim, 50))) == ["the twin is found in 0.0%, not 90%"]


def test_false_passes_and_poor_cover_fail():
    claim = Claim("", "", lambda random, real: Outcome(True), 0.5)
    assert list(failures(claim, Figures(1_000, 0.08, 0.9, 0.5))) == [
        "luck passes in 8.0%",
        "cover is 90.0%",
    ]


@pytest.mark.parametrize("log", [log for log in FIRST_OF_EACH if log not in SLOW[:2]])
def test_the_proofs_judge_as_the_public_functions_do(log, monkeypatch):
    compared = []

    def both(name, quick, table, **settings):
        ours = quick(table, **settings)
        frame = pandas.DataFrame(table)
        if name == "recovery" and "by" in frame:
            frame["by"] = frame["by"].astype(str)
        theirs = getattr(drift_explorer, "versus" if name == "card" else name)(frame, **settings)
        for part in ("verdict", "checks"):
            assert msgspec.to_builtins(getattr(ours, part)) == msgspec.to_builtins(
                getattr(theirs, part)
            )
        compared.append(name)
        return ours

    for name in ("split", "audit", "recovery", "versus", "card"):
        monkeypatch.setattr(instruments, name, partial(both, name, getattr(instruments, name)))
    for real in (False, True):
        FIRST_OF_EACH[log].trial(np.random.default_rng(0), real)
    # These are judged without a table.
    others = (*track.claims(), *controller.claims())
    assert compared or log.startswith(
        ("Checked every round", "Steps, ", *(each.log for each in others))
    )


@pytest.mark.parametrize("case", intervals.RATES)
def test_ordinary_logs(case):
    rate_in, least, most = intervals.RATES[case]
    assert least <= rate_in(2_000 if case.startswith("Cover") else 500) <= most


def test_the_measure_of_cover_can_fail():
    assert intervals.rate_of(partial(intervals.recovery_cover, 5, "bootstrap"), 500) < 0.9
