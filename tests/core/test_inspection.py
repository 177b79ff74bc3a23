import numpy as np
import pytest
from scipy import stats

from drift_explorer import InputError, examples, load, run
from drift_explorer.studies.inspection import model, world
from drift_explorer.studies.inspection.settings import InspectionSettings
from drift_explorer_tui.formats import FORMATS, render
from tests import baselines
from tests.core import large_samples


def metrics(rule, rates=(0.1, 0.12), runs=2_000, **settings):
    return run("inspection", rule=rule, rates=rates, runs=runs, **settings).cells[0].metrics


def near(found, figure, rounding=0.0005):
    return abs(found.value - figure) <= 1.4 * (found.high - found.low) + rounding


def test_the_large_sample_values():
    result = run("inspection", runs=12_000)
    for (rule, rates), figures in large_samples.INSPECTION.items():
        found = result.cell(rule=rule, rates=rates).metrics
        for name, (value, spread) in figures.items():
            error = spread * (1 / 12_000 + 1 / large_samples.RUNS) ** 0.5
            assert found[name].value == pytest.approx(value, abs=4 * error + 3e-4), (
                rule,
                rates,
                name,
            )


@pytest.mark.parametrize("rule", baselines.RULES)
def test_the_plain_loop_has_the_same_distribution(rule):
    luck = np.random.default_rng(0)
    plain = [baselines.inspection_year(rule, (0.1, 0.12), luck) for _ in range(120)]
    ours = (
        run("inspection", rule=rule, rates=(0.1, 0.12), samples=True).cells[0].samples["share_mean"]
    )
    assert stats.ks_2samp(np.round(plain, 6), np.round(ours, 6), method="asymp").pvalue > 0.001


@pytest.mark.parametrize(
    ("rule", "settings", "share"),
    [
        ("proportional", {}, 0.334),
        ("proportional", {"days": 3650}, 0.27),
        ("proportional", {"days": 3650, "reports": 5, "runs": 300}, 0.412),
        ("per-visit", {"rates": (0.1, 0.2), "deterrence": 0.5}, 0.370),
        ("per-visit", {"rates": (0.1, 0.2), "deterrence": 0.5, "days": 3650, "runs": 100}, 0.372),
        ("per-visit", {"rates": (0.1, 0.1), "detection": (1, 0.5)}, 0.667),
        ("reweighted", {"days": 3650, "runs": 300}, 0.1 / 0.22),
        ("uniform", {}, 0.5),
    ],
)
def test_the_shares_beyond_the_article(rule, settings, share):
    assert near(metrics(rule, **settings)["share_mean"], share, 0.002)


def test_many_districts():
    found = metrics("per-visit", (0.05, 0.1, 0.1, 0.15, 0.2))
    for number, share in enumerate((0.084, 0.166, 0.167, 0.250, 0.333), 1):
        assert near(found[f"share_{number}"], share, 0.001)


def test_the_limit_under_reports_solves_its_equation():
    x = world.limit(InspectionSettings(rule="proportional", reports=5))
    assert x == pytest.approx(0.1 * (10 * x + 5) / (0.1 * (10 * x + 5) + 0.12 * (10 * (1 - x) + 5)))
    assert x == pytest.approx(0.4105, abs=5e-5)


@pytest.mark.parametrize(("rate", "visits"), [(1e-4, 10), (0.3, 3), (0.02, 10_000)])
def test_finds_are_binomial_at_any_size(rate, visits):
    found = metrics("uniform", (rate, rate), visits=visits, days=200)
    assert near(found["found_total"], rate * visits * 200, 0)
    assert near(found["missed"], 0, 0)


def test_expectation_biases_even_the_per_visit_rule():
    assert (
        metrics("per-visit", expectation=0.8)["share_mean"].high
        < metrics("per-visit")["share_mean"].low - 0.05
    )


def test_forgetting_buys_recovery():
    kept, faded = (
        metrics("explore", (0.1, 0.2), swap_day=250, half_life=each)["recovered"]
        for each in (0, 20)
    )
    assert kept.high < faded.low


@pytest.mark.parametrize("rule", ["thompson", "ucb", "model"])
def test_the_learning_rules_beat_even_visits(rule):
    rates, settings = (0.05, 0.3), {"runs": 200, "days": 100}
    assert (
        metrics(rule, rates, **settings)["missed"].high
        < metrics("uniform", rates, **settings)["missed"].low / 2
    )


@pytest.mark.parametrize(
    "off",
    [
        {"gap": 0.2},
        {"reports": 0},
        {"deterrence": 0},
        {"detection": (1, 1)},
        {"expectation": 0},
        {"swap_day": 0},
        {"half_life": 0},
    ],
)
def test_off_is_the_published_model(off):
    assert metrics("proportional", runs=100, **off) == metrics("proportional", runs=100)


@pytest.mark.parametrize(("rates", "total"), [((0, 0), 0), ((1, 1), 50)])
def test_rates_of_0_and_1_work_under_every_rule(rates, total):
    result = run("inspection", preset="all-rules", rates=rates, days=5, runs=8)
    assert {cell.metrics["found_total"].value for cell in result.cells} == {total}


