"""A table that gives up digits, then columns, then letters, until it fits."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len

from drift_explorer.display.panels import Choice, Entry, Row, Table
from drift_explorer.display.spelling import printable
from drift_explorer_tui.paint.spans import Painter, Span, Spans, fitted, padded

GAP = 2
SHORTEST_BAR, LONGEST_BAR = 3, 12  # on each side of the axis
BAR_ROOM = 2 * SHORTEST_BAR + 2
LONGEST_WORDS, SHORTEST_WORDS = 48, 6


class _EntryWidths(NamedTuple):
    value: int
    interval: int


def _parts(entry: Entry, level: int) -> tuple[str, str]:
    """The value and its interval."""
    if len(entry.texts) == 1:
        return printable(entry.texts[0]), ""
    value, space, interval = entry.texts[min(level, len(entry.texts) - 1)].partition(" ")
    return value, space + interval


class TablePainter(Painter):
    """With `whole`, nothing is given up and there are no bars, whatever the width."""

    def __init__(self, table: Table, width: int, *, whole: bool = False) -> None:
        self._table, self._width, self._whole = table, width, whole
        measure = cache(self._measure)
        for way in self._layouts_to_try():
            self._level, self._gap, self._shown, self._barred = way
            self._sizes = {
                index: measure(index, self._level, self._barred) for index in self._shown
            }
            if whole or self._needed_width() <= width:
                break
        if not whole:
            self._squeeze()
        barred = sum(table.columns[index].bars for index in self._shown)
        spare = (width - self._needed_width()) // (2 * max(1, barred))
        self._bar = min(LONGEST_BAR, SHORTEST_BAR + spare) if self._barred and spare >= 0 else 0
        self._head = 1 if any(column.label for column in table.columns) else 0
        self.wanted = self._head + len(table.rows)
        self.least = min(self.wanted, 4)
        chosen = (self._head + index for index, row in enumerate(table.rows) if row.chosen)
        self.focus = next(chosen, None)

    def _layouts_to_try(self) -> Iterator[tuple[int, int, list[int], bool]]:
        """Give each level of detail, gap, set of columns and choice of bars, the fullest first."""
        columns, barred = self._table.columns, not self._whole
        shown, level = list(range(len(columns))), 1
        if self._whole or not self._table.brief:
            yield 0, GAP, shown, barred
        yield 1, GAP, shown, barred
        for index in sorted(shown, key=lambda index: (-columns[index].spare, -index)):
            if columns[index].spare <= 1 and level == 1:
                yield 1, 1, shown, barred
                level = 2
                yield level, GAP, shown, barred
                barred = False
                yield level, GAP, shown, barred
            if columns[index].spare:
                shown = [column for column in shown if column != index]
                yield level, GAP, shown, barred
        yield level, 1, shown, barred
        yield level, GAP, shown, barred  # words will be cut short, and need their gaps the more

    def _measure(self, index: int, level: int, barred: bool) -> _EntryWidths:
        column = self._table.columns[index]
        entries = {row.entries[index] for row in self._table.rows if len(row.entries) > index}
        parts = [_parts(entry, level) for entry in entries]
        value, interval = (
            max((cell_len(part[side]) for part in parts), default=0) for side in (0, 1)
        )
        bar = BAR_ROOM if column.bars and barred else 0  # the label may reach over it
        value = max(value, cell_len(printable(column.label)) - interval - bar)
        return _EntryWidths(
            min(value, LONGEST_WORDS) if column.words and not self._whole else value, interval
        )

    def _needed_width(self) -> int:
        bars = BAR_ROOM * sum(self._barred and self._table.columns[at].bars for at in self._shown)
        return 1 + bars + sum(sum(size) + self._gap for size in self._sizes.values()) - self._gap

    def _squeeze(self) -> None:
        words = [index for index in self._shown if self._table.columns[index].words]
        while words and self._needed_width() > self._width:
            widest = max(words, key=lambda index: self._sizes[index].value)
            if self._sizes[widest].value <= SHORTEST_WORDS:
                return
            self._sizes[widest] = _EntryWidths(self._sizes[widest].value - 1, 0)

    def paint(self, height: int, offset: int) -> list[Spans]:
        rows = self._table.rows[offset : offset + max(0, height - self._head)]
        lines = [self._row(row) for row in rows]
        return [self._header(), *lines] if self._head else lines

    def _header(self) -> Spans:
        labels = []
        for index, size in self._sizes.items():
            column = self._table.columns[index]
            label = printable(column.label)
            if not column.words:
                label = padded(label, max(size.value, cell_len(label)), right=True)
            width = sum(size)
            if column.bars and self._bar:
                width += 2 * self._bar + 2
            labels.append(padded(label, width))
        return [Span(" " + (" " * self._gap).join(labels), "faint", bold=True)]

    def _row(self, row: Row) -> Spans:
        if not row.entries:
            return [Span(f" {printable(row.heading)}", "faint", bold=True)]
        chosen = row.chosen and not self._whole
        spans = [Span("›" if chosen else " ", "blue", bold=True)]
        for index, size in self._sizes.items():
            if index < len(row.entries):
                entry, column = row.entries[index], self._table.columns[index]
                value, interval = _parts(entry, self._level)
                spans.append(
                    Span(padded(value, size.value, right=not column.words), entry.tone, chosen)
                )
                spans.append(Span(padded(interval, size.interval), "faint"))
                spans += _bar(entry, self._bar) if column.bars and self._bar else []
                spans.append(Span(" " * self._gap))
        if not chosen:
            return spans
        return fitted([span._replace(back="plain") for span in spans], self._width, "plain")

    def pick(self, x: int, y: int, height: int, offset: int) -> Choice | None:
        index = offset + y - self._head
        return (
            self._table.rows[index].choice
            if y >= self._head and index < len(self._table.rows)
            else None
        )

    def step(self, right: int, down: int) -> Choice | None:
        rows = [row for row in self._table.rows if row.choice]
        if right or not rows:
            return None
        place = next((index for index, row in enumerate(rows) if row.chosen), 0)
        return rows[min(max(place + down, 0), len(rows) - 1)].choice


def _bar(entry: Entry, reach: int) -> Spans:
    halves = round(2 * reach * min(1, abs(entry.bar or 0)))
    whole, half = divmod(halves, 2)
    left = right = ""
    if (entry.bar or 0) < 0:
        left = "▐" * half + "█" * whole
    else:
        right = "█" * whole + "▌" * half
    return [
        Span(left.rjust(reach + 1), entry.tone),
        Span("│", "frame"),
        Span(right.ljust(reach), entry.tone),
    ]
