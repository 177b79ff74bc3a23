"""What every report holds, whatever its format."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from drift_explorer import catalog
from drift_explorer.display.panels import BarChart, Choice, Notes, Panel, Row, Table
from drift_explorer.result import Result, Verdict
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
        return cls(
            subject.title,
            sheet.premise,
            verdict,
            [build() for build in sheet.panels.values()],
            subject.about,
            list(subject.terms),
            f"{result.command} {shlex.join(flags)}".rstrip(),
        )

    @property
    def in_words(self) -> list[Table | Notes]:
        """The panels that a format with no pictures can show."""
        panels = (each.table() if isinstance(each, BarChart) else each for each in self.panels)
        return [each for each in panels if isinstance(each, Table | Notes)]
