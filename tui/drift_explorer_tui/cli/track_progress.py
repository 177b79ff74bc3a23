"""What `track` shows on standard error while it works.

Nothing is drawn while the user's command runs, since that could change its time.
"""

import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from drift_explorer.display.spelling import plural, printable
from drift_explorer.track.progress import Progress

if TYPE_CHECKING:
    from rich.live import Live
    from rich.text import Text

LOG_SECONDS = 20.0  # between two lines of a log
DRAW_SECONDS = 0.1
MOST_ROWS = 8
ROW_GROWTH = 1.4  # an interval stays on show once the pairs have grown so much since the last
WIDEST_TRACK = 61  # columns
PAIRS_WIDTH = len("10,000 pairs  ")


class LogDisplay:
    """A line now and then, for a file or a CI job."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic()
        self._has_shown_interval = False

    def tell(self, line: str) -> None:
        click.echo(printable(line), err=True)

    def show(self, progress: Progress) -> None:
        if not progress.pairs:
            self.tell(f"Running pairs until it is settled; {progress.time_in_words()}.")
            return
        is_first_interval = progress.gain.low is not None and not self._has_shown_interval
        if is_first_interval or time.monotonic() - self._shown_at >= LOG_SECONDS:
            self.tell(progress.sentence())
            self._shown_at = time.monotonic()
            self._has_shown_interval |= is_first_interval

    def close(self) -> None:
        """A log has nothing to tidy."""


class TerminalDisplay(LogDisplay):
    """The intervals so far, one under the other, narrowing against the line."""

    def __init__(self) -> None:
        super().__init__()
        self._shown_at = -math.inf
        self._live: Live | None = None
        self._earlier: list[Progress] = []
        self._latest = Progress(0, 0)

    def tell(self, line: str) -> None:
        if self._live:
            self._live.console.out(printable(line), highlight=False)
        else:
            super().tell(line)

    def show(self, progress: Progress) -> None:
        latest, earlier = self._latest, self._earlier
        if progress.gain.value is None:  # a new trial begins
            earlier.clear()
        elif (
            latest.gain.low is not None
            and latest.pairs < progress.pairs
            and (not earlier or latest.pairs >= ROW_GROWTH * earlier[-1].pairs)
        ):
            self._earlier = [*earlier, latest][1 - MOST_ROWS :]
        self._latest = progress
        if time.monotonic() - self._shown_at >= DRAW_SECONDS:
            self._draw(is_running=True)
            self._shown_at = time.monotonic()

    def close(self) -> None:
        if self._live:
            with suppress(OSError):  # after a hang-up the terminal is gone
                self._draw(is_running=False)
                self._live.stop()

    def _draw(self, is_running: bool) -> None:
        from rich.console import Console, Group
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            self._live = Live(
                console=Console(stderr=True),
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        latest, lines = self._latest, []
        if latest.gain.low is not None:
            lines = funnel([*self._earlier, latest], self._live.console.width)
        if is_running:
            status = [plural(latest.pairs, "pair"), latest.time_in_words()]
            if not lines:
                status[0] += ", no interval yet"
            lines.append(Text(" · ".join([*status, "Ctrl+C gives the verdict so far"]), "dim"))
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
        self._live.update(Group(*lines), refresh=True)


def funnel(rows: Sequence[Progress], width: int) -> list["Text"]:
    """A heading, and each row's interval on one axis. That has room for the line and the last."""
    from rich.text import Text

    latest = rows[-1]
    rows = [row for row in rows if row.gain.low is not None and row.shares_axis_with(latest)]
    words = [printable(row.gain_in_words()) for row in rows]
    room = width - PAIRS_WIDTH - max(map(len, words), default=0) - 3
    half = max(min(room, WIDEST_TRACK), 11) // 2
    ends = [end for end in (latest.gain.low, latest.gain.high) if end is not None]
    reach = 1.6 * max(abs(end - latest.line) for end in ends) or 1.0

    def column(value: float | None) -> int:
        """Only a value on the line is drawn on it. Beyond the axis, it is one past the end."""
        offset = ((value or 0.0) - latest.line) / reach * half
        return half + int(math.copysign(min(math.ceil(abs(offset)), half + 1), offset))

    left, right = ("passes", "fails") if latest.lower_is_better else ("fails", "passes")
    heading = f"{'':{PAIRS_WIDTH}}{f'← {left} ':>{half}}╷{f' {right} →':<{half}}  "
    lines = [Text(heading + latest.requirement(), "dim")]
    for row, gain in zip(rows, words, strict=True):
        low, value, high = map(column, (row.gain.low, row.gain.value, row.gain.high))
        marks = {value: "●"}
        if low < 0:
            marks[0] = "◀"
        if high > 2 * half:
            marks[2 * half] = "▶"
        line = Text(f"{plural(row.pairs, 'pair')}  ".rjust(PAIRS_WIDTH))
        for place in range(2 * half + 1):
            if place == half:
                line.append("┿" if low <= place <= high else "│")
            elif low <= place <= high:
                passes = (place < half) == latest.lower_is_better
                line.append(marks.get(place, "━"), "green" if passes else "red")
            else:
                line.append(" ")
        line.append(f"  {gain}")
        line.stylize("bold" if row is latest else "dim")
        lines.append(line)
    return lines


@contextmanager
def progress_display() -> Iterator[LogDisplay]:
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    display = TerminalDisplay() if is_terminal else LogDisplay()
    try:
        yield display
    finally:
        display.close()
