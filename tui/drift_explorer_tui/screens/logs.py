"""The keys that only "Your logs" has."""

from pathlib import Path

from textual.widgets import Select

from drift_explorer import catalog
from drift_explorer.errors import InputError
from drift_explorer.logs.audit.handover import study_rates
from drift_explorer.studies.inspection.settings import MOST_DISTRICTS
from drift_explorer_tui import config
from drift_explorer_tui.screens.files import FileScreen
from drift_explorer_tui.screens.messages import LoadStudy, ShowInstrument
from drift_explorer_tui.screens.tab import Shared, TabScreen
from drift_explorer_tui.state.log import LogTab
from drift_explorer_tui.state.watch import FOLLOW_SECONDS
from drift_explorer_tui.widgets.fields import Picker

INSTRUMENTS = list(catalog.INSTRUMENTS)


class LogScreen(TabScreen[LogTab]):
    def __init__(self, tab: LogTab, shared: Shared) -> None:
        self._instrument = Picker([(name, name) for name in INSTRUMENTS], tab.name)
        super().__init__(tab, shared, self._instrument)

    def on_mount(self) -> None:
        self.set_interval(FOLLOW_SECONDS, self._look_again)

    def _look_again(self) -> None:
        if self.tab.following:
            self.tab.look_again()

    def hints(self) -> dict[str, str]:
        return super().hints() | {"follow": "stop following" if self.tab.following else "follow"}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "use_rates":
            return self.tab.name == "audit" and bool(self.tab.view.result.cells)
        if action in ("follow", "reset"):
            return bool(self.tab.file)
        return super().check_action(action, parameters)

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.value != self.tab.name:
            self._instrument.show(self._instrument.choices, self.tab.name)
            self.post_message(ShowInstrument(str(event.value)))

    def action_next_instrument(self) -> None:
        place = INSTRUMENTS.index(self.tab.name)
        self.post_message(ShowInstrument(INSTRUMENTS[(place + 1) % len(INSTRUMENTS)]))

    def action_choose_file(self) -> None:
        self.app.push_screen(FileScreen(), self._chosen)

    def _chosen(self, path: Path | None) -> None:
        if path:
            self.tab.open_file(path)

    def action_example(self) -> None:
        self.tab.open_example(config.folder())

    def action_follow(self) -> None:
        self.tab.follow_or_stop()

    def action_reset(self) -> None:
        self.tab.open_file(Path(str(self.tab.file)))

    def action_use_rates(self) -> None:
        try:
            rates, words = study_rates(self.tab.view.result, MOST_DISTRICTS)
        except InputError as error:
            self.notify(str(error), severity="warning", markup=False)
        else:
            self.notify(words, markup=False)
            self.post_message(LoadStudy("inspection", {"rates": [rates]}))
