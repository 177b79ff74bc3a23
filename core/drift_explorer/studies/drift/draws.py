"""Every random number that a block of drift runs uses."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.engine.streams import random_stream
from drift_explorer.studies.drift.settings import MOST_NUMBERS, DriftSettings

BLOCK = 500  # few enough runs for a quick first picture
BLOCKS_AT_ONCE = 2  # they share the cost of calling numpy, which is a third of one block's time


class Draws(NamedTuple):
    centres: Floats  # (bumps, dimensions, runs)
    heights: Floats  # (bumps, runs)
    headings: Floats  # (bumps, dimensions, runs), of any length
    normals: Floats  # (rounds, budget, dimensions, runs)


def block_size(settings: DriftSettings) -> int:
    if settings.published:
        return settings.runs
    return min(BLOCK, MOST_NUMBERS // settings.numbers_per_run)


def blocks_at_once(settings: DriftSettings) -> int:
    have_room = BLOCKS_AT_ONCE * BLOCK * settings.numbers_per_run <= MOST_NUMBERS
    return BLOCKS_AT_ONCE if have_room and not settings.has_own_searcher else 1


def draws(settings: DriftSettings, block: int) -> Draws:
    return draws_together(settings, range(block, block + 1))


def draws_together(settings: DriftSettings, blocks: range) -> Draws:
    """The draws of some blocks, side by side."""
    shape = (settings.rounds, settings.budget, settings.dimensions, block_size(settings))
    if settings.published:
        return _published_draws(settings.bumps, shape)
    if len(blocks) == 1:
        return _block_draws(settings.seed, blocks[0], settings.bumps, shape)
    return _joined_draws(settings.seed, blocks, settings.bumps, shape)


def _block_draws(seed: int, block: int, bumps: int, shape: tuple[int, int, int, int]) -> Draws:
    return (_first_block if block == 0 else _latest_block)(seed, block, bumps, shape)


def _draw_block(seed: int, block: int, bumps: int, shape: tuple[int, int, int, int]) -> Draws:
    dimensions, runs = shape[2:]
    return Draws(
        centres=random_stream(seed, "centres", block).uniform(-1, 1, (bumps, dimensions, runs)),
        heights=random_stream(seed, "heights", block).uniform(0.8, 1, (bumps, runs)),
        headings=random_stream(seed, "headings", block).standard_normal((bumps, dimensions, runs)),
        # The search runs in the precision of its normals; single is twice as fast.
        normals=random_stream(seed, "normals", block).standard_normal(shape, np.float32),
    )


# The cells of a task share their draws, and each changed setting starts again at the first block.
_latest_block = lru_cache(maxsize=1)(_draw_block)
_first_block = lru_cache(maxsize=1)(_draw_block)


@lru_cache(maxsize=1)
def _joined_draws(seed: int, blocks: range, bumps: int, shape: tuple[int, int, int, int]) -> Draws:
    by_block = [_block_draws(seed, block, bumps, shape) for block in blocks]
    return Draws(*(np.concatenate(arrays, axis=-1) for arrays in zip(*by_block, strict=True)))


@lru_cache(maxsize=1)
def errors(seed: int, blocks: range, rounds: int, budget: int, size: int) -> Floats:
    """A standard normal for every evaluation there can be: (rounds, arms, budget + 5, runs)."""
    shape = rounds, 2, budget + 5, size
    by_block = [random_stream(seed, "errors", block).standard_normal(shape) for block in blocks]
    return np.concatenate(by_block, axis=-1)


@lru_cache(maxsize=1)
def _published_draws(bumps: int, shape: tuple[int, int, int, int]) -> Draws:
    """The article's draws: a Mersenne Twister for each run's terrain, and one for its search."""
    rounds, budget, dimensions, runs = shape
    coordinates = bumps * dimensions
    terrain = _twister_uniforms(range(runs), 3 * coordinates + bumps)
    centres, heights, headings = np.split(terrain, [coordinates, coordinates + bumps])

    used = np.ones((rounds, budget), bool)
    used[1:, -1] = False  # from round 2 on, the opening evaluation takes a child's place
    search = _twister_uniforms(range(7, 1000 * runs, 1000), 2 * int(used.sum()) * dimensions)
    normals = np.zeros(shape)
    normals[used] = _box_muller(search).reshape(-1, dimensions, runs)
    return Draws(
        centres=(2 * centres - 1).reshape(bumps, dimensions, runs),
        heights=0.8 + 0.2 * heights,
        headings=_box_muller(headings).reshape(bumps, dimensions, runs),
        normals=normals,
    )


def _twister_uniforms(seeds: range, count: int) -> Floats:
    """Uniforms from a Mersenne Twister for each seed: (count, seeds)."""
    return np.stack([np.random.RandomState([seed]).random_sample(count) for seed in seeds], axis=1)


def _box_muller(uniforms: Floats) -> Floats:
    radius: Floats = np.sqrt(-2 * np.log(uniforms[0::2]))
    normals: Floats = radius * np.cos(2 * np.pi * uniforms[1::2])
    return normals
