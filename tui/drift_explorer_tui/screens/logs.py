"""The keys that only "Your logs" has."""

from functools import partial
from pathlib import Path

from textual.containers import VerticalGroup
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Label, Select

from drift_explorer import catalog
from drift_explorer.errors import InputError
from drift_explorer.settings.inputs import FOLLOW_SECONDS, Input
from drift_explorer.sources.settings import ColumnNames
from drift_explorer_tui.screens.columns import ColumnsScreen
from drift_explorer_tui.screens.files import FileScreen
from drift_explorer_tui.screens.messages import LoadStudy, ShowInstrument
from drift_explorer_tui.screens.tab import Shared, TabScreen
from drift_explorer_tui.state.log import LogTab
from drift_explorer_tui.widgets.fields import Field, Picker

INSTRUMENTS = list(catalog.INSTRUMENTS)


def _labelled(label: str, picker: Picker) -> Widget:
    return VerticalGroup(Label(label, classes="name"), picker, classes="labelled")


class LogScreen(TabScreen[LogTab]):
    def __init__(self, tab: LogTab, shared: Shared) -> None:
        self._instrument = Picker([(name, name) for name in INSTRUMENTS], tab.name)
        self._layouts = {each.name: each for each in tab.subject.settings_class.layouts}
        self._layout_picker = Picker(
            [(name, name) for name in self._layouts], next(iter(self._layouts))
        )
        self._layout_field = _labelled("layout", self._layout_picker)
        self._layout_field.display = False
        super().__init__(tab, shared, _labelled("instrument", self._instrument), self._layout_field)
        self._watch_timer: Timer | None = None

    def on_mount(self) -> None:
        self.tab.fits_better = self._suggest

    def redraw(self) -> None:
        super().redraw()
        layout = self.tab.log_layout
        self._layout_field.display = layout is not None
        if layout and self._layout_picker.is_mounted:
            self._layout_picker.show(self._layout_picker.choices, layout.name)
        self._watch_if_following()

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
        return super().hints() | {"follow": "stop following" if self.tab.following else "follow"}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "hand_over":
            return bool(self.tab.subject.handover and self.tab.view.result.cells)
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

    def _suggest(self, instrument: str) -> None:
        if self.is_active:
            self.notify(f"These columns suggest {instrument}. Press i for another instrument.")
            self.post_message(ShowInstrument(instrument, self.tab.file))

    def action_next_instrument(self) -> None:
        name = INSTRUMENTS[(INSTRUMENTS.index(self.tab.name) + 1) % len(INSTRUMENTS)]
        self.post_message(ShowInstrument(name, self.tab.file))

    def action_choose_file(self) -> None:
        self._browse("file")

    def on_field_browsed(self, event: Field.Browsed) -> None:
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
        if name == "file":
            self.tab.open_file(Input(tuple(paths)), may_switch=True)
        else:
            self.tab.edit({name: paths[0]})

    def _columns_chosen(self, name: str, between: str, columns: list[str] | None) -> None:
        if columns is not None:
            self.tab.edit({name: between.join(columns)})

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
