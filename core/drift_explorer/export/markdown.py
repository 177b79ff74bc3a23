"""A report for a pull request: the verdict, the rows that matter, and the rest folded away."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from drift_explorer.display.panels import Column, Notes, Table
from drift_explorer.display.spelling import plural, printable
from drift_explorer.export.report import Report, in_words, is_chosen_cell
from drift_explorer.stats.evidence import all_of

MOST_FOLDED_ROWS = 150  # a comment on a pull request holds 65,536 characters
ANSWERS = {True: "✅ Passes", False: "❌ Fails", None: "❔ Cannot tell"}

# Forges turn these into links and mentions even when escaped, but not inside a code span.
_LINK = re.compile(r"(?<![^\s`|])([^\s`|]*?(?:://|www\.|@\w|#\d)[^\s`|]*)")
_MARKUP = re.compile(r"[\\`*_<>|~&$#]|(?<=\])[(\[]|(?<=\[)\^")


def text(report: Report) -> str:
    blocks = [f"## {_heading(report)}", f"**Verdict.** {_escaped(report.verdict)}"]
    if report.premise:
        blocks.insert(1, report.premise)
    folded_ids = set(map(id, report.folded))
    folded = []
    for panel in in_words(panel for panel in report.panels if id(panel) not in folded_ids):
        if isinstance(panel, Table) and panel.leading is not None:
            panel, rest = _leading_and_rest(panel, panel.leading)
            folded += [rest] if rest.rows else []
        blocks += _section(panel)
    ending = ["To repeat it:", f"    {printable(report.command)}"]
    if not report.folded:
        return "\n\n".join([*blocks, *ending]) + "\n"
    if report.remarks:
        blocks.append("\n".join(_notes(Notes("", report.remarks))))
    for rest in folded:
        blocks += _fold_away(rest.title, _section(_first_rows(rest))[1:])
    details = [line for panel in in_words(report.folded) for line in _section(_first_rows(panel))]
    return "\n\n".join([*blocks, *_fold_away("Checks and details", [*details, *ending])]) + "\n"


def _heading(report: Report) -> str:
    """A short report is headed by whether its checks held."""
    if not report.folded or not report.checks:
        return report.title
    return ANSWERS[all_of(check.held for check in report.checks)]


def _section(panel: Table | Notes) -> list[str]:
    lines = _table(panel) if isinstance(panel, Table) else _notes(panel)
    blocks = [f"### {_escaped(panel.title)}", "\n".join(lines)]
    return [*blocks, f"Note: {_escaped(panel.note)}"] if panel.note else blocks


def _fold_away(summary: str, blocks: list[str]) -> list[str]:
    """`summary` is our own text."""
    return [f"<details><summary>{summary}</summary>", *blocks, "</details>"]


def _leading_and_rest(table: Table, leading: frozenset[int]) -> tuple[Table, Table]:
    """The rows that matter, and the rest."""
    first = [row for place, row in enumerate(table.rows) if place in leading]
    rest = [row for place, row in enumerate(table.rows) if place not in leading]
    return replace(table, rows=first), Table(plural(len(rest), "more row"), table.columns, rest)


def _first_rows(panel: Table | Notes) -> Table | Notes:
    if isinstance(panel, Notes) or len(panel.rows) <= MOST_FOLDED_ROWS:
        return panel
    note = f"the first {MOST_FOLDED_ROWS} of {len(panel.rows):,}; the CSV export has them all"
    return replace(panel, rows=panel.rows[:MOST_FOLDED_ROWS], note=note)


def _table(table: Table) -> Iterator[str]:
    def line(texts: Iterable[str]) -> str:
        cells = list(texts)[: len(table.columns)]
        cells += [""] * (len(table.columns) - len(cells))
        return f"| {' | '.join(cells)} |"

    yield line(_escaped(column.label.strip()) for column in table.columns)
    yield line(map(_alignment, table.columns))
    for row in table.rows:
        texts = [
            f"`{entry.texts[0]}`" if column.drawn else _escaped(entry.texts[0].strip())
            for column, entry in zip(table.columns, row.entries, strict=False)
        ]
        if is_chosen_cell(row):
            texts = [f"**{words}**" if words else "" for words in texts]
            texts[0] = f"› {texts[0]}"
        yield line(texts or [f"**{_escaped(row.heading)}**"])


def _alignment(column: Column) -> str:
    if column.drawn:
        return ":-:"
    return ":--" if column.words else "--:"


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
