"""The game in a pseudo-terminal, from a key to the bytes that answer it."""

from statistics import median

from tests.benchmarks.app import answer, opened
from tests.benchmarks.measuring import in_yardsticks


def weeks():
    """The median over a year of weeks, in seconds. The plot grows with each."""
    with opened("play", "--seed", "1") as terminal:
        terminal.wait_for("How to play")
        terminal.idle(2)
        days = range(7, 365, 7)
        return median(answer(terminal, "w", f"day {day} of", rest=0.1) for day in days) / 1e3


def game():
    yield from in_yardsticks("a key in the game, to its repaint", weeks, most=0.03)
