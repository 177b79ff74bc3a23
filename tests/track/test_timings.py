"""What `track` makes of a timing tool's file at {out}."""

import pytest

from tests.core.test_sources import put
from tests.core.tool_logs import hyperfine_json, pytest_benchmark_json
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
    assert "unlike_scales" in codes(track(GATE.replace("--noise 0", "--repeats 2"), COPY, 3))
