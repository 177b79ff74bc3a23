"""The road, and a user's own world and policy."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from drift_explorer import InputError, catalog, go_online, load, recovery, run
from drift_explorer.studies.controller import log, road
from drift_explorer.studies.controller.road import Road
from drift_explorer_tui.cli import commands
from drift_explorer_tui.formats import FORMATS, render
from tests.proofs.controller import FIXED, ORACLE, SwervingRoad, left_by_the_oracle, true_figures

CAUSES = ("drop_starting_states", "drop_horizon", "drop_feedback")
SMALL = {"horizon": 3, "episodes": 200}


def linear(weights):
    return lambda states: states @ weights


def changed(**methods):
    return type("Changed", (Road,), methods)


def sheet_of(result):
    study = catalog.study("controller")
    return study.sheet(study.view(result))


@pytest.mark.parametrize("seed", range(20))
def test_the_road_is_useful_offline_harmful_online_and_useful_once_corrected(seed):
    result = run("controller", world="road", seed=seed)
    found = result.summary
    assert result.settings["horizon"] == 20
    assert found["offline_recovery"].low > 0.85
    assert found["online_recovery"].high < 0
    assert found["corrected_recovery"].low > 0.5
    drop = found["offline_recovery"].value - found["online_recovery"].value
    assert sum(found[name].value for name in CAUSES) == pytest.approx(drop)
    assert (result.verdict.code, result.passed) == ("harmful", False)


@pytest.mark.parametrize("world", [Road, SwervingRoad])
def test_the_causes_agree_with_the_closed_form(world):
    policy = np.array([0, 0, -0.1, 0.9])
    found = go_online(world, linear(policy), horizon=8, episodes=20_000).summary
    for name, truth in true_figures(policy, 8, swerving=world is SwervingRoad).items():
        reach = found[name].high - found[name].low  # four standard errors
        assert found[name].value == pytest.approx(truth, abs=reach + 1e-9), name
        assert reach < 0.15


def test_the_function_has_the_commands_defaults():
    assert go_online("road").command == "drift-explorer controller --world road"


def test_the_road_trains_the_driver_of_least_squares():
    moments = left_by_the_oracle()
    best = np.linalg.solve(moments[2:, 2:], moments[2:] @ ORACLE)
    driver = Road().train(Road().logged(200_000, np.random.default_rng(0)))
    assert driver(np.eye(4)) == pytest.approx([0, 0, *best], abs=0.004)


class Tank:
    """It has no luck, so a plain loop gives its very figures."""

    def logged(self, episodes, rng):
        return np.linspace(1, 2, episodes)

    def starts(self, episodes, rng):
        return np.linspace(3, 5, episodes)

    def step(self, levels, drained, rng):
        after = levels + 1 - drained
        return after, after**2

    def fixed(self, levels):
        return np.full_like(levels, 0.5)

    def oracle(self, levels):
        return levels + 1

    def behaviour(self, levels):
        return levels / 4


@settings(max_examples=15)
@given(st.floats(0, 1.5), st.integers(1, 5))
def test_every_figure_is_that_of_a_plain_loop(share, horizon):
    def costs(rule, levels, steps, carrier=None):
        for level in levels:
            total = 0
            for _ in range(steps):
                total += (level + 1 - rule(level)) ** 2
                level += 1 - (carrier or rule)(level)
            yield total

    def recovered(*how):
        own, fixed = (sum(costs(rule, *how)) for rule in (policy, lambda level: 0.5))
        return 1 - own / fixed

    def policy(level):
        return share * min(level, 3)

    logged, starts = np.linspace(1, 2, 100).tolist(), np.linspace(3, 5, 100).tolist()
    rungs = [recovered(logged, 1), recovered(starts, 1)]
    rungs += [recovered(starts, horizon, lambda level: level / 4), recovered(starts, horizon)]
    result = go_online(Tank, np.vectorize(policy), horizon=horizon, episodes=100)
    assert [result.summary[name].value for name in CAUSES] == pytest.approx(-np.diff(rungs))
    online = result.cell(stage="online")
    by_step = [recovered(starts, steps) for steps in range(1, horizon + 1)]
    assert online.series.metrics["recovery"].value == pytest.approx(by_step)
    worst = sorted(costs(policy, starts, horizon))[-5:]
    assert online.metrics["worst_5"].value == pytest.approx(np.mean(worst))
    assert "corrected_recovery" not in result.summary


def test_all_policies_face_the_same_luck():
    result = go_online("road", [Road().fixed, Road().oracle], **SMALL)
    for name, share in (("<fixed>", 0), ("<oracle>", 1)):
        for stage in ("offline", "loop-cut", "online"):
            cell = result.cell(tested_policy=name, stage=stage, policy="learned")
            found = cell.metrics["recovery"]
            assert (found.low, found.high) == pytest.approx((share, share), abs=1e-9)
    assert (result.verdict.code, result.passed) == ("no_gain", False)  # the worse of the two


def test_the_correction_trains_on_as_many_states_again_and_none_of_the_tests():
    class Watched(Road):
        def train(self, states):
            np.save(f"{len(states)}.npy", states)
            return super().train(states)

        def position(self, states):  # asked of the tests' states alone
            with Path("tested").open("ab") as file:
                states[:, road.WIND].tofile(file)
            return super().position(states)

    go_online(Watched, horizon=20, episodes=500)
    first, both = np.load("500.npy"), np.load("1000.npy")
    assert (both[:500] == first).all()
    assert both[500:, road.OFFSET].std() > 10 * first[:, road.OFFSET].std()
    assert not np.isin(both[:, road.WIND], np.fromfile("tested")).any()


def test_a_model_that_is_refitted_in_place_is_tested_before_its_correction():
    class Refitting(Road):
        model = LinearRegression(fit_intercept=False)

        def train(self, states):
            self.model.fit(states[:, 2:], self.oracle(states))
            return lambda later: self.model.predict(later[:, 2:])

    ours, theirs = (go_online(world, **SMALL).summary for world in ("road", Refitting))
    for name, found in ours.items():
        assert theirs[name].value == pytest.approx(found.value)


def test_a_forest_is_one_policy_and_not_a_list_of_trees():
    states = Road().logged(300, np.random.default_rng(0))
    forest = RandomForestRegressor(3, random_state=0).fit(states, Road().oracle(states))
    result = go_online("road", forest, **SMALL)
    assert result.settings["policy"] == "<RandomForestRegressor>"
    assert result.passed


def test_states_may_have_named_fields_and_actions_may_be_words():
    class Queue:
        def logged(self, episodes, rng):
            return np.rec.fromarrays([rng.integers(5, size=episodes)], names="waiting")

        def step(self, states, actions, rng):
            after = self.logged(len(states), rng)
            return after, np.where(actions == "open", 2, states["waiting"])

        def fixed(self, states):
            return ["shut"] * len(states)

        def oracle(self, states):
            return np.where(states["waiting"] > 2, "open", "shut")

        def train(self, states):
            labels = self.oracle(states).astype(object)
            tree = DecisionTreeClassifier().fit(states["waiting"][:, None], labels)
            return lambda later: tree.predict(later["waiting"][:, None])

    assert go_online(Queue, **SMALL).summary["corrected_recovery"].value == 1


def with_costs(change):
    def step(self, states, actions, rng):
        after, costs = Road.step(self, states, actions, rng)
        return after, change(costs)

    return changed(step=step)


def test_recovery_does_not_depend_on_the_zero_of_the_costs():
    plain = go_online("road", **SMALL).summary["online_recovery"]
    for shift in (1_000, -1_000):
        found = go_online(with_costs(lambda costs, by=shift: costs + by), **SMALL).summary
        assert found["online_recovery"].low == pytest.approx(plain.low)


def test_rewards_in_place_of_costs_give_no_verdict():
    result = go_online(with_costs(lambda costs: -costs), **SMALL)
    assert (result.verdict.code, result.checks[0].held) == ("undetermined", None)
    assert "lower is better" in result.verdict.next


def test_an_oracle_that_gains_only_by_luck_gives_no_figure():
    def step(self, states, actions, rng):
        return states, actions * rng.normal(size=len(states))

    world = changed(logged=Road().logged, step=step)
    results = [go_online(world, seed=seed, **SMALL) for seed in range(6)]
    assert {result.verdict.code for result in results} == {"undetermined"}


def test_an_oracle_that_pays_now_to_save_later_has_only_an_online_figure():
    class Machine:
        logged = staticmethod(lambda episodes, rng: rng.random(episodes))
        step = staticmethod(lambda wear, mended, rng: ((wear + 1) * (1 - mended), wear + mended))
        fixed, oracle = staticmethod(np.zeros_like), staticmethod(np.ones_like)

    result = go_online(Machine, lambda wear: wear > 1, horizon=10, episodes=200)
    assert result.summary["offline_recovery"].value is None
    assert result.summary["drop"].value is None
    assert result.verdict.text.startswith("Offline there is no figure")
    assert result.passed


def test_a_policy_that_beats_the_oracle_is_warned_of():
    result = go_online(changed(oracle=lambda self, s: 0.5 * s @ ORACLE), linear(ORACLE), **SMALL)
    assert [warning.code for warning in result.warnings] == ["beats_oracle"]


def _one_gust(self, states, actions, rng):
    after, costs = Road.step(self, states, actions, rng)
    return after + np.array([0, rng.normal(0, 0.1), 0, 0]), costs


def _one_wind(self, episodes, rng):
    return Road.logged(self, episodes, rng) + np.array([0, rng.normal(0, 0.3), 0, 0])


@pytest.mark.parametrize(
    "methods", [{"step": _one_gust, "logged": Road().logged}, {"starts": _one_wind}]
)
def test_episodes_that_share_their_luck_need_several_runs(methods):
    world, policy = changed(**methods), linear(2 * FIXED)
    one = go_online(world, policy, horizon=3)
    assert (one.verdict.code, one.passed) == ("cannot_tell", False)
    assert f"luck in {next(iter(methods))}" in one.warnings[0].message
    several = go_online(world, policy, runs=20, **SMALL)
    assert (several.verdict.code, several.warnings) == ("useful", [])
    assert go_online(Road, policy, horizon=3).passed


def test_pooled_runs_count_the_harmful_ones_and_do_not_depend_on_the_workers(workers):
    pooled = go_online("road", horizon=9, episodes=300, runs=12, samples=True)
    assert pooled == go_online(
        "road", horizon=9, episodes=300, runs=12, samples=True, workers=workers
    )
    online = pooled.cell(stage="online", policy="learned")
    lower = sum(gain < 0 for gain in online.samples["gain"])
    harmful = round(12 * pooled.summary["harmful_share"].value)
    assert pooled.summary["below_fixed_share"].value == lower / 12
    assert 0 < harmful < lower < 12
    assert f"{harmful} clearly did harm, and {lower - harmful} more" in pooled.verdict.text


def _raises(*arguments):
    return 1 / 0


def _in_place(self, states, actions, rng):
    states[:, 0] += actions
    return states, states[:, 0] ** 2


def _clips_actions(self, states, actions, rng):
    return Road.step(self, states, actions.clip(-0.01, 0.01, out=actions), rng)


def _own_luck(self, states, actions, rng):
    return Road.step(self, states, actions, np.random.default_rng())


@pytest.mark.parametrize(
    ("world", "says"),
    [
        (changed(step=None, fixed=None), r"has no step\(states, actions, rng\) or fixed\(states\)"),
        (changed(train=None), "has no train.* --policy"),
        (changed(__init__=_raises), "could not be made: ZeroDivisionError"),
        (changed(oracle=_raises), r"failed in logged: ZeroDivisionError.* \(line \d+\)"),
        (changed(fixed=_raises), "failed in fixed: ZeroDivisionError"),
        (changed(fixed=lambda self: 0), "failed in fixed: TypeError"),
        (changed(fixed=lambda self, states: 0), "in fixed: it gave one int as its actions"),
        (changed(train=lambda self, states: None), "policy from train: it is None"),
        (changed(train=lambda self, states: _raises), "policy from train: ZeroDivisionError"),
        (changed(starts=lambda self, count, rng: {}), "in starts: it gave one dict as its states"),
        (changed(starts=lambda self, count, rng: np.ones((5, 4))), r"\(5, 4\).* \(200, 4\)"),
        (changed(starts=lambda self, count, rng: np.ones(count)), r"\(200,\).* \(200, 4\)"),
        (changed(position=lambda self, states: states), r"positions of the shape \(200, 4\)"),
        (changed(logged=Road().logged, step=lambda self, states, *_: states), "Return a pair"),
        (changed(logged=Road().logged, step=_in_place), "in step: it changed the states"),
        (changed(logged=Road().logged, step=_clips_actions), "in step: it changed the actions"),
        (changed(logged=Road().logged, step=_own_luck), "in step: it gave two answers"),
        (with_costs(np.mean), "in step: it gave one float64 as its costs"),
        (with_costs(lambda costs: costs[:, None]), r"costs of the shape \(200, 1\)"),
        (with_costs(lambda costs: np.log(-costs)), "NaN, None or infinity among its costs"),
        (with_costs(lambda costs: np.ma.log(-costs)), "NaN, None or infinity among its costs"),
        (with_costs(lambda costs: costs.astype(str)), "costs of the type <U"),
        (with_costs(lambda costs: 1e200 * costs), "a policy has run away"),
    ],
)
def test_a_world_that_fails_is_named_with_the_cause(world, says):
    with pytest.raises(InputError, match=f"^The world <Changed> .*{says}") as caught:
        go_online(world, **SMALL)
    assert caught.value.setting == "world"


@pytest.mark.parametrize(
    ("policy", "says"),
    [
        (_raises, "ZeroDivisionError"),
        (LinearRegression(), "NotFittedError"),
        (object(), "Give a function of the states, or a model with predict"),
        (lambda states: None, "gave None as its actions"),
        (lambda states: states[:, :1], r"shape \(200, 1\).* like the oracle's: \(200,\)"),
        (lambda states: np.sqrt(states[:, 0]), "NaN"),
        (lambda states: [None] * len(states), "None"),
        (lambda states: [[1], [1, 2]], "make no array"),
        (lambda states: np.negative(states, out=states)[:, 0], "changed the states"),
        (lambda states: np.random.default_rng().random(len(states)), "two answers"),
        (lambda states: ["left"] * len(states), "words"),
    ],
)
def test_a_policy_that_fails_is_named_with_the_cause(policy, says):
    with pytest.raises(InputError, match=f"^The policy <\\w+> failed: .*{says}") as caught:
        go_online("road", policy, **SMALL)
    assert caught.value.setting == "policy"


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"world": "road", "corpus": 2}, "Only the boat has corpus"),
        ({"world": "road", "schedule": "hazard"}, "Only the boat has schedule"),
        ({"world": "road", "with_": "gust=1"}, "--with is for a world of your own"),
        ({"policy": "mine.py:steer"}, "The boat takes no policy"),
        ({"episodes": 500}, "The boat takes no episodes"),
        ({"world": "boat,road"}, "cannot be swept"),
        ({"horizon": 21}, "at most 20 steps"),
        ({"world": "road", "episodes": 200_000}, "over the limit"),
        ({"world": "sea"}, "boat, road, or your own as FILE.py:NAME"),
    ],
)
def test_no_setting_is_ignored(given, says):
    with pytest.raises(InputError, match=says):
        run("controller", **given)


MINE = """
open("ran", "w").close()

