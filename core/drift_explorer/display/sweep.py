"""A curve for one swept setting, a map for two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic

from drift_explorer.display.panels import (
    LINE_TONES,
    Column,
    HeatMap,
    Line,
    Panel,
    Plot,
    Sheet,
    Table,
    text,
)
from drift_explorer.display.spelling import entry, number, spellings
from drift_explorer.display.view import View
from drift_explorer.result import Estimate, Verdict
from drift_explorer.settings.declaring import Setting
from drift_explorer.settings.kinds import Number
from drift_explorer.settings.request import S
from drift_explorer.terms import Term


@dataclass(frozen=True)
class Sweep(Generic[S]):
    """Settings that are not on an axis stay at the chosen cell's values."""

    view: View[S]
    term: Term
    read: Callable[[S], Estimate]

    def added_to(self, sheet: Sheet) -> Sheet:
        panels: dict[str, Callable[[], Panel]]
        if len(self._axes) == 1:
            panels, page = {"sweep": self.curve}, {"Curve": "sweep / swept"}
        else:
            panels, page = {"sweep": self.map}, {"Map": "sweep"}
        return replace(
            sheet,
            sentence=self._sentence(sheet.sentence),
            panels={**panels, "swept": self.table, **sheet.panels},
            wide={**page, **sheet.wide},
            narrow={**page, **sheet.narrow},
        )

    def _sentence(self, of_chosen: str) -> str:
        view, label = self.view, self.term.label
        placed = view.request.placed(Verdict("", of_chosen), view.chosen).text
        figures = [self.read(cell).value for cell in view.request.cells]
        values = [figure for figure in figures if figure is not None]
        if not values and view.result.complete:
            return f"These cells have no figure for {label}: choose another metric. {placed}"
        if not values:
            return placed
        low, high = (number(end(values), self.term.style) for end in (min, max))
        return f"Over the sweep, {label} spans {low} to {high}. {placed}"

    @property
    def _axes(self) -> list[Setting]:
        return [self.view.request.declared[name] for name in self.view.request.axes]

    def _values(self, axis: Setting) -> Sequence[Any]:
        return self.view.request.in_order(axis.name)

    def _settings_at(self, moved: Mapping[str, Any]) -> S:
        return self.view.request.cell({**self.view.choice, **moved})

    def _names(self, axis: Setting) -> list[str]:
        return [axis.spell((value,)) for value in self._values(axis)]

    def _index(self, axis: Setting) -> int:
        return self._values(axis).index(self.view.choice[axis.name])

    def _title(self, shown: Sequence[str]) -> str:
        held = self.view.request.name(self.view.chosen, leave_out=shown)
        title = self.term.label[0].upper() + self.term.label[1:]
        return f"{title} · {held}" if held else title

    def curve(self) -> Plot:
        (axis,), request = self._axes, self.view.request
        values, numeric = self._values(axis), isinstance(axis.kind, Number)
        x = values if numeric else range(len(values))
        apart = next((name for name in request.varying if name != axis.name), "")
        lines = []
        for index, other in enumerate(request.values[apart] if apart else [None]):
            fixed = {apart: other} if apart else {}
            found = [self.read(self._settings_at({**fixed, axis.name: value})) for value in values]
            lines.append(
                Line(
                    request.declared[apart].spell((other,)) if apart else self.term.label,
                    x,
                    [estimate.value for estimate in found],
                    LINE_TONES[index % len(LINE_TONES)],
                    [estimate.low for estimate in found],
                    [estimate.high for estimate in found],
                )
            )
        return Plot(
            self._title([axis.name, apart]),
            axis.label,
            lines,
            style=self.term.style,
            x_names=() if numeric else self._names(axis),
            mark=x[self._index(axis)],
            note="shaded: 95% interval",
        )

    def map(self) -> HeatMap:
        across, up = self._axes[:2]
        choices = [
            [{**self.view.choice, across.name: x, up.name: y} for x in self._values(across)]
            for y in self._values(up)
        ]
        values = [[self.read(self._settings_at(choice)).value for choice in row] for row in choices]
        x, y = self._index(across), self._index(up)
        reading = spellings(self.read(self.view.chosen), self.term.style)[0]
        return HeatMap(
            self._title([across.name, up.name]),
            across.label,
            up.label,
            self._names(across),
            self._names(up),
            values if self.view.result.complete else _with_gaps_filled(values),
            choices,
            (x, y),
            self.term.style,
            f"{across.label} {self._names(across)[x]}, {up.label} {self._names(up)[y]}: {reading}",
        )

    def table(self) -> Table:
        request = self.view.request
        specs = [request.declared[name] for name in request.varying]
        rows = [
            self.view.row(
                cell,
                [
                    *(text(spec.spell((getattr(cell, spec.name),))) for spec in specs),
                    entry(self.read(cell), self.term.style),
                ],
            )
            for cell in request.cells
        ]
        columns = [*(Column(spec.label, words=True) for spec in specs), Column(self.term.label)]
        return Table("The sweep", columns, rows)


def _with_gaps_filled(values: list[list[float | None]]) -> list[list[float | None]]:
    """Give the values, in which a cell with no runs yet borrows from the coarser lattice."""

    def nearest(x: int, y: int) -> float | None:
        spacings = (2**level for level in range(12))
        coarser = (values[y - y % spacing][x - x % spacing] for spacing in spacings)
        return next((value for value in coarser if value is not None), None)

    return [[nearest(x, y) for x in range(len(row))] for y, row in enumerate(values)]
