"""What flags state about the readings: their noise, their size, and that they are fresh."""

import math
from collections.abc import Callable

import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import LoggedRound, Reading
from drift_explorer.questions.comparing import ComparingSettings
from drift_explorer.result import Caution
from drift_explorer.stats.variances import of_pass_rate

ROLES = ("score", "rescore", "frozen", "bridge", "rejudged", "early")


def applied(
    rounds: list[LoggedRound], settings: ComparingSettings
) -> tuple[list[LoggedRound], list[Caution]]:
    if size := settings.fixed_sample_size:
        rounds = _changed(rounds, lambda reading: pass_rate(reading, size))
    noise = settings.noise
    if noise is None or not rounds:
        return rounds, []
    if all(_shows_noise(reading) for each in rounds for reading in _readings(each).values()):
        message = "Every reading has its items or its error, so --noise has nothing to fill in."
        if noise:
            raise InputError(f"{message} Leave it out.", "noise")
        # One command with --noise 0 must serve for exact logs and for the others.
        return rounds, [Caution("noise_unused", message)]

    def filled(reading: Reading) -> Reading:
        return reading if _shows_noise(reading) else Reading(reading.value, noise)

    return _changed(rounds, filled), []


def _shows_noise(reading: Reading) -> bool:
    return bool(reading.sample) or reading.error > 0


def _readings(today: LoggedRound) -> dict[str, Reading]:
    return {role: reading for role in ROLES if (reading := getattr(today, role))}


def _changed(rounds: list[LoggedRound], change: Callable[[Reading], Reading]) -> list[LoggedRound]:
    """A reading that serves in two roles stays one reading."""
    old = {reading for each in rounds for reading in _readings(each).values()}
    new = {reading: change(reading) for reading in old}
    return [
        each._replace(**{role: new[reading] for role, reading in _readings(each).items()})  # type: ignore[arg-type]
        for each in rounds
    ]


def pass_rate(reading: Reading, size: int) -> Reading:
    if not reading.noise_unknown:
        raise InputError(
            "The readings have their items, repeats or errors already. Leave out --sample-size.",
            "sample_size",
        )
    if not 0 <= reading.value <= 1:
        raise InputError(
            "--sample-size needs pass rates from 0 to 1, and this log has other scores. Write "
            "them as 0.82 or 82%, or give --noise instead.",
            "sample_size",
        )
    variance = of_pass_rate(np.array(reading.value), np.array(size))
    return Reading(reading.value, math.sqrt(variance), stated_size=size)


def refuse_columns(settings: ComparingSettings, layout: str) -> None:
    """For a layout that has no further columns to name."""
    if settings.group not in (None, "none"):
        raise InputError(
            f"{layout} has no groups of items. Leave out --group, or give a table with a row for "
            "each item.",
            "group",
        )
    if settings.sample_size and not settings.fixed_sample_size:
        message = f"{layout} has no column of sizes. Give --sample-size a number."
        raise InputError(message, "sample_size")
