"""Scoring the sides of a comparison, and what every result of `track` says of that."""

import shlex
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from drift_explorer import catalog
from drift_explorer.display.spelling import plural
from drift_explorer.ledger.entries import Score
from drift_explorer.questions import ladder
from drift_explorer.questions.comparing import TRUSTED
from drift_explorer.result import Caution, Estimate, Result
from drift_explorer.settings.request import Request
from drift_explorer.track import advice, settling
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import PairReader, PendingReadings, Side
from drift_explorer.track.progress import Progress, Show
from drift_explorer.track.project import Project
from drift_explorer.track.runner import PlanRunner
from drift_explorer.track.settings import AUTO, GIVE_UP_AFTER, TrackSettings, seconds_of
from drift_explorer.track.settling import Evidence, Judge, Pair, Stop
from drift_explorer.track.tries import EarlierTries

JUDGING = ("noise", "sample_size", "min_effect", "tolerance", "unpaired")
LEFT_OUT = "…"


def request_for(instrument: str, settings: TrackSettings, file: str, **more: Any) -> Request[Any]:
    """The request of the instrument that judges the scores."""
    given = {name: getattr(settings, name) for name in JUDGING}
    sign = settings.stated_sign
    given |= {"file": file, "lower_is_better": sign < 0, "higher_is_better": sign > 0}
    given["trust"] = [code for code in settings.trust or () if code in TRUSTED] or None
    return catalog.subject(instrument).request(given | more)


def public_command(request: Request[TrackSettings], command: Sequence[str]) -> str:
    """The call for a report, without the arguments and the set-up, where a key may stand."""
    if request.cells[0].setup:
        request = request.for_one_cell({}, setup=LEFT_OUT)
    words = [request.command(), "--", shlex.quote(Path(command[0]).name)]
    if len(command) > 1:
        words.append(LEFT_OUT)
    return " ".join(words)


class Trial(NamedTuple):
    """What to score. The verdict is on `today` against `rival`; other sides run beside them."""

    sides: Sequence[Side]
    today: Side
    rival: Side | None
    is_gate: bool  # something depends on a pass, so that it would pay to try again
    occasion: str = ""  # an interrupted call is resumed only on the same one
    turn: str = ""  # trials of different turns never share pairs


class Scored(NamedTuple):
    runs: list[list[Score]]  # of this call: for each side, its score in each pair
    stop: Stop  # on which the verdict rests


class Scorer:
    def __init__(self, project: Project, command: Sequence[str], show: Show) -> None:
        self._project = project
        self._settings = project.settings
        self._command = command
        self._show = show
        self._deadline = time.monotonic() + seconds_of(
            self._settings.give_up_after or GIVE_UP_AFTER
        )
        self._runner = PlanRunner(project, command)
        self.shared = self._runner.shared

    @property
    def warnings(self) -> list[Caution]:
        """Those of the evaluations so far."""
        return ladder.apply_trust(self._runner.warnings, self._settings.trust)

    def job(self, sides: Sequence[Side], occasion: str) -> list[Any]:
        """All that decides what a reading is, but for the files that the command names."""
        own = self._project.settings
        how = own.time, own.setup, own.score, own.item, own.group, own.where
        card = [measure.name for measure in own.measures], own.by, own.suite
        what = [(side.plan, side.ruler) for side in sides], self.shared.data_stamps
        return [occasion, str(self._project.here), list(self._command), how, card, what]

    def score(self, trial: Trial, folder: OwnFolder, pending: str, judge: Judge) -> Scored:
        """The scores of a trial. They wait in the file `pending`, which the caller clears."""
        runner, repeats = self._runner, self._settings.repeats
        runner.prepare(trial.today, trial.sides)
        saved = self._saved_readings(trial, folder, pending)
        reader = PairReader(trial.sides, saved, runner.score, runner.warm_up)
        if trial.rival is None:  # nothing is compared, so there is nothing to settle
            count = repeats if isinstance(repeats, int) else settling.FEWEST_PAIRS
            coming = reader.fixed_pairs(count, self._project.tell)
            if repeats == AUTO:
                coming = islice(reader.pairs_until(self._deadline), count)
            return Scored(_by_side(list(coming)), Stop(Evidence([]), "counted"))
        tries = self._earlier_tries(trial, trial.rival, folder, saved)
        earlier = tries.pairs if tries else []
        places = trial.sides.index(trial.today), trial.sides.index(trial.rival)
        rows: list[list[Score]] = []

        def pairs_to_judge(coming: Iterable[list[Score]]) -> Iterator[Pair]:
            for row in coming:
                rows.append(row)
                yield Pair._make(row[place] for place in places)

        def show(result: Result | None) -> None:
            seconds_left = self._deadline - time.monotonic()
            self._show(Progress.of(result, len(earlier) + len(rows), seconds_left))

        if isinstance(repeats, int):
            fresh = list(pairs_to_judge(reader.fixed_pairs(repeats, self._project.tell)))
            stop = settling.after_count(fresh, earlier, judge)
        else:
            show(None)
            stop = settling.until_settled(
                pairs_to_judge(reader.pairs_until(self._deadline)), earlier, judge, show
            )
            if stop.ending in ("gave_up", "interrupted"):  # pairs may have come since the last look
                show(judge(stop.evidence))
        fresh = list(stop.evidence.pairs[: len(stop.evidence.pairs) - len(earlier)])
        if tries and settling.is_worth_keeping(stop, judge):
            tries.conclude(fresh, saved.lasting_stamps, judge(stop.evidence).passed)
        return Scored(_by_side(rows[: len(fresh)]), stop)

    def _saved_readings(self, trial: Trial, folder: OwnFolder, pending: str) -> PendingReadings:
        job, tell = self.job(trial.sides, f"{trial.occasion}{trial.turn}"), self._project.tell
        saved = PendingReadings(folder, pending, job, self._runner.named_files())
        if saved.outdated:
            tell(
                "A file that the command names has changed, so the scores from before are dropped."
            )
        if done := saved.count(len(trial.sides)):
            tell(f"Going on after {plural(done, 'evaluation')} from before.")
        return saved

    def _earlier_tries(
        self, trial: Trial, rival: Side, folder: OwnFolder, saved: PendingReadings
    ) -> EarlierTries | None:
        """The earlier tries; None with one pair, or with a fixed number and no gate."""
        settings, tell = self._settings, self._project.tell
        if settings.repeats == 1 or (settings.repeats != AUTO and not trial.is_gate):
            return None
        job = self.job([trial.today, rival], trial.turn)
        tries = EarlierTries(folder, job, settings, saved.lasting_stamps, saved.seed)
        if tries.are_outdated:
            tell("A named file or a variable has changed, so earlier calls' pairs do not count.")
        if tries.pairs:
            tell(f"Adding to {plural(len(tries.pairs), 'pair')} from earlier calls.")
        return tries

    def with_account(self, result: Result, stop: Stop, is_gate: bool) -> Result:
        """The result, with the runs that it took, why they ended, and how to go on."""
        counts = {"evaluations": self._runner.evaluations, "pairs": len(stop.evidence.pairs)}
        summary = {name: Estimate(float(count)) for name, count in counts.items()}
        result = replace(result, summary=result.summary | summary)
        return advice.with_advice(result, self._settings, stop, is_gate)


def _by_side(rows: Sequence[Sequence[Score]]) -> list[list[Score]]:
    return [list(scores) for scores in zip(*rows, strict=True)]
