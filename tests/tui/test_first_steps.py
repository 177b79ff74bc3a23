"""The palette, the help, the hints, and what the app opens on."""

from pathlib import Path

import pytest

from drift_explorer import load, run
from drift_explorer_tui.cli import commands
from drift_explorer_tui.screens.palette import PaletteScreen


@pytest.mark.parametrize("size", [(80, 24), (9, 4)])
async def test_the_palette_takes_page_keys_before_it_is_drawn(start, size):
    async with start(size=size, runs=10) as user:
        await user.burst("ctrl+p", "pagedown", "pageup", "pagedown")
        assert isinstance(user.screen, PaletteScreen)


async def test_a_second_enter_in_the_palette_does_nothing(start):
    async with start(runs=10) as user:
        await user.burst("ctrl+p", "down", "down", "enter", "enter")
        assert user.app.screen_stack == [user.screen]
        assert "esc results" in user.text  # the third command opens the settings


async def test_a_command_that_is_typed_in_one_burst_is_the_one_that_runs(start):
    async with start(runs=10) as user:
        await user.burst("ctrl+p", *"theme nox", "backspace", *"rd", "enter")
        assert user.app.theme == "nord"
        await user.burst("ctrl+p", *"no such thing", "pagedown", "enter")
        assert "No command" in str(user.screen.query_one(".status").content)


async def test_the_help_opens_on_the_keys_and_outlives_a_double_click(start):
    async with start("split", size=(80, 24)) as user:
        await user.press("?")
        heading = user.screen.query(".heading").first()
        assert heading.content == "Keys"
        await user.pilot.click(heading, times=2)
        await user.settle()
        assert not user.screen.selections


async def test_the_row_named_on_the_command_line_wins_over_the_remembered_one(start):
    async with start() as user:
        await user.press("down")
    wanted = {"direction": "adverse", "delta": 0.48}
    async with start(opening={"choice": wanted}, wait=False) as user:
        assert user.tab.view.choice == wanted


@pytest.mark.parametrize("tab", ["drift", "inspection"])
async def test_export_and_copy_are_hinted_on_a_small_screen(start, tab):
    async with start(tab, size=(80, 24), runs=10) as user:
        hints = user.text.splitlines()[-1]
        assert all(hint in hints for hint in ("p compare", "e export", "c copy", "? help"))
        assert "s settings" in user.text


OWN_CODE = """
open("ran", "w").close()

def rule(found, visits, *_, **__):
    return visits * 0 + 0.5
"""


async def test_a_saved_result_never_runs_the_code_that_it_names(start, write):
    write(OWN_CODE, "mine.py")
    saved = run("inspection", rule="greedy,mine.py:rule", runs=4, days=4, workers=1).to_json()
    write(saved, "saved.json")
    Path("ran").unlink()
    write(f"{OWN_CODE}# changed, so that no worker has it loaded\n", "mine.py")

    for line in ("saved.json --check", "saved.json --export html", "saved.json saved.json"):
        assert commands.run(["open", *line.split()]) == 0
    async with start("saved", opening={"saved": load("saved.json")}) as user:
        await user.press("down")
        assert user.tab.view.chosen.rule == "mine.py:rule"
        await user.press("s", "tab", "right", "left", "enter", "+", "r", "m", "p", "u", "f", "c")
        assert user.screen.form is None
        await user.press("2", "+", "s", "right")  # the study itself takes nothing over
        assert "mine.py" not in user.tab.command()
    assert not Path("ran").exists()
