"""`track --against`: a comparison that keeps no ledger."""

import os
from pathlib import Path

from drift_explorer.questions.versus import measure as versus
from drift_explorer.questions.versus import plans
from drift_explorer.result import Result
from drift_explorer.track import pairs
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import Side
from drift_explorer.track.project import TREE, Project
from drift_explorer.track.rivals import rivals_of
from drift_explorer.track.scoring import MORE_REPEATS, Scorer, request_for


def compare(project: Project, scorer: Scorer, given: str) -> Result:
    rivals, ruler = rivals_of(project, given), scorer.shared.ruler
    name = project.settings.plan or TREE
    if name == given:
        name += " (today)"
    sides = [Side(given, rivals.old, ruler), Side(name, rivals.today, ruler)]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = OwnFolder.claimed(caches / "drift-explorer")
    pending = f"{pairs.name_of(scorer.job(sides, ''))}.pending"
    scores = dict(
        zip((given, name), scorer.readings(sides[1], sides, "", cache, pending), strict=True)
    )
    source = "the command's readings"
    request = request_for("versus", project.settings, source)
    if rivals.commit:
        source += f", where {given} is {rivals.commit}"
    result = versus.judged(request, plans.of_scores(scores, source), noise_advice=MORE_REPEATS)
    cache.clear(pending)
    return scorer.finished(result, [*rivals.warnings, *scorer.metric_warnings])
