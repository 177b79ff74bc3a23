"""The settings of `cover`."""

from dataclasses import dataclass

from drift_explorer.settings.kinds import Number
from drift_explorer.sources.settings import Layout, LogSettings, column, option


@dataclass(frozen=True)
class CoverSettings(LogSettings):
    """`LogSettings` adds the file itself, and the flags for reading it."""

    subject = "cover"
    # A file that has these columns opens in this instrument.
    layouts = (Layout("row per prediction", needs=("low", "high", "actual"), often=("level",)),)

    # The words after the help let the app guess a column.
    low: str | None = column("The interval's lower end.", "lower", "min")
    high: str | None = column("The interval's upper end.", "upper", "max")
    actual: str | None = column("What happened.", "truth", "observed")
    level: float = option(0.9, Number(0, 1), "The share that the intervals claim to hold.")
