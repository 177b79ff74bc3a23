"""`track` changes and reveals nothing of the user's."""

import os
import random
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer import InputError, Ledger
from drift_explorer.track.folders import OwnFolder, scratch_folder
from drift_explorer_tui.cli import commands
from tests.core.test_sources import put
from tests.track.helpers import commit, everything, gain, git, has_ended

NAMES = ["a", "b", "data", "sp ace", "-dash", "new\nline", "é", 'q"uote', "*", "\udcff", "x.txt"]
# Kills itself just before the nth thing that it does to a file or a process.
KILLED_AT = """
import os, sys
import drift_explorer.track.call, drift_explorer_tui.cli.commands as commands
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event.startswith(("os.", "shutil.", "subprocess.")) and event != "os.kill":
        left -= 1
        if left == 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
commands.run(sys.argv[2:])
print(-left)
"""
# A number that depends on each file's name, content and mode, and on which links there are.
CHECKSUM = """{ find . -type f -exec cksum {} +; find . -type f -perm -100; find . -type l; } |
    LC_ALL=C sort | cksum | cut -d' ' -f1"""


def scatter(chance, outside):
    """Adds and replaces files, programs, folders and links."""
    for _ in range(chance.randint(4, 10)):
        name = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
        path = Path(OwnFolder(Path.cwd()).clear(name))
        kind = chance.choice(["file", "file", "program", "private", "link", "link", "gone"])
        if kind == "link":
            inner = Path(chance.choice(NAMES)).absolute()
            targets = [outside, outside / "a", os.path.relpath(outside, path.parent)]
            path.symlink_to(chance.choice([*targets, inner, chance.choice(NAMES), "..", "nowhere"]))
        elif kind != "gone":
            path.write_text(f"one\n{chance.random()}\n")
            path.chmod({"file": 0o644, "program": 0o755, "private": 0o600}[kind])


