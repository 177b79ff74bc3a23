"""Settings, and the run that answers them. A change cancels the stale run and starts the new."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from drift_explorer.display.panels import Choice
from drift_explorer.display.view import View, blank
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.errors import InputError
from drift_explorer.settings.declaring import Setting
from drift_explorer.settings.kinds import Repeated
from drift_explorer.subject import Subject
from drift_explorer_tui.state.runner import Failure, Runner, Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.source import Source


@dataclass(frozen=True)
class Filling:
    """What the form shows. `wrong` names the field to mark."""

    declared: Mapping[str, Setting] = field(compare=False)
    texts: Mapping[str, str]
    remarks: Mapping[str, str]
    wrong: str | None
    front: Sequence[str]  # the fields in the form itself
    behind: Sequence[str]  # and those behind "more"
    columns: Sequence[str] = ()
    idle: Sequence[str] = ()  # fields to hide; to build the form anew would lose the focus


class Snapshot(NamedTuple):
    """All that it takes to come back to a result."""

    selection: Selection
    view: View[Any]
    progress: Progress | None


class Inquiry(Source):
    """`selection` is always valid. What the user typed and could not be used stays in `draft`."""

    def __init__(self, subject: Subject[Any], selection: Selection, workers: Workers) -> None:
        super().__init__(blank(selection.request, selection.choice))
        self._subject, self.selection = subject, selection
        self.draft: dict[str, str] = {}
        self.last_good: Snapshot | None = None
        self.runner = Runner(workers, self._on_failure)

    @property
    def busy(self) -> bool:
        return self.runner.busy

    def stop(self) -> None:
        self.runner.stop()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.selection, self.view, self.progress)

    def filling(self) -> Filling:
        texts, chosen = self.selection.texts(), self.view.chosen
        wrong = self.failure.setting if isinstance(self.failure, InputError) else None
        declared = self.view.request.declared
        return Filling(
            declared,
            texts | self.draft,
            {name: chosen.remark(name) for name in texts},
            wrong,
            front=[name for name, spec in declared.items() if spec.prominent],
            behind=[name for name, spec in declared.items() if not spec.prominent],
            idle=list(self.view.request.idle),
        )

    def edit(self, texts: Mapping[str, str], run: Callable[[Selection], None]) -> None:
        """Call `run` with what the form now says. An empty text means the default."""
        given = dict(self.selection.given)
        for name, text in texts.items():
            if not text.strip():
                given.pop(name, None)
            elif isinstance(self.view.request.declared[name].kind, Repeated):
                given[name] = [part.strip() for part in text.split(";")]
            else:
                given[name] = text
        try:
            run(Selection(self._subject, self._without_idle(given), self.view.choice))
        except InputError as error:
            self.draft, self.failure = dict(texts), error
            self.changed()

    def _without_idle(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Give `given` without the settings whose fields are about to leave the form."""
        request = self.view.request
        parsed = {name: request.declared[name].parse(value) for name, value in given.items()}
        idle = request.settings_class.idle(parsed)
        return {name: value for name, value in given.items() if name not in idle}

    def discard_draft(self) -> None:
        self.restore(self.snapshot())

    def run(self, selection: Selection) -> None:
        """Start the run of these settings. It raises InputError if they cannot be run."""
        view = blank(selection.request, selection.choice)
        work = self._subject.work(selection.request, view.chosen)
        self.runner.start(work, self.take_update)
        self.restore(Snapshot(selection, view, work.progress()))

    def run_if_needed(self, selection: Selection) -> None:
        """Run these settings, unless the cells at hand hold them already."""
        alive = self.busy or self.view.result.complete
        if alive and (request := selection.within(self.view.request)):
            view = View.of(self.view.result, request, selection.choice)
            self.restore(Snapshot(selection, view, self.progress))
        else:
            self.run(selection)

    def hold(self, selection: Selection, progress: Progress | None = None) -> None:
        """Take these settings, and do not run them."""
        self.runner.stop()
        self.restore(Snapshot(selection, blank(selection.request, selection.choice), progress))

    def choose(self, choice: Choice) -> None:
        view = self.view.choosing(choice)
        self.restore(Snapshot(self.selection.choosing(view.choice), view, self.progress))

    def restore(self, snapshot: Snapshot) -> None:
        self.selection, self.view, self.progress = snapshot
        self.draft, self.failure = {}, None
        self._keep_if_good()
        self.changed()

    def take_update(self, update: Update) -> None:
        self.view = View.of(update.result, self.view.request, self.view.choice)
        self.progress = update.progress
        self._keep_if_good()
        self.changed()

    def _keep_if_good(self) -> None:
        if self.view.result.complete:
            self.last_good = self.snapshot()

    def _on_failure(self, error: Failure) -> None:
        """The form keeps what was asked for, and the last good result comes back."""
        asked, self.progress = self.selection.texts(), None
        if self.last_good and isinstance(error, InputError):
            self.selection, self.view, self.progress = self.last_good
            self.draft = dict(asked.items() - self.selection.texts().items())
        self.failure = error
        self.changed()
