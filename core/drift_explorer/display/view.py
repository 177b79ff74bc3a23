"""A Result, with the cell and the moment that someone is looking at."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self

from drift_explorer.display.panels import Choice, Entry, Line, Note, Notes, Row, Tone
from drift_explorer.result import WAITING, Cell, Estimate, Result
from drift_explorer.settings.request import Request, S

MetricReader = Callable[[str], Estimate]  # gives a metric by its name
_MARKS: dict[bool | None, tuple[str, Tone]] = {
    True: ("✓", "green"),
    False: ("✗", "red"),
    None: ("?", "orange"),
}


@dataclass(frozen=True)
class View(Generic[S]):
    result: Result
    request: Request[S]
    cells: dict[S, list[Cell]]
    choice: Choice
    chosen: S
    position: int | None = None  # in the sheet's timeline; None at its end
    row_chosen: int | None = None  # in a table whose rows stand for no settings

    @classmethod
    def of(cls, result: Result, request: Request[S], choice: Choice | None = None) -> "View[S]":
        names = list(request.key(request.cells[0]))
        by_key = defaultdict(list)
        for cell in result.cells:
            # As text, since a value may be a list. A log may have many cells and no such names.
            key = json.dumps([cell.key.get(name) for name in names]) if names else "[]"
            by_key[key].append(cell)
        cells = {
            settings: by_key[json.dumps(list(request.key(settings).values()))]
            for settings in request.cells
        }
        return cls(result, request, cells, {}, request.cells[0]).choosing(choice or {})

    def choosing(self, wanted: Choice) -> Self:
        choice = self.request.choice({**self.choice, **wanted})
        return replace(self, choice=choice, chosen=self.request.cell(choice))

    def at_verdict(self) -> Self:
        """Give the view of the cell that the result's verdict speaks of, if it names one."""
        verdict = self.result.verdict
        for settings in self.cells:
            # An earlier version named it only in words.
            named = verdict.text.startswith(f"At {self.request.name(settings)}: ")
            if named or self.request.key(settings) == verdict.cell:
                return self.choosing(self.request.picks(settings))
        return self

    def cell(self, settings: S | None = None) -> Cell:
        """The one cell of these settings, or of the chosen ones."""
        return next(iter(self.cells[settings or self.chosen]), Cell({}, 0))

    def now(self, metric: str, settings: S | None = None) -> Estimate:
        """A metric at the cursor. A cell on another timeline shows its last point before that."""
        cell, moment = self.cell(settings), self.moment
        if moment is None or cell.series is None:
            return cell.estimate(metric)
        return cell.estimate(metric, max(0, sum(at <= moment for at in cell.series.at) - 1))

    @property
    def times(self) -> Sequence[float]:
        series = self.cell().series
        return series.at if series else ()

    @property
    def moment(self) -> float | None:
        """The round or day at the cursor."""
        if self.position is None or self.position >= len(self.times) - 1:
            return None
        return self.times[self.position]

    def row(self, settings: S, entries: Sequence[Entry]) -> Row:
        return Row(entries, self.request.picks(settings), settings == self.chosen)


def blank(request: Request[S], choice: Choice | None = None) -> View[S]:
    """The view of a request before its first numbers."""
    return View.of(request.result(WAITING, [], complete=False), request, choice)


def line(cell: Cell, metric: str, label: str, tone: Tone, *, band: bool = False) -> Line:
    """A metric over a cell's series."""
    if cell.series is None or metric not in cell.series.metrics:
        return Line(label, (), (), tone)
    found = cell.series.metrics[metric]
    if band:
        return Line(label, cell.series.at, found.value, tone, found.low, found.high)
    return Line(label, cell.series.at, found.value, tone)


def checks_panel(result: Result, title: str = "Checks") -> Callable[[], Notes]:
    """The checks, the warnings and the next measurement."""

    def build() -> Notes:
        notes = []
        for check in result.checks:
            detail = check.detail if check.required else f"{check.detail} (not required)"
            notes.append(Note(detail, *_MARKS[check.held]))
        for warning in result.warnings:
            is_next = warning.remedy == result.verdict.next
            words = warning.message if is_next else f"{warning.message} {warning.remedy}".rstrip()
            notes.append(Note(words, "?" if warning.doubts else "!", "orange"))
        if result.verdict.next:
            notes.append(Note(f"Next: {result.verdict.next}", "→", "blue"))
        nothing = "No check applies to these cells." if result.complete else "Waiting for runs…"
        notes = notes or [Note(nothing, tone="faint")]
        return Notes(title, notes, keeps_last=bool(result.verdict.next))

    return build
