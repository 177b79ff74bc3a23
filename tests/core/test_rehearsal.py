"""`inspection --from LOG`."""

import io
import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from drift_explorer import InputError, audit, load, run, stream
from drift_explorer.compare.differences import compare_results
from drift_explorer.questions.audit.handover import rehearsal_settings
from drift_explorer_tui.cli import commands
from drift_explorer_tui.formats import FORMATS, render
from tests.core.test_audit import totals
from tests.core.test_audit_evidence import column, even
from tests.core.test_audit_plan import BANDIT, CASE_MIX, SPECIALISTS

GAIN_AND_RANGE = ("gain_over_current", "gain_q025", "gain_q975")
LOCKED = totals(even("a", visits=50, found=10) + even("bcd", [0], 4, 1))


def rehearsed(log, **settings):
    return run("inspection", from_log=log, **{"runs": 400, "days": 6} | settings)


def figure(result, rule, name="gain_over_current"):
    return result.cell(rule=rule).metrics[name].value


@pytest.fixture
def file():
    LOCKED.rename(columns={"unit": "site", "visits": "calls"}).to_csv("log.csv", index=False)
    return "log.csv"


def test_the_gains_where_the_rates_are_known():
    result = rehearsed(BANDIT, rule="uniform")
    assert [cell.key["rule"] for cell in result.cells] == ["current", "find", "learn", "uniform"]
    for rule, best in (("current", 0.8), ("find", 0.92), ("learn", 0.47), ("uniform", 0.2)):
        finds = best * 0.08 + (1 - best) * 0.02
        assert figure(result, rule) == pytest.approx(finds / 0.068 - 1, abs=0.01)
        assert figure(result, rule, "found_total") == pytest.approx(60_000 * finds, rel=0.015)
    assert figure(result, "current", "gain_q025") == figure(result, "current", "gain_q975") == 0
    assert result.verdict.code == "finds_more"
    gain, low, high = (f"{figure(result, 'find', name):.0%}" for name in GAIN_AND_RANGE)
    assert f"find makes {gain} more finds in the next 6 periods" in result.verdict.text
    assert f"from {low} more to {high} more" in result.verdict.text
    assert result.verdict.text.endswith("The rates are taken to stay as they are.")


@pytest.mark.parametrize("interval", ["analytic", "bootstrap"])
def test_the_range_is_that_of_the_runs(interval):
    result = rehearsed(LOCKED, samples=True, interval=interval)
    today, found = (np.array(cell.samples["found_total"]) for cell in result.cells[:2])
    for name, level in (("gain_q025", 0.025), ("gain_q975", 0.975)):
        ours = result.cell(rule="find").metrics[name]
        theirs = np.quantile(found / today - 1, level, method="inverted_cdf")
        assert ours.value == pytest.approx(theirs, abs=0.002)
        assert ours.low - 0.002 <= theirs <= ours.high + 0.002
    assert figure(result, "find") == pytest.approx(found.sum() / today.sum() - 1, abs=0.01)


def test_each_run_has_its_own_rates():
    """With the same rates in each, a hundred times the visits would leave next to no range."""
    result = rehearsed(LOCKED, next_visits=5_000)
    assert figure(result, "find", "gain_q975") - figure(result, "find", "gain_q025") > 0.5


@pytest.mark.parametrize("goal", ["find", "learn"])
def test_the_first_period_is_audits_plan(goal):
    result, planned = rehearsed(LOCKED, days=1), audit(LOCKED, goal=goal)
    shares = {unit: figure(result, goal, f"share_of_{unit}") for unit in "abcd"}
    assert shares == pytest.approx(column(planned, "next_chance"), abs=0.003)
    assert result.summary["yield_now"] == planned.summary["yield_now"]


def test_the_world_has_the_adjusted_rates():
    result = rehearsed(CASE_MIX)
    assert result.summary["rate_of_large"].low > result.summary["rate_of_small"].high
    assert figure(result, "find", "share_of_large") == pytest.approx(0.95, abs=0.001)


def test_a_router_loses_by_a_plan_for_all_cases_and_gains_by_one_for_each_kind():
    assert figure(rehearsed(SPECIALISTS), "find") == pytest.approx(0.5 / 0.74 - 1, abs=0.015)
    result = rehearsed(SPECIALISTS, by="kind")
    assert figure(result, "find") == pytest.approx(0.77 / 0.74 - 1, abs=0.005)
    assert figure(result, "find", "share_of_y / b") == pytest.approx(0.95, abs=0.001)


