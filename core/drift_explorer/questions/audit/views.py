"""The panels of `audit`."""

from collections.abc import Callable

from drift_explorer.display.panels import (
    LINE_TONES,
    Column,
    Entry,
    Line,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    text,
)
from drift_explorer.display.spelling import entry, scale_of
from drift_explorer.display.view import View, line
from drift_explorer.questions import views
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.result import Cell, Result
from drift_explorer.terms import Style, Term

TERMS = (
    Term("rate", "rate", "Finds per visit.", "percent"),
    Term(
        "uniform_rate",
        "rate if even",
        "The rate had the visits been even, from the propensities.",
        "percent",
    ),
    Term(
        "rate_adjusted",
        "adjusted",
        "The rate had the unit been visited at the same times, or for the same cases, as all.",
        "percent",
    ),
    Term("reference_rate", "reference", "Finds per visit in the reference sample.", "percent"),
    Term("visits", "visits", "How often someone looked.", "count"),
    Term("found", "found", "What they found.", "count"),
    Term(
        "effective_units",
        "effective units",
        "As many units, evenly visited, would be as spread: 1 / Σ share².",
        "count",
    ),
    Term(
        "starved_units",
        "starved units",
        "Units with under a quarter of a fair share of the visits.",
        "count",
    ),
    Term("share", "share", "A unit's part of all visits.", "percent"),
    Term(
        "rate_shrunk",
        "shrunk",
        "The rate, drawn toward the common one as far as luck could explain the gap.",
        "percent",
    ),
    Term(
        "next_visits",
        "next",
        "The plan: the floor evenly and the rest by the rates, drawn as whole visits.",
        "count",
    ),
    Term("next_chance", "chance", "The chance that one planned visit goes to the unit.", "percent"),
)
PLOTTED_UNITS = 400


def sheet(view: View[AuditSettings]) -> Sheet:
    result = view.result
    panels: dict[str, Callable[[Result], Panel]] = {}
    if any(cell.series for cell in result.cells[:1]):
        panels["shares"] = _shares
    panels |= {"rates": _rates, "summary": _summary, "units": _units}
    plot = next(iter(panels))
    return views.sheet(
        result,
        panels,
        wide={"Audit": f"{plot} summary / units / checks", "Units": "rates / units"},
        narrow={"Audit": f"{plot} / checks", "Units": "units", "Whole log": "summary / rates"},
    )


def _style(result: Result, style: Style = "percent") -> Style:
    return "plain" if style == "percent" and (result.input or {})["counts"] else style


def _summary(result: Result) -> Table:
    scale = scale_of([result.summary["rate"].value])
    rows = [
        Row([text(term.label), entry(result.summary[term.name], _style(result, term.style), scale)])
        for term in TERMS
        if term.name in result.summary
    ]
    return Table("The whole log", [Column("", words=True), Column("")], rows)


def _units(result: Result) -> Table:
    style = _style(result)
    scale = scale_of([result.summary["rate"].value])
    if style == "percent":
        scale = min(0.1, 10 * scale)
    # Where the plain rate misleads, the adjusted one is the last to give up its room.
    misleading = any(each.code in ("shared_trend", "case_mix") for each in result.warnings)
    rate_columns = {"rate": Column("rate")}
    if any(cell.estimate("rate_adjusted").value is not None for cell in result.cells):
        rate_columns["rate_adjusted"] = Column("adjusted", 0 if misleading else 6)
    if "reference_rate" in result.summary:
        rate_columns["reference_rate"] = Column("reference", 1)
    rate_columns["rate_shrunk"] = Column("shrunk", 3)

    def entries(cell: Cell) -> list[Entry]:
        ranks = (
            entry(cell.estimate(f"rank_by_{name}"), "count").texts[0] for name in ("count", "rate")
        )
        return [
            text(cell.key["unit"]),
            *(entry(cell.estimate(name), "count") for name in ("visits", "found")),
            entry(cell.estimate("share"), "percent"),
            *(entry(cell.estimate(name), style, scale) for name in rate_columns),
            text(" → ".join(ranks)),
            entry(cell.estimate("next_visits"), "count", tone="blue"),
            entry(cell.estimate("next_chance"), "percent"),
            text(cell.notes["status"], "orange"),
        ]

    columns = [
        Column("unit", words=True),
        Column("visits"),
        Column("found", 1),
        Column("share", 5),
        *rate_columns.values(),
        Column("rank", 4),
        Column("next"),
        Column("chance", 4),
        Column("", 2, words=True),
    ]
    rows = [Row(entries(cell)) for cell in result.cells]
    return Table("Each unit", columns, rows, "rank: by finds → per visit")


def _shares(result: Result) -> Plot:
    lines = [
        line(cell, "share", cell.key["unit"], tone)
        for cell, tone in zip(result.cells, LINE_TONES, strict=False)
        if cell.series
    ]
    names = (result.input or {})["periods"]
    return Plot("Shares of the most visited", "period", lines, style="percent", x_names=names)


def _rates(result: Result) -> Plot:
    cells = result.cells[:PLOTTED_UNITS]
    places = range(len(cells))

    def values(name: str) -> list[float | None]:
        return [cell.estimate(name).value for cell in cells]

    lows = [cell.estimate("rate").low for cell in cells]
    highs = [cell.estimate("rate").high for cell in cells]
    lines = [
        Line("rate", places, values("rate"), "blue", lows, highs),
        Line("shrunk", places, values("rate_shrunk"), "orange"),
    ]
    if "reference_rate" in result.summary:
        lines.append(Line("reference", places, values("reference_rate"), "green"))
    return Plot(
        "Finds per visit, the most visited first",
        "unit",
        lines,
        style=_style(result),
        y_range=(0, 2 * scale_of(y for each in lines for y in each.y)),
        x_names=[cell.key["unit"] for cell in cells],
        note="lines: 95% interval",
        joined=False,
    )
