"""The controller study on the engine: a run is a chain of stages on the boat, else one task."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from drift_explorer.display.spelling import plural
from drift_explorer.engine.blocks import MOST_CELLS_WITH_SERIES
from drift_explorer.engine.loop import Progress, Step, Task
from drift_explorer.result import Cell, Result
from drift_explorer.settings.request import Request
from drift_explorer.studies.controller import findings, outcome, trial_findings
from drift_explorer.studies.controller.experiment import Experiment, stages
from drift_explorer.studies.controller.outcome import OutcomeKey, Outcomes
from drift_explorer.studies.controller.roots import Sampler
from drift_explorer.studies.controller.settings import ControllerSettings
from drift_explorer.studies.controller.trial import Trial


class StageReport(NamedTuple):
    settings: ControllerSettings
    run: int
    outcomes: Outcomes
    coming: str = ""  # the next stage; empty after the last
    latency: float = 0.0


@dataclass(frozen=True)
class _StageTask:
    experiment: Experiment
    index: int = 0

    def __call__(self) -> Step:
        run = self.experiment
        (_, stage), *later = list(stages(run.sampler.settings))[self.index :]
        outcomes = stage(run)
        coming = later[0][0] if later else ""
        report = StageReport(run.sampler.settings, run.sampler.run, outcomes, coming, run.latency)
        return Step(report, _StageTask(run, self.index + 1) if later else None)


def _trial_task(settings: ControllerSettings, run: int) -> Step:
    outcomes = Trial(settings, run).outcomes()
    if run > 0:  # so that no episodes wait in the queue
        outcomes = _to_pool(outcomes)
    return Step(StageReport(settings, run, outcomes))


def _to_pool(outcomes: Outcomes) -> Outcomes:
    """The little that is kept of a run after the first."""
    return {place: replace(own.as_one_group(), specimens=()) for place, own in outcomes.items()}


def result(
    request: Request[ControllerSettings],
    cells: dict[ControllerSettings, list[Cell]],
    complete: bool,
) -> Result:
    judge = findings.result if request.cells[0].on_boat else trial_findings.result
    return judge(request, cells, complete)


class ControllerWork:
    """A cell's first run shows stage by stage. Each later one joins when it is whole."""

    def __init__(
        self, request: Request[ControllerSettings], first: ControllerSettings | None
    ) -> None:
        self._request = request
        self._order = sorted(request.coarse_first(), key=lambda settings: settings != first)
        self._runs: dict[ControllerSettings, list[Outcomes]] = {
            settings: [{}] for settings in self._order
        }
        self._cells: dict[ControllerSettings, dict[OutcomeKey, Cell]] = {
            settings: {} for settings in self._order
        }
        self._joining: Outcomes = {}
        self._stages = sum(
            cell.runs * (len(list(stages(cell))) if cell.on_boat else 1) for cell in request.cells
        )
        self._stages_done = self._runs_done = 0
        self._coming = self._first_stage = "corpus" if request.cells[0].on_boat else "running"
        self._latency = 0.0

    def tasks(self) -> Iterator[Task]:
        for run in range(self._order[0].runs):
            for settings in self._order:
                if settings.on_boat:
                    yield _StageTask(Experiment(Sampler(settings, run)))
                else:
                    yield partial(_trial_task, settings, run)

    def merge(self, part: StageReport) -> None:
        settings = part.settings
        self._stages_done += 1
        if not part.coming:
            self._runs_done += 1
        self._coming = part.coming or self._first_stage
        if part.latency:
            self._latency = part.latency
        if part.run == 0:
            self._runs[settings][0] |= part.outcomes
            for place in part.outcomes:
                self._cells[settings].pop(place, None)
            if not settings.on_boat:  # measured now, so that a sweep need not keep every episode
                self._measure(settings)
                self._runs[settings][0] = {
                    place: own.as_one_group() for place, own in part.outcomes.items()
                }
            return
        self._joining |= _to_pool(part.outcomes)
        if not part.coming:
            self._runs[settings].append(self._joining)
            self._joining = {}
            self._cells[settings] = {}

    def progress(self) -> Progress:
        runs = self._order[0].runs * len(self._order)
        label = plural(runs, "run")
        if self._runs_done < runs:
            label = self._coming if runs == 1 else f"{self._runs_done:,} of {label}"
        note = f"{1000 * self._latency:.2f} ms a decision" if self._latency else ""
        return Progress(self._stages_done / self._stages, label, note)

    def result(self, complete: bool) -> Result:
        measured = {settings: self._measure(settings) for settings in self._request.cells}
        return result(self._request, measured, complete)

    def _measure(self, settings: ControllerSettings) -> list[Cell]:
        runs, cells = self._runs[settings], self._cells[settings]
        series = len(self._order) <= MOST_CELLS_WITH_SERIES
        for place in runs[0].keys() - cells.keys():
            key = {name: value for name, value in place._asdict().items() if value is not None}
            outcomes = [run[place] for run in runs]
            cells[place] = outcome.cell(
                key | self._request.key(settings), outcomes, settings, series
            )
        return [cells[place] for place in runs[0]]
