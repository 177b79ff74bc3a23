"""The table of a report card: a row for each metric, slice and member, against its line."""

from collections import defaultdict
from collections.abc import Sequence

from drift_explorer.display.panels import ROW, Column, Entry, Row, Table, Tone, text
from drift_explorer.display.spelling import BLANK, entry, number, scale_of, spellings
from drift_explorer.questions.versus.card.labels import row_label
from drift_explorer.result import Cell, Estimate, Result

REACH = 8  # characters on each side of the line
MOST_LEADING = 10
MOVES = ("broke", "fixed")
OUTCOMES: dict[str, tuple[str, Tone]] = {
    "worse": ("worse", "red"),
    "cannot_tell": ("unclear", "faint"),
    "no_worse": ("no worse", "green"),
    "better": ("better", "green"),
}
MARKS: dict[str, tuple[str, Tone]] = {
    "failed": ("✗", "red"),
    "open": ("?", "orange"),
    "held": ("✓", "green"),
    "none": ("·", "faint"),
}


def rows_of(result: Result) -> list[Cell]:
    """The cells of a card's rows, from the worst. None if it is no card."""
    return [cell for cell in result.cells if "outcome" in cell.notes]


def table(result: Result, chosen: int | None) -> Table:
    cells, read = rows_of(result), result.input or {}
    by_metric = defaultdict(list)
    for cell in cells:
        by_metric[_metric_of(cell, result)].append(cell)
    drawn: dict[int, list[Entry]] = {}
    for own in by_metric.values():
        drawn |= zip(map(id, own), _numbers_of(own), strict=True)
    has_items = any("broke" in cell.metrics for cell in cells)
    rows = []
    for place, cell in enumerate(cells):
        name = _name(cell, len(by_metric) > 1, len(cells) > len(by_metric))
        entries = [text(*MARKS[cell.notes["check"]]), text(name)]
        entries += [*drawn[id(cell)], text(*_outcome(cell)), text(f"{cell.n:,}")]
        if has_items:
            entries += [text(number(cell.estimate(way).value, "count")) for way in MOVES]
        rows.append(Row(entries, {ROW: place}, place == chosen))
    columns = [
        Column("", words=True),
        Column("", words=True),
        Column("before", 3),
        Column("after", 3),
        Column("change"),
        Column(f"{'fails◂':>{REACH}}│{'▸clears':<{REACH}}", words=True, drawn=True),
        Column("outcome", 2, words=True),
        Column("n", 4),
        *(Column(name, 2) for name in MOVES if has_items),
    ]
    note = "│ the line to clear · ━ 95% interval · ─ allowing for the number of rows"
    if chosen is not None and has_items:
        note = f"⏎ the row's items · {note}"
    title = f"{read['winner']} against {read['baseline']}"
    return Table(title, columns, rows, note, leading=_leading(cells))


def _leading(cells: Sequence[Cell]) -> frozenset[int]:
    """The rows that matter: every whole, and the worst of those that are worse or open."""
    alarming = [
        place
        for place, cell in enumerate(cells)
        if cell.notes["check"] in ("failed", "open") or cell.notes["outcome"] == "worse"
    ]
    wholes = [place for place, cell in enumerate(cells) if cell.notes["part"] == "whole"]
    return frozenset([*alarming[:MOST_LEADING], *wholes])


def _metric_of(cell: Cell, result: Result) -> str:
    return str(cell.key["metric"]) if result.settings.get("metric") else ""


def _name(cell: Cell, has_several: bool, has_parts: bool) -> str:
    if cell.notes["part"] == "whole":
        if cell.notes["judged_on"] == "ratio":
            return f"{cell.key['metric']} (geometric mean)"
        return f"{cell.key['metric']} (all)" if has_parts else str(cell.key["metric"])
    return row_label(cell.key) if has_several else str(cell.key["slice"])


