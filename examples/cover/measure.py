"""`cover`, from a log to a Result."""

import numpy as np

from drift_explorer.display.spelling import percent, phrase
from drift_explorer.questions.cover.settings import CoverSettings
from drift_explorer.result import Cell, Check, Result, Verdict
from drift_explorer.settings.request import Request
from drift_explorer.sources import log
from drift_explorer.stats.evidence import at_least
from drift_explorer.stats.intervals import wilson

CODES = {True: "covers", False: "falls_short", None: "cannot_tell"}


def measure(request: Request[CoverSettings]) -> Result:
    """The share of outcomes inside their intervals, and whether it reaches the claimed level."""
    (settings,) = request.cells
    with log.opened(settings) as opened:
        named = {"low": settings.low, "high": settings.high, "actual": settings.actual}
        columns = [opened.header.one(setting, name) for setting, name in named.items()]
        rows = opened.rows(columns)
        low, high, actual = (rows.numbers(column) for column in columns)
        rows.require(np.isnan(low + high + actual), columns)  # leaves out rows with a gap
    inside = ((low <= actual) & (actual <= high))[rows.kept]
    cover = wilson(inside.sum(), len(inside)).estimate()
    held = at_least(cover, settings.level)  # None if the interval leaves it open
    return request.result(
        Verdict(CODES[held], f"The intervals hold {phrase(cover, 'percent')} of what happened."),
        [Cell({}, len(inside), {"cover": cover})],
        checks=[Check("covers", True, held, f"They hold at least {percent(settings.level)}.")],
        warnings=rows.warnings,
        input=rows.account(),
    )
