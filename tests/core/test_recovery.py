import math

import numpy as np
import pandas
import pytest
from scipy import stats

from drift_explorer import InputError, recovery
from drift_explorer.result import Estimate


@pytest.fixture
def log():
    random = np.random.default_rng(0)
    oracle, gap = random.gamma(2, size=(2, 400))
    kept = np.where(np.arange(400) < 200, 0.9, -0.5) + random.normal(0, 0.05, 400).clip(max=0.1)
    columns = {"oracle": oracle, "baseline": oracle + gap, "policy": oracle + gap * (1 - kept)}
    return pandas.DataFrame(
        columns | {"group": np.arange(400) % 25, "by": np.repeat(["offline", "online"], 200)}
    )


def test_it_is_a_ratio_of_sums_and_never_clipped(log):
    result = recovery(log)
    for by, rows in log.groupby("by"):
        found = result.cell(by=by).metrics
        assert found["recovery"].value == pytest.approx(
            (rows.baseline - rows.policy).sum() / (rows.baseline - rows.oracle).sum()
        )
        assert found["worst_5"].value == pytest.approx(rows.policy.nlargest(10).mean())
        assert found["groups"].value == 25
    assert result.verdict.code == "harmful"


def test_rewards_mirror_costs(log):
    rewards = log.assign(**{name: -log[name] for name in ("oracle", "baseline", "policy")})
    assert (
        recovery(rewards, higher_is_better=True).cells[0].metrics["recovery"]
        == recovery(log).cells[0].metrics["recovery"]
    )
    forgotten = recovery(rewards)
    assert forgotten.cells[0].metrics["recovery"] == Estimate()
    assert "--higher-is-better" in forgotten.verdict.next


@pytest.mark.parametrize(("line", "held"), [(0.8, True), ("estimate", None), (0.95, False)])
def test_promotion_needs_the_whole_interval(log, line, held):
    if line == "estimate":
        line = recovery(log).cell(by="offline").metrics["recovery"].value
    (check,) = recovery(log, where="by=offline", promote_at=line).checks
    assert (check.required, check.held) == (True, held)


def test_an_unbounded_interval_is_null(write):
    result = recovery(write("group,baseline,policy,oracle\na,100,50,0\nb,1,1,0\nc,1,0,0\n"))
    assert result.cells[0].metrics["recovery"] == Estimate(0.5)
    assert result.cells[0].notes["most_influential"] in "bc"
    assert {"undetermined", "few_groups"} == {warning.code for warning in result.warnings}


def test_the_bootstrap_is_seeded(log):
    first, again, other = (
        recovery(log, interval="bootstrap", seed=seed).cells for seed in (0, 0, 1)
    )
    assert first == again != other


def test_actions_give_the_oracle_and_the_best_fixed_action(write):
    log = write("fast,slow,pick\n1,3,FAST\n5,2,slow\n2,4,slow\n1,9,fast\n")
    (cell,) = recovery(log, actions="fast,slow", chosen="pick").cells
    assert cell.notes["fixed_action"] == "fast"
    assert [
        cell.metrics[name].value for name in ("recovery", "agreement", "regret")
    ] == pytest.approx([1 / 3, 0.75, 0.5])
    with pytest.raises(InputError, match="row 2: 'other' in 'pick' is none of the actions"):
        recovery(write("fast,slow,pick\n1,3,other\n"), actions=["fast", "slow"], chosen="pick")


def segments(*gains):
    """Each segment has 30 rows, whose mean gain has a standard error of 1."""
    noise = stats.zscore(np.arange(30), ddof=1) * 30**0.5
    parts = [
        pandas.DataFrame({"by": by, "baseline": 100, "policy": 100 - gain - noise, "oracle": 50})
        for by, gain in enumerate(gains)
    ]
    return pandas.concat(parts)


def test_harm_allows_for_picking_the_worst_segment():
    assert recovery(segments(-2.5)).verdict.code == "harmful"
    among_ten = recovery(segments(-2.5, *[5] * 9), promote_at=0)
    assert (among_ten.verdict.code, among_ten.checks[0].held) == ("cannot_tell", None)
    reach = stats.t.ppf(1 - 0.025 / 10, 29)
    assert among_ten.cells[0].metrics["recovery_joint"].high == pytest.approx((reach - 2.5) / 50)
    clear = recovery(segments(-3.5, *[5] * 9), promote_at=0)
    assert (clear.verdict.code, clear.checks[0].held) == ("harmful", False)
    assert recovery(segments(*[2.5] * 10)).verdict.code == "useful"


