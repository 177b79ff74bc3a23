"""The study and the instrument of examples/, built in as docs/extending.md says and put to use."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from drift_explorer import catalog
from tests import guide
from tests.terminal import COMMAND, Terminal

# One process for several commands, since to start takes longer than any of them.
RUN_EACH = """
import shlex, sys
from drift_explorer_tui.cli.commands import run
for line in sys.argv[1:]:
    print(f"\\0{run(shlex.split(line))}", end="\\0", flush=True)
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return guide.copy_with_examples(tmp_path_factory.mktemp("guide"))


def ran(path, *lines):
    """The exit code and the output of each."""
    process = subprocess.run(
        [sys.executable, "-c", RUN_EACH, *lines],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback" not in process.stderr, process.stderr
    parts = process.stdout.split("\0")
    return [(int(code), output) for output, code in zip(parts[:-1:2], parts[1::2], strict=True)]


def every_export(path, command, sentence):
    lines = [f"{command} --export {name}" for name in ("json", "csv", "html", "markdown", "table")]
    codes, (saved, table, *reports) = zip(*ran(path, *lines), strict=True)
    assert codes == (0,) * 5
    assert all(sentence in report for report in reports)
    return json.loads(saved), list(csv.DictReader(io.StringIO(table))), reports[0]


def test_the_page_shows_what_its_commands_print(path):
    commands, shown = zip(*guide.commands_and_outputs(), strict=True)
    assert len(commands) == 5
    for lines, (code, output) in zip(shown, ran(path, *commands), strict=True):
        assert code == 0
        assert set(lines) <= set(output.splitlines())


def test_a_study_without_a_metric_is_refused_with_the_remedy(tmp_path):
    path = guide.copy_with_examples(tmp_path)
    settings = Path(path, "drift_explorer/studies/fishing/settings.py")
    text = settings.read_text("utf-8")
    settings.write_text(text.replace("metric: str = metric_setting(METRICS)", ""), "utf-8")
    environment = os.environ | {"PYTHONPATH": path}
    process = subprocess.run([COMMAND, "fishing"], env=environment, capture_output=True, text=True)
    assert process.stderr == (
        "Error: fishing cannot be registered: a sweep needs to know which metric to draw. Add "
        "`metric: str = metric_setting(METRICS)` to FishingSettings, or declare sweeps=False. "
        "See docs/extending.md.\n"
    )


def test_a_sweep_of_the_study_in_every_export(path):
    saved, rows, page = every_export(path, "fishing --tests 1,5,40 --workers 1", "raise an alarm")
    for cell in saved["cells"]:
        found = cell["metrics"]["false_alarm"]
        assert found["value"] == pytest.approx(1 - 0.95 ** cell["key"]["tests"], abs=0.025)
    assert {row["tests"] for row in rows} == {"1", "5", "40"}
    assert page.count("<svg") == 2  # the sweep's curve, and the study's own plot


def test_the_study_on_workers_in_a_map_and_in_a_comparison(path):
    alone, shared, heat, *saving, compared, checked, helped = ran(
        path,
        "fishing --runs 2500 --workers 1 --export json",
        "fishing --runs 2500 --workers 2 --export json",
        "fishing --tests 2,9 --correlation 0,0.5 --interval bootstrap --runs 99 --workers 1",
        "fishing --samples --workers 1 --output a.json",
        "fishing --samples --workers 1 --correlation 0.9 --output b.json",
        "open a.json b.json --export json",
        "fishing --tests 1 --workers 1 --check",
        "--help",
    )
    assert alone == shared
    assert [code for code, _ in (alone, heat, *saving, compared)] == [0] * 5
    assert "The sweep" in heat[1]
    assert json.loads(compared[1])["verdict"]["text"].startswith("Paired run by run: 1 of 2")
    assert checked[0] == 3  # one test raises an alarm in just 5% of runs
    assert "One metric moved" in helped[1]


def test_the_study_in_the_app(path):
    studies = list(catalog.STUDIES)
    studies.insert(studies.index("controller") + 1, "fishing")
    with Terminal("--runs", "20", PYTHONPATH=path) as terminal:
        terminal.wait_for("Fishing")
        for keys, text in (
            (str(studies.index("fishing") + 1), "raise an alarm"),
            ("\r", "Alarms in this run"),
            ("n", "of 2,000"),
            ("\x1b", "Runs with an alarm"),
            ("p", "Pinned"),
            ("s", "apply"),
            ("5\r", "Paired run by run"),
            ("\x1b", "unpin"),
            ("p", "Runs with an alarm"),
            ("s", "apply"),
            ("1,2,3\r", "The sweep"),
            ("\x1b", "open cell"),
            (str(len(studies) + 1), "Press o to open a log"),
        ):
            terminal.press(keys)
            terminal.wait_for(text)
        terminal.press("q")
        assert terminal.exit_code() == 0


def test_the_instrument_in_every_export_and_in_a_comparison(path, write):
    inside, outside = "0;2;1,5\n", "0;2;2,5\n"
    write("Low;High;Truth\n" + inside * 97 + outside * 3 + "0;2;\n", "good.csv")
    write("low;high;actual\n" + inside * 60 + outside * 40, "bad.csv")
    saved, rows, _ = every_export(path, "cover good.csv --actual truth", "hold 97%")
    assert saved["input"]["rows_used"] == 100
    assert [(row["metric"], row["value"]) for row in rows] == [("cover", "0.97")]
    good, bad, unnamed, compared = ran(
        path,
        "cover good.csv --actual truth --check --output a.json",
        "cover bad.csv --check --output b.json",
        "cover good.csv",
        "open a.json b.json --export json",
    )
    assert [good[0], bad[0], unnamed[0]] == [0, 1, 2]
    (cell,) = json.loads(compared[1])["cells"]
    assert cell["metrics"]["difference"]["value"] == pytest.approx(-0.37)


def test_the_instrument_in_the_app(path):
    with Terminal("cover", PYTHONPATH=path) as terminal:
        terminal.wait_for("x to try an example")
        terminal.press("x")
        terminal.wait_for("The intervals hold 76%")
        terminal.press("q")
        assert terminal.exit_code() == 0
