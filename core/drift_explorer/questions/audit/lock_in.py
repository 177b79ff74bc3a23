"""The rule of the check. A log passes only if, lately,

1. each unit is still measured, or clearly no better than what the visits now find; and
2. no unit under its fair share is clearly better than those over theirs.
"""

import math
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Flags
from drift_explorer.questions.audit import neglect, turnover
from drift_explorer.questions.audit.history import History, Openings
from drift_explorer.questions.audit.record import FindRecord
from drift_explorer.questions.audit.windows import LUCK, Window, windows_of
from drift_explorer.stats.adjusted import EquivalentSample, mean_rate, signed_log_ratio
from drift_explorer.stats.quantiles import TAIL, Z, normal

FEWEST_PERIODS = 4
# Log-likelihood ratios that back up another test: at 95% on both sides, and on one.
APART = Z**2 / 2
BEHIND = -(normal(2 * TAIL) ** 2) / 2


class Gap(NamedTuple):
    """Units under their fair share that are clearly better than those over theirs."""

    better: Flags
    window: Window
    rates: EquivalentSample
    strength: float  # the greatest log-likelihood ratio
    by_reference: bool = False


class LockIn(NamedTuple):
    """What a log says on each part of the rule. Arrays are (units,)."""

    windows: list[Window]
    neglected: Flags  # no longer measured, and perhaps better: against the first part of the rule
    gaps: list[Gap]  # against the second
    written_off: Flags  # no longer measured, and clearly no better
    under: Flags  # clearly under their fair share
    closed: Flags  # no longer measured, but newcomers took their place
    perhaps_open: Flags  # of those, the ones that are too many or too good to take for closed
    not_compared: Flags  # their standing rests on rates from other periods than the others'
    perhaps_unlucky: Flags  # they would be neglected, were the visits not so few

    @property
    def wronged(self) -> Flags:
        """The units for which the check fails."""
        flags: Flags = np.logical_or.reduce([self.neglected, *(gap.better for gap in self.gaps)])
        return flags

    @property
    def rests_on_rates(self) -> bool:
        """Whether the answer depends on the rates. Even visits pass whatever they find."""
        return bool(self.written_off.any() or self.under.any())

    @property
    def leaders(self) -> Flags:
        """The units over their fair share, if they hold nearly all the later half's visits."""
        later = self.windows[0]
        holding = later.visits[later.over].sum() >= neglect.STEADY * later.visits.sum()
        flags: Flags = later.over & holding
        return flags


def detect_lock_in(
    history: History,
    openings: Openings,
    rostered: Flags,
    record: FindRecord,
    reference: EquivalentSample | None,
    audits: int,
) -> LockIn | None:
    """What the log says on each part of the rule; None if its later half has no visits.

    `rostered` units are open when `openings` says. Another may open and close unannounced.
    """
    newcomers = ~rostered & turnover.late_arrivals(history, openings)
    first_seen = history.first_seen(len(rostered))
    openings = openings._replace(start=np.where(newcomers, first_seen, openings.start))
    windows = windows_of(history, openings, audits)
    if not windows:
        return None
    later, last = windows[0], windows[-1]
    is_open = openings.still_open(history.periods)

    unmeasured = neglect.unmeasured_units(history, openings, windows) & is_open
    closed = turnover.replaced_units(unmeasured & ~rostered, newcomers, last)
    by_log, by_reference = _no_better(record, reference, windows)
    hopeful = ~by_log & ~by_reference
    too_many = closed.sum() >= neglect.MANY * is_open.sum()
    too_good = _better_than_all(record, closed, is_open & ~last.starved)

    # A unit that has its share again, in the last window, is under it no more.
    candidates = is_open & ~closed & last.under
    looks = len(windows) * int(is_open.sum())
    under = [candidates & window.clearly_under(looks) for window in windows]
    gaps, unshared = _find_gaps(record, reference, windows, under)

    written_off = unmeasured & ~closed & ~hopeful
    alone = written_off & ~by_reference & record.whole.unadjusted
    one_has_all = later.visits.max() >= neglect.STEADY * later.visits.sum()
    unlucky = is_open & neglect.hardly_visited(later) & last.starved & ~unmeasured & one_has_all
    return LockIn(
        windows,
        neglected=unmeasured & ~closed & hopeful,
        gaps=gaps,
        written_off=written_off,
        under=np.logical_or.reduce(under),
        closed=closed,
        perhaps_open=closed & hopeful & (too_many | too_good),
        not_compared=unshared | alone,
        perhaps_unlucky=unlucky & hopeful,
    )