@pytest.mark.parametrize("scale", [0.01, 1_000.5])
def test_the_unit_of_a_reward_changes_no_gain(scale):
    log = totals(even("a", range(40), 1) + even("b", range(0, 40, 4), 1)).drop(columns="visits")
    log["found"] = np.random.default_rng(0).gamma(8, np.where(log.unit == "a", 1, 2))
    plain, scaled = (
        rehearsed(log.assign(found=log.found * by), next_visits=20) for by in (1, scale)
    )
    assert figure(scaled, "find") == pytest.approx(figure(plain, "find"), abs=0.02)
    assert figure(plain, "find") > 0.3


def test_an_own_rule_starts_from_the_logs_record_and_its_keyword_is_swept():
    def fixed(found, made, day, rng, share):
        if day == 1:
            assert (found[0].tolist(), made[0].tolist()) == ([121, 2, 2, 2], [601, 5, 5, 5])
        return np.broadcast_to([share, 1 - share, 0, 0], found.shape)

    result = rehearsed(LOCKED, rule=fixed, with_={"share": [0.2, 1]}, runs=8)
    shares = [cell.metrics["share_of_a"].value for cell in result.cells[3:]]
    assert shares == pytest.approx([0.2, 1], abs=0.01)
    assert all("fixed" in render(result, name) for name in FORMATS)


def test_a_rule_that_stops_measuring_is_not_advised():
    result = rehearsed(BANDIT, rule="greedy")
    assert (result.verdict.cell, figure(result, "find", "unvisited")) == ({"rule": "greedy"}, 0)
    assert "leaves 80% of the units unvisited" in result.verdict.next


def test_rates_that_are_in_doubt_give_no_sure_gain():
    """Every choice was certain, so each unit may have had its own kind of case."""
    result = rehearsed(BANDIT.assign(propensity=1))
    assert (figure(result, "find", "gain_q025") > 0, result.verdict.code) == (True, "cannot_tell")
    assert result.verdict.text.endswith("in doubt (no_overlap).")


def test_workers_give_the_same_result(file, workers):
    settings = {"unit": "site", "visits": "calls", "runs": 1_200, "days": 3}
    results = list(stream("inspection", from_log=Path(file).resolve(), workers=workers, **settings))
    assert results[-1].cells == run("inspection", from_log=LOCKED, runs=1_200, days=3).cells


def test_a_saved_rehearsal_needs_no_log_and_its_command_repeats_it(file, write):
    result = rehearsed(
        [file, write("period,site,calls,found\n3,e,9,1\n", "more.csv")], unit="site", visits="calls"
    )
    assert (
        commands.run([*shlex.split(result.command)[1:], "--workers", "1", "--output", "r.json"])
        == 0
    )
    Path(file).unlink()
    saved = load("r.json")
    assert saved == result
    assert all("learn" in render(saved, name) for name in FORMATS)
    assert "share_of_e" in render(saved, "csv")
    assert compare_results(saved, result, "").cell(rule="find", measure="gain_over_current")


def test_a_piped_log(monkeypatch, capsys):
    piped = io.TextIOWrapper(io.BytesIO(LOCKED.to_csv(index=False).encode()))
    monkeypatch.setattr(sys, "stdin", piped)
    assert commands.run(shlex.split("inspection --from - --runs 4 --workers 2 --export json")) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["settings"]["days"], result["verdict"]["code"]) == (26, "cannot_tell")


def test_an_audit_hands_over_how_to_read_its_log(file):
    settings, _ = rehearsal_settings(audit(file, unit="site", visits="calls", floor=0.3, seed=4))
    assert settings == {"from_log": file, "unit": "site", "visits": "calls", "floor": 0.3}


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"from_log": LOCKED, "rates": (0.1, 0.2)}, "With --from, --rates has no use"),
        ({"every": "week"}, "--every is for a log. Name one with --from"),
        ({"from_log": LOCKED, "visits": 200}, "For a number, give --next-visits"),
        ({"from_log": LOCKED, "epsilon": 0.3}, "--epsilon is for explore"),
        ({"from_log": LOCKED, "rule": "model"}, "rule cannot be 'model'"),
        ({"from_log": LOCKED, "rule": lambda *_: 1 / 0}, "<lambda> failed on day 1: ZeroDivision"),
        ({"from_log": None}, "Name a log"),
        ({"from_log": "nowhere.csv"}, "nowhere.csv"),
        ({"from_log": totals(even("a"))}, "two open units or more"),
        ({"from_log": totals(even("ab", found=0))}, "No visit found anything"),
        ({"from_log": totals(even(range(10_001), [0]))}, "10,001 open units"),
    ],
)
def test_what_cannot_be_rehearsed_names_the_remedy(settings, says):
    with pytest.raises(InputError, match=says):
        run("inspection", **settings)
