"""What every report holds, whatever its format."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from drift_explorer import catalog
from drift_explorer.display.panels import BarChart, Choice, Note, Notes, Panel, Row, Table
from drift_explorer.result import Check, Result, Verdict
from drift_explorer.terms import Term


def is_chosen_cell(row: Row) -> bool:
    """Whether the report speaks of this row. One that is chosen in time has no `choice`."""
    return row.chosen and bool(row.choice)


@dataclass(frozen=True)
class Report:
    title: str
    premise: str
    verdict: str
    panels: list[Panel]
    method: str  # Markdown
    terms: list[Term]
    command: str
    folded: list[Panel]  # those of the panels that a short report folds away
    checks: list[Check]  # the required ones
    remarks: list[Note]  # the warnings and the next step, which a short report does not fold

    @classmethod
    def of(
        cls, result: Result, choice: Choice | None = None, flags: Sequence[str] = ()
    ) -> "Report":
        """All of it speaks of one cell: the chosen one, or else that of the result's verdict.

        `flags` are echoed after the result's own command.
        """
        subject = catalog.subject(result.study, result.settings)
        at_verdict = subject.view(result).at_verdict()
        view = at_verdict if choice is None else at_verdict.choosing(choice)
        sheet, request = subject.sheet(view), view.request
        if choice is None or len(request.cells) == 1:
            verdict = result.verdict.text
        elif request.axes:
            verdict = sheet.sentence
        else:
            verdict = request.placed(Verdict("", sheet.sentence), view.chosen).text
        if not result.complete:
            verdict = f"Unfinished: these are the runs so far. {verdict}"
        if choice is not None:
            flags = [*request.flags_for_choice(view.choice), *flags]
        panels = {name: build() for name, build in sheet.panels.items()}
        is_folded = {name: bool(sheet.leading) and name not in sheet.leading for name in panels}
        return cls(
            subject.title,
            sheet.premise,
            verdict,
            list(panels.values()),
            subject.about,
            list(subject.terms),
            f"{result.command} {shlex.join(flags)}".rstrip(),
            [panel for name, panel in panels.items() if is_folded[name]],
            [check for check in result.checks if check.required],
            _remarks(result),
        )

    @property
    def in_words(self) -> list[Table | Notes]:
        """The panels that a format with no pictures can show."""
        return in_words(self.panels)


def in_words(panels: Iterable[Panel]) -> list[Table | Notes]:
    worded = (panel.table() if isinstance(panel, BarChart) else panel for panel in panels)
    return [panel for panel in worded if isinstance(panel, Table | Notes)]


def _remarks(result: Result) -> list[Note]:
    untold = [warning for warning in result.warnings if warning.message not in result.verdict.text]
    notes = [Note(f"{own.message} {own.remedy}".rstrip(), "!") for own in untold]
    return [*notes, Note(f"Next: {result.verdict.next}", "→")] if result.verdict.next else notes
