"""Which plan is the one to beat, and what may make it unlike its challenger."""

from collections.abc import Iterator

from drift_explorer.cautions import comparing as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions import names
from drift_explorer.questions.versus.plans import Plans
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Caution
from drift_explorer.sources.columns import conditions
from drift_explorer.sources.words import quoted


def choose(log: Plans, scored: list[str], settings: VersusSettings) -> tuple[str, list[Caution]]:
    """The baseline among the plans that have a score, and a doubt if it may be the wrong one."""
    if len(scored) < 2:
        message = f"The log has scores only for {few(map(quoted, scored)) or 'none'}."
        causes = [warning.message for warning in log.warnings if warning.code == "failed_runs"]
        advice = " ".join(causes) or "Check --plan or --score."
        raise InputError(f"It takes two plans to compare. {message} {advice}", "plan")
    if settings.baseline is None:
        return scored[0], list(_doubts_of_first(log, scored[0]))
    baseline = conditions.label_meant(list(log.readings), settings.baseline, settings.keep_case)
    if baseline is None:
        there = few(map(quoted, scored), 8)
        message = f"No plan is called {quoted(settings.baseline)}. There are {there}."
        raise InputError(message, "baseline")
    if baseline not in scored:
        raise InputError(f"{quoted(baseline)} has no score. Score it, or name another.", "baseline")
    return baseline, []


def _doubts_of_first(log: Plans, baseline: str) -> Iterator[Caution]:
    first, *others = log.readings
    if first != baseline:
        yield cautions.FIRST_HAS_NO_SCORE.to_caution(first=quoted(first), other=quoted(baseline))
    elif log.first_is_chance:
        yield cautions.ORDER_IS_CHANCE.to_caution(first=quoted(first))
    elif older := names.older_than(first, others):
        yield cautions.NAMES_SAY_OTHERWISE.to_caution(first=quoted(first), other=quoted(older))


def doubts_of_evaluators(log: Plans, new: str, old: str, plans: str) -> Iterator[Caution]:
    """`plans` names the two."""
    ours, theirs = log.evaluators.get(new), log.evaluators.get(old)
    if ours and theirs and ours != theirs:
        yield cautions.EVALUATORS_DIFFER.to_caution(plans=plans)
