"""Data frames stand in for files, under a name, for the length of one call."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_FRAMES: ContextVar[dict[str, Any]] = ContextVar("frames")


@contextmanager
def named(given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The settings, with a name in the place of each frame."""
    names = {
        setting: f"<{'data' if setting == 'file' else setting} frame>"
        for setting in ("file", "reference", "roster")
        if not isinstance(given.get(setting), str | os.PathLike | None)
    }
    token = _FRAMES.set({name: given[setting] for setting, name in names.items()})
    try:
        yield given | names
    finally:
        _FRAMES.reset(token)


def frame(name: str) -> Any:
    return _FRAMES.get({}).get(name)
