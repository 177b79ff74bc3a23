"""`track --against`: a comparison that keeps no ledger."""

import os
from pathlib import Path

from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.questions.versus import measure as versus
from drift_explorer.questions.versus import plans
from drift_explorer.result import Result
from drift_explorer.track import pairs
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import Side
from drift_explorer.track.project import TREE, Project
from drift_explorer.track.rivals import rivals_of
from drift_explorer.track.scoring import Scorer, in_repeats, noise_advice, request_for


def compare(project: Project, scorer: Scorer, given: str) -> Result:
    rivals, ruler = rivals_of(project, given), scorer.shared.ruler
    name = project.settings.plan or TREE
    if name == given:
        name += " (today)"
    sides = [Side(given, rivals.old, ruler), Side(name, rivals.today, ruler)]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = OwnFolder.claimed(caches / "drift-explorer")
    pending = f"{pairs.name_of(scorer.job(sides, ''))}.pending"
    runs = scorer.runs(sides[1], sides, "", cache, pending)
    settings, source = project.settings, "the command's scores"
    request = request_for("versus", settings, source, baseline=given)
    if rivals.commit:
        source += f", where {given} is {rivals.commit}"
    metric = LoggedMetric([settings.metric_name] if settings.metric_name else [])
    log = plans.of_runs(dict(zip((given, name), runs, strict=True)), source, metric)
    log.warnings.extend([*rivals.warnings, *scorer.warnings])
    result = versus.result_of(request, log, noise_advice(settings))
    cache.clear(pending)
    return in_repeats(result, settings)
