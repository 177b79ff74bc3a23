"""The protocol: what each stage may see, and what is concluded."""

from collections import defaultdict

import numpy as np
import pytest

from drift_explorer import InputError, catalog, examples, recovery, run
from drift_explorer.result import Cell, Estimate
from drift_explorer.studies.controller import findings, rollouts, roots, story
from drift_explorer.studies.controller.actions import BRANCH, SKIP
from drift_explorer.studies.controller.causes import DROPS, drops
from drift_explorer.studies.controller.claims import Claim
from drift_explorer.studies.controller.corpus import corpus
from drift_explorer.studies.controller.decision import always
from drift_explorer.studies.controller.experiment import Experiment, stages
from drift_explorer.studies.controller.settings import ControllerSettings

SMALL = {"corpus": 0.15, "horizon": 2}


def test_the_corpus_has_the_published_sizes_and_no_group_in_two_splits():
    splits = corpus(roots.Sampler(ControllerSettings(), 0)).values()
    groups = [set(states.group.tolist()) for states in splits]
    assert [len(states.group) for states in splits] == [946, 253, 209]
    assert [len(each) for each in groups] == [63, 17, 14]
    assert len(set.union(*groups)) == 94


def test_final_and_gate_seeds_are_used_by_no_other_stage(monkeypatch):
    settings, used, stream = (
        ControllerSettings(gate=True, folds=3, **SMALL),
        defaultdict(set),
        roots.random_stream,
    )
    experiment, outcomes = Experiment(roots.Sampler(settings, 0)), {}
    for name, stage in stages(settings):
        monkeypatch.setattr(
            roots, "random_stream", lambda *key, name=name: used[name].add(key) or stream(*key)
        )
        outcomes |= stage(experiment)
    for name in ("final", "gate", "online", "offline"):
        assert used[name]
        assert all(not used[name] & keys for other, keys in used.items() if other != name)
    assert sum(place.stage == "rotation" for place in outcomes) == 3
    assert any(place.policy == "gate" for place in outcomes)


@pytest.fixture(scope="module")
def study(workers):
    return run("controller", interval="analytic", workers=workers, **SMALL)


def test_the_headline_rests_on_the_large_samples(study):
    offline = study.cell(stage="fresh", policy="conditional")
    assert offline.key.keys() == {"stage", "policy"}
    assert offline.metrics["groups"].value == 1_024
    place = {"schedule": "known", "horizon": 2, "family": "all", "stage": "fresh-online"}
    online, corrected = (study.cell(policy=name, **place) for name in ("conditional", "corrected"))
    assert online.metrics["groups"].value == 1_024
    for name, cell in (("offline", offline), ("online", online), ("corrected", corrected)):
        assert study.summary[f"{name}_recovery"] == cell.metrics["recovery"]
        assert findings.in_words(cell.metrics["recovery"]) in study.verdict.text
    assert study.verdict.text.startswith("This controller")


@pytest.mark.parametrize("schedule", ["known", "hazard"])
def test_the_causes_add_up_to_the_drop(study, schedule):
    def online(horizon):
        place = {"stage": "fresh-online", "policy": "conditional", "family": "all"}
        return study.cell(schedule=schedule, horizon=horizon, **place).metrics

    offline = study.cell(stage="fresh", policy="conditional").metrics["recovery"].value
    drop, *causes = (online(2)[name] for name in DROPS)
    assert drop.value == pytest.approx(offline - online(2)["recovery"].value)
    assert causes[0].value == pytest.approx(offline - online(1)["recovery"].value)
    assert sum(each.value for each in causes) == pytest.approx(drop.value)
    assert all(each.low < each.value < each.high for each in (drop, *causes))


def test_with_the_loop_cut_no_choice_reaches_the_next_step():
    drawn = rollouts.Rollouts.draw(roots.Sampler(ControllerSettings(), 0), "locking", "hazard")
    own, branch, best = drawn.loop_cut(always(SKIP), BRANCH)
    every = np.stack([move.before.costs for move in drawn.moves(always(BRANCH))])
    np.testing.assert_allclose(own, every[..., SKIP], atol=1e-3)
    np.testing.assert_allclose(best, every.min(axis=-1), atol=1e-3)
    np.testing.assert_allclose(branch.cumsum(axis=0), drawn.total_costs(always(BRANCH)), atol=1e-3)
    closed = drawn.total_costs(always(SKIP))
    np.testing.assert_allclose(own[0], closed[0], atol=1e-4)
    assert own.sum() < closed[-1].sum()


def test_the_causes_intervals_cover():
    random, shares = np.random.default_rng(0), np.array([0.6, 0.3, 0.5, 0.1])
    covered = []
    for _ in range(1_000):
        oracle_gains = random.gamma(1, size=200) * random.gamma(4, size=(4, 200))
        found = drops(shares[:, None] * oracle_gains + random.normal(0, 3, (4, 200)), oracle_gains)
        truths = (shares[first] - shares[second] for first, second in DROPS.values())
        covered.append(
            [
                each.low < truth < each.high
                for each, truth in zip(found.values(), truths, strict=True)
            ]
        )
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 4, abs=0.02)


@pytest.mark.parametrize(
    ("online", "ending"),
    [
        ((-0.2, -0.3, -0.1), ": it does harm."),
        ((-0.2, -0.5, 0.1), ": no clear gain."),
        ((0.2, 0.1, 0.3), "4 steps online."),
    ],
)
def test_the_sentence_says_harm_only_where_the_interval_does(online, ending):
    place = {"policy": "conditional", "schedule": "known", "horizon": 4, "family": "all"}
    cells = [
        Cell({"stage": "fresh", "policy": "conditional"}, 1, {"recovery": Estimate(0.6, 0.5, 0.7)}),
        Cell({"stage": "fresh-online", **place}, 1, {"recovery": Estimate(*online)}),
    ]
    assert findings.verdict(findings.Measured(ControllerSettings(), cells)).text.endswith(ending)


