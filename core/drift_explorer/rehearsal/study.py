"""The rehearsal, put together. It is the inspection study, where --from names a log."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from drift_explorer.engine.blocks import BlockWork
from drift_explorer.engine.loop import Work
from drift_explorer.engine.prepared import Prepared
from drift_explorer.engine.simulation import Simulation
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.prospects import visits_by_kind
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.rehearsal import findings, model, views
from drift_explorer.rehearsal.metrics import METRICS
from drift_explorer.rehearsal.outset import Outset
from drift_explorer.rehearsal.settings import ALWAYS, DESCRIPTIONS, RehearsalSettings
from drift_explorer.result import Result
from drift_explorer.settings.code import code_files
from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import inputs_in
from drift_explorer.settings.request import Request
from drift_explorer.subject import Study

_RULES = "\n".join(f"- **{name}**: {DESCRIPTIONS[name]}" for name in ALWAYS)
ABOUT = f"""\
A **rehearsal** plays the next periods of your own allocation. Your log does not give the units' \
true rates, so each **run** draws its own from what the log leaves possible. Every **rule** then \
starts from the log's record, in that same world.

{_RULES}

A rule's **gain** is how much more it finds than `current`. Its range holds 95% of the runs, and \
so covers both what the log leaves open and the luck of the visits. **Rate error** shows what a \
rule learns for its price.

The rates have Beta posteriors, or Gamma ones for counts and rewards, under priors that are \
weighted by their marginal likelihood. They are taken to stay as they are, however often a unit \
is visited.
"""
WORDS = {
    **DESCRIPTIONS,
    "run": "One possible future: true rates that the log allows, and the visits' luck.",
    "rule": "How the record of what was found decides where the next period's visits go.",
}


def simulation(outset: Outset) -> Simulation[RehearsalSettings]:
    return Simulation(
        axis="period",
        times=model.times,
        block_size=partial(model.block_size, outset),
        block_seconds=partial(model.block_seconds, outset),
        simulate=partial(model.simulate, outset),
        metrics=partial(model.metrics, outset),
        judge=findings.judge,
    )


def _work(request: Request[RehearsalSettings], first: RehearsalSettings | None) -> Work:
    settings = request.cells[0]
    if settings.from_log is None:
        raise InputError("Name a log to rehearse with --from.", "from_log")
    return Prepared(
        request,
        partial(_read_outset, settings.audit_settings()),
        partial(_block_work, request),
        _with_log_facts,
        "reading",
        here=any(given.is_piped or given.frames for given in inputs_in(settings)),
    )


def _read_outset(settings: AuditSettings) -> Outset:
    from drift_explorer.rehearsal.reading import read_outset

    return read_outset(settings)


def _block_work(request: Request[RehearsalSettings], outset: Outset) -> Work:
    if request.values["next_visits"] == (None,) and not sum(visits_by_kind(outset.kinds, None)):
        message = "The log has under one visit in an average period. Give --next-visits."
        raise InputError(message, "next_visits")
    return BlockWork(simulation(outset), request, None)  # no head start: the rules are compared


def _with_log_facts(outset: Outset, result: Result) -> Result:
    """The Result, with all that its page shows of the log."""
    facts = {
        "counts": outset.counts,
        "open_units": outset.units,
        "shown_units": [shown.label for shown in outset.shown],
        "usual_visits": sum(visits_by_kind(outset.kinds, None)),
    }
    return msgspec.structs.replace(
        result,
        verdict=findings.verdict_given_doubts(result.verdict, outset.warnings),
        summary=outset.summary,
        warnings=[*outset.warnings, *result.warnings],
        input=outset.account | facts,
    )


@dataclass(frozen=True, kw_only=True)
class Rehearsal(Study[RehearsalSettings]):
    def request(
        self, given: Mapping[str, Any], preset: str | None = None
    ) -> Request[RehearsalSettings]:
        """The request, with the given rules on top of the three that are always compared."""
        added = settings_of(RehearsalSettings)["rule"].parse(given.get("rule", ALWAYS))
        return super().request({**given, "rule": [*ALWAYS, *added]}, preset)


SUBJECT = Rehearsal(
    settings_class=RehearsalSettings,
    title="What would another allocation find?",
    about=ABOUT,
    terms=METRICS,
    words=WORDS,
    examples=("inspection --from visits.csv --every week",),
    work=_work,
    panels=views.sheet,
    reads=lambda settings: [*inputs_in(settings), *code_files(settings)],
    compares=lambda cell, metric: cell.key.get("rule") != "current",
    sweeps=True,
    single_run=None,
    published=None,
)
