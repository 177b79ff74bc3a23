"""What the flags and the names state about a log's readings, and the doubts that those raise."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from drift_explorer.cautions import comparing as cautions
from drift_explorer.cautions import tools
from drift_explorer.display.spelling import number
from drift_explorer.errors import InputError
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.lead import Lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.evidence.oddities import looks_like_a_code, odd_code, spread_of_scales
from drift_explorer.evidence.readings import Reading, pool_spreads
from drift_explorer.questions import names
from drift_explorer.questions.comparing import ComparingSettings
from drift_explorer.result import Caution
from drift_explorer.sources.words import quoted
from drift_explorer.stats.evidence import above, below
from drift_explorer.stats.variances import pass_rate_variance

UNLIKE_SCALES = 1_000  # times
NO_ITEMS_TO_UNPAIR = (
    "--unpaired speaks of items, and this log has none. Name --item, or leave it out."
)
PROCESS_NOISE = 0.1  # of a time
FEW_ITEMS = 100  # as in a suite of benchmarks; among more, a wide range of costs is usual


class LoggedMetric(NamedTuple):
    """What a log itself says of its score."""

    names: Sequence[str] = ()
    direction: int | None = 0  # 1 or −1 if it is known; None if its tool searches either way


def metric_of(
    settings: ComparingSettings, logged: LoggedMetric
) -> tuple[ScoreMetric, list[Caution]]:
    """The metric, and a doubt if its direction may be the wrong one."""
    if settings.tolerance is not None and settings.min_effect:
        message = "--min-effect asks for a gain, and --tolerance allows a loss. Leave out one."
        raise InputError(message, "min_effect")
    sign, doubts = settings.stated_sign or logged.direction, []
    if logged.direction is None and not sign:
        doubts.append(cautions.DIRECTION_NOT_KEPT.to_caution())
    elif not sign and logged.names and all(names.direction_of(name) < 0 for name in logged.names):
        doubts.append(cautions.NAME_SUGGESTS_LOWER.to_caution(name=quoted(logged.names[0])))
    is_time = sign == -1 and bool(logged.names) and all(map(names.is_time, logged.names))
    return ScoreMetric(sign or 1, is_time, settings.min_effect, settings.tolerance), doubts


def with_stated_noise(
    readings: Iterable[Reading], settings: ComparingSettings, most_pooled_runs: int = 1
) -> tuple[dict[Reading, Reading], list[Caution]]:
    """Each reading with the noise that the flags state, or that the other readings' runs show."""
    found = {reading: reading for reading in readings}
    warnings = []
    if settings.unpaired:
        found = _apart(list(found))
    if size := settings.fixed_sample_size:
        found = {old: pass_rate(new, size) for old, new in found.items()}
    if settings.noise is not None and found:
        silent = {old: new for old, new in found.items() if not (new.sample or new.error > 0)}
        found |= {old: replace(new, error=settings.noise) for old, new in silent.items()}
        if not silent:
            # One command with --noise 0 must serve for exact logs and for the others.
            warnings.append(cautions.NOISE_UNUSED.to_caution())
        if not silent and settings.noise:
            raise InputError(f"{warnings[0].message} Leave it out.", "noise")
    if with_pool := pool_spreads(found.values(), most_pooled_runs):
        found = {old: with_pool.get(new, new) for old, new in found.items()}
        warnings.append(cautions.SPREAD_POOLED.to_caution())
    return found, warnings


def _apart(readings: Sequence[Reading]) -> dict[Reading, Reading]:
    """Each reading with items and groups of its own."""
    if not any(reading.has_items for reading in readings):
        raise InputError(NO_ITEMS_TO_UNPAIR, "unpaired")
    found, start = {}, np.int64(0)
    for reading in readings:
        found[reading] = reading
        if scores := reading.scores:
            found[reading] = Reading.of(scores.unpaired(start)) or reading
            start += scores.next_code
    return found


def pass_rate(reading: Reading, size: int) -> Reading:
    if not reading.noise_unknown:
        raise InputError(
            "The scores have their items, repeats or errors already. Leave out --sample-size.",
            "sample_size",
        )
    if not 0 <= reading.value <= 1:
        raise InputError(
            "--sample-size needs pass rates from 0 to 1, and this log has other scores. Write "
            "them as 0.82 or 82%, or give --noise instead.",
            "sample_size",
        )
    variance = pass_rate_variance(np.array(reading.value), np.array(size))
    return replace(reading, error=math.sqrt(variance), stated_size=size)


def doubts_of_scores(readings: Sequence[Reading], metric: ScoreMetric) -> Iterator[Caution]:
    """The doubts that the values of the compared readings raise."""
    code = _code_among(readings, metric.sign)
    if code is not None:
        yield cautions.ODD_CODE.to_caution(code=number(code, "count"))
    samples = [reading.sample for reading in readings if reading.sample and reading.has_items]
    if samples and (metric.is_time or all(len(sample.items) <= FEW_ITEMS for sample in samples)):
        spread = min(spread_of_scales(sample.means, metric.sign) for sample in samples)
        if spread >= UNLIKE_SCALES:
            yield cautions.UNLIKE_SCALES.to_caution(times=f"{spread:,.0f}")


def _code_among(readings: Sequence[Reading], sign: int) -> float | None:
    values = [reading.sample.scored.values for reading in readings if reading.sample]
    if alone := [reading.value for reading in readings if not reading.sample]:
        values.append(np.array(alone))
    if not values:
        return None
    ends = {-1: min(scores.min() for scores in values), 1: max(scores.max() for scores in values)}
    if not any(looks_like_a_code(end, side, sign) for side, end in ends.items()):
        return None  # which spares a copy of all scores
    return odd_code(np.concatenate(values), sign)


def doubts_of_lead(lead: Lead, plans: str, metric: ScoreMetric) -> Iterator[Caution]:
    """What the gaps in two plans' scores raise. `plans` names them."""
    if lead.unpaired:
        yield cautions.FEW_SHARED.to_caution(plans=plans)
    if lead.errs_more(metric.sign):
        yield cautions.SCORES_MISSING.to_caution()


def doubts_of_one_process(comparison: Comparison, warnings: Iterable[Caution]) -> list[Caution]:
    """A doubt of a small change that a timing tool saw in one run of each plan.

    A tolerance is the user's own allowance for such noise.
    """
    has_margin = comparison.metric.tolerance is not None
    if has_margin or not any(warning.code in tools.OF_ONE_RUN for warning in warnings):
        return []
    noise, gain = PROCESS_NOISE * abs(comparison.old_score), comparison.plain
    if comparison.decision.held is None or above(gain, noise) or below(gain, -noise):
        return []
    return [tools.WITHIN_PROCESS_NOISE.to_caution(share=f"{PROCESS_NOISE:.0%}")]
