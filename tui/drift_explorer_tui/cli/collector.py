"""Keeps Python's search for cycles out of a start and a repaint."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# By default it searches after every 700 new objects, which costs a fifth of a repaint.
OBJECTS_BETWEEN_COLLECTIONS = 30_000


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Never search what is imported in here, since it lasts as long as the process."""
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
