"""The warnings and doubts that arise from a log's numbers."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drift_explorer.arrays import Array, Floats
from drift_explorer.cautions import recovery as cautions
from drift_explorer.display.spelling import few, phrase, plural, scale_of
from drift_explorer.questions.recovery import figures, nouns
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.figures import Standing
from drift_explorer.questions.recovery.rule import ruling
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.words import quoted
from drift_explorer.stats.evidence import above
from drift_explorer.stats.recovery import FEW_GROUPS, ROUNDING

FEWEST_WINS = 6  # a coin wins five tosses out of five more often than 2.5% of the time
FEWEST_COPIED = 8  # so many distinct rows all have an even count once in 256 logs


def gain_doubts(
    log: Costs, standings: list[Standing], settings: RecoverySettings
) -> Iterator[Caution]:
    """The doubts about whether the policies help. They hold for promotion, too."""
    if _oracle_loses(standings):
        yield _direction_doubt(settings)
    if (answer := ruling(standings, settings.promote_at).decision.held) is not None:
        yield from _fragility_doubts(log, standings, settings, answer)


def luck_doubts(log: Costs, standings: list[Standing]) -> Iterator[Caution]:
    """The doubts about a gain that seems clear, but that a coin could have made."""
    if not ruling(standings, None).decision.held:
        return
    for standing in standings:
        if standing.wins_or_ties and standing.differing < FEWEST_WINS:
            yield cautions.FEW_WINS.to_caution(
                cell=standing.name,
                groups=nouns.count_phrase(standing.differing, log.noun),
                nouns=nouns.plural_of(log.noun),
                least=FEWEST_WINS,
            )
            break
    for standing in standings:
        over_mix = standing.cell.metrics.get("gain_over_mix")
        if over_mix and not above(over_mix):
            gain = phrase(over_mix, "signed", scale_of([standing.gain.value]))
            yield cautions.MIX_ONLY.to_caution(cell=standing.name, gain=gain)
            break


def oracle_doubts(
    log: Costs, standings: list[Standing], settings: RecoverySettings
) -> Iterator[Caution]:
    """The doubts about the oracle. A clear gain passes a line of 0 or less against any oracle."""
    line = settings.promote_at
    if not line or (line < 0 and ruling(standings, None).decision.held):
        return
    unknown = None
    if log.oracle_derived:
        unknown = cautions.ORACLE_UNKNOWN.to_caution(column=shlex.quote(log.oracle_guess))
    elif blank := int(np.isnan(log.oracle).sum()):
        unknown = cautions.ORACLE_PARTLY_UNKNOWN.to_caution(rows=plural(blank, "row"))
    if unknown and line < 0:
        # A better oracle draws recovery towards 0, which could undo a failure below 0.
        yield Caution(unknown.code, unknown.message, "answer", unknown.remedy)
    elif unknown:
        yield unknown
    if line > 0 and ruling(standings, line).decision.held and _times_oracle_is_beaten(log):
        mended = replace(log, oracle=np.minimum(log.oracle, _lowest_costs(log)))
        for given, best in zip(standings, figures.standings(mended, settings), strict=True):
            if above(given.recovery, 1) or (best.recovery.value or 0) <= line:
                yield cautions.ORACLE_TOO_WEAK.to_caution(cell=given.name)
                return


def remarks(log: Costs, standings: list[Standing], settings: RecoverySettings) -> Iterator[Caution]:
    """What to know of the numbers, though it changes no answer."""
    bounded = (
        standing
        for standing in standings
        if standing.cell.estimate("oracle_gain").value is not None
    )
    if vague := [standing.name for standing in bounded if standing.recovery.low is None]:
        yield cautions.UNDETERMINED.to_caution(cells=few(vague))
    if (fewest := min(standing.groups for standing in standings)) < FEW_GROUPS:
        is_resampled = settings.interval == "bootstrap"
        wording = cautions.FEW_RESAMPLED if is_resampled else cautions.FEW_GROUPS
        yield wording.to_caution(groups=nouns.count_phrase(fewest, log.noun), noun=log.noun)
    if not log.groups and not settings.group and log.noun not in nouns.GROUPS:
        yield cautions.NO_GROUPS.to_caution(noun=log.noun)
    if log.oracle_derived:
        yield cautions.ORACLE_DERIVED.to_caution()
    if blank := int(np.isnan(log.oracle).sum()):
        yield cautions.ORACLE_BLANK.to_caution(rows=plural(blank, "row"))
    if beaten := _times_oracle_is_beaten(log):
        yield cautions.ORACLE_BEATEN.to_caution(rows=plural(beaten, "row"))


def _oracle_loses(standings: list[Standing]) -> bool:
    """Whether the oracle does worse than the baseline, over the whole log."""
    gains = (
        standing.cell.n * (standing.cell.estimate("oracle_gain").value or 0)
        for standing in standings
    )
    return sum(gains) < 0


def _direction_doubt(settings: RecoverySettings) -> Caution:
    if settings.higher_is_better:
        facts = {"direction": "higher", "others": "costs", "flag": "--lower-is-better"}
    else:
        facts = {"direction": "lower", "others": "rewards", "flag": "--higher-is-better"}
    return cautions.ORACLE_WORSE.to_caution(**facts)


def _lowest_costs(log: Costs) -> Floats:
    """Each case's lowest cost, among the baseline and the policies."""
    best = log.baseline
    for costs in log.policies.values():
        best = np.minimum(best, costs)
    return best


