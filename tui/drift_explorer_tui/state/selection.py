"""From what the form says to what runs: the chosen cell, and the published grid around it."""

from collections.abc import Mapping
from typing import Any

from drift_explorer.display.panels import Choice
from drift_explorer.settings.kinds import Number, Vector
from drift_explorer.settings.request import Request
from drift_explorer.subject import Subject


class Selection:
    """Valid by construction. `given` holds only the settings that the user has set."""

    def __init__(
        self, subject: Subject[Any], given: Mapping[str, Any], choice: Choice | None = None
    ) -> None:
        self._subject, self.given = subject, dict(given)
        self._asked = asked = subject.request(given)
        single = {name: values[0] for name, values in asked.values.items() if len(values) == 1}
        self.request = subject.request({**given, **self._grid(single)})
        self.choice = self.request.choice({**(choice or {}), **single})

    def _grid(self, single: Mapping[str, Any]) -> dict[str, Any]:
        axes, grid = self._asked.axes, {}
        for name, spec in self._asked.declared.items():
            if spec.grid and len(axes) > 1 and name not in self.given and name not in single:
                grid[name] = (spec.default,)  # a map shows one value of it anyway
            elif spec.grid and not axes and name in self.given and name in single:
                values = dict.fromkeys([*spec.grid, single[name]])
                if isinstance(spec.kind, Number):
                    grid[name] = tuple(sorted(values))
                elif single[name] in spec.grid or not isinstance(spec.kind, Vector):
                    grid[name] = tuple(values)  # but a world of one's own stands alone
        return grid

    def choosing(self, choice: Choice) -> "Selection":
        """Give the selection of a picked row. The form follows, except where it holds a list."""
        followed = {
            name: (value,)
            for name, value in choice.items()
            if not self.request.axes
            and (name not in self.given or len(self._asked.values[name]) == 1)
        }
        return Selection(self._subject, self.given | followed, {**self.choice, **choice})

    def texts(self) -> dict[str, str]:
        """What each field of the form shows."""
        return {
            name: spec.spell(
                (self.choice.get(name, self.request.values[name][0]),)
                if name not in self.given
                else self._asked.values[name]
            )
            for name, spec in self._asked.declared.items()
        }

    def settings_to_remember(self) -> dict[str, Any]:
        settings = self._asked.settings()
        return {name: settings[name] for name in self.given}

    def within(self, running: Request[Any]) -> Request[Any] | None:
        """The running request, if it already holds every cell that this selection needs."""
        shown = {}
        for name, spec in running.declared.items():
            mine, theirs = self.request.values[name], running.values[name]
            if spec.chooses_view:
                shown[name] = mine
            elif mine != theirs and not (
                spec.grid and set(spec.grid) <= set(mine) <= set(theirs) and not running.axes
            ):
                return None
        if all(running.values[name] == values for name, values in shown.items()):
            return running
        return self._subject.request(
            running.settings() | {name: values[0] for name, values in shown.items()}
        )
