"""A log's rates as a world for the inspection study."""

from typing import Any

from drift_explorer.errors import InputError
from drift_explorer.result import Result
from drift_explorer.studies.inspection.settings import MOST_DISTRICTS


def study_settings(audit: Result) -> tuple[dict[str, Any], str]:
    rates, words = study_rates(audit, MOST_DISTRICTS)
    return {"rates": [rates]}, words


def study_rates(audit: Result, most: int) -> tuple[list[float], str]:
    """The shrunk rates, the most visited unit's first, and a sentence on what they are."""
    rates = [cell.estimate("rate_shrunk").value or 0.0 for cell in audit.cells]
    if len(rates) < 2 or max(rates) > 1:
        raise InputError("The study takes two units or more, with at most one find a visit.")
    words = f"These are the shrunk rates of your {len(rates):,} units; A is the most visited."
    if max(rates) - min(rates) < 1e-9:
        words = "Your log cannot tell its units' rates apart, so each has the common one here."
    if len(rates) > most:
        words = f"These are {most} of your {len(rates):,} units, across the range of shrunk rates."
        ordered = sorted(rates, reverse=True)
        rates = [ordered[round(place * (len(ordered) - 1) / (most - 1))] for place in range(most)]
    return [float(f"{rate:.3g}") for rate in rates], words
