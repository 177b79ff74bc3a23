"""`track --against`: a comparison that keeps no ledger."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus import measure as versus
from drift_explorer.questions.versus import plans
from drift_explorer.result import Caution, Result
from drift_explorer.track import card, pairs
from drift_explorer.track.advice import noise_advice
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import Side
from drift_explorer.track.project import TREE, Project
from drift_explorer.track.rivals import rivals_of
from drift_explorer.track.scoring import Scorer, Trial, request_for
from drift_explorer.track.settings import TrackSettings
from drift_explorer.track.settling import Evidence

SCORES = "the command's scores"


def compare(project: Project, scorer: Scorer, given: str, checked: bool) -> Result:
    rivals, ruler = rivals_of(project, given), scorer.shared.ruler
    name = project.settings.plan or TREE
    if name == given:
        name += " (today)"
    sides = [Side(given, rivals.old, ruler), Side(name, rivals.today, ruler)]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = OwnFolder.claim(caches / "drift-explorer")
    pending = f"{pairs.name_of(scorer.job(sides, ''))}.pending"
    settings, source = project.settings, SCORES
    if rivals.commit:
        source += f", where {given} is {rivals.commit}"

    def judge(evidence: Evidence) -> Result:
        warnings = [*rivals.warnings, *scorer.warnings]
        return result_of(evidence, (given, name), settings, source, warnings)

    _, stop = scorer.score(Trial(sides, sides[1], sides[0], checked), cache, pending, judge)
    result = judge(stop.evidence)
    cache.clear(pending)
    return scorer.with_account(result, stop, checked)


def result_of(
    evidence: Evidence,
    names: tuple[str, str],
    settings: TrackSettings,
    source: str = SCORES,
    warnings: Sequence[Caution] = (),
) -> Result:
    """What `versus` says of these pairs. `names` are the old plan's and the new one's."""
    runs: dict[str, list[Any]] = {names[0]: evidence.old_runs, names[1]: evidence.new_runs}
    if settings.asks_for_card:
        log = card.plans_of(runs, settings, source)
    else:
        metric = LoggedMetric([settings.metric_name] if settings.metric_name else [])
        log = plans.of_runs(runs, source, metric)
    log.warnings.extend([*warnings, *evidence.warnings])
    of_card = {"metric": settings.metric, "by": settings.by, "suite": settings.suite}
    request = request_for("versus", settings, SCORES, baseline=names[0], **of_card)
    log = replace(log, pairs_watched=evidence.watched)
    return versus.result_of(request, log, noise_advice(settings))
