"""What to do next, in terms of track's own flags."""

from msgspec.structs import replace

from drift_explorer.cautions import track as cautions
from drift_explorer.display.spelling import plural
from drift_explorer.result import Estimate, Result
from drift_explorer.track.settings import GIVE_UP_AFTER, MOST_PAIRS, TrackSettings
from drift_explorer.track.settling import FEWEST_PAIRS, Stop, answer_of

MOST_GROWTH = 50  # times the present pairs; a gap that needs more is too near the line to go by


def noise_advice(settings: TrackSettings) -> str:
    """The next step where nothing shows the noise."""
    exact = "--sample-size N if it is a pass rate on N items, or --noise 0 if the score is exact."
    if settings.repeats != 1:
        return f"Every repeat gave the same score, which shows no noise. Give {exact}"
    return f"Give --repeats 10 to measure the noise, {exact}"


def with_advice(result: Result, settings: TrackSettings, stop: Stop, is_gate: bool) -> Result:
    """The result, with why the pairs ended early, and what would settle an open check."""
    count = len(stop.evidence.pairs)
    pairs = plural(count, "pair")
    time = settings.give_up_after or GIVE_UP_AFTER
    reasons = {
        "interrupted": cautions.INTERRUPTED,
        "gave_up": cautions.MOST_PAIRS_RUN if count >= MOST_PAIRS else cautions.OUT_OF_TIME,
        "items": cautions.REPEATS_ADD_LITTLE,
    }
    if reason := reasons.get(stop.ending):
        result = replace(
            result, warnings=[reason.to_caution(pairs=pairs, time=time), *result.warnings]
        )
    if answer_of(result) is not None:
        return result
    if any(warning.doubts for warning in result.warnings):
        return result
    step = None
    if stop.ending in ("interrupted", "gave_up"):
        step = _to_go_on(result, settings, count, is_gate)
    elif stop.ending == "counted" and isinstance(settings.repeats, int):
        step = _more_repeats(result, settings.repeats, is_gate, stop.evidence.watched)
    return replace(result, verdict=replace(result.verdict, next=step)) if step else result


def _pairs_needed(result: Result) -> float | None:
    return result.summary.get("runs_needed", Estimate()).value


def _to_go_on(result: Result, settings: TrackSettings, count: int, is_gate: bool) -> str:
    # A ledger goes on from a plan that nobody checked, and would compare it with itself.
    how = "" if is_gate or settings.against else ", with --check,"
    step = f"Run the same call again{how} to add to these pairs."
    needed = _pairs_needed(result)
    if needed is not None and needed <= MOST_GROWTH * count:
        step += f" About {needed:,.0f} in all would settle it, if the gap is as scored."
    elif needed is not None:
        step += " But it lies so near the line that it may never settle."
    tolerances = settings.tolerance, settings.card_measures[0].tolerance
    if tolerances == (None, None) and not settings.min_effect:
        step += " Equal plans never settle: to pass those, give a --tolerance."
    may_lack_more_than_pairs = settings.asks_for_card or "items_needed" in result.summary
    if may_lack_more_than_pairs and count >= FEWEST_PAIRS and result.verdict.next:
        return f"{result.verdict.next} {step}"
    return step


def _more_repeats(result: Result, count: int, is_gate: bool, watched: int) -> str | None:
    needed = _pairs_needed(result)
    is_endless = watched and result.summary["checked_gain"].low is None
    if is_endless or (needed is not None and is_gate and count > 1):
        return "Give --repeats auto, which adds to these pairs until it is settled."
    if needed is None:
        return None
    if needed > MOST_GROWTH * count:
        return f"It lies near the line. --repeats {4 * count} would halve the interval."
    return f"About --repeats {needed:.0f} would settle it, if the gap is as scored."
