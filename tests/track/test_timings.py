"""What `track` makes of a timing tool's file at {out}."""

import pytest

from tests.core.test_sources import put
from tests.core.tool_logs import hyperfine_json, hyperfine_scan, jsonl, pytest_benchmark_json
from tests.track.helpers import codes, gain

GATE = "--plan new --against old --noise 0 --tolerance 10% --check"
COPY = "cp {plan} {out}"


@pytest.mark.parametrize("written", [hyperfine_json, pytest_benchmark_json])
def test_a_file_is_one_score_and_lower_is_better(written, track):
    put("old", written({"x": [1, 2, 3]})), put("new", written({"x": [2, 3, 3, 4]}))
    assert gain(track(GATE, COPY, 1)) == 1
    assert track(f"{GATE} --higher-is-better", COPY)["input"]["lower_is_better"] is False


def test_a_crash_passes_no_gate(track):
    put("old", hyperfine_json({"x": [2, 2]}))
    put("new", hyperfine_json({"x": [2, 0.1]}, {"x": [0, 1]}))
    result = track(GATE, COPY, 3)
    assert (gain(result), codes(result)) == (0, ["failed_runs", "scores_missing"])


def test_a_crash_passes_no_round_of_a_ledger(track):
    put("old", hyperfine_json({"x": [2, 2]}))
    put("new", hyperfine_json({"x": [2, 0.1]}, {"x": [0, 1]}))
    track("--plan old --noise 0", COPY)
    track("--plan new --noise 0 --tolerance 10% --check", COPY, 3)


def test_a_slow_benchmark_does_not_hide_in_the_mean(track):
    put("old", pytest_benchmark_json({"a": [9, 9], "b": [8, 8], "c": [0.1, 0.1]}))
    put("new", pytest_benchmark_json({"a": [9, 9], "b": [8, 8], "c": [0.2, 0.2]}))
    assert "'c' is 100.0% slower" in track(GATE, COPY, 1)["verdict"]["text"]
    flags = GATE.replace("--noise 0", "--repeats 2 --suite none")
    assert "unlike_scales" in codes(track(flags, COPY, 3))


def test_two_commands_of_a_scan_are_not_averaged(track):
    put("old", hyperfine_scan({"a {n}": lambda n: [9, 9], "b {n}": lambda n: [0.1, 0.1]}))
    put("new", hyperfine_scan({"a {n}": lambda n: [9, 9], "b {n}": lambda n: [0.2, 0.2]}))
    assert "unlike_scales" in codes(track(GATE, COPY, 3))


@pytest.mark.parametrize("flags", ["", "--metric score"])
def test_the_repeats_in_a_list_are_no_items(flags, track):
    put("old", jsonl({"score": [at] * 5} for at in (1, 2, 3)))
    put("new", jsonl({"score": [at - 1, at + 1]} for at in (2, 4, 3)))
    result = track(f"--plan new --against old --check {flags}", COPY, 3)
    assert (gain(result), result["cells"][0]["n"]) == (1, 3)