def test_an_own_rule_equals_its_built_in_twin(write):
    write(
        "def mine(found, made, day, rng):\n    return found / found.sum(axis=1, keepdims=True)",
        "r.py",
    )
    own, built_in = (metrics(rule, runs=300, days=40) for rule in ("r.py:mine", "proportional"))
    assert own["share_mean"].value == pytest.approx(built_in["share_mean"].value)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("return 1 / 0", r"ZeroDivisionError.*line 2"),
        ("return found * float('nan')", "NaN"),
        ("return found[:, 0]", "the shape"),
        ("return found", "sum to 2"),
        ("raise SystemExit", "SystemExit"),
        ("return (", "could not be loaded"),
    ],
)
def test_an_own_rules_fault_names_its_file(write, body, says):
    write(f"def mine(found, made, day, rng):\n    {body}", "r.py")
    with pytest.raises(InputError, match=f"r.py:mine.*{says}"):
        metrics("r.py:mine")


@pytest.mark.parametrize("rule", baselines.RULES)
def test_single_precision_gives_the_runs_of_double(rule, monkeypatch):
    def shares():
        result = run("inspection", rule=rule, rates=(0.1, 0.12), runs=600, samples=True)
        return np.array(result.cells[0].samples["share_mean"])

    single = shares()
    monkeypatch.setattr(model, "MOST_VISITS_IN_SINGLE", 0)
    # A visit that falls within 1e-7 of an edge may go the other way, and its run with it.
    assert np.mean(abs(single - shares()) < 2e-6) > 0.99


def test_a_large_record_still_counts_every_find():
    found = metrics("per-visit", (1, 1), runs=4, visits=999_999, days=41)["found_total"]
    assert (found.low, found.high) == (999_999 * 41, 999_999 * 41)


def test_explores_share_is_exported_as_it_is_meant():
    cell = run("inspection", rule="explore", rates=(0.1, 0.12), runs=50, samples=True).cells[0]
    assert {0.05, 0.95} <= set(cell.samples["share_mean"]) <= {0.05, 0.5, 0.95}


def test_thompson_draws_for_each_visit():
    """Against a plain loop."""
    rates, luck = np.linspace(0.02, 0.3, 12), np.random.default_rng(0)

    def plain_run():
        found, made = np.zeros((2, 12))
        for _ in range(5):
            draws = luck.beta(1 + found, 1 + made - found, (200, 12))
            visits = np.bincount(draws.argmax(axis=1), minlength=12)
            found, made = found + luck.binomial(visits, rates), made + visits
        return found.sum()

    ours = metrics("thompson", rates, runs=600, visits=200, days=5)["found_total"]
    assert ours.value == pytest.approx(np.mean([plain_run() for _ in range(300)]), rel=0.02)
    assert metrics("thompson", days=1, runs=8)["locked"].value == 0


@pytest.mark.parametrize("rates", [(0.1, 0.1), (0.1, 0.12)])
def test_explore_is_never_called_locked_in_and_no_more(rates):
    for rule, measures in (("explore", True), ("greedy", False)):
        result = run("inspection", rule=rule, rates=rates, runs=40)
        assert "locked in" in result.verdict.text
        assert ("still measures every district" in result.verdict.text) == measures
    assert "explore (measures all)" in render(run("inspection", rates=rates, runs=4), "table")


def swapped(day):
    return (0.1, 0.3) if day < 20 else (0.3, 0.1)


@pytest.mark.parametrize("more", [{}, {"deterrence": 0.5, "detection": (1, 0.8)}])
def test_a_function_of_the_day_equals_its_built_in_twin(more, workers):
    settings = {"rule": "explore", "days": 60, "runs": 50, **more}
    own = run("inspection", rates=swapped, workers=workers, **settings).cells[0]
    built_in = run("inspection", rates=(0.1, 0.3), swap_day=20, **settings).cells[0]
    assert own.series == built_in.series
    assert own.metrics.pop("days_misled").value > built_in.metrics.pop("days_misled").value
    assert own.metrics == built_in.metrics


def test_a_function_of_the_day_can_write_an_example_log():
    built_in = examples.log("audit", rates=(0.1, 0.3), swap_day=20, days=30)
    assert examples.log("audit", rates=swapped, days=30) == built_in


def test_the_most_to_find_follows_the_days_best():
    def season(day):
        return 0.2 + 0.1 * np.sin(day / 5 + np.arange(3))

    found = metrics("uniform", season, days=50, runs=4)
    best = 10 * sum(season(day).max() for day in range(1, 51))
    assert found["found_total"].value + found["missed"].value == pytest.approx(best)


def test_a_saved_result_keeps_a_functions_rates_and_never_calls_it(write):
    write("def rates(day):\n    return [0.1, 0.2, day / 100]", "world.py")
    result = run("inspection", rates="world.py:rates; 0.1,0.2", days=[9, 30], runs=4)
    write("raise SystemExit", "world.py")
    saved = load(write(result.to_json(), "saved.json"))
    assert "--rates world.py:rates --rates 0.1,0.2" in saved.command
    assert all("world.py:rates" in render(saved, name).replace("\\", "") for name in FORMATS)
    assert "on day 30: district 3 has the most violations" in render(saved, "table")


@pytest.mark.parametrize(
    ("rates", "settings", "says"),
    [
        (lambda day: [0.1, 1 / (day - 3)], {}, "<lambda> on day 1 returned -0.5"),
        (lambda day: [0.1, 0 / (day - 3)], {}, "<lambda> failed on day 3: ZeroDivisionError"),
        (lambda day: [0.1] * (day + 1), {}, "on day 2 returned 3 rates, and on day 1 2"),
        (lambda day: 0.1, {}, r"returned the shape \(\)"),
        (swapped, {"swap_day": 3}, "swap_day is for fixed rates"),
        (swapped, {"detection": (1, 1, 1)}, "detection has 3 values and rates has 2"),
    ],
)
def test_a_fault_of_the_rates_names_the_function(rates, settings, says):
    with pytest.raises(InputError, match=says):
        metrics("greedy", rates, **settings)
