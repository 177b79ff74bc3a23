"""The keys that only "Your logs" has."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Label, Select

from drift_explorer import catalog
from drift_explorer.display.spelling import printable
from drift_explorer.errors import InputError
from drift_explorer.questions.offers import Offer
from drift_explorer.result import Result
from drift_explorer.settings.inputs import FOLLOW_SECONDS
from drift_explorer.sources.settings import ColumnNames
from drift_explorer_tui.screens.columns import ColumnsScreen
from drift_explorer_tui.screens.files import FileScreen
from drift_explorer_tui.screens.messages import LoadStudy, ShowAnswer, ShowInstrument, ShowSaved
from drift_explorer_tui.screens.questions import OffersScreen
from drift_explorer_tui.screens.tab import Shared, TabScreen
from drift_explorer_tui.state.log import LogStage, LogTab
from drift_explorer_tui.state.look import Look
from drift_explorer_tui.widgets.fields import Field, Picker
from drift_explorer_tui.widgets.reading import ReadAs

INSTRUMENTS = list(catalog.INSTRUMENTS)


def _with_label(label: str, picker: Picker) -> Widget:
    return VerticalGroup(Label(label, classes="name"), picker, classes="labelled")


class LogScreen(TabScreen[LogTab]):
    def __init__(self, tab: LogTab, shared: Shared) -> None:
        self._instrument = Picker([(name, name) for name in INSTRUMENTS], tab.name)
        self._layouts = {layout.name: layout for layout in tab.subject.settings_class.layouts}
        self._layout_picker = Picker(
            [(name, name) for name in self._layouts], next(iter(self._layouts))
        )
        self._layout_field = _with_label("layout", self._layout_picker)
        self._layout_field.display = False
        self._instrument_field = _with_label("instrument", self._instrument)
        super().__init__(tab, shared, self._instrument_field, self._layout_field)
        self.read_as = ReadAs()
        self._watch_timer: Timer | None = None
        self._due: tuple[LogStage, Callable[[], None]] | None = None
        tab.ask = partial(self._when_in_front, self.action_other_question)
        tab.pass_on = partial(self._when_in_front, self._pass_on)
        tab.show_saved = partial(self._when_in_front, self._show_saved)

    def compose(self) -> ComposeResult:
        for widget in super().compose():
            if widget is self.heading:
                yield self.read_as
            yield widget

    def redraw(self) -> None:
        self.set_class(self.tab.is_answered, "-answered")
        if self._in_form:  # it must not fold away under the user's hands
            self.add_class("-editing")
        super().redraw()
        offer, layout = self.tab.offer, self.tab.log_layout
        self.read_as.show(printable(offer.question) if offer else "")
        self._instrument_field.display = not self.tab.has_no_question
        self._layout_field.display = layout is not None
        if layout and self._layout_picker.is_mounted:
            self._layout_picker.show(self._layout_picker.choices, layout.name)
        self._watch_if_following()

    def _title(self) -> str:
        if self.tab.has_no_question:
            return printable(str(self.tab.file))
        return "" if self.tab.offer else super()._title()  # `read_as` has it in the user's words

    def on_screen_suspend(self) -> None:
        self._watch_if_following()

    def _watch_if_following(self) -> None:
        wanted = self.tab.following and self.is_active
        if wanted and not self._watch_timer:
            self._watch_timer = self.set_interval(FOLLOW_SECONDS, self.tab.look_again)
        elif self._watch_timer and not wanted:
            self._watch_timer.stop()
            self._watch_timer = None

    def hints(self) -> dict[str, str]:
        return super().hints() | {
            "app.choose_file": "open",
            "example": "" if self.tab.file else "example",
            "follow": "stop following" if self.tab.following else "follow",
            "other_question": "question" if self.tab.look else "instrument",
            "open": "items",
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "hand_over":
            return bool(self.tab.subject.handover and self.tab.view.result.cells)
        if action == "open":
            return self.tab.sheet().detail is not None
        if action == "example":
            return self.tab.subject.example is not None
        if action in ("follow", "reset"):
            return bool(self.tab.file)
        return super().check_action(action, parameters)

    def on_select_changed(self, event: Select.Changed) -> None:
        value, layout = str(event.value), self.tab.log_layout
        if value != event.select.value:  # it has been set again meanwhile
            return
        if event.select is self._layout_picker:
            if layout and value != layout.name:
                self.tab.pick_layout(self._layouts[value])
        elif value != self.tab.name:
            self._instrument.show(self._instrument.choices, self.tab.name)
            self.post_message(ShowInstrument(value, self.tab.file))

    def _pass_on(self, look: Look, offer: Offer) -> None:
        self.post_message(ShowAnswer(offer.instrument, look, offer, self.tab.following))

    def _show_saved(self, result: Result) -> None:
        self.post_message(ShowSaved(result))

    def _when_in_front(self, act: Callable[..., None], *arguments: object) -> None:
        """Act once this screen is in front: a slow file must not pull the user out of another."""
        if self.is_active:
            act(*arguments)
        else:
            self._due = self.tab.stage, partial(act, *arguments)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if self._due and self.is_active:
            (stage, act), self._due = self._due, None
            if stage is self.tab.stage:
                act()

    def action_other_question(self) -> None:
        if self.tab.look is None:
            name = INSTRUMENTS[(INSTRUMENTS.index(self.tab.name) + 1) % len(INSTRUMENTS)]
            self.post_message(ShowInstrument(name, self.tab.file))
        elif self.is_active:  # keys that were already on their way must not open two
            look = self.tab.look_to_share()
            self.app.push_screen(
                OffersScreen(look, self.tab.offer), partial(self._follow_answer, look)
            )

    def _follow_answer(self, look: Look, answer: Offer | str | None) -> None:
        if answer is None or answer == self.tab.offer:
            return
        if self.tab.has_no_question:
            self.tab.close_file()
        if isinstance(answer, Offer):
            self._pass_on(look, answer)
        else:
            self.post_message(ShowAnswer(answer, look, None, self.tab.following))

    async def on_field_browsed(self, event: Field.Browsed) -> None:
        if event.name == "file":
            await self.run_action("app.choose_file")
        else:
            self._browse(event.name)

    def _browse(self, name: str) -> None:
        if not self.is_active:  # keys that were already on their way must not open two
            return
        spec = self.tab.view.request.declared[name]
        if spec.names_file:
            dialog = FileScreen(self.shared.config.log_folder)
            self.app.push_screen(dialog, partial(self._file_chosen, name))
            return
        between = "; " if isinstance(spec.kind, ColumnNames) else ","
        chosen = self.tab.filling().texts[name].split(between)
        ticking = ColumnsScreen(spec.label, self.tab.columns, chosen)
        self.app.push_screen(ticking, partial(self._columns_chosen, name, between))

    def _file_chosen(self, name: str, paths: list[str] | None) -> None:
        if not paths:
            return
        self.shared.config.log_folder = str(Path(paths[0]).absolute().parent)
        self.tab.edit({name: paths[0]})

    def _columns_chosen(self, name: str, between: str, columns: list[str] | None) -> None:
        if columns is not None:
            self.tab.edit({name: between.join(columns)})

    def action_open(self) -> None:
        self.tab.open_detail()

    def action_example(self) -> None:
        self.tab.open_example()

    def action_follow(self) -> None:
        self.tab.follow_or_stop()

    def action_reset(self) -> None:
        if self.tab.file:
            self.tab.open_file(self.tab.file)

    def action_hand_over(self) -> None:
        handover = self.tab.subject.handover
        assert handover
        try:
            settings, words = handover.settings(self.tab.view.result)
        except InputError as error:
            self.notify(str(error), severity="warning", markup=False)
        else:
            self.notify(words, markup=False)
            self.post_message(LoadStudy(handover.study, settings))
