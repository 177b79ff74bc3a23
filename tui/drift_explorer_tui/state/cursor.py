"""The time cursor: where it stands, and whether it plays."""

PLAY_SECONDS = 4.0  # for a whole timeline
SLOWEST_STEP, FASTEST_STEP = 0.8, 0.08


class Cursor:
    """`position` is None at the end, wherever that is. It has no clock: its owner calls `tick`."""

    def __init__(self) -> None:
        self.position: int | None = None
        self.length = 0
        self.playing = False

    @property
    def step_seconds(self) -> float:
        return min(SLOWEST_STEP, max(FASTEST_STEP, PLAY_SECONDS / max(1, self.length)))

    def play(self) -> None:
        if self.length > 1:
            self.position, self.playing = self.position or 0, True

    def pause(self) -> None:
        self.playing = False

    def rest(self) -> None:
        self.position, self.playing = None, False

    def step(self, steps: int) -> None:
        self.pause()
        self._advance(steps)

    def tick(self) -> None:
        self._advance(max(1, round(self.length * self.step_seconds / PLAY_SECONDS)))

    def _advance(self, steps: int) -> None:
        if not self.length:  # a new run has yet to show its timeline
            return
        last = self.length - 1
        now = last if self.position is None else min(last, self.position)
        self.position = max(0, now + steps)
        if self.position >= last:
            self.rest()
