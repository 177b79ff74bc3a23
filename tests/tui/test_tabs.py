"""What a tab knows, driven without Textual."""

import queue
import shlex
from pathlib import Path

import pytest

from drift_explorer import catalog, run
from drift_explorer.compare.differences import compare_results
from drift_explorer.engine.workers import InProcess
from drift_explorer.settings.inputs import Input
from drift_explorer_tui import formats
from drift_explorer_tui.cli import commands
from drift_explorer_tui.state.cursor import Cursor
from drift_explorer_tui.state.log import LogTab
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.study import StudyTab
from drift_explorer_tui.state.tab import tab_of_result
from drift_explorer_tui.state.wording import in_fields

READINGS = "date,model,accuracy\n2024-01,2024-01,0.5\n2024-02,2024-01,0.4\n2024-02,2024-02,0.6\n"


class Desk:
    """Stands in for the app's loop."""

    def __init__(self, kind, name, **given):
        self._calls = queue.Queue()
        more = [Path.cwd()] if kind is LogTab else []
        self.tab = kind(catalog.subject(name), given, Workers(InProcess(), self._calls.put), *more)
        self.tab.start()
        self.settle()

    def settle(self):
        while self.tab.busy:
            self._calls.get(timeout=60)()

    @property
    def sentence(self):
        return self.tab.sentence(self.tab.sheet()).text


@pytest.mark.parametrize(
    ("study", "choice", "says"),
    [
        ("drift", {"direction": "favorable", "delta": 0.48}, "All runs · favorable δ 0.48"),
        ("inspection", {"rule": "explore", "rates": (0.1, 0.1)}, "alike, yet under explore"),
    ],
)
def test_the_export_and_the_copied_command_keep_the_chosen_cell(study, choice, says, capsys):
    desk = Desk(StudyTab, study, runs=50)
    desk.tab.source.choose(choice)
    result, chosen = desk.tab.shown()
    exported = formats.render(result, "table", chosen)
    assert says in " ".join(exported.split())
    assert desk.sentence[1:] in " ".join(exported.split())
    assert commands.run([*shlex.split(desk.tab.command())[1:], "--workers", "1"]) == 0
    assert capsys.readouterr().out == exported


@pytest.mark.parametrize(
    ("flag", "says"),
    [("delta", "takes SETTING=VALUE"), ("delta=0.3", "No cell has"), ("delt=0", "mean delta")],
)
def test_a_cell_that_is_not_there_cannot_be_shown(flag, says, capsys):
    assert commands.run(["drift", "--show", flag]) == 2
    assert says in capsys.readouterr().err


def test_the_echoed_command_keeps_check_and_the_export_does_not(write, capsys):
    log = write("round,score,rescore\n1,0.5,\n2,0.6,0.4\n")
    commands.run(["split", log, "--noise", "0", "--check"])
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == catalog.subject("split").title
    assert lines[1].startswith("The system earned it")
    assert lines[-1] == "$ drift-explorer split log.csv --noise 0 --check"
    commands.run(["split", log, "--check", "--export", "json"])
    assert "--check" not in capsys.readouterr().out


def test_two_saved_results_are_headed_by_their_comparison():
    a, b = (run("drift", runs=50, delta=delta, direction="adverse") for delta in (0.04, 0.48))
    comparison = compare_results(a, b, "")
    tab = tab_of_result(comparison, catalog.subject("compare"), Workers(InProcess(), print))
    assert tab.sentence(tab.sheet()).text == comparison.verdict.text


def test_zoom_goes_through_the_pictures_first_and_comes_back():
    tab = Desk(StudyTab, "drift", runs=10).tab
    whole, seen = tab.layout(tab.sheet()), []
    for _ in range(5):
        tab.zoom()
        seen.append(tab.layout(tab.sheet()))
    assert seen == [[[["terrain"]]], [[["bars"]]], [[["illusions"]]], [[["split"]]], whole]


def test_a_step_glides_and_then_the_clock_is_not_needed():
    cursor = Cursor()
    cursor.length, cursor.glides = 6, True
    assert cursor.tick_seconds is None
    cursor.play()
    seen = []
    while cursor.tick_seconds:
        seen.append((cursor.position, cursor.glide))
        cursor.tick(cursor.tick_seconds)
    assert seen == sorted(seen)
    for position in range(5):
        glides = {glide for at, glide in seen if at == position}
        assert {0, 1} <= glides
        assert len(glides) > 15
    assert (cursor.position, cursor.glide) == (None, 1)


def test_a_log_has_no_fields_before_its_file_and_then_only_its_layouts(write):
    desk = Desk(LogTab, "split")
    assert [*desk.tab.filling().front, *desk.tab.filling().behind] == []
    desk.tab.open_file(Input((write(READINGS),)))
    desk.settle()
    filling = desk.tab.filling()
    assert desk.tab.log_layout.name == "row per score"
    assert [filling.texts[name] for name in filling.front[:3]] == ["date", "model", "accuracy"]
    assert not {"round", "rescore", "matrix", "frozen"} & {*filling.front, *filling.behind}
    assert "learned +0.200" in desk.sentence


def test_another_layout_asks_for_what_it_lacks(write):
    desk = Desk(LogTab, "split", file=write(READINGS))
    desk.tab.pick_layout(catalog.subject("split").settings_class.layouts[1])
    desk.settle()
    assert desk.sentence == "Press s, and choose the column for rescore."
    assert not desk.tab.view.result.cells
    assert "period" not in desk.tab.inquiry.selection.given


@pytest.mark.parametrize(
    ("header", "instrument", "layout"),
    [
        ("plan,2023,2024", "split", "a matrix"),
        ("round,deployed,incumbent", "split", "row per round"),
        ("store,inspections,violations", "audit", "totals of visits"),
        ("timestamp,item_id,click", "audit", "row per visit"),
        ("baseline,policy,oracle", "recovery", "column per policy"),
    ],
)
def test_the_columns_suggest_the_instrument_and_the_layout(header, instrument, layout, write):
    log, suggestions = write(f"{header}\n1,1,1\n2,1,0\n"), []
    desk = Desk(LogTab, "audit" if instrument == "split" else "split")
    desk.tab.pass_on = lambda look, offer: suggestions.append(offer.instrument)
    desk.tab.open_file(Input((log,)), any_question=True)
    desk.settle()
    assert suggestions == [instrument]
    assert Desk(LogTab, instrument, file=log).tab.log_layout.name == layout


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("Name one with --score.", "Name one with the field “score”."),
        (
            "Add --decimal comma or --noise 0.",
            "Add the field “decimal” set to comma or the field “noise” set to 0.",
        ),
        ("Odd. --sample-size gives it.", "Odd. The field “sample size” gives it."),
        ("a--score and --export", "a--score and --export"),
        ("Name it in a --score.", "Name it in the field “score”."),
        ("drift-explorer track --noise 0", "drift-explorer track --noise 0"),
    ],
)
def test_messages_speak_of_fields(text, worded):
    assert in_fields(text, catalog.subject("split").request({}).declared) == worded
