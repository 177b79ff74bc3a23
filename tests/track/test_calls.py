"""`track`, with real commands in real repositories."""

import errno
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

from drift_explorer import Ledger, split
from drift_explorer.track import pairs, process
from tests.core.test_sources import put
from tests.terminal import COMMAND
from tests.track.helpers import ROOT, commit, everything, git, has_ended, put_program, terms

PLAN_TIMES_WORLD = ["sh", "-c", 'echo $(( $(cat "$1") * $(cat world) ))', "sh", "{plan}"]


def test_a_file_plan_is_kept_and_read_again_in_todays_world(track):
    put("world", "10"), put("my plan.txt", "2")
    assert track("--plan 'my plan.txt' --noise 0 --check", PLAN_TIMES_WORLD, 3)["cells"] == []
    put("world", "5"), put("my plan.txt", "3")
    result = track("--plan 'my plan.txt' --noise 0 --check", PLAN_TIMES_WORLD)
    assert (terms(result)[:2], result["verdict"]["code"]) == ([-10, 5], "false_fall")
    put("world", "50"), put("my plan.txt", "1")
    assert terms(track("--plan 'my plan.txt' --noise 0 --check", PLAN_TIMES_WORLD, 1))[:2] == [
        135,
        -100,
    ]
    own = {path.name for path in Path().iterdir()} - {"world", "my plan.txt"}
    assert all(name.startswith("drift-ledger.jsonl") for name in own)


@pytest.mark.parametrize("in_git", [False, True])
def test_a_new_ruler_is_seen_and_bridged(track, in_git):
    command, flags = PLAN_TIMES_WORLD, "--plan plan --ruler world"
    if in_git:
        git("init")
        command, flags = [*command[:-1], "plan"], "--ruler world"
    put("world", "10"), put("plan", "2")
    track(flags, command)
    put("world", "7"), put("plan", "3")
    assert terms(track(flags, command)) == [0, 7, -6]


@pytest.mark.parametrize(
    "state", ["dirty", "staged and stashed", "detached", "shallow", "subfolder"]
)
def test_git_is_left_as_it_was_and_the_old_code_runs(state, repository, track, monkeypatch):
    score = "'sub dir/score'"
    if state == "staged and stashed":
        git("stash")
        put("sub dir/score", "4")
        git("add", ".")
    elif state == "detached":
        git("checkout", "--detach")
    elif state == "shallow":
        git("clone", "--depth", "1", repository.as_uri(), "../clone")
        monkeypatch.chdir(repository := repository.parent / "clone")
    put("sub dir/score", "5"), put("sub dir/untracked", "2"), put("ignored", "")
    if state == "subfolder":
        monkeypatch.chdir("sub dir")
        score = "score"
    command = ["sh", "-c", f"touch litter; test ! -e ignored && cat {score}"]
    before = everything(repository)
    result = track("--against main --noise 0 --check", command)
    assert (result["study"], result["summary"]["best_gain"]["value"]) == ("versus", 4)
    assert not list(repository.rglob("drift-ledger*"))
    track("", command)
    assert everything(repository) == before


def test_an_uncommitted_round_outlives_gc_and_has_the_untracked_files(repository, track):
    put("untracked", "2")
    command = ["sh", "-c", "echo $(( $(cat untracked) + $(cat sub*/score) ))"]
    track("", command)
    put("untracked", "10")
    git("checkout", ".")
    git("gc", "--prune=now")
    assert terms(track("", command))[:2] == [0, 4]
    assert terms(track("", command))[:2] == [0, 0]  # the ledger is no part of the plan


def test_a_missing_revision_is_named(repository, track):
    assert "fetch it first" in track("--against nowhere", "echo 1", 2)
    assert "no file promt.txt" in track("--plan promt.txt --against HEAD", "echo {plan}", 2)


def test_a_link_into_the_tree_leads_to_the_copy(repository, track):
    Path("link").symlink_to(repository / "sub dir/score")
    git("add", "link")
    git("commit", "-m", "link")
    assert track("--against main", "cat link")["summary"]["best_gain"]["value"] == 4


