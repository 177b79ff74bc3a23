"""What `track` makes of repeats, metrics and missing rows."""

import json
import sys

import pytest

from drift_explorer import split
from tests.core.test_sources import put
from tests.track.helpers import codes, gain

NEXT_LINE = ["sh", "-c", "head -1 $0.scores; sed -i 1d $0.scores", "{plan}"]


def put_runs(plan, runs):
    put(f"{plan}.scores", "".join(f"{json.dumps(each)}\n" for each in runs))


def test_a_flaky_item_does_not_turn_repeats_into_evidence(track):
    old, new = [1] * 70 + [0] * 30, [0] * 10 + [1] * 73 + [0] * 17
    put_runs("old", [[*old, run % 2] for run in range(5)])
    put_runs("new", [[*new, run % 3 % 2] for run in range(5)])
    found = track("--plan new --against old --repeats 5 --check", NEXT_LINE, 3)["summary"]
    assert (found["best_gain"]["low"], found["best_gain"]["high"]) == pytest.approx(
        (-0.065, 0.124), abs=0.01
    )
    assert "items_needed" in found


def test_one_number_repeated_shows_no_noise(track):
    flags = "--plan 0.72 --against 0.7 --repeats 10 --check"
    assert "--sample-size" in track(flags, "echo {plan}", 3)["verdict"]["next"]
    track(f"{flags} --sample-size 100", "echo {plan}", 3)
    track(f"{flags} --noise 0", "echo {plan}")


def test_two_metrics_are_not_averaged(track):
    put("old", {"acc": 0.9, "n": 1000, "secs": 10}), put("new", {"acc": 0.4, "n": 1000, "secs": 12})
    flags = "--plan new --against old --noise 0 --tolerance 5% --check"
    assert "unlike_metrics" in codes(track(flags, "cat {plan}", 3))
    assert "It has 'acc', 'n', 'secs'" in track(f"{flags} --score accuracy", "cat {plan}", 2)
    assert gain(track(f"{flags} --score acc", "cat {plan}", 1)) == -0.5
    assert codes(track(f"{flags} --score secs", "cat {plan}", 3)) == ["direction_unknown"]


@pytest.mark.parametrize("head", ["id,score", "item,score"])
def test_rows_with_no_score_are_no_gain(head, track):
    """The plans are equal, but the new one crashes on the items that it would fail."""
    script = (
        "import random, sys; plan, out = sys.argv[1:]; random.seed(plan + out)\n"
        "scores = ['NaN' if plan == 'new' and at % 2 else (at + 1) % 2 + random.random() / 1e6 "
        "for at in range(40)]\n"
        "rows = map('{},{}'.format, range(40), scores)\n"
        f"print({head!r}, *rows, sep='\\n', file=open(out, 'w'))"
    )
    command = [sys.executable, "-c", script, "{plan}", "{out}"]
    result = track("--plan new --against old --repeats 3 --min-effect 0.01 --check", command, 1)
    assert gain(result) == pytest.approx(0, abs=1e-5)
    assert {"rows_left_out", "items_differ"} <= set(codes(result))


def test_split_on_the_ledger_agrees_with_track(track):
    put_runs("a", [10, 11, 12, 10, 12, 11]), put_runs("b", [5, 6, 7])
    for plan in ("a", "b"):
        result = track(f"--plan {plan} --repeats 3 --lower-is-better", NEXT_LINE)
    later = json.loads(split("drift-ledger.jsonl").to_json())
    assert result["verdict"]["code"] == "earned"
    assert all(later[part] == result[part] for part in ("verdict", "checks", "cells"))


def test_a_sequential_total_does_not_hide_todays_loss(track):
    for score, code in ((100, 3), (300, 0), (150, 1)):
        track(
            f"--plan {score} --noise 0 --tolerance 5% --check --interval sequential",
            "echo {plan}",
            code,
        )
