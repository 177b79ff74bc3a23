import random

import numpy as np
import pytest
from scipy import stats

from drift_explorer import catalog, run
from drift_explorer.published import sampling_tolerance
from drift_explorer.result import Estimate
from tests import baselines
from tests.core import large_samples

RUNS = 6_000


def cell(runs=RUNS, direction="random", **settings):
    return run("drift", runs=runs, direction=direction, **settings).cells[0]


def near(found, figure, rounding=0.005):
    """Within four standard errors, where the figure's own are about as large."""
    return abs(found.value - figure) <= 1.3 * (found.high - found.low) + rounding


def test_the_published_table():
    result = run("drift", published=True)
    errors = [
        abs(each.metrics[name].value - figure)
        for each in result.cells
        for name, figure in each.published.items()
    ]
    assert len(errors) == 77
    assert max(errors) <= 0.0006
    assert [contrast.value for contrast in result.contrasts] == pytest.approx([0.46, 0.71])
    assert [check.held for check in result.checks] == [True] * 5


def test_the_large_sample_values():
    result = run("drift", runs=RUNS)
    for (direction, delta), figures in large_samples.DRIFT.items():
        found = result.cell(direction=direction, delta=delta).metrics
        for name, (value, spread) in figures.items():
            error = spread * (1 / RUNS + 1 / large_samples.RUNS) ** 0.5
            assert found[name].value == pytest.approx(value, abs=4 * error + 3e-4), (
                direction,
                delta,
                name,
            )


@pytest.mark.parametrize(
    ("direction", "delta"), [("adverse", 0.04), ("random", 0.16), ("favorable", 0.48)]
)
def test_the_plain_loop_has_the_same_distributions(direction, delta):
    luck = random.Random(0)
    plain = np.array([baselines.drift_seed(direction, delta, luck) for _ in range(150)]).T
    ours = cell(2_000, direction, delta=delta, samples=True).samples
    for values, name in zip(
        plain, ("frozen_peak", "environment_total", "learning_total", "carry_over"), strict=True
    ):
        assert (
            stats.ks_2samp(values.round(6), np.round(ours[name], 6), method="asymp").pvalue > 0.001
        ), name


def test_noise_brings_the_winners_curse_and_fresh_readings_end_it():
    result = run("drift", runs=RUNS, delta=0, noise=0.05, readings="selected,fresh")
    cursed, fresh = (result.cell(readings=each).metrics for each in ("selected", "fresh"))
    assert near(cursed["environment_total"], -0.51)
    assert near(cursed["learning_total"], 0.53)
    assert near(cursed["true_learning_total"], 0.015, 0.0005)
    assert cursed["true_environment_total"].value == 0
    assert near(fresh["environment_total"], 0, 0)
    assert near(fresh["learning_bias"], 0, 0)
    assert result.verdict.code == "winners_curse"


def test_a_minimum_effect_removes_most_false_falls():
    assert near(
        cell(direction="adverse", delta=0.48, min_effect=0.01).metrics["false_fall"], 0.361, 0.0005
    )


def test_a_refreshed_parent_makes_memory_useful():
    assert near(cell(delta=0.48).metrics["carry_over"], -0.077, 0.0005)
    assert near(cell(delta=0.48, refresh_parent=True).metrics["carry_over"], 0.029, 0.0005)


def test_a_margin_means_fewer_lucky_swaps():
    open_gate, gated = (
        cell(1_000, delta=0, noise=0.05, margin=each).metrics["learning_bias"] for each in (0, 0.15)
    )
    assert gated.high < open_gate.low


def test_a_ruler_shift_lands_in_the_environment_unless_it_is_bridged():
    plain, shifted = (cell(200, delta=0.16, ruler_shift=each).metrics for each in (0, 0.2))
    assert shifted["environment_total"].value - plain["environment_total"].value == pytest.approx(
        0.2
    )
    assert shifted["learning_total"].value == pytest.approx(plain["learning_total"].value)
    bridged = cell(200, delta=0, ruler_shift=0.2, bridge=True).metrics
    assert (bridged["ruler_total"].value, bridged["environment_total"].value) == pytest.approx(
        (0.2, 0)
    )


@pytest.mark.parametrize(
    ("name", "on", "off"),
    [
        ("noise", 0.1, 0),
        ("readings", "fresh", "selected"),
        ("min_effect", 0.1, 0),
        ("refresh_parent", True, False),
        ("margin", 0.1, 0),
        ("ruler_shift", 0.1, 0),
        ("bridge", True, False),
    ],
)
def test_off_is_the_published_model_and_on_is_not(name, on, off):
    result = run("drift", runs=200, direction="random", delta=0.16, **{name: [on, off]})
    published = cell(200, delta=0.16)
    assert (
        result.cell(**{name: off}).metrics == published.metrics != result.cell(**{name: on}).metrics
    )
    assert result.cell(**{name: off}).published
    assert not result.cell(**{name: on}).published


@pytest.mark.parametrize(
    "settings", [{}, {"readings": "fresh"}, {"readings": "fresh", "bridge": True}]
)
def test_the_deployed_arm_spends_what_the_bill_says(settings, monkeypatch):
    from drift_explorer.studies.drift import evaluator, model

    (chosen,) = (
        catalog.subject("drift")
        .request({"direction": "random", "delta": 0.1, "noise": 0.1, **settings})
        .cells
    )
    made = []
    start = evaluator.Evaluator.__init__
    monkeypatch.setattr(
        evaluator.Evaluator, "__init__", lambda self, *rest: made.append(self) or start(self, *rest)
    )
    model._opening.cache_clear()
    model.simulate(chosen, 0)
    # Round 1 has one evaluator. Each later round has the deployed arm's, and then the others'.
    deployed = [made[0], *made[1::2]]
    assert [each._spent for each in deployed] == [
        sum(chosen.bill(round_)) for round_ in range(1, 7)
    ]
    assert {sum(chosen.bill(round_)) for round_ in range(2, 7)} == {48}


def test_a_required_check_can_fail():
    result = run("drift", runs=300, delta=0.48, width=0.01)
    assert not all(check.held for check in result.checks if check.required)


def test_reproduce_judges_both_studies():
    for study in ("drift", "inspection"):
        result = catalog.compute_result("reproduce", {"study": study})
        assert (result.verdict.code, result.checks[0].held) == ("reproduced", True)


def test_sampling_error_forgives_the_articles_56_percent_but_not_60():
    tolerance = sampling_tolerance(0.56, Estimate(0.5, 0.4931, 0.5069), figures=31, runs_ratio=40)
    assert 0.06 < tolerance < 0.1


@pytest.mark.parametrize("settings", [{"noise": 0.05, "readings": "fresh"}, {"ruler_shift": 0.1}])
def test_a_still_world_is_not_said_to_move(settings):
    verdict = run("drift", delta=0, runs=200, **settings).verdict
    assert verdict.code.startswith("false")
    assert "world moved" not in verdict.text