def test_its_log_gives_back_its_own_figures(write, study):
    measured = findings.Measured(ControllerSettings(**SMALL), study.cells)
    logged = recovery(write(examples.log("recovery", **SMALL)))
    for by, stage in (("offline", "test"), ("online", "online")):
        ours, theirs = logged.cell(by=by).metrics, measured.at(stage).metrics
        for name in ("recovery", "worst_5"):
            assert (ours[name].value, ours[name].low) == pytest.approx(
                (theirs[name].value, theirs[name].low)
            )
    assert not any(check.required for check in study.checks)


def test_pooled_runs_do_not_depend_on_the_workers(workers):
    settings = {"corpus": 0.11, "horizon": 1, "runs": 2}
    pooled = run("controller", workers=workers, **settings)
    assert pooled == run("controller", **settings)
    assert {cell.metrics["groups"].value for cell in pooled.cells} == {2}
    assert pooled.verdict.text.startswith("Over 2 runs, the method")
    assert "Of 2 trained controllers" in pooled.verdict.text
    assert pooled.summary["harmful_share"].value <= pooled.summary["below_fixed_share"].value
    # With one step there is no horizon to lengthen, and nothing to feed back.
    later = (pooled.summary[name].value for name in ("drop_horizon", "drop_feedback"))
    assert list(later) == pytest.approx([0, 0], abs=1e-6)


def final(costs):
    """`costs` gives the corrected, fixed and rule costs in the one setting that is not plain."""
    cells = []
    for schedule in ("known", "hazard"):
        for horizon in (1, 4):
            own, fixed, rule = costs if (schedule, horizon) == ("hazard", 1) else (1, 2, 2)
            key = {"stage": "final", "schedule": schedule, "horizon": horizon, "family": "all"}
            for policy, cost in (("corrected", own), ("rule", rule)):
                cells.append(
                    Cell(
                        key | {"policy": policy},
                        1,
                        {"cost": Estimate(cost), "fixed_cost": Estimate(fixed)},
                    )
                )
    return findings.Measured(
        ControllerSettings(), [*cells, Cell({"stage": "test", "policy": "conditional"}, 1)]
    )


@pytest.mark.parametrize(
    ("costs", "code"),
    [
        ((1, 2, 2), "continue"),
        ((3, 2, 4), "continue"),
        ((3, 4, 2), "continue"),
        ((2, 2, 2), "continue"),
        ((3, 2, 2), "stop"),
    ],
)
def test_each_branch_of_the_stop_rule(costs, code):
    measured = final(costs)
    assert findings.verdict(measured).code == code
    assert [check.held for check in findings.checks(measured) if check.name == "stop_rule"] == [
        code != "stop"
    ]


@pytest.mark.parametrize(
    ("online", "costs", "mark", "says"),
    [
        (
            (-0.2, -0.3, -0.1),
            (3, 2, 2),
            "=",
            "harm too, at −20% [−30, −10], and the stop rule says stop",
        ),
        ((-0.2, -0.3, -0.1), (1, 2, 2), "≠", "harm too"),
        ((-0.2, -0.5, 0.1), (3, 2, 2), "≠", "no clear harm"),
        ((0.2, 0.1, 0.3), (1, 2, 2), "≠", "no harm, at 20% [10, 30], and the stop rule says go on"),
    ],
)
def test_the_article_is_held_against_this_very_run(online, costs, mark, says):
    place = {"policy": "conditional", "schedule": "known", "horizon": 4, "family": "all"}
    cells = [
        Cell({"stage": "fresh", "policy": "conditional"}, 1),
        Cell({"stage": "fresh-online", **place}, 1, {"recovery": Estimate(*online)}),
        *final(costs).cells,
    ]
    (note,) = story.article(findings.Measured(ControllerSettings(), cells)).notes
    assert note.mark == mark
    assert says in note.text


def test_an_oracle_with_nothing_to_gain_is_undetermined():
    result = run("controller", work_price=1, observation_noise=100, corpus=0.11, horizon=1)
    assert result.verdict.code == "undetermined"
    assert result.cell(stage="test", policy="conditional").metrics["recovery"] == Estimate()


@pytest.mark.parametrize(
    ("name", "value", "says"),
    [
        ("process_noise", 20, "with process_noise 20. Raise reach, or lower process_noise."),
        ("persistence", 1.5, "with persistence 1.5. Raise reach, or lower persistence."),
        ("reach", 10, "ends at ±10. Raise reach."),
    ],
)
def test_mass_off_the_grid_names_the_setting(name, value, says):
    with pytest.raises(InputError, match=says) as caught:
        run("controller", **{name: value})
    assert caught.value.setting == name


def test_a_claim_is_judged_by_its_line():
    assert Claim("", -0.6, Estimate(-0.1), below=True).holds
    assert not Claim("", -0.6, Estimate(0.3), below=True).holds
    assert not Claim("", 0.6, Estimate()).holds
    assert Claim("", 0.6, Estimate(0.1, -0.2, 0.4)).close
    assert not Claim("", 0.6, Estimate(0.3, 0.2, 0.4)).close


def test_the_preset_says_why_it_was_chosen():
    assert (
        "chosen because it comes nearest to harm"
        in catalog.subject("controller").presets["quarter"].about
    )
