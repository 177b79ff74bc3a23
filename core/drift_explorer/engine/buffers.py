"""Sparing numpy a copy of every row that it broadcasts."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def buffer_of(numbers: int) -> Iterator[None]:
    """Set numpy's buffer, a multiple of 16. It copies rows shorter than that: by default, 8,192."""
    with np.errstate():  # which also restores the buffer's size
        np.setbufsize(numbers)
        yield
