"""`recovery` passes only on evidence: logs that must not pass, each beside one that must."""

import numpy as np
import pandas
import pytest
from scipy import stats

from drift_explorer import InputError, recovery, versus
from drift_explorer.result import Caution
from drift_explorer.sources.columns import furniture
from drift_explorer_tui.cli import commands

LONG = {"item": "task", "action": "model", "score": "reward", "higher_is_better": True}


def costs(share, rows=60, seed=0):
    """The policy gets this share of the oracle's gain, give or take 3%."""
    random = np.random.default_rng(seed)
    baseline, gap = random.uniform(9, 12, rows), random.uniform(4, 6, rows)
    policy = baseline - gap * (share + random.uniform(-0.03, 0.03, rows))
    return pandas.DataFrame({"baseline": baseline, "policy": policy, "oracle": baseline - gap})


def wins(won, missed=0, rows=200):
    row = np.arange(rows)
    at_stake = row < won + missed
    table = {"baseline": 1 * at_stake, "policy": 1 * (at_stake & (row >= won)), "oracle": 0}
    return pandas.DataFrame(table)


def routed(skill, tasks=60):
    """A row for each task and model. The router picks the best model this often, else the worst."""
    random = np.random.default_rng(0)
    rewards = random.uniform(0.2, 0.7, (tasks, 3)) + np.array([0.2, 0.1, 0])
    picks = np.where(random.random(tasks) < skill, rewards.argmax(axis=1), rewards.argmin(axis=1))
    return pandas.DataFrame(
        {
            "task": np.repeat([f"t{task}" for task in range(tasks)], 3),
            "model": np.tile(["big", "mid", "small"], tasks),
            "reward": rewards.ravel(),
            "chosen": 1 * (np.arange(3) == picks[:, None]).ravel(),
        }
    )


def held(log, **settings):
    (check,) = recovery(log, **settings).checks
    assert check.required
    return check.held


def doubts(log, **settings):
    """The codes of the doubts that keep the check from an answer."""
    result = recovery(log, **settings)
    assert result.checks[0].held is None
    found = [warning for warning in result.warnings if warning.doubts]
    assert result.verdict.next == found[0].remedy
    return {warning.code for warning in found}


@pytest.mark.parametrize(("share", "code"), [(0.5, 0), (-1, 1), (0, 3)])
def test_the_check_asks_whether_it_helps(share, code):
    log = costs(share)
    log.policy += (log.baseline - log.policy).mean() - 5 * share
    log.to_csv("log.csv", index=False)
    assert commands.run(["recovery", "log.csv", "--check", "--export", "json"]) == code


def test_every_policy_must_help():
    log = costs(0.9).assign(other=costs(-0.2).policy)
    assert held(log) is True
    assert held(log, policy=["policy", "other"]) is False


def test_the_report_names_the_baseline_and_the_direction():
    (check,) = recovery(costs(0.9).rename(columns={"baseline": "old"}), baseline="old").checks
    assert (check.name, "the column 'old', and lower is better" in check.detail) == ("helps", True)
    (check,) = recovery(routed(1), **LONG, promote_at=0.5).checks
    assert check.name == "promotion"
    assert "always 'big', and higher is better" in check.detail


