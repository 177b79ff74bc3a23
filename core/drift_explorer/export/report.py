"""What every report holds, whatever its format."""

from dataclasses import dataclass

from drift_explorer import catalog
from drift_explorer.display.panels import BarChart, Choice, Notes, Panel, Table
from drift_explorer.result import Result
from drift_explorer.terms import Term


@dataclass(frozen=True)
class Report:
    title: str
    verdict: str
    panels: list[Panel]
    method: str  # Markdown
    terms: list[Term]
    command: str

    @classmethod
    def of(cls, result: Result, choice: Choice | None = None) -> "Report":
        """Panels that show one cell show the chosen one."""
        subject = catalog.subject(result.study)
        sheet = subject.sheet(subject.view(result, choice))
        unfinished = "Unfinished: these are the runs so far. " * (not result.complete)
        return cls(
            subject.title,
            unfinished + result.verdict.text,
            [build() for build in sheet.panels.values()],
            subject.about,
            list(subject.terms),
            result.command,
        )

    @property
    def in_words(self) -> list[Table | Notes]:
        """The panels that a format with no pictures can show."""
        panels = (each.table() if isinstance(each, BarChart) else each for each in self.panels)
        return [each for each in panels if isinstance(each, Table | Notes)]
