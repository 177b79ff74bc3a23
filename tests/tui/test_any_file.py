"""Opening a file without naming a question: in the app, and with no terminal."""

import os
import re
import shlex
import socket
from pathlib import Path

import pytest
from textual import events

from drift_explorer.engine.workers import InProcess
from drift_explorer_tui.cli import commands
from drift_explorer_tui.state.log import LogStage
from tests.core.test_first_look import KEPT, LONG, NEW_AND_OLD, SHAPES, WEEKLY, WIDE
from tests.tui.driving import Driver, still_app

FILES = {
    "models.csv": WIDE,
    "long.csv": LONG,
    "weekly.csv": WEEKLY,
    "two.csv": NEW_AND_OLD,
    "shops.csv": SHAPES["visits"][0],
    "words.csv": "city,river\nBonn,Rhine\nWien,Danube\n",
    "one.csv": "question,score\n" + "".join(f"q{at},{at % 3 % 2}\n" for at in range(40)),
    "short.csv": "week,score\n1,0.70\n2,0.74\n3,0.71\n4,0.73\n",
    "gain.csv": "model,item,score\n" + "".join(f"a,{at},0\nb,{at},1\n" for at in range(40)),
}


@pytest.fixture(autouse=True)
def _files(write):
    for name, text in FILES.items():
        write(text, name)
    write((KEPT / "recovery.json").read_text("utf-8"), "kept.json")


async def burst(user, *keys):
    """As from a paste or a slow link: no key waits for the one before it."""
    for key in keys:
        user.app.post_message(events.Key(key, key if len(key) == 1 else None))
    await user.settle()


async def open_file(user, name):
    await user.press("o")
    await burst(user, "ctrl+u", *name, "enter")


def is_answered(user):
    return hasattr(user.screen, "tab") and user.tab.view.result.cells and not user.tab.busy


def is_asked(user):
    return type(user.screen).__name__ == "OffersScreen"


async def test_each_file_finds_its_question_whatever_came_before(start):
    async with start("recovery", executor=InProcess()) as user:
        for name, instrument, words in [
            ("models.csv", "versus", "paired by 'question'"),
            ("weekly.csv", "split", "How has 'score' changed over 'week'?"),
            ("shops.csv", "audit", "the wrong 'Shop'"),
        ]:
            await open_file(user, name)
            await user.until(lambda at=instrument: is_answered(user) and user.tab.name == at)
            assert str(user.tab.file) == name
            assert words in user.screen.read_as.text
        await user.enter("unit", "Week")  # now the question is the user's own
        assert not user.screen.read_as.display


@pytest.mark.parametrize("keys", [[], ["enter"], ["y"]], ids=["study", "one-run", "game"])
async def test_a_file_can_be_opened_from_anywhere(start, keys):
    async with start("inspection", executor=InProcess(), runs=10) as user:
        await user.press(*keys)
        await open_file(user, "models.csv")
        await user.until(lambda: is_answered(user) and user.tab.name == "versus")
        assert str(user.tab.file) == "models.csv"


@pytest.mark.parametrize("name", ["models.csv", "weekly.csv", "short.csv", "shops.csv"])
async def test_the_whole_next_step_is_in_sight_on_a_small_screen(start, name):
    opening = {"any_question": True}
    async with start("split", (80, 24), executor=InProcess(), opening=opening, file=name) as user:
        await user.until(lambda: is_answered(user))
        step = user.tab.view.result.verdict.next
        shown = " ".join(user.screen.board.text.replace("│", " ").split())
        assert f"Next: {' '.join(step.split()[:3])}" in shown
        assert " ".join(step.split()[-2:]) in shown
        assert "commit" not in step  # none of them names one


async def test_an_audit_that_passes_opens_on_what_each_unit_found(start, write):
    rows = [(day, site) for day in range(1, 61) for site in ("Hull", "York")]
    fails = {"Hull": 2, "York": 20}  # one day in so many
    log = "".join(f"{day},{site},{int(day % fails[site] == 0)}\n" for day, site in rows)
    file = write(f"day,site,failed\n{log}", "sites.csv")
    async with start("audit", (80, 24), executor=InProcess(), file=file) as user:
        await user.until(lambda: is_answered(user))
        assert user.sentence.startswith("No lock-in")
        assert re.search(r"Hull +50.*\n(.*\n)?.*York +5[.%]", user.screen.board.text)


