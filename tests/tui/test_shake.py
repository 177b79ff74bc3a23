"""Thousands of random keys, clicks and resizes, on every screen, while runs are in flight."""

import asyncio
import gc
import os
import random
import threading

import psutil
from textual import events
from textual.geometry import Size

from drift_explorer.engine.workers import Processes
from drift_explorer_tui.state.runner import BugError
from tests.tui.driving import still_app

SEED, PRESSES = int(os.environ.get("SHAKE_SEED", 0)), 2_000
NAMED = ["up", "down", "left", "right", "enter", "escape", "tab"] * 4 + [
    "pagedown",
    "end",
    "backspace",
    "shift+tab",
]
LETTERS = [*"12344vvnmpxxiutsscerfod05zb"]
SIGNS = {
    " ": "space",
    ".": "full_stop",
    ",": "comma",
    "+": "plus",
    "?": "question_mark",
    "-": "minus",
}
SCREENS = {
    f"{name}Screen" for name in ("Study", "Log", "SingleRun", "Help", "Question", "Export", "File")
}
SIZES = [(120, 36), (80, 24), (80, 24), (40, 12), (9, 4), (160, 50)]


def stale(inquiry):
    """Whether the numbers on screen come from other settings than the screen's own."""
    request, ran = inquiry.view.request, inquiry.view.result.settings
    deciding = [name for name, spec in request.declared.items() if not spec.chooses_view]
    asked = inquiry.selection.request.cell(inquiry.view.choice)
    return (
        any(ran[name] != request.settings()[name] for name in deciding)
        or asked != inquiry.view.chosen
    )


async def shake(pilot, luck):
    app, kind = pilot.app, luck.random()
    if kind < 0.01:
        size = Size(*luck.choice(SIZES))
        await pilot.resize_terminal(*size)
    elif kind < 0.04:
        x, y = (
            luck.randrange(app.size.width),
            luck.randrange(max(1, app.size.height - 1)),
        )  # not on "quit"
        for event in (events.MouseDown, events.MouseUp):
            app.post_message(event(None, x, y, 0, 0, 1, False, False, False))
    else:
        key = luck.choice([*NAMED, *LETTERS, *SIGNS])
        app.post_message(events.Key(SIGNS.get(key, key), key if len(key) == 1 else None))
    await asyncio.sleep(0)


async def test_shake():
    luck, memory, screens = random.Random(SEED), [], set()
    before = set(psutil.Process().children())
    threads = threading.active_count()
    with Processes(2, background=True) as workers:
        app = still_app(workers)
        app.animation_level = "basic"
        async with app.run_test(size=SIZES[0]) as pilot:
            for press in range(3 * PRESSES):
                if press >= PRESSES and screens >= SCREENS:  # which are reached depends on timing
                    break
                await shake(pilot, luck)
                if press % 6 == 0:
                    await pilot.pause(0)
                screen = app.screen
                screens.add(type(screen).__name__)
                assert app.is_running
                if tab := getattr(screen, "tab", None):
                    assert not isinstance(tab.source.failure, BugError), tab.source.failure
                    assert not (tab.inquiry and stale(tab.inquiry))
                if (press + 1) % (PRESSES // 4) == 0:
                    gc.collect()
                    memory.append(psutil.Process().memory_info().rss / 1e6)
            await pilot.pause(0.2)  # the last keys are still on their way
    assert screens >= SCREENS
    assert memory[-1] - memory[-2] < 40, memory
    assert not [
        child
        for child in set(psutil.Process().children()) - before
        if "spawn_main" in str(child.cmdline())
    ]
    assert threading.active_count() <= threads + 8  # asyncio keeps a small pool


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
