"""Which units are no longer measured: they get hardly any visits, and luck does not explain it."""

import math

import numpy as np

from drift_explorer.arrays import Flags, Floats, sums_by
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.questions.audit.windows import LUCK, Window
from drift_explorer.stats.allocation import surprise

ENOUGH_VISITS = 30
REGULAR = 0.25  # of a window's periods
TOKEN = 0.01  # of a fair share
STEADY = 0.8  # of the periods, or of the visits
FEWEST_STEADY = 4  # periods; in fewer, a unit is steady by chance
MANY = 0.3  # of the units that the visits should have reached


def hardly_visited(window: Window) -> Flags:
    """The starved units that get neither enough visits to learn from, nor a regular trickle."""
    periods = np.bincount(window.history.unit, minlength=len(window.visits))
    open_periods = window.openings.end - window.openings.start
    trickle = (periods >= REGULAR * open_periods) & (window.visits >= TOKEN * window.due)
    flags: Flags = window.starved & (window.visits < ENOUGH_VISITS) & ~trickle
    return flags


def unmeasured_units(history: History, openings: Openings, windows: list[Window]) -> Flags:
    """The open units that were passed over in the later half, or dropped in any window."""
    is_unmeasured = _passed_over_units(history, windows[0], openings.still_open(history.periods))
    for window in windows:
        is_unmeasured |= _dropped_units(history, openings, window, len(windows))
    # A unit whose visits have come back is measured again.
    flags: Flags = is_unmeasured & windows[-1].starved
    return flags


def _passed_over_units(history: History, later: Window, is_open: Flags) -> Flags:
    """The units that even visits would have reached more often."""
    pairs, units = later.history, len(is_open)
    span = pairs if pairs.periods >= FEWEST_STEADY else history
    steady = np.bincount(span.unit, minlength=units) >= STEADY * span.periods
    # Visits that move from unit to unit come in clumps, and a clump is one draw.
    visits_stay = later.visits[steady].sum() >= STEADY * later.visits.sum()
    draws = pairs.visits if visits_stay else np.ones(len(pairs.unit))
    total = np.full(units, draws.sum())
    share = later.openings.due(sums_by(pairs.period, draws, pairs.periods)) / total
    own = sums_by(pairs.unit, draws, units)
    return _short_beyond_luck(own, total, share, is_open, LUCK / later.audits) & hardly_visited(
        later
    )


def _dropped_units(history: History, openings: Openings, window: Window, looks: int) -> Flags:
    """The units that their own pace, just before the window, would have reached more often."""
    units, length = len(openings.fair), window.history.periods
    span = history.since(max(0, window.first - 2 * length))
    inside = span.period >= span.periods - length
    earlier = history.only(history.period < window.first)
    lifetime = (earlier.last_seen(units) - earlier.first_seen(units) + 1).clip(FEWEST_STEADY)
    steady = (np.bincount(earlier.unit, minlength=units) >= STEADY * lifetime)[span.unit]
    visits_stay = span.visits[steady & ~inside].sum() >= STEADY * span.visits[~inside].sum()
    draws = np.where(steady & visits_stay, span.visits, 1)
    own, total = sums_by(span.unit, draws * inside, units), sums_by(span.unit, draws, units)
    # A quiet window has few visits for anyone, and a busy one need not have more for everyone.
    share = min(window.visits.sum() / span.visits.sum(), length / span.periods)
    among = openings.still_open(history.periods) & (total > 0)
    short = _short_beyond_luck(
        own, total, np.full(units, share), among, LUCK / (looks * window.audits)
    )
    return short & hardly_visited(window)


def _short_beyond_luck(
    own: Floats, draws: Floats, share: Floats, among: Flags, luck: float
) -> Flags:
    """The units with too few of their draws: each by itself, or as one of many that got none."""
    if not among.any():
        return among
    count = int(among.sum())
    alone = surprise(own, draws, share) < math.log(luck / count)
    missed = among & (own == 0)
    expected = float(((1 - share.clip(max=1)) ** draws)[among].sum())
    many = missed.sum() - expected >= MANY * (count - expected)
    together = many and surprise(missed.sum(), count, expected / count) > -math.log(luck)
    flags: Flags = among & (alone | (missed & together))
    return flags
