"""The game, as a user plays it. After a deliberate change: make snapshots."""

import random
from concurrent.futures import Executor, Future

import pytest
from textual import events

from drift_explorer.engine.workers import InProcess
from drift_explorer.errors import WorkerError
from drift_explorer_tui.screens.game import GameScreen
from drift_explorer_tui.screens.study import StudyScreen
from drift_explorer_tui.state import game as state
from tests.terminal import Terminal
from tests.tui.driving import Driver, still_app

ALIKE, A_HAS_MORE, B_HAS_MORE = 0, 1, 6  # the first seed of each world
FAVOUR_A = ["enter", "up", "up", "w", "w"]
SETTLE_ON_A = [*FAVOUR_A, "up", "up", "up", "f"]
JOURNEYS = {
    "reads-how-to-play": (B_HAS_MORE, []),
    "favours-a-for-two-weeks": (B_HAS_MORE, FAVOUR_A),
    "is-asked-at-the-end": (B_HAS_MORE, SETTLE_ON_A),
    "is-fooled": (B_HAS_MORE, [*SETTLE_ON_A, "a"]),
    "is-not-fooled-light": (A_HAS_MORE, ["d", "f", "a"]),
    "compares-with-the-rules": (ALIKE, [*SETTLE_ON_A, "a", "enter", "down"]),
    "asks-for-help": (ALIKE, ["?"]),
    "reads-the-audit": (B_HAS_MORE, [*SETTLE_ON_A, "a", "enter", "enter"]),
}


def playing(seed):
    return {"plays": True, "game_seed": seed}


async def revealed(user):
    await user.until(lambda: not user.screen.sitting.busy)


def type_ahead(app, keys):
    for key in keys:
        app.post_message(events.Key(key, key if len(key) == 1 else None))


@pytest.mark.parametrize(
    ("name", "width", "height"),
    [
        *((name, 80, 24) for name in JOURNEYS),
        ("is-fooled", 120, 36),
        ("reads-the-audit", 120, 36),
        ("is-not-fooled-light", 180, 50),
    ],
)
def test_a_player(name, width, height, snap_compare):
    seed, keys = JOURNEYS[name]

    async def journey(pilot):
        await pilot.pause()
        type_ahead(pilot.app, keys)
        await pilot.pause()
        game = next(screen for screen in pilot.app.screen_stack if isinstance(screen, GameScreen))
        await Driver(pilot).until(lambda: not game.sitting.busy)

    app = still_app(InProcess(), "inspection", {"runs": 10}, **playing(seed))
    assert snap_compare(app, terminal_size=(width, height), run_before=journey)


async def test_y_opens_the_game_and_comes_back_to_it(start, monkeypatch):
    monkeypatch.setattr(state, "fresh_seed", iter([41, 42]).__next__)
    async with start("drift", size=(80, 24), runs=10) as user:
        await user.press("y")
        assert isinstance(user.screen, StudyScreen)
        await user.press("2")
        await user.click("your turn")
        await user.press("w", "escape")
        assert user.tab.name == "inspection"
        await user.press("y")
        assert "day 7 of 365" in user.text
        assert "seed 41" in user.text
        await user.press("n", "f", "s", "enter", "n")
        assert "day 0 of 365" in user.text
        assert "seed 42" in user.text


async def test_no_key_that_moves_can_answer_and_no_answer_comes_early(start):
    async with start("inspection", opening=playing(B_HAS_MORE), runs=10) as user:
        await user.press("a", "b", "s", "f", "enter", "space", "w", "f", "up", "down")
        assert user.sentence.startswith("The year is over.")
        await user.click("B has more")
        await user.press("a")
        await revealed(user)
        assert user.sentence.startswith("You were not fooled: B has more.")
        await user.click("uniform")
        assert "runs of the rule uniform" in user.text


class Stalled(Executor):
    def submit(self, call, *arguments):
        return Future()


class Broken(Executor):
    def submit(self, call, *arguments):
        raise WorkerError("The workers stopped.")


@pytest.mark.parametrize(
    ("executor", "words"), [(Stalled(), "rules are playing"), (Broken(), "workers stopped")]
)
async def test_the_game_and_its_truth_need_no_worker(start, executor, words):
    async with start("inspection", wait=False, opening=playing(ALIKE), executor=executor) as user:
        await user.press("w", "f", "a")
        await user.until(lambda: words in " ".join(user.text.split()))
        assert user.sentence.startswith("You were fooled")


async def test_bursts_of_random_keys_at_any_size(start, monkeypatch):
    luck = random.Random(0)
    monkeypatch.setattr(state, "fresh_seed", lambda: 5)
    keys = [*"wwfabsnyyy", "up", "down", "left", "right", "enter", "escape", "pagedown", "f1"]
    async with start("inspection", opening=playing(ALIKE), runs=10) as user:
        for size in [(9, 4), (40, 12), (80, 24)]:
            await user.pilot.resize_terminal(*size)
            type_ahead(user.app, [*luck.choices(keys, k=30), "n", "w"])
            await user.pilot.pause()
            while not isinstance(user.screen, StudyScreen):
                await user.pilot.press("escape")
            await user.pilot.press("escape", "y", "f", "a")
            assert isinstance(user.screen, GameScreen)
            assert "fooled" in user.sentence
            assert len(user.app.screen_stack) == 2


def test_the_command_opens_on_the_seed_that_is_given():
    with Terminal("play", "--seed", "7", "--workers", "1") as terminal:
        terminal.wait_for("seed 7")
        terminal.press("q")
        assert terminal.exit_code() == 0
