"""`versus`, from a log to a Result."""

from collections.abc import Mapping

from msgspec.structs import replace

from drift_explorer.cautions import tools
from drift_explorer.errors import InputError
from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions import ladder, stated
from drift_explorer.questions.versus import baseline, findings, moves, plans
from drift_explorer.questions.versus.card import measure as card
from drift_explorer.questions.versus.contest import Contest
from drift_explorer.questions.versus.plans import Plans
from drift_explorer.questions.versus.ranking import Ranks, ranks_of
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Cell, Estimate, Result
from drift_explorer.settings.request import Request
from drift_explorer.stats.sequence import watched_tail

FEW_RUNS = 3  # among three plans or more, so few are too few to show a plan's own spread


def measure(request: Request[VersusSettings]) -> Result:
    (settings,) = request.cells
    frames = settings.file.frames if settings.file else ()
    if len(frames) == 1 and isinstance(frames[0], Mapping):
        for name in ("where", "metric", "by", "suite"):
            if getattr(settings, name):
                raise InputError(f"A dict of scores has no columns. Leave out {name}.", name)
        return result_of(request, plans.of_sequences(frames[0], settings.folds))
    # `track` comes in at `result_of`, and needs no table library.
    from drift_explorer.questions.versus import reading
    from drift_explorer.sources import log

    with log.opened(settings) as opened:
        return _with_advice_on_timings(result_of(request, reading.plans_in(opened, settings)))


def _with_advice_on_timings(result: Result) -> Result:
    """More samples from the same process would settle nothing."""
    is_one_run = any(warning.code in tools.OF_ONE_RUN for warning in result.warnings)
    if not is_one_run or not result.verdict.next or any(own.doubts for own in result.warnings):
        return result
    return replace(result, verdict=replace(result.verdict, next=f"{tools.IN_TURNS}."))


def result_of(
    request: Request[VersusSettings], log: Plans, noise_advice: str | None = None
) -> Result:
    """`noise_advice` is for a caller that has its own way to measure the noise."""
    (settings,) = request.cells
    if log.is_card:
        return card.result_of(request, log, noise_advice)
    scored = {name: reading for name, reading in log.readings.items() if reading}
    old, of_baseline = baseline.choose(log, list(scored), settings)
    metric, warnings = stated.metric_of(settings, log.metrics[0])
    most_pooled = FEW_RUNS if len(scored) > 2 else 1
    changed, of_noise = stated.with_stated_noise(scored.values(), settings, most_pooled)
    readings = {name: changed[reading] for name, reading in scored.items()}
    contest = Contest(readings, old, metric, log.pairs_watched)
    warnings += [*of_baseline, *log.warnings]
    warnings += stated.doubts_of_scores(list(readings.values()), metric)
    warnings += findings.of_the_pair(contest, log)
    warnings += stated.doubts_of_one_process(contest.comparison(()), log.warnings)
    warnings = ladder.apply_trust([*warnings, *of_noise], settings.trust)
    comparison = contest.comparison(warnings)
    order = contest.order
    ranks = ranks_of([readings[name] for name in order], metric, order.index(contest.winner))
    summary = {"best_gain": contest.best_gain, "luck": Estimate(contest.luck)}
    rows = log.rows_of(contest.winner, 0), log.rows_of(old, 0)
    moved = None if settings.unpaired else moves.moves_between(*rows, None, metric.sign)
    whole = [moved] if moved else []
    summary |= moves.as_estimates(moves.count_moves(whole))
    summary |= ladder.sizes_needed(comparison)
    if log.pairs_watched:
        summary |= ladder.watched_summary(comparison)
    facts = {"baseline": old, "winner": contest.winner}
    facts |= moves.account(whole, {log.score_name: lambda: whole}, log, settings.items_of)
    return request.result(
        findings.verdict(contest, comparison, ranks, settings.baseline is None, noise_advice),
        _cells(contest, ranks),
        summary=summary,
        checks=[findings.check(contest, comparison)],
        warnings=[*findings.of_luck(comparison), *warnings],
        input=log.account | facts | {"lower_is_better": metric.sign < 0},
    )


def _cells(contest: Contest, ranks: Ranks) -> list[Cell]:
    statuses = {contest.winner: "winner", contest.baseline: "baseline"}
    cells = []
    for place, name in enumerate(contest.order):
        reading = contest.readings[name]
        gain = contest.leads[name].quantity if name in contest.leads else Quantity()
        metrics = {
            "score": estimate_of(Quantity.of(reading)),
            "gain": estimate_of(
                gain, tail=watched_tail(contest.pairs_watched if gain.weights else 0)
            ),
            "rank_best": Estimate(float(ranks.best[place])),
            "rank_worst": Estimate(float(ranks.worst[place])),
        }
        notes = {"status": statuses.get(name, "" if ranks.beaten[place] else "like the winner")}
        cells.append(Cell({"plan": name}, reading.size or 1, metrics, notes=notes))
    return cells
