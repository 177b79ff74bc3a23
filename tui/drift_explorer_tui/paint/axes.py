"""Round numbers along an axis."""

import math
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint.spans import shortened


def span_of(values: Iterable[float | None]) -> tuple[float, float]:
    """The least and the most, never equal."""
    known = [value for value in values if value is not None] or [0.0, 1.0]
    low, high = min(known), max(known)
    if high - low > max(1e-9 * max(abs(low), abs(high)), 1e-200):
        return low, high
    return (low - abs(low) / 2, high + abs(high) / 2) if abs(low) > 1e-100 else (0.0, 1.0)


def tick_step(low: float, high: float, most: int) -> float:
    """The smallest round step that covers the span in at most so many."""
    rough = (high - low) / max(1, most)
    power = 10.0 ** math.floor(math.log10(rough))
    return next(
        power * multiple
        for multiple in (1, 2, 2.5, 5, 10)
        if power * multiple >= rough * (1 - 1e-9)
    )


def widened(low: float, high: float, step: float, cells: int) -> tuple[float, float]:
    """The span in which a step takes a whole number of cells, so that ticks are evenly spaced."""
    cells_a_step = math.floor((cells - 1) * step / (high - low) + 1e-9)
    if cells_a_step < 1:
        return low, high
    return low, low + (cells - 1) * step / cells_a_step


def upright(
    low: float, high: float, rows: int, rounded: bool
) -> tuple[tuple[float, float], list[float]]:
    """The span and ticks that waste the fewest rows. If `rounded`, it starts and ends on ticks."""
    axes = []
    for most in range(min(5, max(2, rows // 2)), 0, -1):
        step, start, end = tick_step(low, high, most), low, high
        if rounded:
            start, end = step * math.floor(low / step + 1e-9), step * math.ceil(high / step - 1e-9)
        axes.append((widened(start, end, step, rows), ticks(start, end, step)))
    readable = [axis for axis in axes if len(axis[1]) >= 3] or axes
    return min(readable, key=lambda axis: axis[0][1] - axis[0][0])


def ticks(low: float, high: float, step: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [index * step for index in range(first, last + 1)]


def tick_label(value: float, percent: bool = False) -> str:
    return (f"{100 * value:zg}%" if percent else f"{value:z,g}").replace("-", "−")


def label_row(labels: Sequence[tuple[int, str]], width: int) -> tuple[str, list[int]]:
    """Labels centred on their columns, without those that would touch, and the columns kept."""
    row, kept = "", []
    for column, label in labels:
        text = shortened(printable(label), 14)
        start = max(0, min(column - cell_len(text) // 2, width - cell_len(text)))
        if start > cell_len(row) or not row:
            row += " " * (start - cell_len(row)) + text
            kept.append(column)
    return row, kept


def thinned(names: Sequence[str], width: int) -> range:
    """The places of as many evenly spaced names as fit."""
    longest = min(14, max(map(cell_len, names), default=1))
    # The first name cannot be centred, and so reaches half its length further.
    apart = 1.5 * longest + 2 if len(names) > 2 else 1
    return range(0, len(names), max(1, math.ceil((len(names) - 1) * apart / max(1, width))))
