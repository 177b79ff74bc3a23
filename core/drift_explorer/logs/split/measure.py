"""`split`, from a log to a Result."""

from drift_explorer.errors import InputError
from drift_explorer.logs import entries
from drift_explorer.logs.reading import log, opening
from drift_explorer.logs.split import findings, from_ledger, layouts
from drift_explorer.logs.split.settings import SplitSettings
from drift_explorer.logs.split.terms import Terms
from drift_explorer.result import Check, Result, Verdict
from drift_explorer.settings.request import Request


def measure(request: Request[SplitSettings]) -> Result:
    (settings,) = request.cells
    rounds, account, warnings = _read(settings)
    if len(rounds) < 2:
        text = f"This log cannot tell yet: a change needs two rounds, and it has {len(rounds)}."
        return request.result(
            Verdict("cannot_tell", text, "Run another round, and read the previous plan in it."),
            [],
            checks=[Check("learned", True, None, "There is no change to split yet.")],
            warnings=warnings,
            input=account,
        )
    terms = Terms.of(rounds)
    summary = terms.summary()
    warnings = [*findings.warnings(terms, summary, settings), *warnings]
    return request.result(
        findings.verdict(summary, warnings, settings),
        terms.cells(),
        summary=summary,
        checks=[findings.check(terms, settings)],
        warnings=warnings,
        input=account | {"first_round": rounds[0].label},
    )


def _read(settings: SplitSettings) -> layouts.Read:
    with opening.local(settings.file) as (path, scratch):
        if entries.is_ledger(path):
            if settings.where:
                raise InputError("A ledger is read whole. Leave out --where; see --last.", "where")
            return from_ledger.read(str(settings.file), path)
        with log.at(settings, path, scratch) as opened:
            return layouts.read(opened, settings)
