"""Bars on an axis, each with its interval and its ghost, in the width that their words leave."""

import itertools
import re
from collections.abc import Sequence

from rich.cells import cell_len

from drift_explorer.display.panels import Bar, BarChart, Entry
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.spans import Painter, Span, Spans, padded

LEAST_ROOM = 16  # for the bars; below it the numbers give up digits
LEAST_ROOM_WITH_GHOSTS = 30  # a small change must still show
TICK_ROOM = 7
MOST_OVERHANG = 0.25  # of the bars' span; a longer interval runs off the axis, as an arrow
BEFORE = "  before"
_BLANK = Span(" ")
# By whether a column's left half is filled, and its right.
_HALVES = {(True, True): "█", (True, False): "▌", (False, True): "▐"}
Cells = dict[int, Span]  # by column, counted from the left without the line at 0


class BarPainter(Painter):
    """A bar has one row. Where there is room, its ghost or a gap has a second."""

    def __init__(self, chart: BarChart, width: int, colourless: bool = False) -> None:
        self._chart, self._colourless = chart, colourless
        self._has_ghosts = any(bar.ghost for bar in chart.bars)
        self._measure_words(width)
        # The line has a column of its own, and its left side has room for its name.
        low, high = _span_with_intervals(chart)
        self._left = round((self._room - 1) * -low / (high - low))
        self._left = min(self._left, self._room - 2 - len(chart.sides[1]))
        self._left = min(max(self._left, len(chart.sides[0]) + 1), self._room - 2)
        reaches = (self._left, -low), (self._room - 1 - self._left, high)
        self._per_unit = min(columns / size for columns, size in reaches if size > 0)
        self.wanted = len(chart.bars) + 1
        self.least, self.roomy = min(self.wanted, 6), 2 * max(len(chart.bars), chart.room) + 2

    def _measure_words(self, width: int) -> None:
        bars = [*self._chart.bars, *self._chart.alongside]
        ghosts = [bar.ghost for bar in bars if bar.ghost]
        labels = [bar.label for bar in bars]
        if ghosts:
            labels.append(BEFORE)
        self._label_width = min(width * 5 // 9, max(map(cell_len, labels)))
        self._difference_width = max((len(ghost.difference) + 1 for ghost in ghosts), default=0)
        values = [bar.value for bar in bars] + [ghost.value for ghost in ghosts]
        for level in (1, 2):
            self._level = level
            parts = [self._parts(value) for value in values]
            self._digits, self._interval_width = (
                max(len(part[side]) for part in parts) for side in (0, 1)
            )
            numbers = self._digits + self._interval_width + self._difference_width
            self._indent = self._label_width + numbers + 3
            self._room = max(3, width - self._indent)
            if self._room >= (LEAST_ROOM_WITH_GHOSTS if ghosts else LEAST_ROOM):
                break

    def _parts(self, value: Entry) -> tuple[str, str]:
        """The number, and its interval."""
        number, space, interval = value.texts[min(self._level, len(value.texts) - 1)].partition(" ")
        return number, space + interval

    def paint(self, height: int, offset: int) -> list[Spans]:
        bars, lines = self._chart.bars, []
        two_rows = height > 2 * len(bars)
        for bar in bars:
            cells = self._bar(bar) if two_rows or not bar.ghost else self._bar_over_ghost(bar)
            difference = bar.ghost.difference if bar.ghost else ""
            lines.append([*self._words(bar.label, bar.value, difference), *self._line(cells)])
            if two_rows:
                lines.append(self._second_row(bar))
        has_header = height > len(lines) + 1
        if has_header:
            lines.insert(0, self._header())
        lines.append(self._axis(names_harm=self._chart.below_is_harm and not has_header))
        return lines[offset : offset + height]

    def _header(self) -> Spans:
        left, right = self._chart.sides
        below = "red" if self._chart.below_is_harm else "faint"
        return [
            Span(padded("vs before " * self._has_ghosts, self._indent, right=True), "faint"),
            Span(padded(f"{left}◂", self._left, right=True), below),
            Span("│", "faint"),
            Span(f"▸{right}", "faint"),
        ]

    def _axis(self, names_harm: bool) -> Spans:
        """Round numbers, written into the rule where they fall."""
        low, high = -self._left / self._per_unit, (self._room - 1 - self._left) / self._per_unit
        fewest = max(2, self._room // TICK_ROOM)
        for most in (fewest, 2 * fewest, 4 * fewest):
            rule = self._rule(axes.ticks(low, high, axes.tick_step(low, high, most)))
            if rule.strip("─ ") != "0":  # a lone 0 gives no scale
                break
        name = f"{self._chart.sides[0]}◂ " if names_harm else ""
        parts = [Span(part, "frame" if "─" in part else "faint") for part in re.split("(─+)", rule)]
        return [Span(padded(name, self._indent, right=True), "red"), *parts]

    def _rule(self, ticks: Sequence[float]) -> str:
        """Give the rule with 0, then the outermost ticks, and none that would touch."""
        rule = ["─"] * self._room
        for tick in sorted(ticks, key=lambda tick: (tick != 0, -abs(tick))):
            label = axes.tick_label(tick, self._chart.style == "percent") if tick else "0"
            start = self._left + round(tick * self._per_unit) - len(label) // 2
            start = max(0, min(start, self._room - len(label)))
            around = slice(max(0, start - 1), start + len(label) + 1)
            if len(label) <= self._room and set(rule[around]) <= {"─", " "}:
                rule[around] = " " * len(rule[around])  # or a minus would merge with the rule
                rule[start : start + len(label)] = label
        return "".join(rule)

    def _words(self, label: str, value: Entry, difference: str) -> Spans:
        number, interval = self._parts(value)
        return [
            Span(padded(printable(label), self._label_width + 2)),
            Span(number.rjust(self._digits), value.tone, bold=True),
            Span(interval.ljust(self._interval_width + 1), "faint"),
            Span(difference.ljust(self._difference_width)),
        ]

    def _second_row(self, bar: Bar) -> Spans:
        if bar.ghost is None:
            return [Span(" " * self._indent), *self._line({})]
        label = BEFORE.rjust(min(self._label_width, len(BEFORE) + 2))
        words = [Span(span.text, "faint") for span in self._words(label, bar.ghost.value, "")]
        return [*words, *self._line(self._blocks(bar.ghost.start, bar.ghost.size, "frame"))]

    def _half_columns(self, start: float, end: float) -> range:
        first, last = (round(2 * (self._left + at * self._per_unit)) for at in sorted((start, end)))
        return range(max(-2, first), min(last, 2 * self._room + 2))

    def _blocks(self, start: float, size: float, tone: str) -> Cells:
        filled = self._half_columns(start, start + size)
        return {
            column: Span(_HALVES[2 * column in filled, 2 * column + 1 in filled], tone)
            for column in {half // 2 for half in filled}
        }

    def _bar(self, bar: Bar) -> Cells:
        """Give the cells of a bar, with its interval lying on it."""
        cells = self._blocks(bar.start, bar.size.value or 0, bar.tone)
        for column, glyph in self._whisker(bar).items():
            if cells.get(column, _BLANK).text == "█" and not self._colourless:
                cells[column] = Span("─", "paper", back=f"solid {bar.tone}")
            elif column not in cells or self._colourless:  # a short bar must still show
                cells[column] = Span(glyph, bar.tone)
        return cells

    def _bar_over_ghost(self, bar: Bar) -> Cells:
        """Both in one row: the bar in its upper half, and the ghost in its lower."""
        assert bar.ghost
        upper = self._blocks(bar.start, bar.size.value or 0, bar.tone)
        lower = self._blocks(bar.ghost.start, bar.ghost.size, "frame")
        both = Span("█") if self._colourless else Span("▀", bar.tone, back="solid frame")
        cells = {column: Span(glyph, bar.tone) for column, glyph in self._whisker(bar).items()}
        cells |= dict.fromkeys(lower, Span("▄", "frame"))
        return cells | {
            column: both if column in lower else Span("▀", bar.tone) for column in upper
        }

    def _whisker(self, bar: Bar) -> dict[int, str]:
        """Give the interval's glyphs by column, or none if it lies within one column."""
        if bar.size.low is None or bar.size.high is None:
            return {}
        halves = self._half_columns(bar.start + bar.size.low, bar.start + bar.size.high)
        columns = sorted({half // 2 for half in halves})
        if len(columns) < 2:
            return {}
        first, last = max(0, columns[0]), min(columns[-1], self._room - 2)
        ends = {
            first: "├" if first == columns[0] else "←",
            last: "┤" if last == columns[-1] else "→",
        }
        return dict.fromkeys(columns, "─") | ends

    def _line(self, cells: Cells) -> Spans:
        row = [cells.get(column, _BLANK) for column in range(self._room - 1)]
        row.insert(self._left, Span("│", "faint"))
        return [
            cell._replace(text=cell.text * len(list(same))) for cell, same in itertools.groupby(row)
        ]


def _span_with_intervals(chart: BarChart) -> tuple[float, float]:
    low, high = chart.span
    if high - low < 1e-200:  # a smaller span cannot be divided by
        low, high = -1, 1
    bars, overhang = [*chart.bars, *chart.alongside], MOST_OVERHANG * (high - low)
    ends = [bar.start + (end or 0) for bar in bars for end in (bar.size.low, bar.size.high)]
    return max(low - overhang, min(low, *ends)), min(high + overhang, max(high, *ends))
