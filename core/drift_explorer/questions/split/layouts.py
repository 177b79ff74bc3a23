"""Telling which layout a log has."""

from drift_explorer.evidence.readings import RoundLog
from drift_explorer.questions.split.by_reading import a_row_a_reading, matrix
from drift_explorer.questions.split.by_round import a_row_a_round
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.sources.log import Log


def read(log: Log, settings: SplitSettings) -> RoundLog:
    by_round = settings.round or settings.rescore or log.header.has("rescore")
    if settings.matrix:
        rows, rounds = matrix(log, settings)
    elif settings.period or (log.header.has("period") and not by_round):
        rows, rounds = a_row_a_reading(log, settings)
    else:
        rows, rounds = a_row_a_round(log, settings)
    return RoundLog(rounds, rows.account(), rows.warnings)
