"""A screen with a form: a change cancels the stale run and starts the new one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from drift_explorer.display.panels import Choice, Note, Sheet
from drift_explorer.display.view import View
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.errors import InputError
from drift_explorer.result import WAITING, Result
from drift_explorer.settings.kinds import Repeated
from drift_explorer.subject import Subject
from drift_explorer_tui.runner import Failure, Runner
from drift_explorer_tui.screens import pin
from drift_explorer_tui.screens.result import ResultScreen
from drift_explorer_tui.selection import Selection
from drift_explorer_tui.widgets.fields import Field
from drift_explorer_tui.widgets.form import Filling, Form


class State(NamedTuple):
    selection: Selection
    view: View[Any]
    progress: Progress | None


def blank(selection: Selection) -> View[Any]:
    request = selection.request
    return View.of(request.result(WAITING, [], complete=False), request, selection.choice)


class SettableScreen(ResultScreen):
    """`selection` is always valid. What the user typed and could not be used stays in `_draft`."""

    def __init__(self, subject: Subject[Any], selection: Selection, *above: Widget) -> None:
        super().__init__(subject, blank(selection), subject.name)
        self.selection = selection
        self._draft: dict[str, str] = {}
        self.last_good: State | None = None
        self.runner = Runner(self, self.app.executor, self.failed)
        self.pin = pin.Pin(Runner(self, self.app.executor, self._not_compared), self.redraw)
        self.form = Form(list(selection.request.declared.values()), self.filling(), *above)

    def sidebar(self) -> ComposeResult:
        yield self.form

    def on_unmount(self) -> None:
        self.runner.stop()
        self.pin.runner.stop()

    def filling(self) -> Filling:
        texts, chosen = self.selection.texts(), self.view.chosen
        wrong = self.failure.setting if isinstance(self.failure, InputError) else None
        return Filling(texts | self._draft, {name: chosen.remark(name) for name in texts}, wrong)

    def refill(self) -> None:
        self.form.show(self.filling())
        self.redraw()

    def on_field_edited(self, event: Field.Edited) -> None:
        self.edit({**self._draft, event.name: event.text})

    def edit(self, texts: Mapping[str, str]) -> None:
        """An empty text means the default."""
        given = self.selection.given | {
            name: [part.strip() for part in text.split(";")]
            if isinstance(self.view.request.declared[name].kind, Repeated)
            else text
            for name, text in texts.items()
        }
        emptied = {name for name, text in texts.items() if not text.strip()}
        try:
            kept = {name: value for name, value in given.items() if name not in emptied}
            self.select(Selection(self.subject, kept, self.view.choice))
        except InputError as error:
            self._draft, self.failure = dict(texts), error
            self.refill()

    def select(self, selection: Selection) -> None:
        """Run it, unless the cells at hand hold it. May raise InputError."""
        alive = self.runner.busy or self.view.result.complete
        if alive and (request := selection.within(self.view.request)):
            self.adopt(
                State(
                    selection, View.of(self.view.result, request, selection.choice), self.progress
                )
            )
        else:
            self.launch(selection)

    def launch(self, selection: Selection) -> None:
        view = blank(selection)
        work = self.subject.work(selection.request, view.chosen)
        self.runner.start(work, self.updated)
        self.board.follow_choice()
        self.adopt(State(selection, view, work.progress()))

    def adopt(self, state: State) -> None:
        self.selection, self.view, self.progress = state
        self._draft, self.failure = {}, None
        self._note_if_good()
        if self.pin.request and self.pin.compare_with(self.view.request.narrowed(self.view.choice)):
            self.page = pin.PAGE
        self.refill()

    def updated(self, update: Update) -> None:
        self.view = View.of(update.result, self.view.request, self.view.choice)
        self.progress = update.progress
        self._note_if_good()
        self.redraw()

    def _note_if_good(self) -> None:
        if self.view.result.complete:
            self.last_good = State(self.selection, self.view, self.progress)

    def failed(self, error: Failure) -> None:
        """The form keeps what was asked for, and the last good result comes back."""
        asked, self.progress = self.selection.texts(), None
        if self.last_good and isinstance(error, InputError):
            self.adopt(self.last_good)
            self._draft = dict(asked.items() - self.selection.texts().items())
        self.failure = error
        self.refill()

    def _not_compared(self, error: Failure) -> None:
        self.failure = self.failure or error
        self.redraw()

    def choose(self, choice: Choice) -> None:
        view = self.view.choosing(choice)
        self.adopt(State(self.selection.choosing(view.choice), view, self.progress))

    def sheet(self) -> Sheet:
        return self.pin.added_to(super().sheet())

    def words(self, sheet: Sheet) -> Note:
        note = super().words(sheet)
        return note._replace(text=self.pin.words()) if self.current_page == pin.PAGE else note

    def timeline(self, sheet: Sheet) -> Sequence[str]:
        """A comparison is of the end, wherever the cursor is."""
        return () if self.current_page == pin.PAGE else sheet.timeline

    def shown(self) -> Result:
        comparing = self.current_page == pin.PAGE
        return self.pin.comparison if comparing and self.pin.comparison else super().shown()

    def hints(self) -> dict[str, str]:
        return super().hints() | {"pin": "unpin" if self.pin.request else "pin"}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return self.focused is not self.board or self.can_go_back()
        if action == "pin":
            return bool(self.pin.request or self.view.result.cells)
        return super().check_action(action, parameters)

    def can_go_back(self) -> bool:
        return bool(self._draft)

    def go_back(self) -> None:
        self.adopt(State(self.selection, self.view, self.progress))

    def action_back(self) -> None:
        if self.focused is self.board:
            self.go_back()
        else:
            self.set_focus(self.board)
            self.remove_class("-editing")

    def action_settings(self) -> None:
        self.set_class(self.has_class("-tiny"), "-editing")  # there the form shows only now
        self.form.focus_first()

    def action_pin(self) -> None:
        self.pin.toggle(self.view.request.narrowed(self.view.choice))
        if self.pin.request:
            self.notify("Pinned as A. Change a setting, or choose another row, to compare.")
        self.redraw()
