import numpy as np
import pandas
import pytest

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