async def test_the_user_is_asked_may_put_it_off_and_may_change_their_mind(start):
    opening = {"any_question": True}
    async with start("split", executor=InProcess(), opening=opening, file="two.csv") as user:
        await user.until(lambda: is_asked(user))
        await user.press("escape")
        assert user.tab.stage is LogStage.CHOOSING
        assert "Press i" in user.sentence
        assert not user.tab.view.result.cells
        await user.press("i", "1")
        await user.until(lambda: is_answered(user))
        assert user.tab.view.chosen.rescore == "old_model"
        await user.press("i", "4")
        await user.until(lambda: is_answered(user) and user.tab.name == "versus")
        assert "against 'old_model'" in user.sentence


async def test_a_flag_of_the_users_is_not_guessed_against(start, write):
    log = write(SHAPES["latencies"][0])
    async with start("versus", executor=InProcess(), file=log, higher_is_better=True) as user:
        assert not user.tab.view.chosen.lower_is_better
        assert not user.screen.read_as.display


async def test_one_saved_result_after_another(start):
    async with start("split", executor=InProcess()) as user:
        for study in ("recovery", "audit"):
            await user.press("4")
            await open_file(user, str(KEPT / f"{study}.json"))
            await user.until(lambda: is_answered(user))
            assert (user.tab.name, user.tab.subject.name) == ("saved", study)
        await user.press("4")
        assert user.tab.stage is LogStage.NO_FILE
        assert "5 Saved" in user.text


async def test_the_picker_takes_a_burst_in_order_and_lists_only_files_and_folders(start):
    os.mkfifo("a pipe")
    with socket.socket(socket.AF_UNIX) as own:
        own.bind("a socket")
    async with start("versus", executor=InProcess()) as user:
        await user.press("o")
        listed = {option.id for option in user.screen.query_one("OptionList").options}
        assert {name for name in listed if not name.endswith("/")} == {*FILES, "kept.json"}
        await burst(user, *"junk", "ctrl+u", *"ngx", "backspace", "enter", "enter", "down")
        await user.until(lambda: is_answered(user))
        assert str(user.tab.file) == "long.csv"


def commands_in(text):
    lines = map(str.strip, text.splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("drift-explorer ")]


def test_with_no_terminal_it_answers_and_names_the_command_that_does_the_same(capsys):
    assert commands.run(["models.csv"]) == 0
    answer, said = capsys.readouterr()
    assert commands.run(commands_in(said)[0]) == 0
    assert capsys.readouterr().out == answer != ""


@pytest.mark.parametrize("flags", ["--check", "--export json", "--output r.json", "--noise 0"])
def test_a_guess_gates_nothing_but_its_full_command_does(flags, capsys):
    assert commands.run(["gain.csv", *flags.split()]) == 2
    answer, said = capsys.readouterr()
    assert not answer
    assert not Path("r.json").exists()
    (command,) = commands_in(said)
    assert command == ["versus", "gain.csv", "--plan", "model", *flags.split()]
    assert commands.run(command) == 0


def test_with_no_terminal_a_tie_lists_commands_that_all_run(capsys):
    assert commands.run(["two.csv"]) == 2
    listed = commands_in(capsys.readouterr().err)
    assert [commands.run(command) for command in listed] == [0] * 4


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("words.csv", "No question fits"),
        ("one.csv", "'score' seems to hold the scores of one model"),
        ("absent.csv", "absent.csv"),
        ("splitt", "No such command"),
        (f"{KEPT}/split.json --where a=b", "takes only"),
    ],
)
def test_what_cannot_be_opened_says_why(line, words, capsys):
    assert commands.run(line.split()) == 2
    assert words in capsys.readouterr().err


def test_a_saved_result_opens_as_with_open(capsys):
    saved = str(KEPT / "recovery.json")
    code = commands.run(["open", saved, "--check"])
    expected = capsys.readouterr().out
    assert (commands.run([saved, "--check"]), capsys.readouterr().out) == (code, expected)


JOURNEYS = {
    "a-ranking": ("models.csv", []),
    "a-series-light": ("weekly.csv", ["d"]),
    "asked": ("two.csv", []),
    "asked-and-put-off": ("two.csv", ["escape"]),
    "answered-and-the-others-light": ("two.csv", ["1", "d", "i"]),
    "a-saved-result": ("weekly.csv", ["o", *"kept", "enter"]),
    "no-question-fits": ("words.csv", []),
    "one-model-alone": ("one.csv", []),
    "a-short-series": ("short.csv", []),
}


@pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])
@pytest.mark.parametrize("name", JOURNEYS)
def test_opening(name, size, snap_compare):
    file, keys = JOURNEYS[name]

    async def journey(pilot):
        user = Driver(pilot)
        await user.until(lambda: is_answered(user) or is_asked(user))
        await user.press(*keys)
        await user.settle()

    app = still_app(InProcess(), "split", {"file": file}, any_question=True)
    assert snap_compare(app, terminal_size=size, run_before=journey)
