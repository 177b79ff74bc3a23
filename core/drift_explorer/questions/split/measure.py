"""`split`, from a log to a Result."""

from drift_explorer.errors import InputError
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.ledger import entries
from drift_explorer.questions import ladder, stated
from drift_explorer.questions.split import ages, findings, from_ledger, level_verdict, verdict
from drift_explorer.questions.split.history import ScoreHistory
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.keeping_up import KeepingUp
from drift_explorer.questions.split.rounds import LoggedRound, RoundLog
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Caution, Check, Result, Verdict
from drift_explorer.settings.request import Request


def measure(request: Request[SplitSettings]) -> Result:
    (settings,) = request.cells
    return result_of(request, _read_log_or_ledger(settings))


def result_of(
    request: Request[SplitSettings], log: RoundLog, noise_advice: str | None = None
) -> Result:
    """The Result for the rounds of a log.

    `noise_advice` is for a caller that has its own way to measure the noise.
    """
    (settings,) = request.cells
    metric, warnings = stated.metric_of(settings, log.metric)
    rounds, of_noise = _apply_stated_flags(log.rounds, settings)
    warnings += [*log.warnings, *of_noise]
    account = log.account | {"lower_is_better": metric.sign < 0}
    if len(rounds) < 2:
        text = f"This log cannot tell yet: a change needs two rounds, and it has {len(rounds)}."
        name = "learned" if settings.tolerance is None else "no_worse"
        names = [name, "keeping_up"] if settings.keep_up else [name]
        return request.result(
            Verdict("cannot_tell", text, "Run another round, and score the previous plan in it."),
            [],
            checks=[Check(name, True, None, "There is no change to split yet.") for name in names],
            warnings=ladder.apply_trust(warnings, settings.trust),
            input=account,
        )
    terms = Terms.of(rounds)
    warnings += _doubts(terms.last(settings.last), metric)
    warnings = ladder.apply_trust(warnings, settings.trust)
    overall, checked = Judgement.of(terms, settings, metric, warnings, log.pairs_watched)
    history = ScoreHistory.of(terms, overall.comparison.noise)
    level = KeepingUp.of(history, settings, metric, warnings)
    treadmill = history.treadmill(overall, checked)
    summary = findings.summary(overall, checked) | history.summary(treadmill)
    answer, checks = level_verdict.with_level(
        verdict.verdict(overall, checked, noise_advice, treadmill),
        verdict.checks(overall, checked),
        level,
        asks_learning=log.has_rescore_column or terms.has_rescores or bool(settings.min_effect),
    )
    return request.result(
        answer,
        ages.with_losses(
            history.with_levels(terms.cells(log.pairs_watched)), overall, settings.unpaired
        ),
        summary=summary,
        checks=checks,
        warnings=[*findings.warnings(overall, checked, summary), *checked.comparison.warnings],
        input=account | {"first_round": rounds[0].label, "plans": [today.plan for today in rounds]},
    )


def _apply_stated_flags(
    rounds: list[LoggedRound], settings: SplitSettings
) -> tuple[list[LoggedRound], list[Caution]]:
    """The rounds with what the flags state of their scores, and the warnings that this gives.

    A reading that serves in two roles stays one reading.
    """
    by_role = [today.readings() for today in rounds]
    readings = (reading for own in by_role for reading in own.values())
    restated, warnings = stated.with_stated_noise(readings, settings)
    if any(old is not new for old, new in restated.items()):
        rounds = [today.with_readings(restated) for today in rounds]
    if settings.fresh:
        rounds = [today._replace(fresh=True) for today in rounds]
    return rounds, warnings


def _doubts(window: Terms, metric: ScoreMetric) -> list[Caution]:
    compared = [
        reading for today in window.later for reading in (today.score, today.rescore) if reading
    ]
    of_scores = list(stated.doubts_of_scores(compared, metric))
    by_wording = {}  # one of each kind is enough
    for today, lead in zip(window.later, window.leads, strict=True):
        for doubt in stated.doubts_of_lead(lead, f"The two plans of round {today.label}", metric):
            by_wording[doubt.code] = doubt
    return [*of_scores, *by_wording.values()]


def _read_log_or_ledger(settings: SplitSettings) -> RoundLog:
    # A ledger that `track` has just written needs no table library.
    from drift_explorer.questions.split import layouts
    from drift_explorer.sources import log

    with log.unpacked(settings) as unpacked:
        if (path := unpacked.only_path) and entries.is_ledger(path):
            if settings.where:
                raise InputError("A ledger is read whole. Leave out --where; see --last.", "where")
            layouts.refuse_flags(settings, "A ledger", "matrix", "order", "folds", "sheet", "rows")
            with path.open("rb") as file:
                return from_ledger.rounds_in(str(settings.file), file, settings.score)
        with unpacked.opened() as opened:
            return layouts.read_rounds(opened, settings)
