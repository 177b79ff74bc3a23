"""`cover`, put together."""

from drift_explorer.display.panels import Column, Row, Sheet, Table, text
from drift_explorer.display.spelling import entry
from drift_explorer.display.view import View
from drift_explorer.questions import views
from drift_explorer.questions.cover.settings import CoverSettings
from drift_explorer.questions.instrument import measuring
from drift_explorer.result import Result
from drift_explorer.subject import Instrument
from drift_explorer.terms import Term


def _table(result: Result) -> Table:
    (cell,) = result.cells
    row = Row([text(cell.n), entry(cell.estimate("cover"), "percent")])
    return Table("How often they hold", [Column("predictions"), Column("cover")], [row])


def _sheet(view: View[CoverSettings]) -> Sheet:
    """Our own panels, with the checks and the account of what was read that `views.sheet` adds."""
    pages = {"Cover": "table / checks"}
    return views.sheet(view.result, {"table": _table}, wide=pages, narrow=pages)


SUBJECT = Instrument[CoverSettings](
    settings_class=CoverSettings,
    title="Do my prediction intervals hold what happens?",
    about="The interval is Wilson's, at 95%. It takes the rows to be independent.",
    terms=(Term("cover", "cover", "The share of outcomes inside their interval.", "percent"),),
    examples=("example cover --output predictions.csv", "cover predictions.csv"),
    # Modules are given by name, so that only the process that reads a log imports DuckDB. To guess
    # from a file's values too, name a module as `offers`, as `questions/audit/` does.
    work=measuring("drift_explorer.questions.cover.measure"),
    panels=_sheet,
    example="drift_explorer.questions.cover.example",  # or None
)
