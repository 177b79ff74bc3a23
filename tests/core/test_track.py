"""`track`, with real commands in real repositories."""

import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from drift_explorer import Ledger, split
from drift_explorer.track import pairs, process
from drift_explorer_tui.cli import commands
from tests.core.test_sources import put
from tests.terminal import COMMAND

ROOT = Path(__file__).parents[2]
PLAN_TIMES_WORLD = ["sh", "-c", 'echo $(( $(cat "$1") * $(cat world) ))', "sh", "{plan}"]


@pytest.fixture
def track(capsys):
    """Gives the result, or where there is none, the message."""

    def tracked(flags, command, code=0):
        words = shlex.split(command) if isinstance(command, str) else command
        assert (
            commands.run(["track", "--export", "json", *shlex.split(flags), "--", *words]) == code
        )
        printed = capsys.readouterr()
        return json.loads(printed.out) if printed.out else printed.err

    return tracked


def terms(result):
    names = ("environment", "learning", "ruler")
    return [result["cells"][-1]["metrics"][name]["value"] for name in names]


def git(*words):
    identity = "-c", "user.name=a", "-c", "user.email=a@example.org"
    return subprocess.check_output(["git", *identity, *words], text=True, stderr=subprocess.PIPE)


@pytest.fixture
def repository(monkeypatch, tmp_path):
    """Its committed score is 1, and its working tree's is 5."""
    (root := tmp_path / "my project").mkdir()
    monkeypatch.chdir(root)
    git("init", "-b", "main")
    put(".gitignore", "ignored\n")
    put("sub dir/score", "0")
    git("add", ".")
    git("commit", "-m", "first")
    put("sub dir/score", "1")
    git("commit", "-am", "second")
    put("sub dir/score", "5")
    return root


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


def everything(root):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in root.rglob("*")
        if path.is_file() and "drift-ledger" not in str(path)
    }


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


def test_what_cannot_be_copied_or_would_run_todays_code_is_named(repository, track):
    assert "--ruler" in track("--against main", ["cat", str(repository / "sub dir/score")], 2)
    assert "fetch it first" in track("--against nowhere", "echo 1", 2)
    git("clone", ".", "inner")
    assert "inner/ is a submodule" in track("", "echo 1", 2)


def test_a_link_into_the_tree_leads_to_the_copy(repository, track):
    Path("link").symlink_to(repository / "sub dir/score")
    git("add", "link")
    git("commit", "-m", "link")
    assert track("--against main", "cat link")["summary"]["best_gain"]["value"] == 4


def test_an_editable_install_is_turned_to_the_copy_and_said(repository, track):
    put("src/model.py", "print(1)")
    git("add", "src")
    git("commit", "-m", "model")
    put("src/model.py", "print(3)")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "ignored"], check=True)
    put(next(Path("ignored/lib").glob("*/site-packages")) / "model.pth", str(repository / "src"))
    result = track("--against main", "ignored/bin/python -m model")
    assert result["summary"]["best_gain"]["value"] == 2
    assert "--setup" in result["warnings"][0]["message"]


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


def has_ended(pid):
    for _ in range(200):
        if not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie":
            return True
        time.sleep(0.02)
    return False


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
    assert split("old.jsonl").cells[:-1] == before
    assert Path("old.jsonl").read_bytes().startswith(stored)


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
    orders = [pairs.balanced(count, 2, random.Random(seed)) for seed in range(40)]
    for order in orders:
        firsts = Counter(first for first, _ in order)
        assert abs(firsts[0] - firsts[1]) == count % 2
    assert {order[0][0] for order in orders} == {0, 1}


def test_the_manuals_ci_recipe(repository):
    recipe = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/track.md").read_text(), re.DOTALL)[1]
    git("stash")
    git("clone", "--depth", "1", repository.as_uri(), "../ci")
    Path(put("benchmark", "#!/bin/sh\nsleep 0.2\n")).chmod(0o755)
    git("add", ".")
    git("commit", "-m", "slow")
    Path(put("../ci/benchmark", "#!/bin/sh\n")).chmod(0o755)
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "../summary.md"}
    for line in re.findall(r"run: (.*)", recipe):
        subprocess.run(line, shell=True, cwd="../ci", env=environment, check=True)
    assert "**Verdict.**" in Path("../summary.md").read_text()


def test_what_would_settle_it_is_said_in_repeats(track):
    put("old", "10\n10\n10\n"), put("new", "9\n11\n12\n")
    next_line = ["sh", "-c", 'head -1 "$1"; sed -i 1d "$1"', "sh", "{plan}"]
    result = track("--plan new --against old --repeats 3", next_line)
    needed = result["summary"]["items_needed"]["value"]
    assert result["verdict"]["next"].startswith(f"About --repeats {needed:.0f} ")


def test_a_ledger_of_unknown_noise_asks_for_repeats(track):
    for plan in (1, 3, 2, 4):
        result = track(f"--plan {plan} --last 3", "echo {plan}")
        if plan != 1:  # at first for lack of any spread, and then in place of more rounds
            assert result["verdict"]["next"].startswith("Give --repeats 10 ")
    assert "rounds_needed" in result["summary"]


def test_a_ruler_is_never_put_through_a_link(repository, track):
    shared = repository.parent / "shared"
    for name in ("test/1", "test/2", "test/3", "other"):
        put(shared / name, "")
    Path("data").symlink_to(shared)
    put("count.sh", "test -e data/other && ls data/test | wc -l")
    git("add", "."), git("commit", "-m", "link")
    Path("data").unlink(), put("data/test/small", ""), put("data/other", "")
    git("add", ".")
    before = everything(shared)
    result = track("--against HEAD --ruler data/test --noise 0", "sh count.sh")
    assert [cell["metrics"]["score"]["value"] for cell in result["cells"]] == [1, 1]
    assert everything(shared) == before
