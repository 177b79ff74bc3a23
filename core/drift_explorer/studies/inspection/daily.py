"""Rates that are a user's function of the day."""

from typing import Self

import numpy as np

from drift_explorer.arrays import Floats, Integers
from drift_explorer.engine.own_code import OwnCode
from drift_explorer.settings.code import Code

MOST_DISTRICTS = 200


class DailyRates(Code):
    """A function's name, with the rates that it gave. Each row holds from its day to the next."""

    first_days: Integers  # (rows,)
    rows: Floats  # (rows, districts)

    @classmethod
    def given(cls, name: str, first_days: Integers, rows: Floats) -> Self:
        rates = cls(name)
        rates.first_days, rates.rows = first_days, rows
        return rates

    @classmethod
    def asked_of(cls, code: Code, days: int) -> Self:
        """Calls the function once for each day, so that all runs and rules face the same rates."""
        function = OwnCode(code, "rates")
        if not callable(function.value):
            raise function.fault("is no function. Give one of the day.")
        rows: list[Floats] = []
        for day in range(1, days + 1):
            with function.running(f"failed on day {day}"):
                rows.append(np.array(function.value(day), float))
            if problem := _problem(rows[-1], rows[0].shape):
                raise function.fault(f"on day {day} returned {problem}")
        table = np.array(rows)
        is_new = np.append(True, np.diff(table, axis=0).any(axis=1))
        return cls.given(code, np.flatnonzero(is_new) + 1, table[is_new])

    def on(self, day: float) -> Floats:
        row: Floats = self.rows[max(0, int(np.searchsorted(self.first_days, day, "right")) - 1)]
        return row


def _problem(rates: Floats, shape: tuple[int, ...]) -> str | None:
    if rates.ndim != 1 or not 2 <= len(rates) <= MOST_DISTRICTS:
        return (
            f"the shape {rates.shape}. Return a rate for each of 2 to {MOST_DISTRICTS} districts."
        )
    if rates.shape != shape:
        return f"{len(rates)} rates, and on day 1 {shape[0]}. Return as many each day."
    if (outside := ~((rates >= 0) & (rates <= 1))).any():
        return f"{rates[outside][0]:g}. Return rates from 0 to 1."
    return None
