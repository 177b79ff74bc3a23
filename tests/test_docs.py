"""Every command and Python block that the manual or --help shows is run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from drift_explorer import catalog
from drift_explorer_tui.cli import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These install or build, or need a cluster: .ci/run and test_cluster.py run their like.
ELSEWHERE = re.compile(r"(make|pip|pipx|uv|git|cd|dask) |.*--scheduler|.*--follow")
SMALLER = {
    "controller": "--runs 1 --corpus 0.11 --horizon 1 --workers 1",
    "drift": "--runs 100 --workers 1",
    "inspection": "--runs 100 --days 300 --workers 1",
    "reproduce": "--workers 1",
}
pytestmark = pytest.mark.usefixtures("short_controller_runs")


def perform(line):
    """A study runs at a small size, where its later flags can say so."""
    words = shlex.split(line, comments=True)
    if words[0] != "drift-explorer" or {"|", ">"} & set(words):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        line = line.replace(" examples/", f" {ROOT}/examples/")
        return subprocess.run(line, shell=True, env=os.environ | {"PATH": path}).returncode
    study = words[1] if len(words) > 1 else "drift"
    if study in SMALLER and "--published" not in words:
        extra = re.findall(r"(--\w+) (\S+)", SMALLER[study])
        words += [
            word for pair in extra if pair[0] == "--runs" or pair[0] not in words for word in pair
        ]
    return commands.run(words[1:])


def ends_well(line):
    return perform(line) in ((0, 1, 3) if "--check" in line else (0,))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page):
    text, names = page.read_text("utf-8"), {}
    for language, block in re.findall(
        r"^```(\w*)[^\n]*\n(.*?)^```", text, re.DOTALL | re.MULTILINE
    ):
        if language == "python":
            if saved := re.match(r"# (\w+\.py)\n", block):
                Path(saved[1]).write_text(block)
            exec(block, names)
        for line in block.splitlines() if language == "sh" else ():
            assert ELSEWHERE.match(line) or ends_well(line), line
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("name", commands._GROUP.list_commands(None))
def test_the_examples_in_help(name, capsys):
    assert commands.run([name, "--help"]) == 0
    examples = capsys.readouterr().out.partition("Examples:\n")[2].splitlines()
    assert examples
    for line in examples:
        # The manual runs this slow one.
        assert "reproduce controller" in line or ends_well(line.strip()), line


@pytest.mark.parametrize("name", [*catalog.STUDIES, *catalog.INSTRUMENTS])
def test_the_manual_has_every_flag(name):
    shared = "".join(
        (ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in (name, "command-line", "logs")
    )
    for spec in catalog.subject(name).request({}).declared.values():
        assert spec.positional or re.search(f"{spec.flag}(?![\\w-])", shared), spec.flag
