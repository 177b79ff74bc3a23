"""`track --against`: a comparison that keeps no ledger."""

import os
from dataclasses import replace
from pathlib import Path

from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus import measure as versus
from drift_explorer.questions.versus import plans
from drift_explorer.result import Result
from drift_explorer.track import pairs
from drift_explorer.track.advice import noise_advice
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import Side
from drift_explorer.track.project import TREE, Project
from drift_explorer.track.rivals import rivals_of
from drift_explorer.track.scoring import Scorer, Trial, request_for
from drift_explorer.track.settling import Evidence


def compare(project: Project, scorer: Scorer, given: str, checked: bool) -> Result:
    rivals, ruler = rivals_of(project, given), scorer.shared.ruler
    name = project.settings.plan or TREE
    if name == given:
        name += " (today)"
    sides = [Side(given, rivals.old, ruler), Side(name, rivals.today, ruler)]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = OwnFolder.claimed(caches / "drift-explorer")
    pending = f"{pairs.name_of(scorer.job(sides, ''))}.pending"
    settings, source = project.settings, "the command's scores"
    request = request_for("versus", settings, source, baseline=given)
    if rivals.commit:
        source += f", where {given} is {rivals.commit}"
    metric = LoggedMetric([settings.metric_name] if settings.metric_name else [])

    def judge(evidence: Evidence) -> Result:
        log = plans.of_runs({given: evidence.old_runs, name: evidence.new_runs}, source, metric)
        log.warnings.extend([*rivals.warnings, *scorer.warnings, *evidence.warnings])
        log = replace(log, pairs_watched=evidence.watched)
        return versus.result_of(request, log, noise_advice(settings))

    _, stop = scorer.score(Trial(sides, sides[1], sides[0], checked), cache, pending, judge)
    result = judge(stop.evidence)
    cache.clear(pending)
    return scorer.with_account(result, stop, checked)
