"""A report card of the user's command."""

import json
import sys
from pathlib import Path

import pytest

from drift_explorer import InputError, split
from tests.core.test_sources import put
from tests.track.helpers import codes

# Each call draws other noise, and the machine's speed wanders from one to the next.
PRELUDE = """
import json, math, os, random, sys
plan = sys.argv[1]
with open("calls", "a") as calls:
    call = calls.tell()
    calls.write("x")
random.seed(call)
noise = lambda: (1 + 0.15 * math.sin(call / 9)) * random.lognormvariate(0, 0.02)
"""
SUITE = """{
    f"cell{at:02}": 50_000 ** (at / 24) * noise() * (2 if (plan, at) == ("one", 6) else 1)
    for at in range(25)
}"""
TWO_METRICS = """{
    "accuracy": {"old": 0.8, "quick": 0.8, "slow": 0.7}[plan],
    "latency_ms": {"old": 120, "quick": 100, "slow": 300}[plan] * noise(),
}"""
AS_SUITE = "--suite item --lower-is-better --tolerance 10% --check"
BOTH = "--metric accuracy:0.01 --metric latency_ms:lower:10% --check"


def printing(expression):
    put("score.py", f"{PRELUDE}print(json.dumps({expression}))")
    return [sys.executable, "-S", "score.py", "{plan}"]


def worse(result):
    keys = [cell["key"] for cell in result["cells"] if cell["notes"].get("outcome") == "worse"]
    return [key.get("slice") or key["metric"] for key in keys]


def answers(result):
    return [check["held"] for check in result["checks"]]


def test_one_small_cell_of_a_suite_that_doubles_fails_the_gate(track):
    flags = f"--against base --repeats 10 {AS_SUITE}"
    result = track(f"--plan one {flags}", printing(SUITE), 1)
    assert worse(result) == ["cell06"]
    assert result["summary"]["ratio"]["value"] == pytest.approx(2 ** (1 / 25), abs=0.015)
    assert worse(track(f"--plan same {flags}", printing(SUITE))) == []


def test_one_run_of_the_command_serves_all_metrics(track):
    flags = "--against old --repeats 4 --metric accuracy --metric latency_ms:lower:10% --check"
    result = track(f"--plan slow {flags}", printing(TWO_METRICS), 1)
    assert (answers(result), worse(result)) == ([None, False], ["latency_ms"])
    assert Path("calls").stat().st_size == result["summary"]["evaluations"]["value"] == 8


def test_repeats_go_on_until_every_check_is_settled(track):
    flags = f"--plan quick --against old --repeats auto {BOTH}"
    result = track(f"{flags} --noise 0", printing(TWO_METRICS))
    assert answers(result) == [True, True]
    assert 4 <= result["summary"]["pairs"]["value"] <= 8
    result = track(flags, printing(TWO_METRICS), 3)
    assert (answers(result), "--noise 0" in result["verdict"]["next"]) == ([None, True], True)
    assert result["summary"]["pairs"]["value"] <= 10


def by_item(flaky):
    """400 items, of which the plan 'new' breaks three."""
    return f"""{{
        "accuracy": [int(at >= 3 * (plan == "new") + {flaky} * (call % 3)) for at in range(400)],
        "latency_ms": 100 * noise(),
    }}"""


def accuracy_gain(result):
    (cell,) = (cell for cell in result["cells"] if cell["key"].get("metric") == "accuracy")
    return cell["metrics"]["gain"]


@pytest.mark.parametrize("flaky", [False, True])
def test_stopping_early_widens_only_a_metric_that_repeats_can_move(track, flaky):
    flags = "--plan new --against old --metric accuracy:0.1 --metric latency_ms:lower:50% --check"
    watched = track(f"{flags} --repeats auto", printing(by_item(flaky)))
    Path("calls").unlink()
    pairs = int(watched["summary"]["pairs"]["value"])
    counted = track(f"{flags} --repeats {pairs}", printing(by_item(flaky)))
    widths = [gain["high"] - gain["low"] for gain in map(accuracy_gain, (watched, counted))]
    if flaky:
        assert widths[0] > widths[1]
    else:
        assert widths[0] == widths[1]


def test_giving_up_names_what_more_pairs_cannot_mend(track, monkeypatch):
    monkeypatch.setattr("drift_explorer.track.pairs.MOST_PAIRS", 6)
    flags = "--metric accuracy:0.01 --metric latency_ms:lower:0.1% --repeats auto --check"
    result = track(f"--plan new --against old {flags}", printing(by_item(flaky=False)), 3)
    step = result["verdict"]["next"]
    assert step.startswith("For accuracy: About")
    assert "items" in step
    assert "Run the same call again" in step
    assert "--tolerance" not in step


def test_an_exact_metric_does_not_make_one_timing_exact(track):
    result = track(f"--plan quick --against old --noise 0 {BOTH}", printing(TWO_METRICS), 3)
    assert (answers(result), "--repeats" in result["verdict"]["next"]) == ([True, None], True)


