"""Random keys, bursts, resizes, the mouse and the palette, while runs are in flight.

SHAKE_KEYS=100000 adds a long run of so many keys. SHAKE_SEED picks another sequence.
"""

import asyncio
import gc
import itertools
import math
import os
import random
import threading
import time
import traceback
from collections import Counter
from concurrent.futures import Future
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
import pytest
from textual import events
from textual.geometry import Size
from textual.screen import Screen

from drift_explorer import examples
from drift_explorer.engine.workers import InProcess, Processes
from drift_explorer.errors import InputError
from drift_explorer.result import Result
from drift_explorer.subject import Study
from drift_explorer_tui.app import DriftExplorer
from drift_explorer_tui.screens.files import FileScreen
from drift_explorer_tui.screens.game import GameScreen
from drift_explorer_tui.state.runner import BugError
from drift_explorer_tui.widgets.fields import Picker
from tests.tui.driving import key_event, still_app

SEED, LONG_RUN = int(os.environ.get("SHAKE_SEED", 0)), int(os.environ.get("SHAKE_KEYS", 0))
PRESSES = 2_000  # from a launch to its end
KEYS = [
    *["up", "down", "left", "right", "enter", "escape", "tab"] * 4,
    *["pagedown", "pageup", "home", "end", "backspace", "shift+tab", "ctrl+u"],
    *"12344vvnmpxxiutsscerfo05zbyawq .,+-[]:é\ufffd",
]
GAME_KEYS = [*"wwffabsn]", "up", "down", "enter", "pagedown"]
COSTLY_KEYS = ["d", "?", "f1", "ctrl+p"]  # each restyles or builds a whole screen, so they are rare
SEARCHES = ["", "", "tour", "preset", "theme", "go to", "export", "open", "zzz"]
DIALOGS = "Help", "Question", "Export", "File", "Palette"
SCREENS = {f"{name}Screen" for name in ("Study", "Log", "SingleRun", "Game", *DIALOGS)}
SIZES = [(120, 36), (80, 24), (80, 24), (80, 24), (40, 12), (9, 4), (180, 50)]
CLICK = [events.MouseDown, events.MouseUp]
GESTURES = [CLICK, CLICK, CLICK * 2, [events.MouseScrollDown], [events.MouseScrollUp], []]


@pytest.fixture
def sandbox(monkeypatch, tmp_path, write):
    """Logs to open, no file from elsewhere, and no key that quits."""
    write(examples.log("split", runs=5, rounds=4), "split.csv")
    write("model,question,score\na,1,1\na,2,0\nb,1,0\nb,2,0.5\n", "versus.csv")
    answer = FileScreen.answer

    def answer_if_inside(screen, paths):
        inside = all(Path(path).resolve().is_relative_to(tmp_path) for path in paths or ())
        answer(screen, paths if inside else None)

    async def stay(app):
        pass

    monkeypatch.setattr(FileScreen, "answer", answer_if_inside)
    monkeypatch.setattr(DriftExplorer, "action_quit", stay)


def stale(inquiry):
    """Whether the numbers on screen come from other settings than the screen's own."""
    request, ran = inquiry.view.request, inquiry.view.result.settings
    deciding = [name for name, spec in request.declared.items() if not spec.chooses_view]
    asked = inquiry.selection.request.cell(inquiry.view.choice)
    return (
        any(ran[name] != request.settings()[name] for name in deciding)
        or asked != inquiry.view.chosen
    )


def random_events(luck, size, in_game):
    """One thing that a user does. Its events arrive together."""
    kind = luck.random()
    if kind < 0.02:
        size = Size(*luck.choice(SIZES))
        return [events.Resize(size, size)]
    if kind < 0.14:
        place = luck.randrange(size.width), luck.randrange(size.height)
        gesture = [events.MouseMove, *luck.choice(GESTURES)]
        return [event(None, *place, 0, 0, 1, False, False, False) for event in gesture]
    if kind < 0.17:
        moves = luck.choices(["down", "up", "pagedown", "pageup", "enter"], k=luck.randrange(5))
        keys = ["ctrl+p", *luck.choice(SEARCHES), *moves, "enter"]
    elif in_game and kind < 0.85:
        keys = luck.choices(GAME_KEYS, k=luck.choice([1, 1, 2, 8]))
    elif kind < 0.21:  # by chance alone, few keys would reach the game
        keys = ["escape", "escape", "2", "y"]
    else:
        keys = luck.choices(KEYS, k=luck.choice([1, 1, 1, 2, 4, 8, 20]))
        if luck.random() < 0.05:
            keys.insert(luck.randrange(len(keys)), luck.choice(COSTLY_KEYS))
    return [key_event(key) for key in keys]


async def shake(app, luck):
    """Do one random thing, check what is on screen, and give the number of keys that it took."""
    happening = random_events(luck, app.size, isinstance(app.screen, GameScreen))
    for event in happening:
        if isinstance(event, events.Resize):
            app._driver._size = event.size
        app.post_message(event)
    # The app takes its messages in order, so this waits for them, and not for every widget.
    taken = asyncio.Event()
    app.call_later(taken.set)
    async with asyncio.timeout(60):
        while app.is_running and not app._exception and not taken.is_set():
            await asyncio.sleep(0.001)
    if app._exception:
        raise app._exception
    assert app.is_running
    if tab := getattr(app.screen, "tab", None):
        assert not isinstance(tab.source.failure, BugError), tab.source.failure
        assert not (tab.inquiry and stale(tab.inquiry))
    return sum(isinstance(event, events.Key) for event in happening)


