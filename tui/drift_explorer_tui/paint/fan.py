"""Single runs over stretched time, and beside them a histogram on the same axis."""

import bisect
import math

from drift_explorer.display.panels import Bins, Fan, Line
from drift_explorer_tui.paint import axes
from drift_explorer_tui.paint.canvas import Canvas
from drift_explorer_tui.paint.spans import Painter, Span, Spans, fitted, padded, width_of

EIGHTHS = " ▏▎▍▌▋▊▉█"
HISTOGRAM_SHARE, LEAST_HISTOGRAM = 0.22, 17
LABEL_ROOM = 8  # columns from one tick to the next, at least
OWN_MARKER, OWN_MARKERS_APART = "●", 3


class FanPainter(Painter):
    least, share, stretch = 8, 0.5, 2

    def __init__(self, fan: Fan, width: int) -> None:
        self._fan = fan
        self._gutter = max(map(len, fan.ends))
        shared = width - self._gutter - 2
        least = min(LEAST_HISTOGRAM, 2 * shared // 5)
        room = max(1, shared - max(least, round(HISTOGRAM_SHARE * width)))
        times = [*fan.x, *fan.alongside.x] if fan.alongside else fan.x
        # Each tick takes the same whole number of columns. The histogram gets what that leaves.
        self._doublings = max(1.0, math.log2(max(times, default=1)))
        self._stride = math.ceil(LABEL_ROOM * self._doublings / room)
        strides = self._doublings / self._stride
        self._columns = 1 + math.ceil(math.floor((room - 1) / strides) * strides)
        self._beside = shared - self._columns

    def paint(self, height: int, offset: int) -> list[Spans]:
        fan, rows = self._fan, height - 2
        if not fan.trails:
            return [[Span("Waiting for the first runs…", "faint")]]
        if rows < 3 or self._columns < 12:
            return [[Span("Too small to draw.", "faint")]]
        span = axes.widened(0, self._doublings, self._stride, self._columns)
        canvas = Canvas(self._columns, rows, span, (0, 1))
        self._draw(canvas)
        labels = {0: fan.ends[1], canvas.cell(0, 0.5)[1]: "half", rows - 1: fan.ends[0]}
        body = [
            [
                Span(padded(labels.get(row, ""), self._gutter, right=True), "faint"),
                Span("┤" if row in labels else "│", "frame"),
                *canvas.line(row),
                Span("│", "frame"),
                *beside,
            ]
            for row, beside in enumerate(self._histogram(rows))
        ]
        return [self._legend(), *body, self._time_axis(canvas)]

    def _draw(self, canvas: Canvas) -> None:
        fan = self._fan
        end = len(fan.x) if fan.until is None else bisect.bisect_right(fan.x, fan.until)
        times = [math.log2(time) for time in fan.x[:end]]
        canvas.path(Line("", times, fan.truth, "green", guide=True))
        wrong = [Line("", times, trail.y[:end], "red") for trail in fan.trails if trail.wrong]
        right = [Line("", times, trail.y[:end], "blue") for trail in fan.trails if not trail.wrong]
        for line in (*right, *wrong):
            canvas.path(line)
        # Many share one path, so each has its cross at another time of the later half.
        for index, line in enumerate(wrong):
            time = times[-1] * (1 - index / (2 * len(wrong)))
            place = bisect.bisect_right(times, time) - 1
            column, row = canvas.cell(times[place], line.y[place] or 0)
            canvas.write(column, row, Span("✗", "red", bold=True))
        if fan.own:
            _draw_own(canvas, fan.own)

    def _legend(self) -> Spans:
        right, wrong, truth = self._fan.names
        items = [
            [Span("✗", "red", bold=True), Span(f" {wrong}  ")],
            [Span("──", "blue", bold=True), Span(f" {right}  ")],
            [Span("···", "green", bold=True), Span(f" {truth}  ")],
        ]
        if own := self._fan.own:
            items.insert(0, [Span(OWN_MARKER, own.tone, bold=True), Span(f" {own.label}  ")])
        room, line = self._gutter + self._columns + 2, Spans()
        if width_of(items[0]) > room:  # the crosses need their name the most
            return items[0]
        for item in items:
            if width_of(line + item) <= room:
                line += item
        name = self._fan.histogram_name
        if len(name) > self._beside:
            name = "all runs"
        return [*fitted(line, room), Span(name, "faint")]

    def _histogram(self, rows: int) -> list[Spans]:
        """From the top row down. Each half's tally stands in its emptiest row."""
        fan = self._fan
        if fan.histogram is None:
            return [[]] * rows
        amounts = _amount_by_row(fan.histogram, rows)[::-1]
        ghosts = _amount_by_row(fan.ghost, rows)[::-1] if fan.ghost else []
        longest = max(amounts + ghosts)
        if fan.alongside and fan.alongside.histogram:
            longest = max(longest, *_amount_by_row(fan.alongside.histogram, rows))
        lower, upper = fan.tallies
        # Blue is for runs that end right.
        other_tone = "blue" if upper.mark or lower.mark else "faint"
        lines = []
        for row, amount in enumerate(amounts):
            eighths = math.ceil(8 * self._beside * amount / longest - 1e-9)
            bar = "█" * (eighths // 8) + EIGHTHS[eighths % 8].strip()
            is_wrong = upper.mark if 2 * row < rows - 1 else lower.mark and 2 * row > rows - 1
            ghost = math.ceil(self._beside * ghosts[row] / longest - 1e-9) if ghosts else 0
            lines.append(_with_ghost(Span(bar, "red" if is_wrong else other_tone), ghost))
        for tally, half in ((upper, range(rows // 2)), (lower, range(rows - 1, rows // 2, -1))):
            words = Span(f"{tally.mark} {tally.text}".strip(), tally.tone, bold=True)
            row = min(half, key=lambda row: (width_of(lines[row]), amounts[row]))
            if width_of([*lines[row], words]) < self._beside:
                lines[row] += [Span(" "), words]
        return lines

    def _time_axis(self, canvas: Canvas) -> Spans:
        rule = ["─"] * self._columns
        for power in range(0, int(self._doublings) + 1, self._stride):
            label, column = f"┴{2**power:,}", canvas.cell(power, 0)[0]
            if column + len(label) <= self._columns:
                rule[column : column + len(label)] = label
        name = padded(f"{self._fan.x_label} ", self._gutter, right=True)
        return [Span(f"{name}└{''.join(rule)}┘", "faint")]


def _draw_own(canvas: Canvas, own: Line) -> None:
    """Over the runs, and with markers, so that it is not known by its colour alone."""
    times = [math.log2(time) for time in own.x]
    canvas.path(own._replace(x=times))
    free_from = 0
    for time, height in zip(times, own.y, strict=True):
        column, row = canvas.cell(time, height or 0)
        if column >= free_from:
            canvas.write(column, row, Span(OWN_MARKER, own.tone))
            free_from = column + OWN_MARKERS_APART


def _with_ghost(bar: Span, ghost: int) -> Spans:
    """The bar in the row's upper half, over a ghost of so many columns in its lower."""
    if not ghost:
        return [bar]
    length = len(bar.text)
    return [
        Span("▀" * min(length, ghost), bar.tone, back="solid frame"),
        Span("▀" * (length - ghost), bar.tone),
        Span("▄" * (ghost - length), "frame"),
    ]


def _amount_by_row(histogram: Bins, rows: int) -> list[float]:
    """Give each row its part of the bins, from 0 up. Row r is centred on r / (rows − 1)."""
    amounts = [0.0] * rows
    bins = zip(histogram.edges, histogram.edges[1:], histogram.heights, strict=False)
    for low, high, amount in bins:
        start, end = low * (rows - 1) + 0.5, high * (rows - 1) + 0.5
        if low == 0 or high == 1:  # there the runs pile up on the end itself
            amounts[0 if low == 0 else -1] += amount
            continue
        for row in range(int(start), min(rows, math.ceil(end))):
            amounts[row] += amount * (min(end, row + 1) - max(start, row)) / (end - start)
    return amounts
