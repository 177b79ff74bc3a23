"""What a new user sees on the way through the help, the palette and the tour."""

import pytest

from drift_explorer.engine.workers import InProcess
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


@pytest.mark.parametrize(
    ("size", "keys"),
    [((80, 24), []), ((120, 36), ["d"]), ((180, 50), [])],
    ids=["80x24", "120x36-light", "180x50"],
)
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