def test_next_serves_the_check():
    log = costs(0.5).assign(group=np.arange(60) // 2)
    log.policy += np.repeat([-15, 15], 30)
    assert "groups would settle it" in recovery(log).verdict.next
    named = log.rename(columns={"group": "family_id"})
    assert "families would settle it" in recovery(named, group="family_id").verdict.next
    failed = recovery(log, promote_at=2)
    assert (failed.verdict.code, failed.checks[0].held) == ("cannot_tell", False)
    assert "falls short of 200%" in failed.verdict.text
    assert "groups" not in failed.verdict.next
    assert "rows would settle it" in recovery(costs(0.8), promote_at=0.8).verdict.next


def test_the_headline_names_a_few_runaways():
    log = costs(0.9, 200).assign(episode=np.arange(200))
    assert "times the baseline" not in recovery(log).verdict.text
    log.loc[:4, "policy"] = log.baseline[:5] * [15, 20, 160, 496, 5]
    log.loc[5, ["baseline", "policy", "oracle"]] = 0.001, 0.1, 0.001
    for settings in ({}, {"group": "episode"}):
        result = recovery(log, **settings)
        assert result.checks[0].held is None
        assert "4 of 200 episodes cost 15 to 496 times the baseline" in result.verdict.text
        assert result.verdict.next.startswith("Find out why")


@pytest.mark.parametrize(("won", "missed"), [(5, 0), (30, 0), (27, 3), (0, 8)])
def test_a_few_wins_have_about_wilsons_interval(won, missed):
    found = recovery(wins(won, missed)).cells[0].metrics["recovery"]
    wilson = stats.binomtest(won, won + missed).proportion_ci(method="wilson")
    # A little wider, since the number of rows at stake is itself uncertain.
    assert wilson.low - 0.01 <= found.low <= wilson.low + 1e-9
    assert wilson.high - 1e-9 <= found.high


def test_a_few_wins_promote_nothing():
    assert held(wins(5), promote_at=0.8) is None
    assert held(wins(10), promote_at=0.8) is None
    assert held(wins(10, rows=10), promote_at=0.8) is None
    assert held(wins(30), promote_at=0.8) is True
    nearly = wins(10).assign(policy=lambda log: log.baseline * np.linspace(0.01, 0.5, 200))
    assert held(nearly, promote_at=0.8) is None
    alike = wins(10, rows=10).assign(policy=0.1)
    assert held(alike, promote_at=0.8) is None


def test_a_few_misses_among_slices_fail_nothing():
    log = pandas.concat([wins(0, 12).assign(by="a"), wins(40).assign(by="b")])
    assert held(log, where="by=a", promote_at=0.25) is False
    assert held(log, promote_at=0.25) is None


def test_five_wins_may_be_luck():
    assert doubts(wins(5)) == doubts(wins(5), promote_at=0.3) == {"few_wins"}
    assert doubts(wins(3, rows=3)) == {"few_wins"}
    assert held(wins(6)) is held(costs(0.9, rows=5)) is True


def test_promotion_needs_a_clear_gain_too():
    """One large group makes the mean of the rows less sure than the ratio of the groups' sums."""
    log = pandas.DataFrame({"group": [0] * 500 + list(range(1, 21)), "baseline": 10.0})
    log["policy"] = 10 - np.where(log.group == 0, 0.002, 1 + log.group / 100)
    log["oracle"] = 10 - np.where(log.group == 0, 0.003, 1.5)
    assert recovery(log).cells[0].metrics["recovery"].low > 0.5
    assert held(log) is held(log, promote_at=0.5) is None
    assert "as the gain in the mean row is" in recovery(log).verdict.text


def test_a_clear_gain_passes_a_line_below_0_against_any_oracle():
    log = costs(0.9)
    log.loc[0, "oracle"] = -5_000
    assert recovery(log).cells[0].metrics["recovery"].low is None
    assert held(log) is held(log, promote_at=0) is held(log, promote_at=-0.1) is True
    assert held(log, promote_at=0.1) is None
    assert held(log.drop(columns="oracle"), promote_at=-0.1) is True


def test_with_no_oracle_only_the_gain_is_judged():
    log = costs(0.05).rename(columns={"oracle": "optimal"})
    assert doubts(log, promote_at=0.8) == {"oracle_unknown"}
    assert "--oracle optimal" in recovery(log, promote_at=0.8).verdict.next
    assert held(log, promote_at=0.8, oracle="optimal") is False
    assert held(log, promote_at=0.8, trust="oracle_unknown") is True
    assert held(log) is held(log, promote_at=0) is True
    assert "100%" not in recovery(log).verdict.text
    assert held(costs(-1).drop(columns="oracle"), promote_at=0.8) is False


def test_with_no_oracle_a_line_below_0_cannot_fail():
    log = costs(0).drop(columns="oracle")
    log.policy += np.tile([-1, 3], 30)
    assert doubts(log, promote_at=-0.2) == {"oracle_unknown"}
    assert held(log, promote_at=-0.2, trust="oracle_unknown") is False


def test_an_oracle_that_is_far_from_the_best_promotes_nothing():
    beaten = costs(1.5)
    assert doubts(beaten, promote_at=0.8) == {"oracle_beaten"}
    assert held(beaten) is held(beaten, promote_at=0.8, trust="oracle_beaten") is True
    assert held(costs(0.99), promote_at=0.8) is True
    erratic = costs(0.6, 400)
    erratic.loc[::5, "oracle"] = erratic.baseline + 3
    erratic.loc[::5, "policy"] = erratic.baseline
    assert doubts(erratic, promote_at=0.62) == {"oracle_beaten"}


def test_names_of_rewards_raise_a_doubt():
    log = costs(1)[["baseline", "policy"]].add_suffix("_reward")
    named = {"baseline": "baseline_reward", "policy": "policy_reward"}
    assert doubts(log, **named) == doubts(-log, **named) == {"direction_unknown"}
    assert "direction_unknown" in doubts(log, **named, promote_at=0.8)
    assert held(log, **named, higher_is_better=True) is False
    assert held(log, **named, lower_is_better=True) is True
    assert held(log.assign(oracle=costs(1.1).policy), **named) is True
    assert "direction_unknown" in doubts(routed(1), **LONG | {"higher_is_better": False})
    with pytest.raises(InputError, match="not both"):
        recovery(log, **named, higher_is_better=True, lower_is_better=True)


def test_an_oracle_that_loses_shows_the_wrong_direction():
    for share in (-1, 0.9):
        assert doubts(-costs(share)) == {"direction_unknown"}
        assert doubts(costs(share), higher_is_better=True) == {"direction_unknown"}
    assert recovery(-costs(-1)).verdict.code == "undetermined"


@pytest.mark.parametrize("code", [-1, 0])
def test_a_crash_logged_as_a_low_cost_wins_nothing(code):
    log = costs(-0.2) + 20
    log.loc[::3, "policy"] = code
    assert doubts(log) == {"odd_scores"}
    assert "odd_scores" in doubts(log, promote_at=0.8)
    assert held(log, trust="odd_scores") is True


def test_a_crash_of_the_baseline_fails_nothing():
    log = costs(0.2)
    log.loc[::3, "baseline"] = -1
    assert doubts(log.drop(columns="oracle")) == {"odd_scores"}
    log = costs(0.2)
    log.loc[::3, "policy"] = 999
    assert held(log) is False


def test_a_row_that_says_it_failed_is_a_doubt():
    log = costs(0.9).assign(status="ok")
    assert held(log) is True
    log.loc[3, "status"] = "Crashed"
    assert doubts(log) == {"odd_scores"}
    assert held(log, trust="odd_scores") is True


def test_a_slice_with_no_oracle_still_shows_its_harm():
    def log(share):
        online = costs(share, seed=1).assign(by="online", oracle=np.nan)
        return pandas.concat([costs(0.9).assign(by="offline"), online])

    assert held(log(-1)) is held(log(-1), promote_at=0.8) is False
    assert held(log(0.1)) is True
    assert doubts(log(0.1), promote_at=0.8) == {"oracle_unknown"}
    assert held(log(0.1), promote_at=0.8, trust="oracle_unknown") is None


def test_recovery_is_of_the_rows_that_have_an_oracle():
    log = costs(0.9).assign(group=np.arange(60) // 2)
    holed = log.assign(oracle=log.oracle.where(log.index >= 10))
    found = recovery(holed).cells[0].metrics
    assert found["recovery"] == recovery(log[10:]).cells[0].metrics["recovery"]
    assert found["gain"] == recovery(log).cells[0].metrics["gain"]
    assert doubts(holed, promote_at=0.8) == {"oracle_unknown"}


def test_rows_left_out_are_a_doubt_until_they_are_trusted():
    log = costs(0.9).assign(by=np.repeat(["offline", "online"], 30))
    log.loc[30:, "policy"] = np.nan
    assert doubts(log) == {"rows_left_out"}
    assert (
        "30 rows left out as incomplete, among them all of 'online'" in recovery(log).verdict.text
    )
    assert held(log, trust="rows_left_out") is held(log, where="by=offline") is True


def test_a_last_slice_with_no_numbers_is_no_note(write):
    text = costs(0.9).assign(by="offline").set_index("by").to_csv()
    assert doubts(write(f"{text}online,,,\nonline,,,\n")) == {"rows_left_out"}


@pytest.mark.parametrize("label", ["the new region", "llama3:8b", "#61", "Acme Inc.", "\nonline"])
def test_what_may_be_a_label_is_told_from_a_note_as_for_plans(label, write):
    text = costs(0.9).assign(by="offline").set_index("by").to_csv()
    assert doubts(write(f"{text}{label},,,\n")) == {"rows_left_out"}
    plans = versus(write(f"plan,score\na,0.4\nb,0.5\n{label},\n"), noise=0.001)
    assert plans.input["rows_left_out"][-1]["reason"] == "no 'score'"


@pytest.mark.parametrize("units", [",-,-,-", ",ms,ms,ms", "-,[s],[s],[s]", ",$/h,$/h,(USD)"])
def test_a_row_of_units_hides_nothing(units, write):
    names, body = costs(0.9).rename_axis("task").to_csv().split("\n", 1)
    result = recovery(write(f"{names}\n{units}\n{body}"))
    assert result.input["rows_left_out"] == [{"reason": "a row of units", "rows": 1, "first": [2]}]
    assert result.cells[0].metrics == recovery(write(f"{names}\n{body}")).cells[0].metrics
    assert result.checks[0].held is True


@pytest.mark.parametrize("first", ["t0,-,-,-", "s,-,-,-", ",n/a,n/a,n/a", "t0,1,1,1\n,-,-,-"])
def test_a_case_with_no_numbers_is_no_row_of_units(first, write):
    names, body = costs(0.9).rename("t{}".format).rename_axis("task").to_csv().split("\n", 1)
    assert "rows_left_out" in doubts(write(f"{names}\n{first}\n{body}"))


def test_notes_and_totals_hide_nothing(write):
    log = costs(0.9).assign(group=np.arange(60) // 2)
    text = log.to_csv(index=False)
    total = ",".join(map(str, log.sum()[:3]))
    assert held(write(f"{text}{total},\n")) is True
    assert held(write(f"{text}\nSource: the router's log,,,\n")) is True
    assert held(write(f"{text}Made by the router,,,\n")) is True
    assert held(write(f"```csv\n{text}```\n")) is True


def test_a_doubt_of_the_reader_counts(monkeypatch):
    doubt = Caution("of_the_reader", "Something is amiss.", "pass", "Mend it.")
    monkeypatch.setattr(furniture, "leave_out", lambda rows: rows.warnings.append(doubt))
    assert doubts(costs(0.9)) == doubts(costs(0.9), promote_at=0.8) == {"of_the_reader"}


def test_a_column_of_episodes_is_a_doubt_only_if_it_matters():
    log = costs(0.2, 200).assign(episode=np.arange(200) // 40)
    assert held(log) is True
    log.policy += np.repeat([-3, 2, -1, 2, -1], 40)
    assert doubts(log) == {"no_groups"}
    assert held(log, group="none") is True
    assert held(log, group="episode") is None


def test_a_bootstrap_of_few_groups_is_a_doubt_only_if_it_matters():
    log = costs(0.9, 5)
    assert held(log, interval="bootstrap") is True
    log.policy = log.baseline - [0.1, 0.2, 0.3, 0.4, 3]
    assert doubts(log, interval="bootstrap") == {"few_groups"}


def test_a_mix_passes_only_if_it_is_trusted():
    log = costs(1).set_axis(["weak", "strong", "chosen"], axis=1).assign(chosen="strong")
    settings = {"actions": "weak,strong", "baseline": "weak"}
    assert doubts(log, **settings) == doubts(log, **settings, promote_at=0.5) == {"mix_only"}
    assert held(log, **settings, trust="mix_only") is held(log, **settings, promote_at=-1) is True
    assert recovery(log, **settings, promote_at=2).verdict.code == "mix_only"


def test_both_columns_of_by_are_used():
    log = costs(0.9).assign(stage=np.repeat(["offline", "online"], 30), region=["eu", "us"] * 30)
    log.loc[(log.stage == "online") & (log.region == "us"), "policy"] += 6
    assert len(recovery(log, by="stage,region").cells) == 4
    assert held(log, by="stage,region") is False


@pytest.mark.parametrize(("skill", "answer"), [(0.1, False), (1, True)])
def test_a_row_for_each_case_and_action(skill, answer):
    log = routed(skill)
    picks = log[log.chosen == 1].set_index("task").model
    wide = log.pivot(index="task", columns="model", values="reward").assign(chosen=picks)
    expected = recovery(wide, actions="big,mid,small", baseline="big", higher_is_better=True)
    ways = (log, log.assign(chosen=log.chosen == 1), log.assign(chosen=log.task.map(picks)))
    for way in ways:
        result = recovery(way, **LONG, baseline="big", promote_at=0.8)
        assert result.checks[0].held is answer
        for name, found in expected.cells[0].metrics.items():
            ours = result.cells[0].metrics[name]
            assert (ours.value, ours.low) == pytest.approx((found.value, found.low))


def test_actions_may_be_named_0_and_1():
    log = routed(1).query("model != 'small'").assign(model=[0, 1] * 60)
    log["chosen"] = 1 * (log.reward == log.groupby("task").reward.transform("max"))
    named = log.assign(chosen=log.task.map(log[log.chosen == 1].set_index("task").model))
    for way in (log, named):
        assert recovery(way, **LONG).cells[0].metrics["recovery"].value == 1


def test_a_case_may_recur_in_each_slice():
    log = pandas.concat([routed(1).assign(by="offline"), routed(0).assign(by="online")])
    result = recovery(log, **LONG)
    assert ([cell.n for cell in result.cells], result.verdict.code) == ([60, 60], "harmful")
    with pytest.raises(InputError, match="is one of two choices for its task"):
        recovery(log, **LONG, by="none")


def test_a_case_needs_every_action_and_a_choice():
    log = routed(1)
    for broken in (log[1:], log.assign(chosen=log.chosen.where(log.task != "t0", 0))):
        assert doubts(broken, **LONG) == {"rows_left_out"}
        assert recovery(broken, **LONG).cells[0].n == 59
    with pytest.raises(InputError, match="has no task to use"):
        recovery(log.assign(chosen=0), **LONG)


def test_the_columns_suggest_a_row_for_each_action():
    with pytest.raises(InputError, match="--item task --action model --score reward"):
        recovery(routed(1))
    log = routed(1).set_axis(["item", "action", "score", "chosen"], axis=1)
    assert held(log, higher_is_better=True) is True