def test_setup_runs_once_in_each_copy(repository, track):
    flags = "--against main --repeats 2 --setup 'cat sub*/score >> built'"
    assert track(flags, "cat built")["summary"]["best_gain"]["value"] == 4


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("echo 1; echo the cause >&2; exit 3", r"exited with 3(.|\n)*\| the cause"),
        ("echo 1; echo done", r"printed no score(.|\n)*\| done"),
        ("echo nan", "printed no score"),
        ("echo true", "printed no score"),
        ("printf '\\033[2J'", r"\\x1b"),
        ("sleep 300 & echo $! > child; wait", "took over 1 s"),
        ("yes", "wrote over 1 MB"),
    ],
)
def test_a_bad_command_is_never_a_score(script, says, track, monkeypatch):
    monkeypatch.setattr(process, "MOST_OUTPUT", 10**6)
    assert re.search(says, track("--plan a --timeout 1", ["sh", "-c", script, "{plan}"], 2))
    assert not Path("drift-ledger.jsonl").exists()
    if Path("child").exists():
        assert has_ended(int(Path("child").read_text()))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_loses_no_reading_and_a_second_call_is_refused(ending, track):
    stall = "test $(wc -l < calls) = 4 && { echo $$ > pid; sleep 60; }"
    script = f"echo $1 >> calls; {stall}; echo $1"
    flags, command = "--plan 2 --repeats 3", ["sh", "-c", script, "sh", "{plan}"]
    track("--plan 1", "echo {plan}")
    with subprocess.Popen([COMMAND, "track", *flags.split(), "--", *command]) as first:
        while not (Path("pid").exists() and Path("pid").read_text()):
            assert first.poll() is None
            time.sleep(0.02)
        assert "Another writer" in track(flags, command, 2)
        first.send_signal(ending)
    child = int(Path("pid").read_text())
    if ending == signal.SIGKILL:
        os.killpg(child, signal.SIGKILL)
    assert has_ended(child)
    assert terms(track(flags, command))[1] == 1
    assert len(Path("calls").read_text().split()) == 7  # the six, and the one that was cut off


def test_a_name_meets_no_shell_and_is_never_the_command(track):
    name = "a; touch made $(touch made)"
    Ledger("drift-ledger.jsonl").record(name, 1, round=1)
    count = [sys.executable, "-c", "import sys; print(len(sys.argv[1]))", "{plan}"]
    for command in (["{plan}"], ["sh", "-c", "echo {plan}"]):
        assert "would be run as a command" in track("--plan b", command, 2)
    assert terms(track("--plan b", count))[1] == 1 - len(name)
    assert not Path("made").exists()
    assert "has no {plan}" in track("--plan b", "echo 1", 2)


def test_a_format_1_ledger_is_continued(track):
    shutil.copy(ROOT / "tests/format-1/ledger.jsonl", "old.jsonl")
    before, stored = split("old.jsonl").cells, Path("old.jsonl").read_bytes()
    track("--plan new --ledger old.jsonl", ["sh", "-c", "echo 1", "{plan}"])
    # The series by age is of the whole log, and goes with whichever round is the last.
    assert split("old.jsonl").cells[:-1] == [*before[:-1], replace(before[-1], series=None)]
    assert Path("old.jsonl").read_bytes().startswith(stored)


@pytest.mark.parametrize("kind", ["folder", "tree"])
def test_a_released_plan_store_is_continued(kind, track, empty_repository):
    """Its last plan has the weight 2, and its ruler says 10."""
    shutil.copytree(ROOT / "tests/format-1/track", "../kept")
    put("cases", "7")
    if kind == "folder":
        put_program("model/run", "echo $(( 3 * $(cat cases) ))")
        flags, command = "--plan model", "{plan}/run"
    else:
        put("alias", "3")
        flags, command = "", ["sh", "-c", "echo $(( $(cat alias) * $(cat cases) ))"]
    flags += f" --ledger ../kept/{kind}.jsonl --ruler cases --noise 0 --check"
    result = track(flags, command)
    assert [cell["metrics"]["learning"]["value"] for cell in result["cells"]] == [10, 7]
    assert terms(result) == [0, 7, -6]


