"""The single runs that a cell keeps, to be drawn."""

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.engine.metrics import Readings
from drift_explorer.result import Specimen
from drift_explorer.studies.drift import slices
from drift_explorer.studies.drift.draws import block_size, draws
from drift_explorer.studies.drift.settings import DriftSettings
from drift_explorer.studies.drift.terrain import centres_after, headings

ILLUSIONS = ("false_fall", "false_rise")
CLEAR = 0.1  # a run far from every bump has its illusions at scores of 1e-30


def is_clear(illusion: str, world: Floats, learned: Floats) -> Flags:
    """Whether an illusion is large enough to see. The arrays are (rounds, …)."""
    world, learned = world.sum(axis=0), learned.sum(axis=0)
    clear: Flags = np.minimum(abs(world), abs(world + learned)) >= CLEAR
    if illusion == "false_fall":
        clear &= learned >= CLEAR
    return clear


def picks(readings: Readings) -> list[int]:
    """The first run, and for each illusion the first in which it is clear."""
    chosen = {0}
    for illusion in ILLUSIONS:
        clear = is_clear(illusion, readings["environment"], readings["learning"])
        chosen.update(np.flatnonzero(readings[illusion][-1] & clear)[:1].tolist())
    return sorted(chosen)


def specimen(settings: DriftSettings, block: int, readings: Readings, index: int) -> Specimen:
    """One run of a block: its readings, and a slice of the terrain for each round from 2."""
    luck, own = draws(settings, block), slice(index, index + 1)
    plans, start = readings["plans"][..., own], luck.centres[..., own]
    heading = headings(settings.direction, start, plans[0], luck.headings[..., own])
    moves = np.arange(settings.rounds).reshape(-1, 1, 1)
    centres = centres_after(start[..., 0], settings.delta * heading[..., 0], moves)
    plans, heights = plans[..., 0].astype(float), luck.heights[:, index]
    pairs = [slice(day, day + 2) for day in range(settings.rounds - 1)]
    scores = [readings["first_score"][index], *readings["deployed"][:, index]]
    return Specimen(
        run=block * block_size(settings) + index,
        shows=next((name for name in ILLUSIONS if readings[name][-1, index]), ""),
        readings={
            "score": [float(score) for score in scores],
            **{
                name: readings[name][:, index].tolist()
                for name in ("rescore", "environment", "learning")
            },
        },
        shapes=[
            slices.slice_through(plans[pair], centres[pair], heights, settings.width).to_shape()
            for pair in pairs
        ],
    )
