"""The panels of `versus`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from drift_explorer.display.panels import (
    PARTS,
    Bar,
    BarChart,
    Column,
    Detail,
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
from drift_explorer.questions.versus.card import views as card
from drift_explorer.questions.versus.card.labels import row_label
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
    Term("ratio", "ratio", "New over old. For a suite, the geometric mean of those ratios."),
    Term("baseline", "before", "The baseline's score in a row of a card."),
    Term(
        "gain_at_once", "gain at once", "A row's gain, allowing for the number of rows.", "signed"
    ),
    Term("line", "line", "The gain that a row must clear: its tolerance, or else 0.", "signed"),
    Term("broke", "broke", "Items that score worse than under the baseline.", "count"),
    Term("fixed", "fixed", "Items that score better than under the baseline.", "count"),
    Term("items_needed", "items needed", "Items that would settle the check.", "count"),
    Term("repeats_needed", "repeats needed", "Scores to average that would settle it.", "count"),
    Term("runs_needed", "runs needed", "Runs of each plan that would settle it.", "count"),
    Term("groups_needed", "groups needed", "Groups of items that would settle it.", "count"),
    Term("rank_best", "best rank", "The best place that a plan may have.", "count"),
    Term("rank_worst", "worst rank", "The worst place that a plan may have.", "count"),
)
MOST_BARS = 7
ITEMS = "Items"


def sheet(view: View[VersusSettings]) -> Sheet:
    result, read = view.result, view.result.input or {}
    panels: dict[str, Callable[[Result], Panel]]
    if rows := card.rows_of(result):
        chosen = None if view.row_chosen is None else min(view.row_chosen, len(rows) - 1)
        panels = {"card": partial(card.table, chosen=chosen)}
        wide, narrow = {"Card": "card / checks"}, {"Card": "card / checks"}
        if len(_plans_cells(result)) > 2:
            panels["plans"] = _plans
        behind = rows[chosen or 0]
        detail = row_label(behind.key) if "broke" in behind.metrics else None
    else:
        panels = {"ranking": _ranking, "plans": _plans}
        wide, narrow = {"Versus": "ranking / plans / checks"}, {"Versus": "ranking / checks"}
        detail = "all" if "broke" in result.summary else None
    if "listed" in read:
        panels["items"] = _items_table
    elif read.get("moved"):
        panels["moved"] = _largest_moves
    later = {"Moved": "moved", ITEMS: "items"}
    own = {"Plans": "plans"}
    whole = views.sheet(result, panels, wide | (own if rows else {}) | later, narrow | own | later)
    return replace(
        whole,
        leading=("card", "items") if rows else ("ranking", "items"),
        detail=Detail(ITEMS, "items_of", detail) if detail else None,
    )


def _plans_cells(result: Result) -> list[Cell]:
    return [cell for cell in result.cells if "status" in cell.notes]


def _scale(result: Result) -> float:
    return scale_of(cell.estimate("gain").value for cell in _plans_cells(result))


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
    old = result.cell(plan=(result.input or {})["baseline"])
    score = old.estimate("score").value
    title = f"Against {old.key['plan']}{PARTS}it scores {number(score, scale=scale_of([score]))}"
    if len(challengers) > MOST_BARS:
        title += f" · the best {MOST_BARS} of {len(challengers):,}"
    note = "★ clearly the best · ≈ may be the best"
    return BarChart(
        title, bars, "signed", ("lower", "higher"), (min(0, *ends), max(0, *ends)), note
    )


def _plans(result: Result) -> Table:
    scale = _scale(result)
    rows = []
    for cell in _plans_cells(result):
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
    if card.rows_of(result):  # it has no ranks
        rows = [Row([*row.entries[:4], row.entries[5]]) for row in rows]
        columns, note = columns[:4], "on the first metric, each interval on its own"
    return Table("Every plan", [*columns, Column("", 1, words=True)], rows, note)


def _largest_moves(result: Result) -> Table:
    read = result.input or {}
    scale = scale_of(move["change"] for move in read["moved"])
    rows = [
        Row([text(move["kind"]), text(move["name"]), text(number(move["change"], "signed", scale))])
        for move in read["moved"]
    ]
    columns = [Column("", words=True), Column("name", words=True), Column("change")]
    title = f"What moved most, from {read['baseline']} to {read['winner']}"
    note = "picked for being extreme: a place to look, and no proof"
    if "broke" in result.summary:
        broke, fixed = (result.summary[name].value or 0 for name in ("broke", "fixed"))
        note = f"{_broke_and_fixed(broke, fixed)}{PARTS}{note}"
        if (broke > fixed) != read["lower_is_better"]:  # most fell, and so the falls come first
            rows.reverse()
    return Table(title, columns, rows, note)


def _broke_and_fixed(broke: float | None, fixed: float | None) -> str:
    return f"{number(broke, 'count')} broke, {number(fixed, 'count')} fixed"


def _items_table(result: Result) -> Table:
    listed = (result.input or {})["listed"]
    items, others = listed["items"], listed["items"]["columns"]
    scale = scale_of([*items["old"], *items["new"]])
    is_whole = all(score == round(score) for score in (*items["old"], *items["new"]))
    parts = [kind for kind in ("slice", "member") if len(set(items.get(kind, ()))) > 1]
    rows = []
    for at, name in enumerate(items["item"]):
        entries = [
            text("broke", "red") if items["broke"][at] else text("fixed", "green"),
            text(name),
        ]
        for side in ("old", "new"):
            entries.append(text(number(items[side][at], "count" if is_whole else "plain", scale)))
        entries += [text(items[kind][at]) for kind in parts]
        for cells in others.values():
            before, after = cells["old"][at], cells["new"][at]
            entries.append(text(after if before == after else f"{before} → {after}"))
        rows.append(Row(entries))
    columns = [
        Column("", words=True),
        Column("item", words=True),
        Column("before"),
        Column("after"),
    ]
    columns += [
        Column(name, 0 if place < 3 else 1, words=True)
        for place, name in enumerate([*parts, *others])
    ]
    title = f"Items of {listed['of']}{PARTS}{_broke_and_fixed(listed['broke'], listed['fixed'])}"
    is_cut = len(rows) < listed["broke"] + listed["fixed"]
    return Table(title, columns, rows, f"the {len(rows):,} that moved most" if is_cut else "")
