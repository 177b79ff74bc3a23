"""Names for the array types in use, and a few ways to make and cut arrays."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

Batch = TypeVar("Batch", bound=tuple[Any, ...])


def take_rows(batch: Batch, rows: Array | slice) -> Batch:
    """Some rows of every array in a named tuple, however deep."""
    parts = (take_rows(part, rows) if isinstance(part, tuple) else part[rows] for part in batch)
    return type(batch)(*parts)


def join_rows(batches: Sequence[Batch]) -> Batch:
    """The rows of several such tuples, one after another."""
    columns = zip(*batches, strict=True)
    parts = (
        join_rows(column) if isinstance(column[0], tuple) else np.concatenate(column)
        for column in columns
    )
    return type(batches[0])(*parts)


def sums_by(codes: Integers, values: Array, count: int = 0) -> Floats:
    """The sum of the values with each code, for at least `count` codes."""
    return np.asarray(np.bincount(codes, values, count), float)


CACHE_LINE = 64  # bytes


def in_cache_lines(shape: tuple[int, ...], precision: DTypeLike) -> Array:
    """Like `np.empty`, but it starts where a cache line does. Writes to it are then quicker."""
    size = math.prod(shape) * np.dtype(precision).itemsize
    room = np.empty(size + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + size].view(precision).reshape(shape)