def test_windows_is_refused_before_anything_runs(track, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert "WSL" in track("--plan made", "touch {plan}", 2)
    assert not Path("made").exists()


def test_out_may_be_any_log_and_its_items_give_the_interval(track):
    put("a.csv", "id,acc\n" + "".join(f"{at},{at % 4 == 0}\n" for at in range(40)))
    put("b.csv", "id,acc\n" + "".join(f"{at},{at % 2 == 0}\n" for at in range(40)))
    for repeats in (1, 2):  # repeats that only copy the items add nothing
        flags = f"--plan b.csv --against a.csv --item id --score acc --repeats {repeats} --check"
        result = track(flags, "cp {plan} {out}.csv")
        assert (result["summary"]["best_gain"]["value"], result["cells"][0]["n"]) == (0.25, 40)


def test_time_is_lower_for_the_better(track):
    result = track("--plan 0 --against 0.01 --time", "sleep {plan}")
    assert result["settings"]["lower_is_better"]
    assert result["cells"][0]["metrics"]["score"]["value"] >= 0
    assert "--repeats" in result["verdict"]["next"]


def test_keep_if_better_keeps_only_what_passes(track):
    flags = "--noise 0 --keep-if-better --check --plan"
    track(f"{flags} 5", "echo {plan}", 3)
    assert terms(track(f"{flags} 3", "echo {plan}", 1))[1] == -2
    assert Ledger("drift-ledger.jsonl").incumbent == "5"
    assert terms(track(f"{flags} 6", "echo {plan}"))[1] == 1
    assert Ledger("drift-ledger.jsonl").incumbent == "6"
    assert split("drift-ledger.jsonl", noise=0).summary["learning_total"].value == 1


@pytest.mark.parametrize("count", [1, 4, 7])
def test_the_order_is_balanced_and_random(count):
    orders = [pairs.balanced_orders(count, 2, random.Random(seed)) for seed in range(40)]
    for order in orders:
        firsts = Counter(first for first, _ in order)
        assert abs(firsts[0] - firsts[1]) == count % 2
    assert {order[0][0] for order in orders} == {0, 1}


@pytest.mark.parametrize(("seconds", "code"), [(0, 0), (0.3, 1)])
def test_the_manuals_ci_recipe(seconds, code, empty_repository):
    """Main has moved since the branch began, and a built program lies about."""
    recipe = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/track.md").read_text(), re.DOTALL)[1]
    put(".gitignore", "benchmark\n")
    put("Makefile", "benchmark: source\n\tcp source benchmark; chmod +x benchmark\n")
    put("source", "#!/bin/sh\nsleep 0.1\n")
    commit()
    git("checkout", "-b", "branch")
    put("source", f"#!/bin/sh\nsleep {seconds}\n")
    commit()
    git("checkout", "main")
    put("notes", "")
    commit()
    git("merge", "branch")
    depth = re.search(r"fetch-depth: (\d+)", recipe)[1]
    git("clone", "--depth", depth, empty_repository.as_uri(), "../ci")
    subprocess.run(["make"], cwd="../ci", check=True)
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "../summary.md"}
    line = " ".join(recipe.partition("run: >")[2].split())
    assert subprocess.run(line, shell=True, cwd="../ci", env=environment).returncode == code
    assert "**Verdict.**" in Path("../summary.md").read_text()


def test_what_would_settle_it_is_said_in_repeats(track):
    put("old", "10\n10\n10\n"), put("new", "9\n11\n12\n")
    next_line = ["sh", "-c", 'head -1 "$1"; sed -i 1d "$1"', "sh", "{plan}"]
    result = track("--plan new --against old --repeats 3", next_line)
    needed = result["summary"]["runs_needed"]["value"]
    assert result["verdict"]["next"].startswith(f"About --repeats {needed:.0f} ")


def test_a_gap_near_the_line_asks_for_no_absurd_number(track):
    put("old", "10\n10\n10\n"), put("new", "9\n10.01\n11\n")
    next_line = ["sh", "-c", 'head -1 "$1"; sed -i 1d "$1"', "sh", "{plan}"]
    result = track("--plan new --against old --repeats 3", next_line)
    assert "--repeats 12 would halve" in result["verdict"]["next"]


def test_a_ledger_of_unknown_noise_asks_for_repeats(track):
    for plan in (1, 3, 2, 4):
        result = track(f"--plan {plan} --last 3", "echo {plan}")
        if plan != 1:  # at first for lack of any spread, and then in place of more rounds
            assert result["verdict"]["next"].startswith("Give --repeats 10 ")
    assert "rounds_needed" in result["summary"]


def test_a_temporary_folder_without_locks_is_named(track, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)
    assert "has no locks. Set TMPDIR" in track("--plan 1", "echo {plan}", code=2)


def test_a_plan_whose_name_cannot_be_stored_is_not_scored(track):
    Path("model-\udcff").touch()
    Path("latest").symlink_to("model-\udcff")
    paid = Path("paid").resolve()
    said = track("--plan latest", ["sh", "-c", f"touch {paid}; echo 1", "{plan}"], code=2)
    assert "cannot be stored" in said
    assert not paid.exists()


def test_a_subject_is_stored_whatever_encoding_git_prints(track, repository):
    git("config", "i18n.logOutputEncoding", "latin1")
    git("commit", "--quiet", "-am", "café")
    track("--noise 0", "echo 1")
    assert "café" in Path("drift-ledger.jsonl").read_text("utf-8")
