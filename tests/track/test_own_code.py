"""Each side runs its own code, as the user would run it."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.core.test_sources import put
from tests.terminal import COMMAND
from tests.track.helpers import GATE, codes, commit, everything, gain, put_program, terms

# Builds the package `toy` with no download, and with a command of that name.
BACKEND = """
import pathlib, zipfile
def wheel(folder, files):
    about = "toy-1.dist-info/"
    files[about + "METADATA"] = "Metadata-Version: 2.1\\nName: toy\\nVersion: 1\\n"
    files[about + "WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files[about + "entry_points.txt"] = "[console_scripts]\\ntoy = toy:main\\n"
    files[about + "RECORD"] = "".join(f"{name},,\\n" for name in files)
    with zipfile.ZipFile(f"{folder}/toy-1-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "toy-1-py3-none-any.whl"
def build_wheel(folder, *_, **__):
    return wheel(folder, {"toy/__init__.py": pathlib.Path("src/toy/__init__.py").read_text()})
def build_editable(folder, *_, **__):
    return wheel(folder, {"toy.pth": str(pathlib.Path("src").absolute())})
"""
# As setuptools installs a package whose folder is not on the path.
FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "toy" else None
sys.meta_path.append(Finder)
"""
INSTALL = "pip install -q --no-index --disable-pip-version-check"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


@pytest.fixture
def package(empty_repository):
    """Its score falls from 10 to 3."""
    put(".gitignore", "ignored\n__pycache__\n*.so\n")
    system = 'requires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    put("pyproject.toml", f'[build-system]\n{system}\n[project]\nname = "toy"\nversion = "1"\n')
    put("backend.py", BACKEND), put("score.py", "import toy; toy.main()")
    put("src/toy/__init__.py", "def main(): print(10)")
    commit()
    put("src/toy/__init__.py", "def main(): print(3)")
    return empty_repository


@pytest.fixture
def activate(monkeypatch):
    """Makes an environment and puts it first. Gives its site-packages."""

    def activated(folder, with_pip=False):
        venv.create(folder, symlinks=True, with_pip=with_pip)
        monkeypatch.setenv("PATH", f"{Path(folder, 'bin').resolve()}:{os.environ['PATH']}")
        return next(Path(folder).resolve().glob("lib/*/site-packages"))

    return activated


@pytest.mark.parametrize("way", ["shim", "make", "finder", "link", "user site", "in the tree"])
def test_an_editable_install_leads_to_the_copy(way, package, activate, track, monkeypatch):
    site = activate("ignored" if way == "in the tree" else "../env")
    command, source = "python score.py", package / "src"
    if way == "finder":
        put(site / "finder.py", FINDER.format(str(source / "toy/__init__.py")))
        put(site / "toy.pth", "import finder")
    elif way == "link":
        (site / "toy").symlink_to(source / "toy")
    elif way == "user site":
        monkeypatch.setenv("PYTHONUSERBASE", str(package.parent / "user"))
        put(package.parent / "user" / site.relative_to(site.parents[2]) / "toy.pth", str(source))
        command = [sys._base_executable, "score.py"]
    else:
        put(site / "toy.pth", str(source))
    if way == "shim":
        put_program("../shim", f'exec "{shutil.which("python")}" "$@"')
        command = "../shim score.py"
    elif way == "make":
        command = ["make", "-s", "--eval", "all:; python score.py"]
    elif way == "in the tree":
        command = "ignored/bin/python score.py"
    before = everything(package / "src")
    result = track(GATE, command, 1)
    assert (gain(result), result["warnings"]) == (-7, [])
    assert everything(package / "src") == before


@pytest.mark.parametrize("flag", ["", "-e"])
def test_a_setup_installs_into_a_layer_of_its_own(flag, package, activate, track):
    site = activate("../env", with_pip=True)
    put(site / "users_own.py", "")
    command = ["python", "-c", "import users_own, toy; toy.main()"]
    assert gain(track(f"{GATE} --setup '{INSTALL} {flag} .'", "toy", 1)) == -7
    assert not list(site.glob("toy*"))

    subprocess.run(f"{INSTALL} {flag} .", shell=True, check=True)
    before = everything(site.parents[2])
    users_pip = shutil.which("pip").replace("pip", "") + INSTALL
    assert gain(track(f"{GATE} --setup '{users_pip} {flag} .'", command, 1)) == -7
    assert gain(track(GATE, ["sh", "-c", f"{INSTALL} {flag} . && toy"], 1)) == -7
    assert gain(track(f"{GATE} --setup 'PYTHONPATH=. {INSTALL} {flag} .'", "toy", 1)) == -7
    assert gain(track(GATE, "toy", 1)) == -7
    after = everything(site.parents[2])
    assert {path: after[path] for path in before} == before
    assert all("__pycache__" in path.parts for path in after.keys() - before.keys())
    assert subprocess.check_output("toy") == b"3\n"


def test_a_module_that_only_today_was_built_for_is_refused(package, activate, track):
    put(activate("../env") / "toy.pth", str(package / "src"))
    put("src/toy/__init__.py", "try: import toy.fast\nexcept ImportError: print(1)")
    commit()
    put("src/toy/fast.so", ""), put("src/toy/fast.c", "")
    assert "only today's was built" in track(
        GATE, ["sh", "-c", "python -c 'import toy'; echo 1"], 2
    )


def test_a_module_that_is_new_today_is_missing_in_the_old_plan(package, activate, track):
    put(activate("../env") / "toy.pth", str(package / "src"))
    commit(), put("src/fresh.py", "")
    script = "try: import fresh; print(2)\nexcept ImportError: print(1)"
    assert gain(track(GATE, ["python", "-c", script])) == 1


def test_the_users_python_is_otherwise_as_it_was(package, activate, track, monkeypatch):
    """The project's `json.py` is on no path, and the user's own `sitecustomize` runs."""
    put(activate("../env") / "toy.pth", str(package / "src"))
    put("../own/sitecustomize.py", "MARK = 1"), put("json.py", "raise SystemExit(1)")
    monkeypatch.setenv("PYTHONPATH", str(package.parent / "own"))
    put("../run.py", "import json, sitecustomize, toy; sitecustomize.MARK; toy.main()")
    assert gain(track(GATE, ["python", str(package.parent / "run.py")], 1)) == -7


def test_a_package_that_is_the_plan_is_imported_from_its_copy(package, activate, track):
    put(activate("../env") / "toy.pth", str(package / "src"))
    assert gain(track(f"{GATE} --plan src", "python score.py {plan}", 1)) == -7


@pytest.mark.parametrize("way", ["by its path", "on the search path", "by a link", "by a variable"])
def test_an_ignored_program_is_refused_until_it_is_built(way, repository, track, monkeypatch):
    put("build.sh", 'mkdir ignored; echo "echo $(cat sub*/score)" | cat head - > ignored/bench')
    put("head", "#!/bin/sh\n"), Path("link").symlink_to("ignored/bench")
    put("sub dir/score", "9"), commit(), put("sub dir/score", "5")
    put_program("ignored/bench", "echo 5")
    monkeypatch.setenv("PATH", f"{repository}/ignored:{os.environ['PATH']}")
    monkeypatch.setenv("BENCH", f"{repository}/ignored/bench")
    command = {
        "by its path": "ignored/bench",
        "on the search path": "bench",
        "by a link": "./link",
        "by a variable": ["sh", "-c", '"$BENCH"'],
    }[way]
    assert "--setup" in track(GATE, command, 2)
    assert gain(track(f"{GATE} --setup 'sh build.sh; chmod +x ignored/*'", command, 1)) == -4


@pytest.mark.parametrize(
    "script", ['cd "{}" && cat sub*/score', "cat '{}/sub dir/score'", '"{}/ignored/bench"']
)
def test_a_whole_path_into_the_tree_is_refused(script, repository, track):
    assert "relative to here" in track(GATE, ["sh", "-c", script.format(repository)], 2)
    assert "--ruler" in track(GATE, ["cat", str(repository / "sub dir/score")], 2)
    assert gain(track(GATE, ["sh", "-c", "cat sub*/score"])) == 4


@on_linux
@pytest.mark.parametrize("line", ["cat sub*/score", "ignored/bench"])
def test_a_script_that_goes_to_the_tree_is_refused(line, repository, track):
    put("run.sh", f'cd "{repository}"; {line}')
    put("sub dir/score", "1"), commit(), put("sub dir/score", "5")
    put_program("ignored/bench", "echo 5")
    assert "was opened, and not that plan's own" in track(GATE, "sh run.sh", 2)
    assert "While the set-up ran" in track(f"{GATE} --setup 'sh run.sh > out'", "cat out", 2)


@on_linux
def test_an_isolated_python_is_seen_to_import_todays_code(package, activate, track):
    put(activate("../env") / "toy.pth", str(package / "src"))
    subprocess.run(["python", "score.py"], check=True)  # so that only bytecode is opened
    assert "was opened" in track(GATE, "python -I score.py", 2)


@on_linux
def test_a_command_that_passes_its_plan_by_is_refused(track):
    put("plan", "1"), put("old", "2")
    assert "the path in {plan}" in track("--plan plan --against old", "sh -c 'cat plan' {plan}", 2)


@on_linux
def test_a_file_that_is_opened_once_by_chance_does_no_harm(repository, track):
    put("notes", "1"), commit(), put("notes", "2"), put("sub dir/score", "6")
    mark = repository.parent / "mark"
    put("../run.sh", f'test -e {mark} || cat "{repository}/notes" > {mark}; cat sub*/score')
    script = str(repository.parent / "run.sh")
    old_side_only = f'if test "$(cat sub*/score)" = 5; then sh {script}; else echo 6; fi'
    assert gain(track(GATE, ["sh", "-c", old_side_only])) == 1
    assert mark.exists()


def test_a_program_that_is_installed_elsewhere_is_refused(repository, track, monkeypatch):
    put("tool.c", ""), put("input", "1"), commit(), put("tool.c", "slower")
    put_program("../bin/tool", 'cat "$@"; echo 1')
    put_program("../bin/other", 'cat "$@"; echo 1')
    monkeypatch.setenv("PATH", f"{repository.parent}/bin:{os.environ['PATH']}")
    assert "read nothing in the copy" in track(GATE, "other", 2)
    assert "tool is installed from this project" in track(GATE, "tool input", 2)
    assert codes(track(GATE, "other input", 3)) == ["change_unread"]
    assert codes(track(f"{GATE} --trust change_unread", "other input")) == ["change_unread"]
    assert gain(track("--against HEAD", "stat -c %s tool.c")) == 6


@pytest.mark.parametrize("changed", ["README.md", "tests/test_a.py", "src/other.py"])
def test_a_change_that_plays_no_part_passes(changed, repository, track):
    put("src/score.py", "print(1)"), put(changed, ""), commit(), put(changed, "# a note")
    assert codes(track(GATE, [sys.executable, "src/score.py"])) == ["change_unread"]


def test_a_link_from_the_data_into_the_plan_leads_to_the_copy(repository, track):
    Path("ignored").mkdir(), Path("ignored/library").symlink_to("../sub dir")
    assert gain(track(f"{GATE} --data ignored", "cat ignored/library/score")) == 4


@on_linux
def test_a_plan_that_is_imported_by_its_name_is_refused(empty_repository, track):
    (
        put("model.py", "print(1)"),
        put("score.py", "import model"),
        commit(),
        put("model.py", "print(2)"),
    )
    command = [sys.executable, "score.py", "{plan}"]
    assert "the path in {plan}" in track(f"{GATE} --plan model.py", command, 2)


@on_linux
def test_a_setup_builds_a_plan_that_is_a_file(repository, track):
    flags, by_name = f"{GATE} --plan 'sub dir/score' --setup", ["sh", "-c", "cat built", "{plan}"]
    assert "While the set-up ran" in track(f"{flags} 'cp sub*/score built'", by_name, 2)
    assert "Let the set-up build at" in track(f"{flags} 'cp {{plan}} built'", by_name, 2)
    assert gain(track(f"{flags} 'cp {{plan}} {{plan}}.out'", "cat {plan}.out")) == 4


def test_the_old_ruler_is_found_beside_the_script(track):
    script = (
        "import pathlib; print((pathlib.Path(__file__).resolve().parent / 'cases').read_text())"
    )
    put("score.py", script), put("plan", "2")
    for cases in ("10", "5"):
        put("cases", cases)
        result = track(
            "--plan plan --ruler cases --noise 0", [sys.executable, "score.py", "{plan}"]
        )
    assert terms(result) == [0, 0, -5]


def test_an_old_ruler_that_was_not_used_is_not_claimed(track):
    for cases in ("10", "5"):
        put("cases", cases)
        command = ["sh", "-c", 'cat "$1"', "{plan}", str(Path("cases").absolute())]
        result = track("--plan a --ruler cases --noise 0", command)
    assert terms(result)[2] is None
    assert {"old_ruler_unused", "ruler_changed"} <= set(codes(result))


@pytest.mark.parametrize("threads", [None, "3"])
def test_the_command_has_the_users_threads(threads):
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    if threads:
        environment["OPENBLAS_NUM_THREADS"] = threads
    command = ["sh", "-c", "echo ${OPENBLAS_NUM_THREADS:-0}", "{plan}"]
    subprocess.run([COMMAND, "track", "--plan", "a", "--", *command], env=environment, check=True)
    assert json.loads(Path("drift-ledger.jsonl").read_text())["score"] == int(threads or 0)