@pytest.mark.parametrize("seed", range(int(os.environ.get("ODD_REPOSITORIES", 8))))
def test_an_odd_repository_is_left_as_it_was(seed, empty_repository, track, monkeypatch, tmp_path):
    chance, outside = random.Random(seed), tmp_path / "outside"
    for name in ("a/a", "b", "data/a", "test/case"):
        put(outside / name, "precious")
    put(".gitattributes", "*.txt text eol=crlf\n")
    Path("sets").symlink_to(outside)
    scatter(chance, outside)
    commit()
    if seed % 2:
        git("worktree", "add", "../linked")
        monkeypatch.chdir("../linked")
    Path("sets").unlink(), put("sets/test/small", ""), put("ignored/key", "secret")
    scatter(chance, outside)
    commit()
    (tmp_path / "cache").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache/drift-ledger"))
    checksum = ["sh", "-c", CHECKSUM]
    assert gain(track("--against HEAD --noise 0", checksum)) == 0
    track("--ruler sets/test --noise 0", checksum)
    scatter(chance, outside)
    put("sets/test/more", "")
    before = everything(tmp_path)

    flags = ["track", "--ruler", "sets/test", "--data", "ignored", "--noise", "0"]
    against = [*flags, "--against", "HEAD~1", "--", *checksum]

    def killed_at(step, words):
        script = [sys.executable, "-c", KILLED_AT, str(step), *words]
        return subprocess.run(script, capture_output=True, text=True)

    whole = killed_at(0, against)
    assert "Against HEAD~1" in whole.stdout, whole.stderr
    steps = int(whole.stdout.split()[-1])
    for words in (against, [*flags, "--", *checksum]):
        step = chance.randint(1, steps // 2)
        assert killed_at(step, words).returncode == -signal.SIGKILL
        assert everything(tmp_path) == before
    assert commands.run([*flags, "--", *checksum]) == 0
    assert everything(tmp_path) == before
    assert not list(Path(os.environ["TMPDIR"]).glob("*/*"))


@given(
    st.lists(st.tuples(st.sampled_from(["write", "link", "clear"]), st.text("ab/.", min_size=1)))
)
def test_no_name_leads_out_of_an_own_folder(steps):
    outside = Path("outside").absolute()
    put(outside / "a/b", "precious"), put(outside / "b", "precious")
    before = everything(outside)
    with scratch_folder() as folder:
        folder.link("a", outside)
        for action, name in steps:
            arguments = {"write": [b"ours"], "link": [outside], "clear": []}[action]
            if {"", ".", ".."} & set(name.split("/")):
                with pytest.raises(InputError, match="leads out"):
                    getattr(folder, action)(name, *arguments)
            else:
                getattr(folder, action)(name, *arguments)
    assert everything(outside) == before


def test_a_running_calls_folder_is_not_cleared():
    with scratch_folder() as first:
        first.write("file", b"")
        with scratch_folder():
            assert (first.path / "file").exists()
    assert not first.path.exists()


def test_a_ruler_is_never_put_through_a_link(repository, track):
    shared = repository.parent / "shared"
    for name in ("test/1", "test/2", "test/3", "other"):
        put(shared / name, "")
    Path("data").symlink_to(shared)
    put("count.sh", "test -e data/other && ls data/test | wc -l")
    commit()
    Path("data").unlink(), put("data/test/small", ""), put("data/other", "")
    before = everything(shared)
    result = track("--against HEAD --ruler data/test --noise 0", "sh count.sh")
    assert [cell["metrics"]["score"]["value"] for cell in result["cells"]] == [1, 1]
    assert everything(shared) == before


@pytest.mark.parametrize("export", ["json", "csv", "table", "markdown", "html"])
@pytest.mark.parametrize("against", [["--against", "1"], []])
def test_no_key_reaches_a_report_or_a_file(export, against, capsys):
    for plan in ("1", "3", "2"):
        flags = ["--plan", plan, *against, "--noise", "0", "--setup", "true FAKE1", "--check"]
        command = ["env", "KEY=FAKE2", "echo", "{plan}"]
        commands.run(["track", *flags, "--lower-is-better", "--export", export, "--", *command])
        printed = capsys.readouterr()
        assert "FAKE" not in printed.out + printed.err
    assert export == "csv" or "-- env …" in printed.out
    assert not any(b"FAKE" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_a_key_in_place_of_the_program_is_not_shown(track):
    assert "FAKE" not in track("--plan 1", "KEY=FAKE echo {plan}", 2)


def test_the_store_is_its_owners_alone(empty_repository, track):
    put(".gitignore", ".env\n"), put("app/score", "1"), put("app/.env", "KEY=FAKE")
    store = Path("drift-ledger.jsonl.plans")
    store.mkdir(0o755)  # as an earlier version left it
    track("--plan app", "cat {plan}/score")
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (store, *store.iterdir()))
    git("add", "-A")
    assert ".plans" not in git("ls-files")


def test_files_with_the_names_of_a_ledgers_own_are_left_alone(track):
    put("poetry.lock", "precious"), put("my.plans/partial.txt", "precious")
    assert "poetry.lock is in use" in track("--plan 1 --ledger poetry", "echo {plan}", 2)
    assert "my.plans has other files" in track("--plan 1 --ledger my", "echo {plan}", 2)
    assert [path.name for path in Path("my.plans").iterdir()] == ["partial.txt"]


@pytest.mark.parametrize(
    "output", ["sub dir/score", "notes.md", "other.jsonl", "drift-ledger.jsonl", "new.plans/a"]
)
def test_an_output_replaces_no_file_of_the_project(output, repository, track):
    put("notes.md", "precious"), Path("new.plans").mkdir()
    Ledger("other.jsonl").record("a", 1, round=1)
    ledger = "--ledger new" if output.startswith("new") else ""
    before = everything(repository)
    assert "Choose another name" in track(f"{ledger} --output '{output}'", "echo 1", 2)
    assert everything(repository) == before


def test_a_report_in_the_tree_is_replaced_and_is_no_part_of_the_plan(repository, track):
    for _ in range(2):
        track("--output report.json", "cat 'sub dir/score'")
    assert "rescore" not in Path("drift-ledger.jsonl").read_text()


@pytest.mark.parametrize("wrapper", ["timeout 60", "setsid -w"])
def test_a_child_with_a_group_of_its_own_is_ended(wrapper, track):
    put("slow.sh", f"{wrapper} sh -c 'echo $$ > pid; sleep 60'\necho 1")
    assert "took over" in track("--plan a --timeout 1", "sh slow.sh {plan}", 2)
    assert has_ended(int(Path("pid").read_text()))


def test_a_child_that_is_left_behind_is_ended(track):
    wait = "while ! test -s pid; do sleep 0.01; done"
    put("quick.sh", f"timeout 60 sh -c 'echo $$ > pid; sleep 60' &\n{wait}; echo 1")
    track("--plan a", "sh quick.sh {plan}")
    assert has_ended(int(Path("pid").read_text()))
