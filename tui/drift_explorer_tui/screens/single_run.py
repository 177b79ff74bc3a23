"""The keys that only the view of one run has."""

from functools import partial

from drift_explorer_tui.screens.tab import TabScreen
from drift_explorer_tui.state.single_run import SingleRunTab


class SingleRunScreen(TabScreen[SingleRunTab]):
    def on_mount(self) -> None:
        self.tab.none_found = partial(self.notify, markup=False)
        self.tab.next_run(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("export", "copy"):
            return False
        return action == "back" or super().check_action(action, parameters)

    def hints(self) -> dict[str, str]:
        return super().hints() | {"next_fooled": f"next {self.tab.single_run.sought}"}

    def action_next_fooled(self) -> None:
        self.tab.next_fooled()

    def action_next_run(self, steps: int) -> None:
        self.tab.next_run(steps)

    def action_back(self) -> None:
        if self.tab.can_go_back():
            self.tab.go_back()
        elif self.is_active:
            self.dismiss()