def _outcome(cell: Cell) -> tuple[str, Tone]:
    if "too_small" in cell.notes:
        return "too small", "faint"
    if cell.notes["check"] == "open" and cell.notes["outcome"] == "cannot_tell":
        return "cannot tell", "orange"
    if cell.notes["outcome"] == "no_worse" and cell.notes["tolerance"]:
        return "within", "green"
    return OUTCOMES[cell.notes["outcome"]]


def _numbers_of(cells: Sequence[Cell]) -> list[list[Entry]]:
    """For each row of one metric: before, after, the change, and its drawing."""
    in_shares = any(cell.notes["judged_on"] == "ratio" for cell in cells)
    scale = scale_of(cell.estimate("gain").value for cell in cells)
    spans = [_distances(cell, in_shares) for cell in cells]
    # The widest interval may be that of a tiny slice, and must not squeeze all others.
    points = [abs(plain.value) for plain, _ in spans if plain.value is not None]
    reaches = sorted(_reach(wide) for _, wide in spans)
    reach = max(*points, reaches[len(reaches) * 3 // 4], 0.0) or 1.0
    found = []
    for cell, (plain, wide) in zip(cells, spans, strict=True):
        before, after = (cell.estimate(name).value for name in ("baseline", "score"))
        size = scale_of([before, after])
        scores = [text(number(score, scale=size)) for score in (before, after)]
        tone = _outcome(cell)[1]
        change = entry(cell.estimate("gain"), "signed", scale_of([before]) if in_shares else scale)
        if cell.notes["judged_on"] == "ratio":
            change = _in_percent(cell.estimate("ratio"), before or 1.0)
        found.append([*scores, change, text(_drawing(plain, wide, reach), tone)])
    return found


def _changes(ratio: Estimate, unit: float) -> Estimate:
    """`unit` times (ratio − 1)."""
    value, *ends = (
        None if part is None else unit * (part - 1) for part in (ratio.value, ratio.low, ratio.high)
    )
    return Estimate(value, *(ends if unit > 0 else reversed(ends)))


def _in_percent(ratio: Estimate, before: float) -> Entry:
    """New minus old, in percent of the old score's size."""
    change = _changes(ratio, 100 if before > 0 else -100)
    if change.value is None:
        return text(BLANK)
    full, _, bare = (*spellings(change, "signed", 10), "", "")[:3]
    value, space, interval = full.partition(" ")
    return Entry((f"{value}%{space}{interval}",) * 2 + (f"{bare or value}%",))


def _distances(cell: Cell, in_shares: bool) -> tuple[Estimate, Estimate]:
    """How far its two intervals lie on the good side of its line."""
    before = cell.estimate("baseline").value or 0.0
    plain = cell.estimate("gain")
    if cell.notes["judged_on"] == "ratio":
        plain = _changes(cell.estimate("ratio"), before)
    sign = 1 if cell.notes["better"] == "higher" else -1
    line, unit = cell.estimate("line").value or 0.0, (abs(before) or 1.0) if in_shares else 1.0

    def from_line(found: Estimate) -> Estimate:
        value, *ends = (
            None if part is None else sign * (part - line) / unit
            for part in (found.value, found.low, found.high)
        )
        return Estimate(value, *(ends if sign > 0 else reversed(ends)))

    return from_line(plain), from_line(cell.estimate("gain_at_once"))


def _reach(found: Estimate) -> float:
    return max(abs(end or 0.0) for end in (found.low, found.high))


def _drawing(plain: Estimate, wide: Estimate, reach: float) -> str:
    """Whatever lies on one side of the line is drawn on that side, however close."""

    def column(distance: float) -> int:
        steps = min(REACH, max(1, round(REACH * abs(distance) / reach))) if distance else 0
        return REACH + (steps if distance > 0 else -steps)

    marks = ["·"] * (2 * REACH + 1)
    marks[REACH] = "│"
    for found, stroke, crossing in ((wide, "─", "┼"), (plain, "━", "┿")):
        if found.low is not None and found.high is not None:
            for at in range(column(found.low), column(found.high) + 1):
                marks[at] = crossing if at == REACH else stroke
    if plain.value is not None:
        marks[column(plain.value)] = "●"
    return "".join(marks)
