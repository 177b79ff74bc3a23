"""`example` writes the very run that its study has."""

import shlex
from pathlib import Path

import pandas
import pytest

from drift_explorer import catalog, examples, recovery, run, split
from drift_explorer.settings.declaring import settings_of
from drift_explorer.studies.controller.training import Training
from drift_explorer_tui.cli import commands
from tests.core.test_own_searcher import CLIMB


def example(line):
    Path("log.csv").unlink(missing_ok=True)
    assert commands.run(shlex.split(f"example {line} --output log.csv")) == 0
    return "log.csv"


@pytest.mark.parametrize("number", [1, 7, 502])
@pytest.mark.parametrize(
    "given",
    [
        {"delta": 0.48},
        {"delta": 0.1, "noise": 0.02, "ruler_shift": 0.3, "bridge": True},
        {"delta": 0.1, "searcher": "mine.py:climb", "with_": "step=0.3", "budget": 5},
    ],
)
def test_split_gets_that_run_of_drift(write, given, number):
    write(CLIMB, "mine.py")
    flags = " ".join(f"--{name.strip('_').replace('_', '-')} {given[name]}" for name in given)
    found = split(example(f"split {flags} --run {number}")).summary
    (cell,) = run("drift", direction="random", runs=510, samples=True, **given).cells
    for name in ("naive_total", "environment_total", "learning_total", "frozen_end"):
        if name != "frozen_end" or "bridge" not in given:  # `split` takes the evaluator out of it
            assert found[name].value == pytest.approx(cell.samples[name][number - 1], abs=1e-12)


@pytest.mark.parametrize(("rule", "number"), [("explore", 3), ("thompson", 4_002)])
def test_audit_gets_that_run_of_inspection(rule, number):
    log = pandas.read_csv(example(f"audit --rule {rule} --rates 0.2,0.5 --days 20 --run {number}"))
    result = run("inspection", rule=rule, rates=(0.2, 0.5), days=20, runs=4_010, samples=True)
    assert log["found"].sum() == result.cells[0].samples["found_total"][number - 1]


def test_recovery_gets_another_run_of_the_controller(short_controller_runs, monkeypatch):
    monkeypatch.setattr(Training.advance, "__defaults__", (50,))
    line = "recovery --corpus 0.15 --horizon 1 --run"
    first, second = (Path(example(f"{line} {number}")).read_text() for number in (1, 2))
    assert first == examples.log("recovery", corpus=0.15, horizon=1) != second
    assert recovery("log.csv").cells


def test_versus_keeps_its_noise_and_output_may_come_first():
    assert commands.run(shlex.split("example --output first.csv versus --seed 0")) == 0
    assert Path("first.csv").read_text() == examples.log("versus")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("split --delta 0.1,0.2", "Give one value for --delta"),
        ("split --run 0", "run cannot be '0'"),
        ("split --published --run 101", "only 100 runs"),
        ("split --min-effect 1", "No such option"),
        ("versus --delta 0.1", "No such option"),
        ("audit --rule nowhere.py:mine", "there is no file"),
    ],
)
def test_what_gives_no_single_run_is_refused(line, says, capsys):
    assert commands.run(shlex.split(f"example {line}")) == 2
    assert says in capsys.readouterr().err


@pytest.mark.parametrize("instrument", catalog.INSTRUMENTS)
def test_each_setting_that_is_offered_is_the_studys(instrument):
    source = examples.study_log(instrument)
    assert set(source.takes) <= set(settings_of(catalog.study(source.study).settings_class))
