"""A car in a side wind. It is our own illustration, built to show harm, and from no article.

The learned driver cannot see the wind. In the oracle's drives, the last steering foretells the next
very well, so it learns to copy the wheel. Online, the wheel that it copies is its own.
"""

from collections.abc import Callable

import numpy as np

from drift_explorer.arrays import Floats

# The columns of the states, which are (episodes, 4). A driver sees only the last two.
OFFSET, WIND, SEEN_OFFSET, LAST_STEERING = range(4)
SEEN = slice(SEEN_OFFSET, None)

WIND_PERSISTENCE, GUST = 0.95, 0.05
BLUR = 0.1  # the standard deviation of the error in the offset seen
STEERING_PRICE = 0.05
FIXED_GAIN = 0.3
SETTLING_STEPS = 5  # each leaves a twenty-first of the start
LANE_EDGE = 1.0  # for the picture alone


class Road:
    """Its episodes start where the oracle left the car, as its logged states do."""

    def logged(self, episodes: int, rng: np.random.Generator) -> Floats:
        states: Floats = np.zeros((episodes, 4))
        states[:, WIND] = rng.normal(0, GUST / np.sqrt(1 - WIND_PERSISTENCE**2), episodes)
        for _ in range(SETTLING_STEPS):
            states, _ = self.step(states, self.oracle(states), rng)
        return states

    def step(
        self, states: Floats, steering: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        gust, blur = rng.standard_normal((2, len(states)))
        offset = states[:, OFFSET] + states[:, WIND] + steering
        wind = WIND_PERSISTENCE * states[:, WIND] + GUST * gust
        after = np.column_stack([offset, wind, offset + BLUR * blur, steering])
        return after, offset**2 + STEERING_PRICE * steering**2

    def fixed(self, states: Floats) -> Floats:
        return -FIXED_GAIN * states[:, SEEN_OFFSET]

    def oracle(self, states: Floats) -> Floats:
        return -(states[:, OFFSET] + states[:, WIND]) / (1 + STEERING_PRICE)

    def train(self, states: Floats) -> Callable[[Floats], Floats]:
        """The driver that is nearest to the oracle in these states, by least squares."""
        weights = np.linalg.lstsq(states[:, SEEN], self.oracle(states))[0]
        return lambda later: later[:, SEEN] @ weights

    def position(self, states: Floats) -> Floats:
        return states[:, OFFSET]
