"""How far `--repeats auto` has come, for whoever shows it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from drift_explorer.display.spelling import number, phrase, plural, scale_of
from drift_explorer.result import Estimate, Result


class Progress(NamedTuple):
    """Where the check stands. The gain and the line are in one unit, with the score's own sign."""

    pairs: int
    seconds_left: float  # until it gives up
    gain: Estimate = Estimate()
    line: float = 0.0
    lower_is_better: bool = False
    is_percent: bool = False  # of the old plan's score
    row: str = ""  # of a card

    @classmethod
    def of(cls, result: Result | None, pairs: int, seconds_left: float) -> "Progress":
        if result is None or "checked_gain" not in result.summary:
            return cls(pairs, seconds_left)
        gain, line = result.summary["checked_gain"], result.summary["line"].value or 0.0
        read = result.input or {}
        checked = read.get("checked", read)  # on a card, the row that is furthest from settled
        shown = cls(pairs, seconds_left, gain, line, checked["lower_is_better"])
        shown = shown._replace(row=checked.get("row", ""))
        percent = result.summary.get("line_percent", Estimate()).value
        if not (percent and line):
            return shown
        factor = percent / abs(line)
        parts = (
            None if part is None else factor * part for part in (gain.value, gain.low, gain.high)
        )
        return shown._replace(gain=Estimate(*parts), line=factor * line, is_percent=True)

    def shares_axis_with(self, other: "Progress") -> bool:
        """Whether both are in one unit and against one line, as a card's rows need not be."""
        if (self.lower_is_better, self.is_percent) != (other.lower_is_better, other.is_percent):
            return False
        return math.isclose(self.line, other.line) and (self.is_percent or self.row == other.row)

    @property
    def _scale(self) -> float:
        return 10.0 if self.is_percent else scale_of([self.gain.value, self.gain.high, self.line])

    def gain_in_words(self) -> str:
        """Such as "+1.2% [−3.1, +5.4]"."""
        value, space, interval = phrase(self.gain, "signed", self._scale, self.line).partition(" ")
        return f"{self.row} {value}{'%' if self.is_percent else ''}{space}{interval}".lstrip()

    def requirement(self) -> str:
        """Such as "must be below +5.0%"."""
        line = number(self.line, "signed", self._scale) if self.line else "0"
        side = "below" if self.lower_is_better else "above"
        return f"must be {side} {line}{'%' if self.is_percent else ''}"

    def time_in_words(self) -> str:
        minutes, seconds = divmod(round(max(self.seconds_left, 0)), 60)
        return f"at most {f'{minutes} min ' if minutes else ''}{seconds} s left"

    def sentence(self) -> str:
        """One line for a log."""
        if self.gain.low is None:
            return f"{plural(self.pairs, 'pair')}, no interval yet; {self.time_in_words()}."
        standing = f"{self.gain_in_words()}, which {self.requirement()}"
        return f"{plural(self.pairs, 'pair')}: {standing}; {self.time_in_words()}."


Show = Callable[[Progress], None]