class Mine(Road):
    def __init__(self, gain=0.3):
        self.gain = gain

    def fixed(self, states):
        return -self.gain * states[:, SEEN_OFFSET]

def steer(states):
    return -0.6 * states[:, SEEN_OFFSET]
"""


def test_a_copy_of_the_road_runs_from_a_file_and_a_saved_result_never_runs_it(write, capsys):
    source = Path(road.__file__).read_text("utf-8") + MINE
    write(source, "mine.py")
    line = "controller --world mine.py:Mine --horizon 3 --episodes 200 --workers 1"
    assert commands.run(f"{line} --output saved.json --check".split()) == 0
    gated = f"{line} --policy mine.py:steer --check --with"
    assert commands.run([*gated.split(), "gain=0.1,0.3"]) == 0
    assert commands.run([*gated.split(), "gain=0.3,1"]) == 1
    assert commands.run(f"{line} --output mine.py --export json".split()) == 2
    assert Path("mine.py").read_text("utf-8") == source
    Path("ran").unlink()
    saved = load("saved.json")
    assert saved.summary == go_online("road", **SMALL).summary
    for name in FORMATS:
        assert commands.run(["open", "saved.json", "--export", name]) == 0
    assert not Path("ran").exists()


def test_every_export_has_the_causes_and_the_roads_label():
    result = go_online("road", **SMALL)
    for name in ("json", "html", "markdown", "table"):
        assert "our own illustration" in render(result, name)
    assert "Online: left to its own errors" in render(result, "html")
    assert "drop_feedback" in render(result, "csv")
    assert "3. own errors" in render(result, "table")


def test_the_picture_is_of_the_middling_rollout():
    result = go_online("road", horizon=5, episodes=201, samples=True)
    online = result.cell(stage="online", policy="learned")
    (kept,) = online.kept_runs
    assert online.samples["gain"][kept.run] == pytest.approx(np.median(online.samples["gain"]))
    offline_side, online_side = sheet_of(result).panels["paths"]().sides.values()
    assert offline_side[2].y == online_side[2].y  # the oracle made the log
    assert offline_side[0].y[:2] == online_side[0].y[:2]
    assert offline_side[0].y[2] != online_side[0].y[2]
    steps = np.diff(kept.readings["online learned cost"])
    assert (np.square(online_side[0].y[1:]) <= steps).all()


def test_its_log_gives_back_its_own_figures(write):
    request = catalog.study("controller").request({"world": "road", **SMALL})
    written = io.StringIO()
    csv.writer(written).writerows([log.COLUMNS, *log.rows(request.cells[0], 0)])
    logged, own = recovery(write(written.getvalue())), go_online("road", **SMALL).summary
    for stage in ("offline", "online"):
        found = logged.cell(by=stage).metrics["recovery"]
        assert found.value == pytest.approx(own[f"{stage}_recovery"].value)
