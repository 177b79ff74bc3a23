"""The panels of `audit`."""

from collections.abc import Callable

from drift_explorer.display.panels import (
    LINE_TONES,
    Bar,
    BarChart,
    Column,
    Entry,
    Line,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, percent, scale_of
from drift_explorer.display.view import View, line
from drift_explorer.questions import views
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.result import Cell, Estimate, Result
from drift_explorer.terms import Style, Term

TERMS = (
    Term("rate", "rate", "Finds per visit.", "percent"),
    Term("yield_now", "today's yield", "Finds per visit under the recent shares.", "percent"),
    Term("yield_planned", "plan's yield", "Finds per visit under the plan.", "percent"),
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
    Term("share_now", "today", "Its part of the visits in the last quarter of the log.", "percent"),
    Term(
        "rate_shrunk",
        "shrunk",
        "The rate, drawn toward the common one as far as luck could explain the gap.",
        "percent",
    ),
    Term(
        "next_visits",
        "next",
        "The plan: the floor evenly and the rest by the goal, drawn as whole visits.",
        "count",
    ),
    Term("next_chance", "chance", "The chance that one planned visit goes to the unit.", "percent"),
)
BARRED_RATES = 6
PLOTTED_UNITS, UNITS_IN_PLAN = 400, 8
VERDICTS: dict[str, tuple[str, Tone]] = {
    "no_lock_in": ("no lock-in", "green"),
    "locked_in": ("locked in", "red"),
    "cannot_tell": ("cannot tell", "orange"),
}


def sheet(view: View[AuditSettings]) -> Sheet:
    result = view.result
    panels: dict[str, Callable[[Result], Panel]] = {}
    if any(cell.series for cell in result.cells[:1]):
        panels["shares"] = _shares_plot
    panels |= {"rates": _rates_plot, "summary": _summary_table, "units": _units_table}
    plot = next(iter(panels))
    if result.verdict.code == "no_lock_in":  # then what the visits found is the story
        plot, panels["rates"] = "rates", _rates_chart
    other_plot = "shares" if plot == "rates" and "shares" in panels else "rates"
    if "yield_now" in result.summary:  # a log with no finds has no yields
        panels |= {"plan": _plan_chart, "yields": _yields_chart}
    if "kinds" in (result.input or {}):
        panels["kinds"] = _kinds_table
    plan = {"Plan": "plan / yields / kinds"}
    return views.sheet(
        result,
        panels,
        wide={
            "Audit": f"{plot} summary / units / checks",
            "Units": f"{other_plot} / units",
            **plan,
        },
        narrow={
            "Audit": f"{plot} / checks",
            "Units": "units",
            **plan,
            "Whole log": f"summary / {other_plot}",
        },
    )


def _label(cell: Cell) -> str:
    return f"{cell.key['by']} / {cell.key['unit']}" if "by" in cell.key else str(cell.key["unit"])


def _style(result: Result, style: Style = "percent") -> Style:
    return "plain" if style == "percent" and (result.input or {})["counts"] else style


def _summary_table(result: Result) -> Table:
    scale = scale_of([result.summary["rate"].value])
    rows = [
        Row([text(term.label), entry(result.summary[term.name], _style(result, term.style), scale)])
        for term in TERMS
        if term.name in result.summary and not term.name.startswith("yield")
    ]
    return Table("The whole log", [Column("", words=True), Column("")], rows)


def _units_table(result: Result) -> Table:
    style = _style(result)
    scale = views.rate_scale(result.summary["rate"], style)
    # Where the plain rate misleads, the adjusted one is the last to give up its room.
    misleading = any(warning.code in ("shared_trend", "case_mix") for warning in result.warnings)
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
            text(_label(cell)),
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


def _shares_plot(result: Result) -> Plot:
    plotted = sorted((cell for cell in result.cells if cell.series), key=lambda cell: -cell.n)
    lines = [
        line(cell, "share", _label(cell), tone)
        for cell, tone in zip(plotted, LINE_TONES, strict=False)
    ]
    names = (result.input or {})["periods"]
    return Plot("Shares of the most visited", "period", lines, style="percent", x_names=names)


def _rates_plot(result: Result) -> Plot:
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
    top = 2 * scale_of(y for drawn in lines for y in drawn.y)
    return Plot(
        "Finds per visit, the most visited first",
        "unit",
        lines,
        style=_style(result),
        y_range=(0, min(top, 1) if _style(result) == "percent" else top),
        x_names=[_label(cell) for cell in cells],
        note="lines: 95% interval",
        joined=False,
    )


def _rates_chart(result: Result) -> BarChart:
    """The rates of the most visited units, the highest first."""
    cells = sorted(result.cells, key=lambda cell: -cell.n)[:BARRED_RATES]
    cells.sort(key=lambda cell: -(cell.estimate("rate").value or 0))
    style, scale = _style(result), scale_of([result.summary["rate"].value])
    if style == "percent":
        scale = min(0.1, 10 * scale)
    bars = [
        Bar(_label(cell), entry(cell.estimate("rate"), style, scale), 0, cell.estimate("rate"))
        for cell in cells
    ]
    title = "Finds per visit"
    if len(cells) < len(result.cells):
        title += f", in the {len(cells)} most visited of {len(result.cells):,} units"
    return BarChart(title, bars, style, ("", "more finds"), (0, 0), "with 95% intervals")


def _plan_chart(result: Result) -> BarChart:
    def shares(cell: Cell) -> tuple[float, float]:
        return cell.estimate("share_now").value or 0, cell.estimate("next_chance").value or 0

    def move(cell: Cell) -> float:
        today, planned = shares(cell)
        return planned - today

    cells = sorted(result.cells, key=lambda cell: -abs(move(cell)))[:UNITS_IN_PLAN]
    bars = [
        Bar(
            _label(cell),
            text(" → ".join(map(percent, shares(cell)))),
            size=Estimate(move(cell)),
            tone="blue" if move(cell) > 0 else "orange",
        )
        for cell in sorted(cells, key=move, reverse=True)
    ]
    note = f"the {len(cells)} largest moves" if len(cells) < len(result.cells) else ""
    title = f"Shares of the visits: today → the plan to {result.settings['goal']}"
    return BarChart(title, bars, "percent", ("fewer", "more"), (-0.01, 0.01), note)


def _yield_entry(result: Result, name: str) -> Entry:
    style = _style(result)
    scale = views.rate_scale(result.summary["yield_now"], style)
    return entry(result.summary.get(name, Estimate()), style, scale)


def _yields_chart(result: Result) -> BarChart:
    now, planned = result.summary["yield_now"], result.summary["yield_planned"]
    bars = [
        Bar("today", _yield_entry(result, "yield_now"), size=now, tone="orange"),
        Bar("plan", _yield_entry(result, "yield_planned"), size=planned),
    ]
    reach = 0, max(now.high or 0, planned.high or 0)
    return BarChart(
        "Finds per visit", bars, _style(result), ("", "finds"), reach, "brackets: 95% interval"
    )


def _kinds_table(result: Result) -> Table:
    rows = []
    for kind, code in (result.input or {})["kinds"].items():
        yields = (_yield_entry(result, f"{name}_{kind}") for name in ("yield_now", "yield_planned"))
        rows.append(Row([text(kind), text(*VERDICTS[code]), *yields]))
    columns = [Column("kind", words=True), Column("", words=True), Column("today"), Column("plan")]
    return Table("Each kind of case", columns, rows, "finds per visit")
