"""Both sides are made alike, and are what they claim to be."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.core.test_sources import put
from tests.terminal import COMMAND
from tests.track.helpers import GATE, codes, commit, everything, gain, git, put_program, terms

AGAINST = "--against HEAD --noise 0"
with_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")


def scores(result):
    """The old plan's, and then today's."""
    cells = sorted(result["cells"], key=lambda cell: cell["notes"]["status"])
    return [cell["metrics"]["score"]["value"] for cell in cells]


@pytest.mark.parametrize("flag", ["--no-sparse-index", "--sparse-index"])
def test_a_sparse_checkout_is_sparse_on_both_sides(flag, empty_repository, track):
    for name in ("src/a", "src/gone", "cases/1", "cases/2", "cases/gone"):
        put(name, "")
    commit()
    git("rm", "src/gone", "cases/gone"), commit()
    git("sparse-checkout", "set", flag, "src")
    count = ["sh", "-c", "ls */* | wc -l"]
    assert scores(track(AGAINST, count)) == [1, 1]
    assert scores(track("--against HEAD~1 --noise 0", count)) == [2, 1]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_line_ends_are_todays_on_both_sides(ending, empty_repository, track):
    put(".gitattributes", "*.txt text eol=crlf\n"), put("a.txt", f"one{ending}")
    commit()
    size = len(f"one{ending}")
    assert scores(track(AGAINST, "sh -c 'wc -c < a.txt'")) == [size, size]
    put("a.txt", f"one{ending}two{ending}")
    assert scores(track(AGAINST, "sh -c 'wc -c < a.txt'")) == [size, 2 * size]


def test_a_changed_mode_counts_unless_git_knows_no_modes(repository, track):
    commit(), Path("sub dir/score").chmod(0o755)
    count = ["sh", "-c", "find . -type f -perm -100 | wc -l"]
    assert scores(track(AGAINST, count)) == [0, 1]
    git("config", "core.fileMode", "false")
    assert scores(track(AGAINST, count)) == [1, 1]


@with_lfs
@pytest.mark.parametrize("is_pulled", [False, True])
def test_large_files_are_alike_and_nothing_is_downloaded_into_the_repository(
    is_pulled, empty_repository, track, monkeypatch
):
    git("lfs", "install"), git("lfs", "track", "*.bin")
    for lines in (500, 1000):
        put("a.bin", "x\n" * lines), commit()
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    git("clone", empty_repository.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    if is_pulled:
        git("lfs", "pull")
    before, count = everything(empty_repository.parent), "sh -c 'wc -l < a.bin'"
    assert scores(track(AGAINST, count)) == ([1000, 1000] if is_pulled else [3, 3])
    assert scores(track("--against HEAD~1", count)) == ([500, 1000] if is_pulled else [3, 3])
    after = everything(empty_repository.parent)
    assert {path: each for path, each in after.items() if "cache" not in str(path)} == before


@with_lfs
def test_a_file_that_has_left_lfs_was_no_pointer(empty_repository, track):
    git("lfs", "install"), git("lfs", "track", "*.bin")
    put("a.bin", "x\n" * 500), commit()
    put(".gitattributes", ""), put("a.bin", "x\n" * 600)
    assert scores(track(AGAINST, "sh -c 'wc -l < a.bin'")) == [500, 600]


def test_a_partial_clone_gains_no_objects(repository, track, monkeypatch):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", repository.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    before = everything(".")
    assert scores(track("--against HEAD~1", "cat 'sub dir/score'")) == [0, 1]
    assert everything(".") == before


def test_a_hook_in_a_worktree_measures_that_tree(empty_repository, monkeypatch):
    put("app/score", "10"), put("score", "1"), commit()
    put_program(".git/hooks/pre-commit", f"cd app; {COMMAND} track {GATE} -- cat score")
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    put("app/score", "3")
    done = subprocess.run(["git", "commit", "-am", "lower"], capture_output=True, text=True)
    assert (done.returncode, "is −7.00 against" in done.stderr) == (1, True)


@pytest.mark.parametrize("target", ["weights/w", "weights"])
def test_a_link_in_a_plan_stands_for_what_it_leads_to(target, track):
    Path("model").mkdir(), Path("model/link").symlink_to(Path(target).absolute())
    Path("model/up").symlink_to("..")
    for weight in ("1", "5"):
        put("weights/w", weight)
        result = track("--plan model --noise 0", f"cat {{plan}}/link{'/w' * (target == 'weights')}")
    assert terms(result)[:2] == [0, 4]


def test_a_plan_in_a_revision_follows_its_links_of_then(empty_repository, track):
    put("v1/w", "1"), put("v2/w", "2"), Path("current").symlink_to("v1")
    commit()
    Path("current").unlink(), Path("current").symlink_to("v2"), put("v1/w", "9")
    assert scores(track(f"{AGAINST} --plan current", "cat {plan}/w")) == [1, 2]


def test_what_git_ignores_in_a_plan_is_on_neither_side_or_on_both(empty_repository, track):
    put("app/a", ""), put("app/ignored", ""), commit()
    count = ["sh", "-c", 'ls "$0" | wc -l', "{plan}"]
    result = track(f"{AGAINST} --plan app", count)
    assert (scores(result), codes(result)) == ([1, 1], ["ignored_left_out"])
    result = track(f"{AGAINST} --plan app --data app/ignored", count)
    assert (scores(result), codes(result)) == ([2, 2], [])


@pytest.mark.parametrize("edited", ["lr=0.9", '"plan.cfg"'])
def test_an_edited_store_is_refused_until_it_is_put_back(edited, track):
    flags, command = "--plan plan.cfg --noise 0 --tolerance 5% --check", "sed s/lr=// {plan}"
    put("plan.cfg", "lr=0.9"), track(flags, command, 3)
    (kept,) = [path for path in Path().glob("*.plans/*") if edited in path.read_text()]
    text = kept.read_text()
    put(kept, text.replace("0.9", "0.3").replace("plan", "other")), put("plan.cfg", "lr=0.3")
    assert f"Put {kept.absolute()} back" in track(flags, command, 2)
    put(kept, text)
    assert terms(track(flags, command, 1))[1] == pytest.approx(-0.6)


def test_todays_file_mends_its_stored_copy(track):
    put("plan", "1"), track("--plan plan", "cat {plan}")
    (kept,) = [path for path in Path().glob("*.plans/*") if path.read_text() == "1"]
    put(kept, "7")
    assert track("--plan plan", "cat {plan}")["cells"][0]["metrics"]["score"]["value"] == 1
    assert kept.read_text() == "1"


def test_only_the_ledgers_own_files_are_left_out(empty_repository, track):
    put("scores.conf", "5")
    track("--ledger scores", "cat scores.conf")
    assert '"score":5' in Path("scores").read_text()


def test_a_name_with_two_meanings_is_asked_about(repository, track):
    flags, command = "--plan 'sub dir/score' --noise 0 --against", "cat {plan}"
    put("main", "7")
    assert "./main for the file, or main~0" in track(f"{flags} main", command, 2)
    assert [gain(track(f"{flags} {name}", command)) for name in ("./main", "main~0")] == [-2, 4]
    git("tag", "release", "HEAD~1"), git("branch", "release")
    assert "refs/heads/release or refs/tags/release" in track(f"{flags} release", command, 2)
    names = "refs/heads/release", "refs/tags/release"
    assert [gain(track(f"{flags} {name}", command)) for name in names] == [4, 5]


def test_gits_warnings_are_passed_on(repository, track):
    put(".gitattributes", "!* text\n")
    assert "git: warning: Negative patterns" in track(
        f"{AGAINST} --output ../a", "cat sub\\ dir/score"
    )


@pytest.mark.parametrize("flag", ["--ruler", "--data"])
def test_an_ignored_link_may_be_shared(flag, repository, track):
    put("../outside/cases", "3"), Path("ignored").symlink_to(repository.parent / "outside")
    command = ["sh", "-c", "echo $(( $(cat ignored/*) * $(cat sub*/score) ))"]
    assert scores(track(f"{AGAINST} {flag} ignored", command)) == [3, 15]


def test_the_plan_the_judge_and_the_data_are_told_apart(empty_repository, track):
    command = ["sh", "-c", "echo $(( $(cat model) + $(cat judge) + $(cat sets/today) ))"]
    for model, judge, data in (("1", "10", "100"), ("2", "30", "400")):
        put("model", model), put("judge", judge), put("sets/today", data)
        result = track("--ruler judge --data sets --noise 0", command)
    assert terms(result) == [300, 1, 20]
    assert b"400" not in [path.read_bytes() for path in Path().glob("*.plans/*")]
    assert "the whole plan" in track("--data .", command, 2)
    assert "no data" in track("--data nowhere", command, 2)


def test_a_merge_is_not_blamed_for_what_main_did_since(empty_repository, track):
    put("cost", "10"), commit()
    git("checkout", "-b", "branch"), put("notes", ""), commit()
    git("checkout", "main"), git("merge", "--no-ff", "branch"), git("tag", "merged")
    git("reset", "--hard", "HEAD^1"), put("cost", "5"), commit(), git("checkout", "merged")
    flags = "--noise 0 --lower-is-better --tolerance 5% --check --against"
    assert codes(track(f"{flags} main", "cat cost", 1)) == ["not_an_ancestor"]
    assert codes(track(f"{flags} HEAD^1", "cat cost")) == []


def test_a_submodule_that_is_not_checked_out_is_on_neither_side(repository, track):
    (
        git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor"),
        git("commit", "-m", "a"),
    )
    assert gain(track(f"{AGAINST} --plan 'sub dir/score'", "cat {plan}")) == 4
    assert gain(track(AGAINST, "cat 'sub dir/score'")) == 4


def test_a_submodule_is_as_each_side_has_it(repository, track):
    git("clone", ".", "../library")
    git("submodule", "add", str(repository.parent / "library"), "vendor"), commit()
    command = "cat 'vendor/sub dir/score'"
    assert scores(track(AGAINST, command)) == [1, 1]
    git("-C", "vendor", "checkout", "HEAD~1")
    before = everything(repository)
    assert scores(track(AGAINST, command)) == [1, 0]
    assert scores(track(f"{AGAINST} --plan 'vendor/sub dir/score'", "cat {plan}")) == [1, 0]
    assert everything(repository) == before
    git("rm", "-f", "vendor")
    assert "Clone it there" in track(AGAINST, "cat 'sub dir/score'", 2)
    git("clone", "../library", "vendor")
    assert scores(track(AGAINST, command)) == [1, 1]


def test_a_clean_tree_is_called_by_its_commit(repository, track):
    track("", "cat 'sub dir/score'")
    put("sub dir/score", "6"), commit("Raise the score")
    dirty, clean = track("", "cat 'sub dir/score'")["input"]["plans"]
    assert dirty.startswith("working tree@")
    assert clean == f"{git('rev-parse', '--short', 'HEAD').strip()} Raise the score"
