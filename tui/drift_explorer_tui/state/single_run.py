"""One single run: a story convinces where a mean does not."""

from collections.abc import Callable
from typing import Any

from drift_explorer.display.panels import Sheet
from drift_explorer.display.view import View, blank
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.settings.request import Request
from drift_explorer.subject import Study
from drift_explorer_tui.state.runner import Failure, Runner, Workers
from drift_explorer_tui.state.source import Source
from drift_explorer_tui.state.tab import Tab


class SingleRunTab(Tab):
    """`request` has one cell. It calls `none_found` with a sentence if a search finds no run."""

    def __init__(
        self, subject: Study[Any], request: Request[Any], workers: Workers, first: int
    ) -> None:
        super().__init__(subject.name, subject, Source(blank(request)), workers)
        assert subject.single_run
        self.single_run = subject.single_run
        self.none_found: Callable[[str], None] = lambda sentence: None
        self._runner = Runner(workers, self._on_failure)
        self._index = first

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def stop(self) -> None:
        self._runner.stop()

    def _sheet_of(self, view: View[Any]) -> Sheet:
        return self.single_run.sheet(view)

    def next_run(self, steps: int) -> None:
        self._index += steps
        self._find(self._index, fooled_only=False)

    def next_fooled(self) -> None:
        self._find(self._index + 1, fooled_only=True)

    def _find(self, start: int, fooled_only: bool) -> None:
        self.source.failure = None
        self.source.progress = Progress(0, f"finding the {self.single_run.noun}")
        work = self.single_run.work(self.view.request, start, fooled_only)
        self._runner.start(work, self._on_update)
        self.source.changed()

    def _on_update(self, update: Update) -> None:
        if not update.final:
            return
        result = update.result
        if result.cells:
            self._index = result.cells[0].key["run"]
            self.source.view = View.of(result, self.view.request)
            self._play_when_ready = True
            self.cursor.rest()
        else:
            self.none_found(result.verdict.text)
        self.source.progress = Progress(1, self.view.result.verdict.text)
        self.source.changed()

    def _on_failure(self, error: Failure) -> None:
        self.source.failure, self.source.progress = error, None
        self.source.changed()
