"""The protocol: what each stage may see, and what is concluded."""

from collections import defaultdict

import pytest

from drift_explorer import InputError, catalog, examples, recovery, run
from drift_explorer.result import Cell, Estimate
from drift_explorer.studies.controller import findings, roots
from drift_explorer.studies.controller.claims import Claim
from drift_explorer.studies.controller.corpus import corpus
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
        roots.stream,
    )
    experiment, outcomes = Experiment(roots.Sampler(settings, 0)), {}
    for name, stage in stages(settings):
        monkeypatch.setattr(
            roots, "stream", lambda *key, name=name: used[name].add(key) or stream(*key)
        )
        outcomes |= stage(experiment)
    for name in ("final", "gate"):
        assert used[name]
        assert all(not used[name] & keys for other, keys in used.items() if other != name)
    assert sum(place.stage == "rotation" for place in outcomes) == 3
    assert any(place.policy == "gate" for place in outcomes)


def test_its_log_gives_back_its_own_figures(write, workers):
    study = run("controller", interval="analytic", workers=workers, **SMALL)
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


def test_an_oracle_with_nothing_to_gain_is_undetermined():
    result = run("controller", work_price=1, observation_noise=100, corpus=0.11, horizon=1)
    assert result.verdict.code == "undetermined"
    assert result.cell(stage="test", policy="conditional").metrics["recovery"] == Estimate()


def test_mass_off_the_grid_names_the_remedy():
    with pytest.raises(InputError, match="Raise reach"):
        run("controller", process_noise=20)


def test_a_claim_is_judged_by_its_line():
    assert Claim("", -0.6, Estimate(-0.1), below=True).holds
    assert not Claim("", -0.6, Estimate(0.3), below=True).holds
    assert not Claim("", 0.6, Estimate()).holds
    assert Claim("", 0.6, Estimate(0.1, -0.2, 0.4)).close
    assert not Claim("", 0.6, Estimate(0.3, 0.2, 0.4)).close


def test_the_preset_says_why_it_was_chosen():
    assert (
        "chosen because it tends to show the harm"
        in catalog.subject("controller").presets["quarter"].about
    )
