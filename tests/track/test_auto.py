"""`--repeats auto`, `--warmup` and the pairs of earlier calls, through the command line."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from drift_explorer import split
from tests.core.test_sources import put
from tests.track.helpers import codes, gain
from tests.track.test_calls import COMMAND

GATE = "--lower-is-better --tolerance 5% --check"
AGAINST = f"--plan new --against old {GATE}"
NEXT_LINE = ["sh", "-c", 'head -1 "$1.scores"; sed -i 1d "$1.scores"', "sh", "{plan}"]
LEDGER = "drift-ledger.jsonl"


def costs(new, cold=()):
    """The old plan costs about 100. Each evaluation takes the next line of a file."""
    put("old.scores", "".join(f"{cost}\n" for cost in [*cold, *[100, 101, 99] * 30]))
    put("new.scores", "".join(f"{cost}\n" for cost in [*cold, *[new + 1, new - 1] * 45]))


def counts(result):
    return tuple(result["summary"][name]["value"] for name in ("evaluations", "pairs"))


@pytest.mark.parametrize(("new", "code", "pairs"), [(100, 0, 5), (120, 1, 4)])
def test_it_stops_once_it_is_settled(new, code, pairs, track):
    costs(new)
    assert counts(track(f"{AGAINST} --repeats auto", NEXT_LINE, code)) == (2 * pairs, pairs)


def test_tries_add_up_until_one_passes(track):
    costs(103)
    first = track(f"{AGAINST} --repeats 2", NEXT_LINE, 3)
    assert "--repeats auto" in first["verdict"]["next"]
    second = track(f"{AGAINST} --repeats 3", NEXT_LINE, 3)
    assert (counts(second), codes(second)) == ((6, 5), ["earlier_pairs"])
    evaluations, pairs = counts(track(f"{AGAINST} --repeats auto", NEXT_LINE))
    assert pairs == 5 + evaluations / 2
    costs(103)
    assert counts(track(f"{AGAINST} --repeats 2", NEXT_LINE, 3)) == (4, 2)


def test_a_pass_under_a_wider_tolerance_drops_no_pair(track):
    costs(105)
    track(f"{AGAINST} --repeats 4", NEXT_LINE, 3)
    assert counts(track(f"{AGAINST.replace('5%', '50%')} --repeats 2", NEXT_LINE))[1] == 6
    assert counts(track(f"{AGAINST} --repeats 2", NEXT_LINE, 3))[1] == 8


@pytest.mark.parametrize(
    ("change", "pairs"),
    [("terminal", 4), ("cut off", 4), ("variable", 2), ("script", 2), ("a day", 2), ("no gate", 2)],
)
def test_what_makes_two_calls_the_same(change, pairs, track, monkeypatch):
    costs(105), put("score.sh", NEXT_LINE[2])
    flags, command, code = f"{AGAINST} --repeats 2", "sh score.sh {plan}", 3
    track(flags, command, code)
    (kept,) = Path(os.environ["XDG_CACHE_HOME"]).glob("*/*.pairs")
    if change == "terminal":
        monkeypatch.setenv("TMUX_PANE", "%7"), monkeypatch.setenv("GITHUB_RUN_ATTEMPT", "2")
    elif change == "cut off":
        kept.write_bytes(kept.read_bytes() + kept.read_bytes()[:30])
    elif change == "variable":
        monkeypatch.setenv("BATCH_SIZE", "private")
    elif change == "script":
        put("score.sh", f"{NEXT_LINE[2]} # edited")
    elif change == "a day":
        os.utime(kept, (time.time() - 87_000,) * 2)
    else:
        flags, code = flags.replace("--check", ""), 0
    assert counts(track(flags, command, code)) == (4, pairs)
    assert "private" not in kept.read_text()


def test_a_ledger_judges_all_tries_and_records_each_once(track):
    costs(103)
    assert counts(track("--plan old --lower-is-better --repeats auto", NEXT_LINE)) == (4, 0)
    costs(103)
    first = track(f"--plan new {GATE} --repeats auto --give-up-after 0.001s", NEXT_LINE, 3)
    assert (counts(first), codes(first)[0]) == ((2, 1), "stopped_early")
    assert "same call again" in first["verdict"]["next"]
    second = track(f"--plan new {GATE} --repeats auto", NEXT_LINE)
    evaluations, pairs = counts(second)
    assert pairs == 1 + evaluations / 2
    assert second["cells"][-1]["metrics"]["learning"] == second["summary"]["checked_gain"]
    assert second["command"].startswith("drift-explorer track ")
    assert len(json.loads(Path(LEDGER).read_text().splitlines()[-1])["runs"]) == evaluations / 2
    assert split(LEDGER).summary["learning_total"].value == 4


def test_a_candidate_must_settle_twice_on_pairs_of_its_own(track):
    costs(80)
    track("--plan old --lower-is-better --repeats 2", NEXT_LINE)
    flags = "--plan new --lower-is-better --keep-if-better --repeats auto --warmup 1 --check"
    result = track(flags, NEXT_LINE)
    assert (counts(result), "plan_kept" in codes(result)) == ((18, 4), True)


def test_exact_scores_end_soon_and_are_not_kept(track):
    flags, command = "--plan 2 --against 1 --repeats auto --check", "echo {plan}"
    assert "Every repeat gave the same score" in track(flags, command, 3)["verdict"]["next"]
    assert counts(track(f"{flags} --noise 0", command)) == (8, 4)


def test_a_doubt_ends_it(track):
    put("old.scores", "".join(f'{{"loss": {cost}}}\n' for cost in range(50)))
    put("new.scores", "".join(f'{{"loss": {cost % 3}}}\n' for cost in range(50)))
    result = track("--plan new --against old --score loss --repeats auto --check", NEXT_LINE, 3)
    assert counts(result) == (8, 4)
    assert "--lower-is-better" in result["verdict"]["next"]


def test_warm_up_runs_do_not_count(track):
    costs(120, cold=[900, 500])
    result = track(f"{AGAINST} --repeats 6 --warmup 2", NEXT_LINE, 1)
    assert (counts(result), gain(result)) == ((16, 6), 20)
    assert result["cells"][0]["metrics"]["score"]["value"] == 100


@pytest.mark.parametrize(
    ("flags", "evaluations"),
    [
        ("", 2),
        ("--repeats auto --give-up-after 0.001", 4),
        ("--repeats auto --give-up-after 0.001 --warmup 0", 2),
    ],
)
def test_timings_under_auto_warm_up_once(flags, evaluations, track):
    result = track(f"--plan 0 --against 0.0 --time {flags}", "sleep {plan}")
    assert counts(result) == (evaluations, 1)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--give-up-after 10m", "Leave out --give-up-after"),
        ("--repeats auto --give-up-after soon", "a time such as"),
        ("--repeats auto --give-up-after 0s", "a time such as"),
        ("--repeats auto --give-up-after 1.2.3m", "a time such as"),
        ("--repeats many", "or auto"),
        ("--repeats 0", "or auto"),
        ("--warmup -1", "whole number"),
    ],
)
def test_bad_flags_are_refused_before_anything_runs(flags, says, track):
    assert says in track(f"--plan made {flags}", "touch {plan}", 2)
    assert not Path("made").exists()


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 3), (signal.SIGTERM, 143)])
def test_ctrl_c_gives_the_verdict_so_far(ending, code):
    costs(105)
    stall = "echo >> calls; test $(wc -l < calls) = 12 && { touch stalled; sleep 60; }; "
    words = [COMMAND, "track", *f"{AGAINST} --repeats auto --export json -- sh -c".split()]
    words += [stall + NEXT_LINE[2], "sh", "{plan}"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as call:
        while not Path("stalled").exists():
            assert call.poll() is None
            time.sleep(0.02)
        call.send_signal(ending)
        output, log = call.communicate()
    assert call.returncode == code
    assert b"4 pairs: +5.0% [" in log
    if ending == signal.SIGINT:
        assert counts(json.loads(output)) == (11, 5)
    else:
        assert not output
