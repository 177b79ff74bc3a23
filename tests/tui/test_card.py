"""A report card in the app."""

import pytest

from drift_explorer.engine.workers import InProcess
from drift_explorer.settings.inputs import Input
from tests.core.test_card import routes, segments
from tests.tui.driving import Driver, still_app


def card_app(**settings):
    segments().to_csv("scores.csv", index=False)
    routes(repeats=12).to_csv("routes.csv", index=False)
    settings = settings or {"file": Input(("scores.csv",)), "by": "segment"}
    return still_app(InProcess(), "versus", settings)


async def test_enter_lists_the_items_of_the_chosen_row_and_escape_goes_back():
    async with card_app().run_test(size=(80, 24)) as pilot:
        user = Driver(pilot)
        await user.until(lambda: "It fails" in user.sentence)
        assert "›✗  legal" in user.text
        await user.press("enter")
        assert "Items of legal · 35 broke, 0 fixed" in user.text
        assert "Question 0?" in user.text
        assert "--items-of legal" in user.tab.command()
        await user.press("escape", "down")
        assert "Question" not in user.text
        assert "--items-of" not in user.tab.command()
        await user.press("enter")
        assert "0 broke, 0 fixed" in user.text


async def test_enter_lists_all_items_where_there_is_no_card():
    async with card_app(file=Input(("scores.csv",))).run_test(size=(80, 24)) as pilot:
        user = Driver(pilot)
        await user.until(lambda: "better" in user.sentence)
        await user.press("enter")
        assert "Items of all · 35 broke, 70 fixed" in user.text


@pytest.mark.parametrize(
    ("size", "keys", "is_suite"),
    [((80, 24), [], False), ((120, 36), ["d", "enter"], False), ((120, 36), ["down"], True)],
    ids=["a slice falls", "its items, in the light", "three routes of a suite"],
)
def test_journey(snap_compare, size, keys, is_suite):
    suite = {"file": Input(("routes.csv",)), "score": "ms", "suite": "route", "tolerance": "10%"}
    settings = suite | {"lower_is_better": True} if is_suite else {}

    async def look(pilot):
        user = Driver(pilot)
        await user.until(lambda: "It fails" in user.sentence)
        await user.press(*keys)

    assert snap_compare(card_app(**settings), terminal_size=size, run_before=look)
