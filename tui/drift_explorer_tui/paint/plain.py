"""A report as plain text."""

from collections.abc import Iterator

from drift_explorer.display.panels import Notes, Table
from drift_explorer.display.spelling import printable
from drift_explorer.export.report import Report
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.spans import wrapped
from drift_explorer_tui.paint.table import TablePainter

WIDTH = 100  # of sentences; a table is as wide as it needs


def text(report: Report) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _lines(report))


def _lines(report: Report) -> Iterator[str]:
    for panel in report.panels:
        if isinstance(panel, Table | Notes):
            painter = (
                TablePainter(panel, WIDTH, whole=True)
                if isinstance(panel, Table)
                else NotesPainter(panel, WIDTH)
            )
            yield printable(panel.title + f" ({panel.note})" * bool(panel.note))
            yield from (
                "".join(span.text for span in line) for line in painter.paint(painter.wanted, 0)
            )
            yield ""
    yield from wrapped(report.verdict, WIDTH)
    yield printable(f"$ {report.command}")
