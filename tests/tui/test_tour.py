"""Each picture of the tour bears out its card, and the tour leaves the user's things alone."""

import re
from pathlib import Path

import pytest

from drift_explorer import examples
from drift_explorer.tour import SCENES
from drift_explorer_tui.config import Config
from tests.core.test_first_look import WIDE

FIGURE = re.compile(r"[+−]?\d+(?:\.\d+)?%?")


def evidence_in_sight(user, scene):
    """The text in the heavy frames, as far as it is on screen."""
    board = user.screen.board
    lines, frames = board.text.splitlines(), [frame for frame in board._frames() if frame.marked]
    assert {frame.name for frame in frames} == set(scene.evidence)
    return "\n".join(
        line[frame.x : frame.x + frame.width]
        for frame in frames
        for line in lines[frame.y : frame.y + frame.height]
    )


def panel(user, name):
    return next(frame.panel for frame in user.screen.board._frames() if frame.name == name)


@pytest.mark.parametrize("place", range(len(SCENES)), ids=[scene.preset for scene in SCENES])
async def test_every_number_on_a_card_is_drawn_and_in_sight_on_a_small_screen(start, place):
    scene = SCENES[place]
    async with start("split", size=(80, 24), opening={"scene": place}) as user:
        await user.press("enter")
        await user.until(lambda: "The answer" in user.text)
        told, drawn = scene.explain(user.tab.view), evidence_in_sight(user, scene)
        assert told in " ".join(user.screen.card.text.replace("┃", " ").split())
        assert set() < set(FIGURE.findall(told)) <= set(FIGURE.findall(drawn)), drawn
        assert "Too small" not in drawn
        if scene.preset == "false-rise":
            _, world, learned = (bar.size.value for bar in panel(user, "bars").bars)
            assert world > learned
        elif scene.preset == "lock-in":  # blue means "not locked"
            spans = [span for line in user.screen.board.lines for span in line]
            assert {span.tone for span in spans if "██" in span.text} == {"faint"}
        elif scene.preset == "per-visit":
            assert re.search(r"greedy-per-visit .* 100%", drawn)
        elif scene.preset == "best-of-twenty":
            assert drawn.count("▲") - 1 == scene.figure(user.tab.view)  # one is the legend's


async def test_the_curse_and_its_remedy_share_a_scale(start):
    async with start(opening={"scene": 2}) as user:
        await user.press("enter")
        curse = panel(user, "bars").span
        await user.press("t", "enter")
        assert panel(user, "bars").span == curse


async def test_leaving_the_tour_gives_back_the_tab_and_its_settings(start):
    async with start("inspection", runs=20, rule="explore") as user:
        own = user.tab.command()
        await user.app.guide.play(4)
        await user.press("enter", "t", "enter", "down", "b", "b", "enter")
        assert user.tab.name == "drift"
        await user.press("escape")
        assert user.tab.command() == own
        assert "20 runs ✓" in user.text


async def test_leaving_the_tour_gives_back_the_pin(start):
    async with start("inspection", runs=20) as user:
        await user.press("p", "down")
        compared = user.sentence
        await user.app.guide.play(4)
        await user.press("enter")
        assert user.tab.pin.request is None
        await user.press("escape")
        assert user.sentence == compared
        assert "[Compare]" in user.text


async def test_the_users_log_comes_back_as_it_was_read_though_the_example_was_edited(start, write):
    mine = write(WIDE, "mine.csv")
    async with start("versus", file=Path(mine).resolve(), opening={"any_question": True}) as user:
        await user.until(lambda: user.tab.view.result.cells)
        own = user.sentence, user.tab.command(), user.tab.offer
        assert user.tab.offer
        await user.app.guide.play(len(SCENES) - 1)
        await user.press("enter")
        await user.until(lambda: "The winner scored" in user.text)
        user.tab.edit({"lower_is_better": "true"})
        await user.press("escape")
        assert (user.sentence, user.tab.command(), user.tab.offer) == own


async def test_to_quit_in_the_tour_keeps_the_users_settings(start):
    async with start(runs=20) as user:
        await user.pilot.press("t", "enter")
    assert Config.load().settings["drift"] == {"runs": 20}


@pytest.mark.parametrize("instrument", ["versus", "audit"])
async def test_the_tour_ends_on_the_users_own_log(start, write, instrument):
    async with start(instrument, file=write(examples.log(instrument), "mine.csv")) as user:
        own = user.sentence, user.tab.command()
        await user.app.guide.play(len(SCENES) - 1)
        await user.press("enter")
        await user.until(lambda: "The winner scored" in user.text)
        await user.press("t")
        assert "✗" not in user.text  # a wrong guess is no wrong lesson
        assert "You predicted 0 of 1. Worth another look: 9." in user.text
        await user.press("enter")
        assert (user.sentence, user.tab.command()) == own


@pytest.mark.parametrize(("key", "quits"), [("t", True), ("e", False), ("question_mark", False)])
async def test_q_quits_from_a_question_but_not_from_a_field_or_the_help(start, key, quits):
    async with start("drift") as user:
        await user.press(key)
        await user.until(lambda: user.app.screen.is_modal)
        await user.pilot.press("q")
        assert (user.app.return_code == 0) is quits