def test_all_help_only_if_each_does():
    log = segments(3, 4)
    log.loc[log.by == 1, "policy"] = 96 + 5 * (log.policy[log.by == 1] - 96)
    result = recovery(log)
    assert result.verdict.code == "cannot_tell"
    assert f"About {math.ceil(30 * 7.84 * 25 / 16)} rows" in result.verdict.next


def test_a_loss_where_the_oracle_gains_nothing_is_not_passed_over():
    log = segments(5, -5)
    log.loc[log.by == 1, "oracle"] = 100
    result = recovery(log)
    assert (result.verdict.code, result.checks[0].held) == ("harmful", False)
    assert recovery(log, promote_at=0.05).checks[0].held is False
    log.loc[log.by == 1, "policy"] = 100
    idle = recovery(log)
    assert (idle.verdict.code, idle.checks[0].held) == ("undetermined", None)
    assert "--where" in idle.verdict.next


def test_what_a_small_log_can_hide():
    result = recovery(segments(5))
    found = result.cells[0].metrics
    assert (found["hidden_rate"].value, found["break_even"].value) == pytest.approx((0.1, 50))
    assert "hits 10% of them; at a cost of 50.0 it would erase" in result.verdict.text
    assert recovery(segments(-5)).cells[0].metrics["break_even"].value is None


def test_a_coin_is_no_router():
    weak, tossed = np.arange(60) < 20, np.where(np.arange(60) % 5 < 3, "strong", "weak")
    log = pandas.DataFrame({"weak": weak, "strong": 1, "chosen": tossed})
    settings = {"actions": "weak,strong", "baseline": "weak", "higher_is_better": True}
    result = recovery(log, **settings)
    found = result.cells[0].metrics
    assert (found["recovery"].value, found["gain_over_mix"].value) == pytest.approx((0.6, 0))
    assert result.verdict.code == "mix_only"
    assert recovery(log, promote_at=0.3, **settings).checks[0].held is None
    skilled = recovery(log.assign(chosen=np.where(weak, "weak", "strong")), **settings)
    assert skilled.cells[0].metrics["gain_over_mix"].value == pytest.approx(2 / 9)
    assert skilled.verdict.code == "useful"
    with pytest.raises(InputError, match="the baseline is one of them: weak, strong"):
        recovery(log, actions="weak,strong", baseline="chosen")


def test_the_gain_over_a_mix_has_the_jackknifes_error():
    random = np.random.default_rng(0)
    log = pandas.DataFrame({"a": random.normal(size=300), "b": random.normal(3, 1, 300)})
    log["chosen"] = np.where(random.random(300) < 0.6, "a", "b")

    def gain(rows):
        first = rows.chosen == "a"
        mix = first.mean() * rows.a + (1 - first.mean()) * rows.b
        return (mix - rows.a.where(first, rows.b)).mean()

    error = np.std([gain(log.drop(row)) for row in log.index]) * 299**0.5
    found = recovery(log, actions="a,b").cells[0].metrics["gain_over_mix"]
    assert found.value == pytest.approx(gain(log))
    assert found.high - found.value == pytest.approx(stats.t.ppf(0.975, 299) * error, rel=0.02)


def test_with_no_oracle_the_best_of_the_columns_stands_in(write):
    log = write("small,large\nFalse,True\nTrue,False\nFalse,True\nTrue,True\n")
    result = recovery(log, baseline="small", policy="large", higher_is_better=True)
    assert result.cells[0].metrics["recovery"].value == 0.5
    assert "oracle_derived" in {warning.code for warning in result.warnings}
    with pytest.raises(InputError, match="no column 'best'"):
        recovery(log, baseline="small", policy="large", oracle="best")


def test_an_oracle_picked_on_noisy_costs_makes_recovery_read_low():
    """The manual's example. The policy picks the better of two actions 95% of the time."""
    random = np.random.default_rng(0)
    truth = random.permuted(np.tile([0.0, 1.0], (20_000, 1)), axis=1)
    picks = np.where(random.random(20_000) < 0.95, truth.argmin(axis=1), truth.argmax(axis=1))
    for noise, expected in ((0, 0.9), (1, 0.64)):
        log = pandas.DataFrame(random.normal(truth, noise), columns=["a", "b"])
        result = recovery(log.assign(chosen=np.array(["a", "b"])[picks]), actions="a,b")
        assert result.cells[0].metrics["recovery"].value == pytest.approx(expected, abs=0.015)
