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
    return next(power * each for each in (1, 2, 2.5, 5, 10) if power * each >= rough * (1 - 1e-9))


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
    return range(0, len(names), max(1, math.ceil(len(names) * (longest + 2) / max(1, width))))
