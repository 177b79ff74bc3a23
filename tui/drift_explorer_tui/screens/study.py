"""The keys that only a study has."""

from functools import partial

from drift_explorer_tui.screens.messages import LoadStudy
from drift_explorer_tui.screens.single_run import SingleRunScreen
from drift_explorer_tui.screens.tab import TabScreen
from drift_explorer_tui.state.study import StudyTab
from drift_explorer_tui.widgets.fields import Field


class StudyScreen(TabScreen[StudyTab]):
    def hints(self) -> dict[str, str]:
        hints, single_run = super().hints(), self.tab.subject.single_run
        if self.tab.view.request.axes:
            hints["open"] = "open cell"
        elif single_run:
            hints["open"] = f"one {single_run.noun}"
        return hints

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "map":
            return "map" in self.tab.subject.presets
        if action == "open":
            has_one = bool(self.tab.view.request.axes or self.tab.subject.single_run)
            return has_one and self.focused is self.board
        return super().check_action(action, parameters)

    def action_open(self) -> None:
        if self.tab.view.request.axes:
            self.tab.open_cell()
        elif self.is_active:  # keys that were already on their way must not open it twice
            self.app.push_screen(SingleRunScreen(self.tab.single_runs(), self.shared))

    def action_more_runs(self) -> None:
        self.tab.double_runs()

    def action_map(self) -> None:
        self.tab.load(self.tab.subject.preset("map"))

    def action_reset(self) -> None:
        self.post_message(LoadStudy(self.tab.name, {}))

    def on_field_browsed(self, event: Field.Browsed) -> None:
        from drift_explorer_tui.screens.files import FileScreen

        if self.is_active:  # keys that were already on their way must not open two
            dialog = FileScreen(self.shared.config.log_folder)
            self.app.push_screen(dialog, partial(self._file_chosen, event.name))

    def _file_chosen(self, name: str, paths: list[str] | None) -> None:
        if paths:
            self.tab.edit({name: paths[0]})
