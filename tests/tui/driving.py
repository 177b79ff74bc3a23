"""Using the app as a person would."""

import asyncio

from textual import events
from textual.keys import _character_to_key
from textual.widgets import Input

from drift_explorer_tui.app import DriftExplorer
from drift_explorer_tui.opening import Opening
from drift_explorer_tui.widgets.painted import Painted


def still_app(workers, tab="drift", settings=None, **opening):
    """Nothing plays or blinks by itself."""
    app = DriftExplorer(workers, Opening(tab, settings or {}, **opening))
    app.animation_level = "none"
    return app


def key_event(key):
    """From a character, or the name of a key."""
    return events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return self.app.screen

    @property
    def text(self):
        return "\n".join(widget.text for widget in self.screen.query(Painted) if widget.display)

    @property
    def sentence(self):
        return self.screen.heading.answer.text

    @property
    def tab(self):
        return self.screen.tab

    def _busy(self):
        return hasattr(self.screen, "tab") and self.tab.busy

    async def until(self, condition):
        async with asyncio.timeout(90):
            while not condition():
                await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def settle(self):
        await self.pilot.pause()
        await self.until(lambda: not self._busy())

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def enter(self, name, text, wait=True):
        """Type into a field, press Enter, and go back to the results."""
        line = self.screen.query_one(f"#field-{name} Input", Input)
        line.display = True
        self.screen.set_focus(line)
        line.value = text
        await self.pilot.press("enter", "escape")
        await (self.settle() if wait else self.pilot.pause())

    async def click(self, words, times=1):
        for widget in self.screen.query(Painted):
            for y, line in enumerate(widget.text.splitlines()):
                if words in line:
                    await self.pilot.click(widget, offset=(line.index(words), y), times=times)
                    return await self.settle()
        raise AssertionError(f"{words!r} is not on screen")

    async def burst(self, *keys):
        """All at once, as from a paste or over a slow line."""
        for key in keys:
            self.app.post_message(key_event(key))
        await self.settle()
        await self.settle()
