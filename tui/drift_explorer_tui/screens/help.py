"""Help: the screen's keys, what it is about, and every term and setting on it."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Label, Markdown, Static

from drift_explorer.settings.declaring import settings_of
from drift_explorer.subject import Subject
from drift_explorer_tui.keys import Shortcut
from drift_explorer_tui.screens.dialog import Dialog

KEY_WIDTH, TERM_WIDTH = 6, 18
READING = (
    ("57% [55, 59]", "A figure and its 95% interval; also written with ±."),
    ("✓ ✗ ?", "A check that held, failed, or cannot tell."),
    ("0,0.1  0:1:0.1", "A list, or first:last:step. In a study, one draws a curve and two a map."),
)


class HelpScreen(Dialog[None]):
    BINDINGS = [Binding("question_mark,q,f1", "close", show=False)]

    def __init__(self, subject: Subject[Any], keys: Sequence[Shortcut]) -> None:
        super().__init__(subject.title, "↑↓ scroll to the method, terms and settings · esc close")
        self._subject, self._keys = subject, keys

    def contents(self) -> ComposeResult:
        subject = self._subject
        settings = settings_of(subject.settings_class).values()
        sections = {
            "Keys": Static(_two_columns(((key.shown, key.help) for key in self._keys), KEY_WIDTH)),
            "What this is about": Markdown(subject.about),
            "Terms": Static(_two_columns([*subject.glossary.items(), *READING])),
        }
        if settings:
            sections["Settings"] = Static(
                _two_columns((spec.label, spec.help) for spec in settings)
            )
        with VerticalScroll():
            for title, section in sections.items():
                yield from (Label(title, classes="heading"), section)


def _two_columns(rows: Iterable[tuple[str, str]], width: int = TERM_WIDTH) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", width=width)
    for row in rows:
        table.add_row(*map(Text, row))
    return table