@asynccontextmanager
async def running(app, size):
    """It ends as it does for a user. The test harness would close screens under the last keys."""
    async with app.run_test(size=size):
        try:
            yield
        finally:
            app.exit()
            while app.is_running:
                await asyncio.sleep(0.01)


def alive():
    """How many screens and results there are in memory."""
    gc.collect()
    kinds = map(type, gc.get_objects())
    return Counter(base for kind in kinds for base in (Screen, Result) if issubclass(kind, base))


async def test_shake(sandbox):
    luck, screens, pressed = random.Random(SEED), set(), 0
    alive_before = alive()
    before = set(psutil.Process().children())
    threads = threading.active_count()
    with Processes(2, background=True) as workers:
        app = still_app(workers)
        app.animation_level = "basic"
        async with running(app, SIZES[0]):
            # Which screens are reached depends on timing.
            while pressed < PRESSES or (pressed < 5 * PRESSES and not screens >= SCREENS):
                pressed += await shake(app, luck)
                screens.add(type(app.screen).__name__)
            kept = alive() - alive_before
    assert screens >= SCREENS
    # Hundreds of each were made. The process's size says less: it rises in steps, as caches fill.
    assert max(kept.values()) < 40, kept
    assert not [
        child
        for child in set(psutil.Process().children()) - before
        if "spawn_main" in str(child.cmdline())
    ]
    assert threading.active_count() <= threads + 8  # asyncio keeps a small pool


class Rationed(InProcess):
    """Each run has a thread of its own. Once that has had its time, the run stays in flight."""

    def submit(self, call, /, *args, **kwargs):
        return Future() if time.thread_time() > 0.25 else super().submit(call, *args, **kwargs)


@pytest.fixture
def cheap_keys(monkeypatch):
    """Small simulations, fewer frames and no restyling for a theme. The quick run has them all."""
    request, draw, frames = Study.request, Screen._compositor_refresh, itertools.count()

    def small_request(study, given, preset=None):
        small = {**given, "runs": 8}
        if study.name == "controller":
            small = {"world": "road", "episodes": 100, **given, "runs": 1}
        try:
            return request(study, small, preset)
        except InputError:  # it does not go with what was given
            return request(study, given, preset)

    def draw_some(screen):
        if next(frames) % 5 == 0:
            draw(screen)

    monkeypatch.setattr(Study, "request", small_request)
    monkeypatch.setattr(Screen, "_compositor_refresh", draw_some)
    monkeypatch.setattr("textual.screen.UPDATE_PERIOD", 0.25)
    monkeypatch.setattr(DriftExplorer, "refresh_css", lambda app, animate=True: None)


@pytest.mark.skipif(not LONG_RUN, reason="set SHAKE_KEYS for a long run")
@pytest.mark.parametrize("seed", range(SEED, SEED + max(1, math.ceil(LONG_RUN / PRESSES))))
async def test_long_shake(seed, sandbox, cheap_keys):
    luck, pressed, began = random.Random(seed), 0, time.process_time()
    app = still_app(Rationed())
    app.animation_level = "basic" if seed % 4 == 0 else "none"
    in_game = 0
    try:
        async with running(app, (80, 24)):
            while pressed < PRESSES:
                keys = await shake(app, luck)
                pressed += keys
                in_game += keys * isinstance(app.screen, GameScreen)
    except Exception:
        print(f"seed {seed}, after {pressed} keys:", traceback.format_exc(), flush=True)
        raise  # pytest tells of it only after the last seed
    pace = pressed / (time.process_time() - began)
    print(f"{pressed} keys, {in_game} of them in the game, {pace:.0f} a CPU second", flush=True)


async def test_queued_resizes_come_to_rest(start, monkeypatch):
    async with start(runs=10) as user:
        screen, layouts = user.screen, []
        lay_out = screen._screen_resized
        monkeypatch.setattr(
            screen,
            "_screen_resized",
            lambda size: layouts.append(size) or len(layouts) > 20 or lay_out(size),
        )
        for size in (Size(40, 12), Size(120, 36)):
            screen.post_message(events.Resize(size, size))
            screen.post_message(events.Callback(lambda: None))
        await user.pilot.pause(0.5)
        assert len(layouts) <= 2


async def test_a_picker_may_be_removed_at_any_moment_while_it_is_built(start):
    """As it is when the user quits just as a form fills."""
    async with start(runs=10) as user:
        for turns in range(12):
            picker = Picker([("a", "a")], "a")
            user.screen.mount(picker)
            for _ in range(turns):
                await asyncio.sleep(0)
            await picker.remove()
        assert user.app.fatal_error is None


@pytest.mark.parametrize("gone", ["SelectOverlay", "SelectCurrent", "#label"])
async def test_a_picker_may_be_filled_while_it_is_removed(gone, start):
    """As it is when a log's layout changes twice in a burst."""
    async with start(runs=10) as user:
        picker = Picker([("a", "a"), ("b", "b")], "a")
        await user.screen.mount(picker)
        picker.show(picker.choices, "b")
        await picker.query(gone).remove()
        await picker.run_action("turn(1)")
        picker.show(picker.choices, "a")
        picker.show([("c", "c")], "c")
        assert (picker.value, user.app.fatal_error) == ("b", None)
