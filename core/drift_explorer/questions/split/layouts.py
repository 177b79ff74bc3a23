"""Telling which layout a log has."""

from drift_explorer.errors import InputError
from drift_explorer.questions.split.by_reading import a_row_a_reading, matrix
from drift_explorer.questions.split.by_round import a_row_a_round
from drift_explorer.questions.split.rounds import RoundLog
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.sources.log import Log


def read(log: Log, settings: SplitSettings) -> RoundLog:
    by_round = settings.round or settings.rescore or log.header.has("rescore")
    if settings.matrix:
        refuse_flags(settings, "A matrix", "folds", "group", "plan", "period")
        return matrix(log, settings)
    if settings.period or (log.header.has("period") and not by_round):
        return a_row_a_reading(log, settings)
    return a_row_a_round(log, settings)


def refuse_flags(settings: SplitSettings, layout: str, *names: str) -> None:
    """For a layout that has no column of sizes, and no use for these settings."""
    if settings.sample_size and not settings.fixed_sample_size:
        message = f"{layout} has no column of sizes. Give --sample-size a number."
        raise InputError(message, "sample_size")
    for name in names:
        if getattr(settings, name) not in (None, False, "none"):
            raise InputError(f"{layout} has no use for --{name}. Leave it out.", name)