def test_a_suite_settles_too(track):
    flags = f"--against base --repeats auto {AS_SUITE}"
    assert worse(track(f"--plan one {flags}", printing(SUITE), 1)) == ["cell06"]
    assert answers(track(f"--plan same {flags}", printing(SUITE))) == [True]


def test_a_ledger_keeps_every_metric_and_split_follows_one(track):
    flags = f"--repeats 4 --noise 0 {BOTH}"
    track(f"--plan old {flags}", printing(TWO_METRICS), 3)
    assert answers(track(f"--plan quick {flags}", printing(TWO_METRICS))) == [True, True]
    assert answers(track(f"--plan slow {flags}", printing(TWO_METRICS), 1)) == [False, False]
    again = track(f"--plan slow {flags}", printing(TWO_METRICS), 1)
    assert "earlier_baseline" in codes(again)
    accuracy = split("drift-ledger.jsonl", metric="accuracy", noise=0)
    assert accuracy.summary["learning_total"].value == pytest.approx(-0.1)
    latency = split("drift-ledger.jsonl", metric="latency_ms:10%")
    assert latency.summary["learning_total"].value == pytest.approx(180, abs=45)
    assert (latency.input["lower_is_better"], latency.checks[0].held) == (True, False)
    with pytest.raises(InputError, match="'accuracy', 'latency_ms'"):
        split("drift-ledger.jsonl", metric="latency")


def test_a_ledger_keeps_each_member_of_a_suite(track):
    track(f"--plan base --repeats 6 {AS_SUITE}", printing(SUITE), 3)
    assert worse(track(f"--plan one --repeats 6 {AS_SUITE}", printing(SUITE), 1)) == ["cell06"]
    assert "--metric" in split("drift-ledger.jsonl").verdict.next
    result = split("drift-ledger.jsonl", metric="cell06:lower")
    assert result.summary["learning_total"].value == pytest.approx(50_000 ** (6 / 24), rel=0.2)


def test_the_losses_of_a_later_metric_add_up(track):
    command = printing("{'accuracy': 0.8, 'bytes': int(plan)}")
    flags = "--noise 0 --metric accuracy:0.01 --metric bytes:lower:10% --check"
    track(f"--plan 100 {flags}", command, 3)
    assert codes(track(f"--plan 108 {flags}", command)) == []
    (warning,) = track(f"--plan 116 {flags}", command)["warnings"]
    assert (warning["code"], "in bytes" in warning["message"]) == ("losses_add_up", True)


def test_a_ledger_keeps_a_formula_with_its_interval(track):
    guesses = "[int(at % 3 == 0 and at % (4 if plan == 'old' else 20) > 0) for at in range(300)]"
    command = printing(f"{{'y': [int(at % 3 == 0) for at in range(300)], 'guess': {guesses}}}")
    track("--plan old --metric f1(y,guess)", command)
    card = track("--plan new --metric f1(y,guess)", command)["summary"]["best_gain"]
    assert card["value"] == pytest.approx(190 / 195 - 150 / 175)
    found = split("drift-ledger.jsonl", metric="f1(y,guess)").summary["learning_total"]
    assert [found.value, found.low] == pytest.approx([card["value"], card["low"]], abs=0.005)


@pytest.mark.parametrize(
    "printed",
    [
        "{'ms': {'a': [x, x + 1, x + 3], 'b': [7, 8, 10]}}",
        "{'a': {'ms': [x, x + 1, x + 3]}, 'b': {'ms': [7, 8, 10]}}",
    ],
)
def test_a_list_is_repeats_whichever_way_the_object_is_nested(track, printed):
    command = printing(printed.replace("x", "int(plan)"))
    result = track(
        "--plan 200 --against 100 --metric ms:lower:90% --suite item --check", command, 1
    )
    assert worse(result) == ["a"]
    assert {cell["n"] for cell in result["cells"] if "slice" in cell["key"]} == {3}


def test_a_member_that_crashes_in_some_runs_does_not_pass(track):
    crashing = "{'b': noise(), **({} if plan == 'new' and call % 3 else {'a': noise()})}"
    result = track(f"--plan new --against old --repeats 9 {AS_SUITE}", printing(crashing), 3)
    assert "scores_missing" in codes(result)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--metric speed", "no 'speed'. It has 'accuracy', 'latency_ms'"),
        ("--by segment", "--by item"),
        ("--metric accuracy --suite item", "one number"),
        ("--metric accuracy --score accuracy", "Leave out --score"),
        ("--metric accuracy --time", "Leave out --metric"),
        ("--metric accuracy --last 2", "Leave out --last"),
        ("--metric f1(accuracy,latency_ms)", "needs 0 or 1"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_its_remedy(track, flags, message):
    assert message in track(f"--plan old {flags}", printing(TWO_METRICS), 2)
    assert not Path("drift-ledger.jsonl").exists() or not Path("drift-ledger.jsonl").read_text()


def test_a_ledger_of_one_metric_has_no_new_field(track):
    track("--plan old --score accuracy", printing(TWO_METRICS))
    assert "other_metrics" not in json.loads(Path("drift-ledger.jsonl").read_text())
