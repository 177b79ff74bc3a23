"""The time cursor: where it stands, and whether it plays."""

from collections.abc import Callable

from textual.message_pump import MessagePump
from textual.timer import Timer

PLAY_SECONDS = 4.0
SLOWEST, FASTEST = 0.8, 0.08


class Cursor:
    """`position` is None at the end, wherever that is."""

    def __init__(self, owner: MessagePump, moved: Callable[[], None]) -> None:
        self._owner, self._moved = owner, moved
        self._timer: Timer | None = None
        self.position: int | None = None
        self.length = 0

    @property
    def playing(self) -> bool:
        return self._timer is not None

    def play(self) -> None:
        self.pause()
        if self.length > 1:
            self.position = self.position or 0
            seconds = min(SLOWEST, max(FASTEST, PLAY_SECONDS / self.length))
            stride = max(1, round(self.length * seconds / PLAY_SECONDS))
            self._timer = self._owner.set_interval(seconds, lambda: self._advance(stride))

    def pause(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = None

    def rest(self) -> None:
        self.pause()
        self.position = None

    def step(self, steps: int) -> None:
        self.pause()
        self._advance(steps)

    def _advance(self, steps: int) -> None:
        if self.length:  # else a new run has yet to show its timeline
            last = self.length - 1
            self.position = max(
                0, min(last, last if self.position is None else self.position) + steps
            )
            if self.position >= last:
                self.rest()
            self._moved()
