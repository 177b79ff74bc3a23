"""One single run: a story convinces where a mean does not."""

from dataclasses import replace
from typing import Any

from drift_explorer.display.panels import Sheet
from drift_explorer.display.view import View
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.result import WAITING
from drift_explorer.settings.request import Request
from drift_explorer.subject import Subject
from drift_explorer_tui.runner import Failure, Runner
from drift_explorer_tui.screens.result import ResultScreen


class SingleRunScreen(ResultScreen):
    def __init__(self, subject: Subject[Any], request: Request[Any]) -> None:
        super().__init__(
            subject, View.of(request.result(WAITING, [], complete=False), request), subject.name
        )
        assert subject.single_run
        self._single = subject.single_run
        self._index = 0
        self.runner = Runner(self, self.app.executor, self._failed)

    def on_mount(self) -> None:
        self._find(0, fooled_only=False)

    def on_unmount(self) -> None:
        self.runner.stop()

    def _find(self, start: int, fooled_only: bool) -> None:
        self.failure, self.progress = None, Progress(0, f"finding the {self._single.noun}")
        self._index = self._index if fooled_only else start
        self.runner.start(self._single.work(self.view.request, start, fooled_only), self._updated)
        self.redraw()

    def _updated(self, update: Update) -> None:
        if not update.final:
            return
        result = update.result
        if result.cells:
            self._index = result.cells[0].key["run"]
            self.view, self.autoplay = View.of(result, self.view.request), True
            self.cursor.rest()
        else:
            self.notify(result.verdict.text, markup=False)
        self.progress = Progress(1, self.view.result.verdict.text)
        self.redraw()

    def _failed(self, error: Failure) -> None:
        self.failure, self.progress = error, None
        self.redraw()

    def sheet(self) -> Sheet:
        return self._single.sheet(replace(self.view, position=self.cursor.position))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("export", "copy") and super().check_action(action, parameters)

    def hints(self) -> dict[str, str]:
        return super().hints() | {"next_fooled": f"next {self._single.sought}"}

    def action_next_fooled(self) -> None:
        self._find(self._index + 1, fooled_only=True)

    def action_next_run(self, steps: int) -> None:
        self._find(self._index + steps, fooled_only=False)

    def action_back(self) -> None:
        if self.is_active:
            self.dismiss()
