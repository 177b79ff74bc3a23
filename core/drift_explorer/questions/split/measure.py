"""`split`, from a log to a Result."""

from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import RoundLog
from drift_explorer.ledger import entries
from drift_explorer.questions import stated
from drift_explorer.questions.split import findings, from_ledger, verdict
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.questions.split.terms import Terms
from drift_explorer.result import Check, Result, Verdict
from drift_explorer.settings.request import Request


def measure(request: Request[SplitSettings]) -> Result:
    (settings,) = request.cells
    return judged(request, _read(settings))


def judged(
    request: Request[SplitSettings], read: RoundLog, noise_advice: str | None = None
) -> Result:
    """`noise_advice` is for a caller that has its own way to measure the noise."""
    (settings,) = request.cells
    rounds, warnings = stated.applied(read.rounds, settings)
    if settings.fresh:
        rounds = [each._replace(fresh=True) for each in rounds]
    warnings += read.warnings
    if len(rounds) < 2:
        text = f"This log cannot tell yet: a change needs two rounds, and it has {len(rounds)}."
        name = "learned" if settings.tolerance is None else "no_worse"
        return request.result(
            Verdict("cannot_tell", text, "Run another round, and read the previous plan in it."),
            [],
            checks=[Check(name, True, None, "There is no change to split yet.")],
            warnings=warnings,
            input=read.account,
        )
    terms = Terms.of(rounds)
    overall, checked = Judgement.of(terms, settings)
    summary = findings.summary(overall, checked)
    return request.result(
        verdict.verdict(checked, noise_advice),
        terms.cells(),
        summary=summary,
        checks=verdict.checks(checked),
        warnings=[*findings.warnings(overall, checked, summary), *warnings],
        input=read.account
        | {"first_round": rounds[0].label, "plans": [each.plan for each in rounds]},
    )


def _read(settings: SplitSettings) -> RoundLog:
    # A ledger that `track` has just written needs no table library.
    from drift_explorer.questions.split import layouts
    from drift_explorer.sources import log

    with log.unpacked(settings) as unpacked:
        if (path := unpacked.only_path) and entries.is_ledger(path):
            if settings.where:
                raise InputError("A ledger is read whole. Leave out --where; see --last.", "where")
            stated.refuse_columns(settings, "A ledger")
            with path.open("rb") as file:
                return from_ledger.read(str(settings.file), file)
        with unpacked.opened() as opened:
            return layouts.read(opened, settings)
