"""A user's function as a rule."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.engine.own_code import OwnCode
from drift_explorer.settings.code import Code
from drift_explorer.studies.inspection.rules import Record


class OwnRule:
    """A user's function as a Rule.

    Made anew for each block, so that no state passes from one block to another.
    """

    def __init__(self, code: Code, keywords: str | None) -> None:
        self._code = OwnCode(code, "rule", keywords)
        if not callable(self._code.value):
            raise self._code.fault("is no function. Give one of (found, made, day, rng).")

    def __call__(self, record: Record) -> Floats:
        found, made = record.counts.T.copy(), record.made.T.copy()
        with self._code.running(f"failed on day {record.day}"):
            shares = np.asarray(self._code.value(found, made, record.day, record.random), float)
        if problem := _problem(shares, found.shape):
            raise self._code.fault(f"on day {record.day} returned {problem}")
        return np.ascontiguousarray((shares / shares.sum(axis=1, keepdims=True)).T)


def _problem(shares: Floats, shape: tuple[int, ...]) -> str | None:
    if shares.shape != shape:
        return f"the shape {shares.shape}. Return runs × districts, like found: {shape}."
    if not np.isfinite(shares).all():
        return "NaN or infinity. Return finite shares."
    if shares.min() < 0:
        return f"a negative share, {shares.min():g}. Return shares from 0 to 1."
    sums = shares.sum(axis=1)
    if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > 1e-6:
        return f"shares that sum to {worst:.7g}, not 1. Divide each run's shares by their sum."
    return None
