"""Every command and Python block that the manual or --help shows is run.

The outputs that the manual shows must be the real ones. `make manual` rewrites them.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from drift_explorer import catalog
from drift_explorer_tui.cli import commands
from tests import manual
from tests.manual import PAGES, ROOT
from tests.terminal import Terminal

# These install or build, or need a cluster: .ci/run and test_cluster.py run their like.
# test_guide.py copies the examples.
ELSEWHERE = re.compile(r"(make|pip|pipx|uv|git|cd|dask) |cp -r examples/|.*--scheduler|.*--follow")
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
SMALLER = {
    "controller": "--runs 1 --corpus 0.11 --horizon 1 --workers 1",
    "drift": "--runs 100 --workers 1",
    "inspection": "--runs 100 --days 300 --workers 1",
    "reproduce": "--workers 1",
}
pytestmark = pytest.mark.usefixtures("short_controller_runs")


def perform(line, smaller=True):
    """A study runs at a small size, where its later flags can say so."""
    words = shlex.split(line, comments=True)
    if words[0] != "drift-explorer" or {"|", ">"} & set(words):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        line = line.replace(" examples/", f" {ROOT}/examples/")
        return subprocess.run(line, shell=True, env=os.environ | {"PATH": path}).returncode
    study = words[1] if len(words) > 1 else "drift"
    if smaller and study in SMALLER and not {"--published", "--world"} & set(words):
        extra = re.findall(r"(--\w+) (\S+)", SMALLER[study])
        if "--runs" in words:
            del words[words.index("--runs") : words.index("--runs") + 2]
        words += [word for pair in extra if pair[0] not in words for word in pair]
    return commands.run(words[1:])


def ends_well(line):
    if line.startswith("drift-explorer play"):  # it refuses to start without a terminal
        with Terminal(*shlex.split(line)[1:], "--workers", "1") as terminal:
            terminal.wait_for("How to play")
            terminal.press("q")
            return terminal.exit_code() == 0
    return perform(line) in ((0, 1, 3) if "--check" in line else (0,))


def printed_by(line, capfd):
    """At the size that the page gives, and with the exit code that it states."""
    capfd.readouterr()
    code = perform(manual.on_one_worker(line), smaller=False)
    out, err = capfd.readouterr()
    assert code == manual.stated_code(line), f"{line}\n{err}"
    return err if code == manual.BAD_INPUT else out


def prose(page):
    return manual.FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, capfd):
    names = {}
    for block, output in manual.blocks(page.read_text("utf-8")):
        printed = manual.prepare(block, names)
        lines = block.body.splitlines() if block.language == "sh" else []
        if output and block.words != "slow":
            for line in lines:
                printed = printed_by(line, capfd)
            assert output.body == manual.excerpt(printed, output.words), "Run `make manual`."
            continue
        for line in lines:
            if manual.stated_code(line):
                assert perform(line) == manual.stated_code(line), line
            else:
                assert ELSEWHERE.match(line) or ends_well(line), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page(page):
    for link in re.findall(r"\]\((?!http)([^)]+)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_glossary_has_each_term_once_and_in_order():
    terms = re.findall(r"^- \[(.*?)\]", prose(ROOT / "docs" / "glossary.md").lower(), re.MULTILINE)
    assert terms
    assert terms == sorted(set(terms))


def test_an_excerpt_marks_every_cut():
    printed = "Question\nAnswer\n\nTable\n1\n2\n\nNotes\n\nChecks\nfine\n"
    assert manual.excerpt(printed, "") == printed
    assert manual.excerpt(printed, "top") == "Question\nAnswer\n…\n"
    assert manual.excerpt(printed, "top; Table") == "Question\nAnswer\n\nTable\n1\n2\n…\n"
    assert manual.excerpt(printed, "Table:2; Checks") == "…\nTable\n1\n…\nChecks\nfine\n"
    with pytest.raises(LookupError):
        manual.excerpt(printed, "Totals")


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
    pages = (name, "command-line", "logs", "verdicts", "report-card")
    shared = "".join(page.read_text("utf-8") for page in PAGES if page.stem in pages)
    for spec in catalog.subject(name).request({}).declared.values():
        assert spec.positional or re.search(f"{spec.flag}(?![\\w-])", shared), spec.flag


def test_every_flag_in_the_manuals_prose_exists(capsys):
    for name in commands._GROUP.list_commands(None):
        commands.run([name, "--help"])
    commands.run(["--help"])
    known = {*FLAG.findall(capsys.readouterr().out), "--log_samples"}  # lm-evaluation-harness's
    for page in PAGES:
        assert set(FLAG.findall(prose(page))) <= known, page.name
