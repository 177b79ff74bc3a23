"""The panels of `versus`."""

from collections.abc import Callable

from drift_explorer.display.panels import (
    Bar,
    BarChart,
    Column,
    Panel,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, number, scale_of
from drift_explorer.display.view import View
from drift_explorer.questions import views
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Cell, Result
from drift_explorer.terms import Term

TERMS = (
    Term("score", "score", "A plan's mean score."),
    Term("gain", "gain", "A plan minus the baseline, item by item.", "signed"),
    Term(
        "best_gain", "without luck", "The winner's gain, allowing for its being picked.", "signed"
    ),
    Term("luck", "luck", "The winner's gain as scored, minus its gain without luck.", "signed"),
    Term("items_needed", "items needed", "Items that would settle the check.", "count"),
    Term("repeats_needed", "repeats needed", "Scores to average that would settle it.", "count"),
    Term("runs_needed", "runs needed", "Runs of each plan that would settle it.", "count"),
    Term("groups_needed", "groups needed", "Groups of items that would settle it.", "count"),
    Term("rank_best", "best rank", "The best place that a plan may have.", "count"),
    Term("rank_worst", "worst rank", "The worst place that a plan may have.", "count"),
)
MOST_BARS = 7


def sheet(view: View[VersusSettings]) -> Sheet:
    panels: dict[str, Callable[[Result], Panel]] = {"ranking": _ranking, "plans": _plans}
    if (view.result.input or {}).get("moved"):
        panels["moved"] = _moved
    return views.sheet(
        view.result,
        panels,
        wide={"Versus": "ranking / plans / checks", "Moved": "moved"},
        narrow={"Versus": "ranking / checks", "Plans": "plans", "Moved": "moved"},
    )


def _scale(result: Result) -> float:
    return scale_of(cell.estimate("gain").value for cell in result.cells)


def _mark(cell: Cell) -> tuple[str, Tone]:
    if cell.estimate("rank_worst").value == 1:
        return "★", "green"
    return ("≈", "blue") if cell.estimate("rank_best").value == 1 else (" ", "faint")


def _places(cell: Cell) -> str:
    best, worst = (
        number(cell.estimate(name).value, "count") for name in ("rank_best", "rank_worst")
    )
    return best if best == worst else f"{best}–{worst}"


def _ranking(result: Result) -> BarChart:
    scale = _scale(result)
    challengers = [cell for cell in result.cells if cell.notes["status"] != "baseline"]
    bars = []
    for cell in challengers[:MOST_BARS]:
        gain = cell.estimate("gain")
        mark, tone = _mark(cell)
        bars.append(Bar(f"{mark} {cell.key['plan']}", entry(gain, "signed", scale), 0, gain, tone))
    if result.summary["luck"].value:
        left = result.summary["best_gain"]
        bars.insert(1, Bar("  without luck", entry(left, "signed", scale), 0, left, "orange"))
    ends = [end or 0 for bar in bars for end in (bar.size.low, bar.size.high)]
    title = f"Against {(result.input or {})['baseline']}"
    if len(challengers) > MOST_BARS:
        title += f" · the best {MOST_BARS} of {len(challengers):,}"
    note = "★ clearly the best · ≈ may be the best"
    return BarChart(
        title, bars, "signed", ("lower", "higher"), (min(0, *ends), max(0, *ends)), note
    )


def _plans(result: Result) -> Table:
    scale = _scale(result)
    rows = []
    for cell in result.cells:
        score, status = cell.estimate("score"), cell.notes["status"]
        entries = [
            text(cell.key["plan"]),
            entry(score, scale=max(scale, scale_of([score.value]) / 10)),
            entry(cell.estimate("gain"), "signed", scale),
            text(f"{cell.n:,}"),
            text(_places(cell), _mark(cell)[1]),
            text(status if status == "baseline" else "", "faint"),
        ]
        rows.append(Row(entries))
    columns = [
        Column("plan", words=True),
        Column("score"),
        Column("gain"),
        Column("n", 3),
        Column("rank", 2),
    ]
    note = "each interval on its own; the ranks hold for all at once"
    return Table("Every plan", [*columns, Column("", 1, words=True)], rows, note)


def _moved(result: Result) -> Table:
    read = result.input or {}
    scale = scale_of(each["change"] for each in read["moved"])
    rows = [
        Row([text(each["kind"]), text(each["name"]), text(number(each["change"], "signed", scale))])
        for each in read["moved"]
    ]
    columns = [Column("", words=True), Column("name", words=True), Column("change")]
    title = f"What moved most, from {read['baseline']} to {read['winner']}"
    return Table(title, columns, rows, "picked for being extreme: a place to look, and no proof")
