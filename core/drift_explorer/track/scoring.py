"""Scoring the sides of a comparison, and what every result of `track` says of that."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from drift_explorer import catalog
from drift_explorer.ledger.entries import Score
from drift_explorer.questions.split import from_ledger
from drift_explorer.result import Caution, Result
from drift_explorer.settings.request import Request
from drift_explorer.track import pairs
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import PendingReadings, Side
from drift_explorer.track.project import Project
from drift_explorer.track.runner import PlanRunner
from drift_explorer.track.settings import TrackSettings

JUDGING = ("noise", "sample_size", "min_effect", "tolerance")
MORE_REPEATS = "Give --repeats 10 to measure the noise, or --noise 0 if the score is exact."
LEFT_OUT = "…"
MOST_GROWTH = 50  # times the present repeats


def request_for(instrument: str, settings: TrackSettings, file: str, **more: Any) -> Request[Any]:
    """The request of the instrument that judges the scores."""
    given = {name: getattr(settings, name) for name in JUDGING}
    given |= {"file": file, "lower_is_better": settings.lower_is_better or settings.time}
    return catalog.subject(instrument).request(given | more)


def public_command(request: Request[TrackSettings], command: Sequence[str]) -> str:
    """The call for a report, without the arguments and the set-up, where a key may stand."""
    if request.cells[0].setup:
        request = request.narrowed({}, setup=LEFT_OUT)
    words = [request.command(), "--", shlex.quote(Path(command[0]).name)]
    if len(command) > 1:
        words.append(LEFT_OUT)
    return " ".join(words)


class Scorer:
    def __init__(self, project: Project, command: Sequence[str]) -> None:
        self._project = project
        self._command = command
        self._runner = PlanRunner(project, command)
        self._pairs_are_items = False  # in the readings that are judged
        self.shared = self._runner.shared
        self.metric_warnings: list[Caution] = []

    def job(self, sides: Sequence[Side], occasion: str) -> list[Any]:
        """All that decides what a reading is, but for the files that the command names."""
        own = self._project.settings
        how = own.time, own.setup, own.score, own.item, own.group, own.where
        what = [(side.plan, side.ruler) for side in sides], self.shared.data_stamps
        return [occasion, str(self._project.here), list(self._command), how, what]

    def readings(
        self, today: Side, sides: Sequence[Side], occasion: str, folder: OwnFolder, pending: str
    ) -> list[Score]:
        """A reading of each side. Until they are all there, scores wait in the file `pending`."""
        runner, project = self._runner, self._project
        runner.prepare(today, sides)
        saved = PendingReadings(folder, pending, self.job(sides, occasion), runner.named_files())
        repeats = project.settings.repeats
        scores = pairs.read_in_pairs(sides, repeats, saved, runner.score, project.tell)
        warnings = (each for of_side in scores for each in from_ledger.of_metrics(of_side[0]))
        self.metric_warnings = list(dict.fromkeys(warnings))
        readings = pairs.as_readings(scores, occasion)
        self._pairs_are_items = readings[0] != scores[0][0]
        return readings

    def finished(self, result: Result, warnings: Sequence[Caution]) -> Result:
        """The result with these warnings, and with its advice in terms of --repeats."""
        verdict, needed = result.verdict, result.summary.get("items_needed")
        if needed and needed.value and self._pairs_are_items:
            verdict = replace(verdict, next=_more_repeats(needed.value, self._project.settings))
        warnings = [*warnings, *dict.fromkeys(self._runner.warnings), *result.warnings]
        return replace(result, verdict=verdict, warnings=warnings)


def _more_repeats(needed: float, settings: TrackSettings) -> str:
    if needed > MOST_GROWTH * settings.repeats:  # then the gap is too close to the line to go by
        return f"It lies near the line. --repeats {4 * settings.repeats} would halve the interval."
    return f"About --repeats {needed:.0f} would settle it, if the gap is as read."
