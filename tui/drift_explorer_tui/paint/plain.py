"""A report as plain text."""

from collections.abc import Iterator

from drift_explorer.display.panels import Table
from drift_explorer.display.spelling import printable
from drift_explorer.export.report import Report
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.spans import Painter, wrapped
from drift_explorer_tui.paint.table import TablePainter

WIDTH = 100  # of sentences; a table is as wide as it needs


def text(report: Report) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _lines(report))


def _lines(report: Report) -> Iterator[str]:
    yield report.title
    if report.premise:
        yield report.premise
    yield from wrapped(report.verdict, WIDTH)
    yield ""
    for panel in report.in_words:
        painter: Painter
        if isinstance(panel, Table):
            painter = TablePainter(panel, WIDTH, whole=True)
        else:
            painter = NotesPainter(panel, WIDTH)
        yield printable(f"{panel.title} ({panel.note})" if panel.note else panel.title)
        for line in painter.paint(painter.wanted, 0):
            yield "".join(span.text for span in line)
        yield ""
    yield printable(f"$ {report.command}")
