"""Journeys through "Your logs", and through saved results."""

import json
import shlex
from pathlib import Path

import pytest

from drift_explorer import Ledger, load
from drift_explorer.engine.workers import Processes
from drift_explorer_tui.cli import commands
from drift_explorer_tui.widgets.fields import SEVERAL

KEPT = Path(__file__).parents[1] / "format-1"


async def test_pick_a_file_and_its_columns_are_guessed(start, write, capsys):
    write(
        "Date;Model accuracy;Incumbent;Other\n2024-01-01;0,5;;1\n2024-01-02;0,4;0,1;1\n",
        "nightly.csv",
    )
    with Processes(1) as here:  # in this test's folder
        async with start("split", executor=here) as user:
            await user.press("o", "n", "enter")
            assert user.sentence.startswith("This log cannot tell")
            await user.enter("noise", "0")
            assert user.sentence.startswith("A false fall")
            await user.press("c")
            await user.click("File")
            assert "semicolons" in user.text
            assert "Model accuracy" in user.text
            await user.enter("score", "nothing")
            assert "no column 'nothing'" in user.sentence
            assert user.screen.query_one("#field-score").has_class("-wrong")
    assert commands.run([*shlex.split(user.app.copied)[1:], "--export", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["summary"]["learning_total"][
        "value"
    ] == pytest.approx(0.3)


async def test_unknown_columns_show_the_preview(start, write):
    async with start("audit", file=Path(write("a,b\n[bold]x[/],\x1b[2J1\n")).resolve()) as user:
        assert "no column 'unit'" in user.sentence
        assert "[bold]x[/]" in user.text
        assert "\x1b" not in user.text


async def test_an_example_and_its_rehearsal(start):
    async with start("split") as user:
        await user.press("i", "x")
        assert user.sentence.startswith("Locked in")
        await user.press("u")
        await user.until(lambda: user.tab.subject.name == "inspection")
        await user.settle()
        assert user.sentence.startswith("On average, the rule find makes")
        assert user.tab.view.result.input["open_units"] == 6
        await user.press("down")
        assert user.sentence.startswith("On average, the rule learn makes")
        assert " --from " in user.tab.command()
        await user.enter("rule", "greedy")
        assert len(user.tab.view.result.cells) == 4
        await user.press("4", "2")
        assert "What would another allocation find?" in user.text
        await user.press("r")
        assert user.sentence.startswith("Under greedy")
    assert "from_log" not in str(user.app.config.settings)


async def test_a_rehearsal_of_a_log_that_cannot_be_read_says_why(start, write):
    log = Path(write("site,found\na,1\nb,0\n")).resolve()
    async with start("inspection", from_log=log, runs=4) as user:
        assert "no column 'unit'" in user.sentence
        user.tab.edit({"unit": "site"})
        await user.settle()
        assert user.sentence.startswith("On average, the rule find makes")


async def test_one_run_under_a_function_of_the_day(start, write):
    rates = Path(write("def f(day):\n    return 0.1, 0.2, day / 100", "w.py")).resolve()
    async with start("inspection", rates=f"{rates}:f", runs=8, days=40) as user:
        assert user.sentence.startswith("Under greedy")
        await user.press("enter")
        assert "for a true share of 14%" in user.sentence


async def test_a_ledger_is_followed(start):
    ledger = Ledger("rounds.jsonl", float)

    def deploy(plan):
        with ledger.round() as today:
            today.deploy(plan)

    deploy(1)
    async with start(
        "split", file=Path("rounds.jsonl").resolve(), opening={"follow": True}
    ) as user:
        assert "cannot tell yet" in user.sentence
        deploy(3)
        await user.until(lambda: "learned +2.00" in user.sentence)


async def test_ten_thousand_units_scroll(start, write):
    log = write("unit,found\n" + "".join(f"u{index},{index % 2}\n" for index in range(10_000)))
    async with start("audit", size=(80, 24), file=Path(log).resolve()) as user:
        await user.press("]", "down", "pagedown")
        assert "u0 " not in user.text
        await user.press("end")
        assert "u9999" in user.text


@pytest.mark.parametrize("path", sorted(KEPT.glob("*.json")), ids=lambda path: path.stem)
async def test_a_saved_result_shows_every_page_without_computing(start, path):
    result = load(path)
    async with start("saved", executor=object(), opening={"saved": result}) as user:
        for size in ((120, 36), (30, 9), (80, 24)):
            await user.pilot.resize_terminal(*size)
            for _ in range(6):
                await user.screen.run_action("turn_page(1)")
                assert "╭" in user.screen.board.text
        assert user.tab.shown()[0] == result


async def test_the_file_stays_when_the_instrument_changes_and_its_folder_is_remembered(start):
    folder = Path("a folder with a very long name").resolve()
    folder.mkdir()
    (folder / "visits.csv").write_text("town,street,unit,found\na,x,1,1\nb,x,2,0\nb,y,3,0\n")
    async with start("split") as user:
        await user.pilot.press("o")
        user.screen.query_one("Input").value = str(folder / "visits.csv")
        await user.press("enter")
        await user.until(lambda: user.tab.name == "audit" and user.tab.view.result.cells)
        assert str(user.screen.query_one("#field-file Button").label) == "visits.csv"
        user.screen.query_one("#field-unit Picker").value = SEVERAL
        await user.until(lambda: user.screen.is_modal)
        await user.press("space", "down", "space", "enter")
        assert user.tab.view.chosen.unit == "town,street"
        await user.press("i", "end", "up", "enter")
        await user.until(lambda: user.tab.name == "recovery")
        assert user.sentence.startswith("Press s, and choose the column for")  # as they asked to
        await user.press("r")
        await user.until(lambda: user.tab.source.failure)
        assert user.sentence.startswith("This looks like a log for audit")
        assert "the field “baseline”" in user.sentence
        assert "--" not in user.sentence
    async with start("audit") as user:
        assert "*" not in user.text
        await user.press("o")
        assert user.screen.query_one("Input").value == f"{folder}/"
