"""A report as one page that needs nothing else."""

from html import escape
from importlib import resources

from markdown_it import MarkdownIt

from drift_explorer.display.panels import Column, Entry, Note, Notes, Panel, Picture, Row, Table
from drift_explorer.display.spelling import printable
from drift_explorer.export import plotting
from drift_explorer.export.report import Report, is_chosen_cell
from drift_explorer.result import Result

FOLDED_ROWS = 60


def text(report: Report) -> str:
    terms = "".join(
        f"<dt>{_text(term.label)}</dt><dd>{_text(term.help)}</dd>" for term in report.terms
    )
    method = f"<h2>Method</h2>\n{MarkdownIt().render(report.method)}<dl>{terms}</dl>"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{_text(report.title)}</title>
</head>
<body>
{_article(report, method)}
</body>
</html>
"""


def fragment(result: Result) -> str:
    """For a notebook."""
    return _article(Report.of(result), "")


def _article(report: Report, method: str) -> str:
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    panels = "\n".join(_panel(panel, index) for index, panel in enumerate(report.panels))
    return f"""<style>{style}</style>
<article class="drift-explorer">
<h1>{_text(report.title)}</h1>
<p class="faint">{_text(report.premise)}</p>
<p class="verdict">{_text(report.verdict)}</p>
{panels}
{method}
<h2>To repeat it</h2>
<pre>{_text(report.command)}</pre>
</article>"""


def _panel(panel: Panel, index: int) -> str:
    if isinstance(panel, Table):
        body = _table(panel)
    elif isinstance(panel, Notes):
        notes = (
            f'<li><b class="{note.tone}">{note.mark}</b> {_note(note)}</li>' for note in panel.notes
        )
        body = f'<ul class="notes">{"".join(notes)}</ul>'
    else:
        body = f"<figure>{_svg(panel, str(index))}</figure>"
    if panel.note:
        body += f'<p class="faint">{_text(panel.note)}</p>'
    return f"<section><h2>{_text(panel.title)}</h2>\n{body}</section>"


def _svg(picture: Picture, salt: str) -> str:
    plotting.load()
    from drift_explorer.export.figures import svg

    return svg(picture, salt)


def _note(note: Note) -> str:
    return str(MarkdownIt().renderInline(note.text)) if note.styled else _text(note.text)


def _table(table: Table) -> str:
    def line(row: Row) -> str:
        if not row.entries:
            return f'<tr><th class="words" colspan="{len(table.columns)}">{_text(row.heading)}</tr>'
        start = '<tr aria-current="true">' if is_chosen_cell(row) else "<tr>"
        return f"{start}{''.join(map(_entry, table.columns, row.entries))}</tr>"

    head = "".join(
        f'<th class="{_side(column)}">{_text(column.label)}</th>' for column in table.columns
    )
    rows = "\n".join(map(line, table.rows))
    whole = f'<div class="wide"><table><thead><tr>{head}</tr></thead>\n{rows}</table></div>'
    if len(table.rows) <= FOLDED_ROWS:
        return whole
    return f"<details><summary>{len(table.rows):,} rows</summary>{whole}</details>"


def _entry(column: Column, entry: Entry) -> str:
    content = _text(entry.texts[0])
    value, bracket, interval = entry.texts[0].partition(" [")
    if bracket and not column.words:
        content = f"{_text(value)}<small>{_text(bracket + interval)}</small>"
    return f'<td class="{_side(column)} {entry.tone}">{content}</td>'


def _side(column: Column) -> str:
    if column.drawn:
        return "drawn"
    return "words" if column.words else "number"


def _text(words: str) -> str:
    return escape(printable(words))
