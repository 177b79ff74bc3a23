"""`recovery`, from a log to a Result, by the controller study's own arithmetic."""

from drift_explorer.errors import InputError
from drift_explorer.questions.ladder import apply_trust
from drift_explorer.questions.recovery import doubts, figures, reading
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.findings import RecoveryFindings
from drift_explorer.questions.recovery.rule import ruling
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Result
from drift_explorer.settings.request import Request


def measure(request: Request[RecoverySettings]) -> Result:
    (settings,) = request.cells
    if settings.seed and settings.interval != "bootstrap":
        raise InputError("Only --interval bootstrap has a seed. Leave out --seed.", "seed")
    return result_of(request, reading.read_costs(settings))


def result_of(request: Request[RecoverySettings], log: Costs) -> Result:
    (settings,) = request.cells
    standings, line = figures.standings(log, settings), settings.promote_at
    warnings = [*log.warnings, *doubts.gain_doubts(log, standings, settings)]
    # With the wrong direction, every other doubt is moot.
    warnings.sort(key=lambda warning: warning.code != "direction_unknown")
    on_gain = apply_trust(warnings, settings.trust)
    on_luck = apply_trust(doubts.luck_doubts(log, standings), settings.trust)
    on_oracle = apply_trust(doubts.oracle_doubts(log, standings, settings), settings.trust)

    helping, promotion = ruling(standings, None, [*on_gain, *on_luck]), None
    if line is not None:
        promotion = ruling(standings, line, [*on_gain, *on_oracle])
        # A line below 0 asks only that the harm be small, so the gain may well be luck.
        if promotion.decision.held and line >= 0:
            promotion = ruling(standings, line, on_luck)
    findings = RecoveryFindings(log, settings, standings, helping, promotion)
    return request.result(
        findings.verdict(),
        [standing.cell for standing in standings],
        checks=[findings.check()],
        warnings=[*on_gain, *on_oracle, *on_luck, *doubts.remarks(log, standings, settings)],
        input=log.account,
    )