def _no_better(
    record: FindRecord, reference: EquivalentSample | None, windows: list[Window]
) -> tuple[Flags, Flags]:
    """The units clearly no better than what the visits now find: by the log, by the reference."""
    visits, whole = windows[0].visits, record.whole
    now = _current_rate(record, windows)

    def below_the_visited(rates: EquivalentSample) -> Flags:
        return signed_log_ratio(rates, mean_rate(rates, visits), record.counts) < BEHIND

    # A fall in the visited units' rates may be theirs alone, so an old record must beat it too.
    own = whole.comparable if record.is_weighted else whole.plain
    ceiling = record.intervals(own).high
    by_log = below_the_visited(whole.comparable) & (ceiling <= now)
    if reference is None:
        return by_log, np.zeros(len(visits), bool)
    sampled = record.intervals(reference)
    return by_log & ~(sampled.low > ceiling), below_the_visited(reference) & (sampled.high <= now)


def _current_rate(record: FindRecord, windows: list[Window]) -> float:
    """The rate of the later half's visits, or less if a recent window has clearly less."""
    later, *recent = (record.pooled_since(window.first) for window in windows)
    bounds = [later.rate, *(record.intervals(rate).high for rate in recent)]
    return float(np.fmin.reduce(bounds)[0])


def _better_than_all(record: FindRecord, units: Flags, others: Flags) -> Flags:
    """Those of `units` whose whole record is clearly better than that of the best of `others`."""
    if not units.any() or not others.any():
        return np.zeros(len(units), bool)
    rates = record.whole.comparable
    best = int(np.where(others, np.nan_to_num(rates.rate), -1).argmax())
    rival = EquivalentSample(rates.rate[[best]], rates.size[[best]])
    flags: Flags = units & (
        signed_log_ratio(rates, rival, record.counts) > math.log(units.sum() / LUCK)
    )
    return flags


def _find_gaps(
    record: FindRecord,
    reference: EquivalentSample | None,
    windows: list[Window],
    under: list[Flags],
) -> tuple[list[Gap], Flags]:
    """The gaps, the clearest first; and the units that lead only across different periods."""
    gaps: list[Gap] = []
    unshared, behind = np.zeros((2, record.units), bool)
    lately_under = np.logical_or.reduce(under)
    if not lately_under.any():
        return gaps, unshared
    looks = int(lately_under.sum()) * (len(windows) + (reference is not None)) * windows[0].audits
    clear = math.log(looks / LUCK)
    for window, short in zip(windows[::-1], under[::-1], strict=True):
        rates = record.since(window.first)
        favoured = mean_rate(rates.comparable, window.visits * window.over)
        ahead = signed_log_ratio(rates.comparable, favoured, record.counts)
        if window is windows[0]:  # the whole record may settle a lead that the later half shows
            whole = record.whole.comparable
            always = signed_log_ratio(
                whole, mean_rate(whole, window.visits * window.over), record.counts
            )
            ahead = np.where(ahead > APART, np.fmax(ahead, always), ahead)
        better = short & ~behind & (ahead > clear)
        unshared |= better & rates.unadjusted
        if (better := better & ~rates.unadjusted).any():
            gaps.append(Gap(better, window, rates.comparable, ahead[better].max()))
        # A unit that has since fallen behind was rightly left, whatever a longer window says.
        behind |= ahead < -APART
    if reference is not None:
        last = windows[-1]
        ahead = signed_log_ratio(
            reference, mean_rate(reference, last.visits * last.over), record.counts
        )
        if (better := lately_under & (ahead > clear)).any():
            gaps.append(Gap(better, last, reference, ahead[better].max(), by_reference=True))
    return sorted(gaps, key=lambda gap: -gap.strength), unshared
