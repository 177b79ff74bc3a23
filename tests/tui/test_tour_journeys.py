"""What a new user sees on the way through the help, the palette and the tour."""

import pytest

from drift_explorer.engine.workers import InProcess
from drift_explorer.tour import index_of
from tests.tui.driving import Driver, still_app


async def asks_for_the_keys(user):
    await user.press("?")


async def searches_for_a_scene(user):
    await user.burst("ctrl+p", *"tour", "down")
    user.screen.query_one("Input").cursor_blink = False


async def guesses_at_the_best_of_twenty(user):
    await user.burst("ctrl+p", *"tour 9", "enter")
    await user.press("enter")
    await user.until(lambda: "The winner scored" in user.text)


async def reads_the_recap(user):
    await guesses_at_the_best_of_twenty(user)
    await user.press("t")


TERMINALS = {"80x24": ((80, 24), []), "120x36-light": ((120, 36), ["d"]), "180x50": ((180, 50), [])}


@pytest.mark.parametrize(("size", "keys"), TERMINALS.values(), ids=TERMINALS)
@pytest.mark.parametrize(
    "journey",
    [asks_for_the_keys, searches_for_a_scene, guesses_at_the_best_of_twenty, reads_the_recap],
)
def test_a_new_user(journey, size, keys, snap_compare):
    async def go(pilot):
        user = Driver(pilot)
        await user.settle()
        await user.press(*keys)
        await journey(user)

    assert snap_compare(still_app(InProcess(), "versus"), terminal_size=size, run_before=go)


@pytest.mark.parametrize(
    ("scene", "terminal"),
    [
        ("false-rise", "120x36-light"),
        ("false-fall", "180x50"),
        ("winners-curse", "120x36-light"),
        ("fresh-readings", "80x24"),
        ("lock-in", "120x36-light"),
        ("per-visit", "80x24"),
        ("road", "80x24"),
    ],
)
def test_a_guess_and_its_answer(scene, terminal, snap_compare):
    size, keys = TERMINALS[terminal]

    async def guess(pilot):
        user = Driver(pilot)
        await user.settle()
        await user.press("down", "enter", *keys)
        await user.until(lambda: "The answer" in user.text)

    app = still_app(InProcess(), scene=index_of(scene))
    assert snap_compare(app, terminal_size=size, run_before=guess)
