"""`versus`, from a log to a Result."""

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.evidence.readings import LoggedRound
from drift_explorer.questions import stated
from drift_explorer.questions.versus import findings
from drift_explorer.questions.versus.contest import Contest
from drift_explorer.questions.versus.plans import Plans
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Cell, Estimate, Result
from drift_explorer.settings.request import Request
from drift_explorer.sources.columns import conditions
from drift_explorer.sources.words import quoted


def measure(request: Request[VersusSettings]) -> Result:
    # `track` comes in at `judged`, and needs no table library.
    from drift_explorer.questions.versus import reading
    from drift_explorer.sources import log

    (settings,) = request.cells
    with log.opened(settings) as opened:
        return judged(request, reading.read(opened, settings))


def judged(
    request: Request[VersusSettings], read: Plans, noise_advice: str | None = None
) -> Result:
    """`noise_advice` is for a caller that has its own way to measure the noise."""
    (settings,) = request.cells
    if len(read.readings) < 2:
        message = f"The log has only {few(map(quoted, read.readings))}. Check --plan or --score."
        raise InputError(f"It takes two plans to compare. {message}", "plan")
    as_rounds = [LoggedRound(name, reading) for name, reading in read.readings.items()]
    rounds, warnings = stated.applied(as_rounds, settings)
    contest = Contest(
        {each.label: each.score for each in rounds}, _baseline(read, settings), settings
    )
    summary = {"best_gain": contest.best_gain, "luck": Estimate(contest.luck)}
    if needed := contest.needed:
        summary[f"{needed.noun}_needed"] = Estimate(float(needed.size))
    moved = findings.moved(read.rows_of(contest.winner), read.rows_of(contest.baseline))
    return request.result(
        findings.verdict(contest, noise_advice),
        _cells(contest),
        summary=summary,
        checks=[findings.check(contest)],
        warnings=[*findings.warnings(contest), *warnings, *read.warnings],
        input=read.account
        | {"baseline": contest.baseline, "winner": contest.winner, "moved": moved},
    )


def _baseline(read: Plans, settings: VersusSettings) -> str:
    names = list(read.readings)
    if settings.baseline is None:
        return names[0]
    baseline = conditions.label_meant(names, settings.baseline, settings.keep_case)
    if baseline is None:
        there = few(map(quoted, names), 8)
        message = f"No plan is called {quoted(settings.baseline)}. There are {there}."
        raise InputError(message, "baseline")
    return baseline


def _cells(contest: Contest) -> list[Cell]:
    statuses = dict.fromkeys(contest.like_the_winner, "like the winner")
    statuses |= {contest.winner: "winner", contest.baseline: "baseline"}
    cells = []
    for name in contest.ranking:
        reading = contest.readings[name]
        gain = contest.leads[name].mix if name in contest.leads else Quantity()
        metrics = {"score": estimate_of(Quantity.of(reading)), "gain": estimate_of(gain)}
        notes = {"status": statuses.get(name, "")}
        cells.append(Cell({"plan": name}, reading.size or 1, metrics, notes=notes))
    return cells