def _times_oracle_is_beaten(log: Costs) -> int:
    """The number of cases in which the oracle is not the best."""
    best = _lowest_costs(log)
    suspects = best < log.oracle
    return int((~np.isclose(best[suspects], log.oracle[suspects], ROUNDING, atol=0)).sum())


def _fragility_doubts(
    log: Costs, standings: list[Standing], settings: RecoverySettings, answer: bool
) -> Iterator[Caution]:
    """A doubt for each more careful count of the evidence that would not give this answer."""

    def changes_answer(log: Costs, settings: RecoverySettings) -> bool:
        careful = figures.standings(log, settings)
        return ruling(careful, settings.promote_at).decision.held is not answer

    analytic = replace(settings, interval="analytic")
    fewest = min(standing.groups for standing in standings)
    if settings.interval == "bootstrap" and fewest < FEW_GROUPS and changes_answer(log, analytic):
        yield cautions.BOOTSTRAP_DECIDES.to_caution(groups=nouns.count_phrase(fewest, log.noun))
    if log.groups or settings.group:
        return
    for column, groups in log.likely_groups.items():
        ties_some = 1 < len(groups.names) < len(groups.codes)
        if ties_some and changes_answer(replace(log, groups=groups), analytic):
            yield cautions.ROWS_DEPEND.to_caution(
                column=quoted(column), flag_value=shlex.quote(column)
            )
            return
    if (copies := _groups_of_copies(log)) and changes_answer(replace(log, groups=copies), analytic):
        yield cautions.ROWS_COPIED.to_caution()


def _groups_of_copies(log: Costs) -> Labels | None:
    """Groups that join each row with its copies, if the whole log seems to be repeated."""
    columns: list[Array] = [log.baseline, *log.policies.values()]
    if log.slices:
        columns.append(log.slices.codes)
    # The counts of the first few rows mostly rule it out, which saves sorting them all.
    times = 0
    for row in range(min(FEWEST_COPIED, len(log.baseline))):
        alike = np.logical_and.reduce([costs == costs[row] for costs in columns])
        if (times := math.gcd(times, int(alike.sum()))) == 1:
            return None
    kinds = np.zeros(len(log.baseline), int)
    for costs in columns:
        distinct, codes = np.unique(costs, return_inverse=True)
        _, kinds = np.unique(kinds * len(distinct) + codes, return_inverse=True)
    counts = np.bincount(kinds)
    times = int(np.gcd.reduce(counts))
    if times < 2 or len(counts) < FEWEST_COPIED:
        return None
    codes = np.empty_like(kinds)
    codes[np.argsort(kinds, kind="stable")] = np.arange(len(kinds)) // times
    return Labels(codes, list(range(len(kinds) // times)))
