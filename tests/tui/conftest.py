from contextlib import asynccontextmanager

import pytest

from tests.tui.driving import Driver, still_app


@pytest.fixture
def start(workers):
    """Opens the app on real worker processes, and waits for its first result."""

    @asynccontextmanager
    async def started(
        tab="drift", size=(120, 36), wait=True, opening=None, executor=workers, **settings
    ):
        app = still_app(executor, tab, settings, **(opening or {}))
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot)
            await (driver.settle() if wait else pilot.pause())
            yield driver

    return started
