"""`versus`, from a log to a Result."""

from collections.abc import Iterator, Mapping

from drift_explorer.cautions import comparing as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions import ladder, names, stated
from drift_explorer.questions.versus import findings, plans
from drift_explorer.questions.versus.contest import Contest
from drift_explorer.questions.versus.plans import Plans
from drift_explorer.questions.versus.ranking import Ranks, ranks_of
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Caution, Cell, Estimate, Result
from drift_explorer.settings.request import Request
from drift_explorer.sources.columns import conditions
from drift_explorer.sources.words import quoted
from drift_explorer.stats.sequence import watched_tail

FEW_RUNS = 3  # among three plans or more, so few are too few to show a plan's own spread


def measure(request: Request[VersusSettings]) -> Result:
    (settings,) = request.cells
    frames = settings.file.frames if settings.file else ()
    if len(frames) == 1 and isinstance(frames[0], Mapping):
        if settings.where:
            raise InputError("A dict of scores has no columns. Leave out where.", "where")
        return result_of(request, plans.of_sequences(frames[0], settings.folds))
    # `track` comes in at `result_of`, and needs no table library.
    from drift_explorer.questions.versus import reading
    from drift_explorer.sources import log

    with log.opened(settings) as opened:
        return result_of(request, reading.read(opened, settings))


def result_of(
    request: Request[VersusSettings], log: Plans, noise_advice: str | None = None
) -> Result:
    """`noise_advice` is for a caller that has its own way to measure the noise."""
    (settings,) = request.cells
    scored = {name: reading for name, reading in log.readings.items() if reading}
    if len(scored) < 2:
        message = f"The log has scores only for {few(map(quoted, scored)) or 'none'}."
        causes = [warning.message for warning in log.warnings if warning.code == "failed_runs"]
        advice = " ".join(causes) or "Check --plan or --score."
        raise InputError(f"It takes two plans to compare. {message} {advice}", "plan")
    metric, warnings = stated.metric_of(settings, log.metric)
    most_pooled = FEW_RUNS if len(scored) > 2 else 1
    changed, of_noise = stated.restated(scored.values(), settings, most_pooled)
    readings = {name: changed[reading] for name, reading in scored.items()}
    contest = Contest(readings, _baseline(log, list(scored), settings), metric, log.pairs_watched)
    if settings.baseline is None:
        warnings += _doubts_of_baseline(log, contest.baseline)
    warnings += log.warnings
    warnings += stated.doubts_of_scores(list(readings.values()), metric)
    warnings += findings.of_the_pair(contest, log.evaluators)
    warnings = ladder.unsettled([*warnings, *of_noise], settings.trust)
    comparison = contest.comparison(warnings)
    order = contest.order
    ranks = ranks_of([readings[name] for name in order], metric, order.index(contest.winner))
    summary = {"best_gain": contest.best_gain, "luck": Estimate(contest.luck)}
    moved = findings.moved(log.rows_of(contest.winner), log.rows_of(contest.baseline))
    facts = {"baseline": contest.baseline, "winner": contest.winner, "moved": moved}
    return request.result(
        findings.verdict(contest, comparison, ranks, settings.baseline is None, noise_advice),
        _cells(contest, ranks),
        summary=summary | ladder.sizes_needed(comparison) | ladder.standing(comparison),
        checks=[findings.check(contest, comparison)],
        warnings=[*findings.of_luck(comparison), *warnings],
        input=log.account | facts | {"lower_is_better": metric.sign < 0},
    )


def _baseline(log: Plans, scored: list[str], settings: VersusSettings) -> str:
    if settings.baseline is None:
        return scored[0]
    baseline = conditions.label_meant(list(log.readings), settings.baseline, settings.keep_case)
    if baseline is None:
        there = few(map(quoted, scored), 8)
        message = f"No plan is called {quoted(settings.baseline)}. There are {there}."
        raise InputError(message, "baseline")
    if baseline not in scored:
        raise InputError(f"{quoted(baseline)} has no score. Score it, or name another.", "baseline")
    return baseline


def _doubts_of_baseline(log: Plans, baseline: str) -> Iterator[Caution]:
    first, *others = log.readings
    if first != baseline:
        yield cautions.FIRST_HAS_NO_SCORE.said(first=quoted(first), other=quoted(baseline))
    elif log.first_is_chance:
        yield cautions.ORDER_IS_CHANCE.said(first=quoted(first))
    elif older := names.older_than(first, others):
        yield cautions.NAMES_SAY_OTHERWISE.said(first=quoted(first), other=quoted(older))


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
