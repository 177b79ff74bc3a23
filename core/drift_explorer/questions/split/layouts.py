"""Telling which layout a log has."""

from drift_explorer.errors import InputError
from drift_explorer.questions.split.by_reading import read_matrix, read_row_per_reading
from drift_explorer.questions.split.by_round import read_row_per_round
from drift_explorer.questions.split.rounds import RoundLog
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.sources.log import Log


def read_rounds(log: Log, settings: SplitSettings) -> RoundLog:
    """The rounds of a log, in the layout that the flags ask for or that its columns have."""
    by_round = settings.round or settings.rescore or log.header.has("rescore")
    if settings.matrix:
        refuse_flags(settings, "A matrix", "folds", "group", "plan", "period")
        return read_matrix(log, settings)
    if settings.period or (log.header.has("period") and not by_round):
        return read_row_per_reading(log, settings)
    return read_row_per_round(log, settings)


def refuse_flags(settings: SplitSettings, layout: str, *names: str) -> None:
    """Refuse these settings, and a column of sizes, in a layout that has no use for them."""
    if settings.sample_size and not settings.fixed_sample_size:
        message = f"{layout} has no column of sizes. Give --sample-size a number."
        raise InputError(message, "sample_size")
    for name in names:
        if getattr(settings, name) not in (None, False, "none"):
            raise InputError(f"{layout} has no use for --{name}. Leave it out.", name)
