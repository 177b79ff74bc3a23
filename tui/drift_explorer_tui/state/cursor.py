"""The time cursor: where it stands, and whether it plays."""

import math

PLAY_SECONDS, GLIDING_PLAY_SECONDS = 4.0, 9.0  # for a whole timeline
SLOWEST_STEP, SLOWEST_GLIDING_STEP, FASTEST_STEP = 0.8, 1.5, 0.08
SHORTEST_GLIDE = 0.4  # a faster one would only flicker
MOVING_SHARE = 0.8  # of a step; for the rest the picture stands, to be read
FRAME_SECONDS = 1 / 30


class Cursor:
    """`position` is None at the end, wherever that is. It has no clock: its owner calls `tick`."""

    def __init__(self) -> None:
        self.position: int | None = None
        self.length = 0
        self.glides = False  # whether the picture moves within a step
        self.playing = False
        self._seconds: float | None = None  # for the whole timeline, if not the usual
        self._into_step = 1.0

    @property
    def _step_seconds(self) -> float:
        usual, slowest = PLAY_SECONDS, SLOWEST_STEP
        if self.glides:
            usual, slowest = GLIDING_PLAY_SECONDS, SLOWEST_GLIDING_STEP
        return min(slowest, (self._seconds or usual) / max(1, self.length))

    @property
    def _stride(self) -> int:
        """Steps at a tick, where single ones would be too fast to draw."""
        return math.ceil(FASTEST_STEP / self._step_seconds)

    @property
    def _gliding(self) -> bool:
        return self.glides and self._step_seconds >= SHORTEST_GLIDE

    @property
    def glide(self) -> float:
        """How far the picture has moved, from 0 to 1."""
        return min(1.0, self._into_step / MOVING_SHARE) if self._gliding else 1.0

    @property
    def tick_seconds(self) -> float | None:
        """How often it wants a tick now. None while nothing moves."""
        if self._gliding and (self.playing or self.glide < 1):
            return FRAME_SECONDS
        return self._stride * self._step_seconds if self.playing else None

    def play(self, seconds: float | None = None) -> None:
        if self.length > 1:
            self.position, self.playing = self.position or 0, True
            self._seconds, self._into_step = seconds, 0.0

    def pause(self) -> None:
        self.playing, self._seconds, self._into_step = False, None, 1.0

    def rest(self) -> None:
        self.pause()
        self.position = None

    def rewind(self) -> None:
        self.pause()
        self.position = 0

    def step(self, steps: int, animated: bool) -> None:
        """A step on from the end starts again."""
        self.pause()
        if steps > 0 and self.position is None and self.length > 1:
            self.position = 0
        else:
            self._advance(steps)
        if animated and steps > 0 and self.position is not None:
            self._into_step = 0.0

    def tick(self, seconds: float) -> bool:
        """So much time has passed. False if only the glide has moved."""
        if not self._gliding:
            self._advance(self._stride)
            return True
        self._into_step += seconds / self._step_seconds
        if self._into_step < 1 or not self.playing:
            return False
        self._into_step = 0.0
        self._advance(1)
        return True

    def _advance(self, steps: int) -> None:
        if not self.length:  # a new run has yet to show its timeline
            return
        last = self.length - 1
        now = last if self.position is None else min(last, self.position)
        self.position = max(0, now + steps)
        if self.position >= last:
            self.rest()
