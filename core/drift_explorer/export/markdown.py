"""A report for a pull request: the verdict, the tables and the command."""

import re
from collections.abc import Iterable, Iterator

from drift_explorer.display.panels import Notes, Table
from drift_explorer.display.spelling import printable
from drift_explorer.export.report import Report, is_chosen_cell

# Forges turn these into links and mentions even when escaped, but not inside a code span.
_LINK = re.compile(r"(?<![^\s`|])([^\s`|]*?(?:://|www\.|@\w|#\d)[^\s`|]*)")
_MARKUP = re.compile(r"[\\`*_<>|~&$#]|(?<=\])[(\[]|(?<=\[)\^")


def text(report: Report) -> str:
    blocks = [f"## {report.title}", f"**Verdict.** {_escaped(report.verdict)}"]
    if report.premise:
        blocks.insert(1, report.premise)
    for panel in report.in_words:
        lines = _table(panel) if isinstance(panel, Table) else _notes(panel)
        blocks += [f"### {_escaped(panel.title)}", "\n".join(lines)]
        if panel.note:
            blocks.append(f"Note: {_escaped(panel.note)}")
    blocks += ["To repeat it:", f"    {printable(report.command)}"]
    return "\n\n".join(blocks) + "\n"


def _table(table: Table) -> Iterator[str]:
    def row(texts: Iterable[str]) -> str:
        cells = list(texts)[: len(table.columns)]
        cells += [""] * (len(table.columns) - len(cells))
        return f"| {' | '.join(cells)} |"

    yield row(_escaped(column.label) for column in table.columns)
    yield row(":--" if column.words else "--:" for column in table.columns)
    for each in table.rows:
        texts = [_escaped(entry.texts[0].strip()) for entry in each.entries]
        if is_chosen_cell(each):
            texts = [f"**{words}**" if words else "" for words in texts]
            texts[0] = f"› {texts[0]}"
        yield row(texts or [f"**{_escaped(each.heading)}**"])


def _notes(notes: Notes) -> Iterator[str]:
    return (
        f"- {note.mark or '·'} {note.text if note.styled else _escaped(note.text)}"
        for note in notes.notes
    )


def _escaped(words: str) -> str:
    parts = _LINK.split(printable(words))
    return "".join(
        f" `{part}` " if index % 2 else _MARKUP.sub(r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )
