"""Scoring the sides of a comparison, and what every result of `track` says of that."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from drift_explorer import catalog
from drift_explorer.ledger.entries import Score
from drift_explorer.questions import ladder
from drift_explorer.questions.comparing import TRUSTED
from drift_explorer.result import Caution, Estimate, Result
from drift_explorer.settings.request import Request
from drift_explorer.track import pairs
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import PendingReadings, Side
from drift_explorer.track.project import Project
from drift_explorer.track.runner import PlanRunner
from drift_explorer.track.settings import TrackSettings

JUDGING = ("noise", "sample_size", "min_effect", "tolerance", "unpaired")
LEFT_OUT = "…"
MOST_GROWTH = 50  # times the present repeats


def request_for(instrument: str, settings: TrackSettings, file: str, **more: Any) -> Request[Any]:
    """The request of the instrument that judges the scores."""
    given = {name: getattr(settings, name) for name in JUDGING}
    sign = settings.stated_sign
    given |= {"file": file, "lower_is_better": sign < 0, "higher_is_better": sign > 0}
    given["trust"] = [code for code in settings.trust or () if code in TRUSTED] or None
    return catalog.subject(instrument).request(given | more)


def noise_advice(settings: TrackSettings) -> str:
    """The next step where nothing shows the noise."""
    exact = "--sample-size N if it is a pass rate on N items, or --noise 0 if the score is exact."
    if settings.repeats > 1:
        return f"Every repeat gave the same score, which shows no noise. Give {exact}"
    return f"Give --repeats 10 to measure the noise, {exact}"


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
        self.shared = self._runner.shared

    @property
    def warnings(self) -> list[Caution]:
        """Of the evaluations so far."""
        return ladder.unsettled(self._runner.warnings, self._project.settings.trust)

    def job(self, sides: Sequence[Side], occasion: str) -> list[Any]:
        """All that decides what a reading is, but for the files that the command names."""
        own = self._project.settings
        how = own.time, own.setup, own.score, own.item, own.group, own.where
        what = [(side.plan, side.ruler) for side in sides], self.shared.data_stamps
        return [occasion, str(self._project.here), list(self._command), how, what]

    def runs(
        self, today: Side, sides: Sequence[Side], occasion: str, folder: OwnFolder, pending: str
    ) -> list[list[Score]]:
        """Each side's scores. Until they are all there, scores wait in the file `pending`."""
        runner, project = self._runner, self._project
        runner.prepare(today, sides)
        saved = PendingReadings(folder, pending, self.job(sides, occasion), runner.named_files())
        repeats = project.settings.repeats
        return pairs.read_in_pairs(sides, repeats, saved, runner.score, project.tell)


def in_repeats(result: Result, settings: TrackSettings) -> Result:
    """The result, with its advice on runs in terms of --repeats."""
    needed = result.summary.get("runs_needed", Estimate()).value
    if needed is None or any(each.doubts for each in result.warnings):
        return result
    advice = f"About --repeats {needed:.0f} would settle it, if the gap is as scored."
    if needed > MOST_GROWTH * settings.repeats:  # then the gap is too close to the line to go by
        advice = (
            f"It lies near the line. --repeats {4 * settings.repeats} would halve the interval."
        )
    return replace(result, verdict=replace(result.verdict, next=advice))
