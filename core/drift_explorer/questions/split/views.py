"""The panels of `split`."""

from collections.abc import Callable

from drift_explorer.display.panels import (
    Bar,
    BarChart,
    Column,
    Line,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, entry_with_bar, number, scale_of
from drift_explorer.display.view import View
from drift_explorer.questions import views
from drift_explorer.questions.split import level_views
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.result import Result
from drift_explorer.terms import Term

TERMS = (
    Term(
        "naive_total", "change", "The last score minus the first: all a dashboard shows.", "signed"
    ),
    Term(
        "environment_total",
        "world",
        "What the world did to the previous plan, summed.",
        "signed",
    ),
    Term(
        "learning_total",
        "learning",
        "The new plan minus the previous one, both scored today, summed.",
        "signed",
    ),
    Term("ruler_total", "evaluator", "What new evaluators did to the scores.", "signed"),
    Term(
        "unattributed_total",
        "unattributed",
        "The change in rounds that have no re-score.",
        "signed",
    ),
    Term(
        "lasting_gain",
        "lasting gain",
        "The last plan minus the first, both on the last period.",
        "signed",
    ),
    Term(
        "since_best",
        "since the best plan",
        "Learning summed since the best plan so far, which track reports.",
        "signed",
    ),
    Term("frozen_end", "frozen end", "The first plan's last score minus its first.", "signed"),
    Term(
        "learning_reversed",
        "learning, reversed",
        "Learning as scored on each old period instead.",
        "signed",
    ),
    Term("learning_average", "both orders", "The average of learning and its reverse.", "signed"),
    Term(
        "learning_confirmed",
        "confirmed",
        "The learning that stands once the luck of choosing is taken out.",
        "signed",
    ),
    Term("treadmill", "treadmill", "What the world takes in a round, and the system wins back."),
    Term("steps", "steps", "Clear changes from one level of the score to another.", "count"),
    Term("slopes", "slopes", "Stretches in which the score clearly keeps moving.", "count"),
    Term("items_needed", "items needed", "Items that would settle the check.", "count"),
    Term("rounds_needed", "rounds needed", "Rounds like these that would settle it.", "count"),
    Term("repeats_needed", "repeats needed", "Scores to average that would settle it.", "count"),
    Term("runs_needed", "runs needed", "Runs of each plan that would settle it.", "count"),
    Term("groups_needed", "groups needed", "Groups of items that would settle it.", "count"),
)
TONES: dict[str, Tone] = {
    "environment": "orange",
    "learning": "blue",
    "ruler": "purple",
    "unattributed": "faint",
}
LABELS = {"environment": "world", "ruler": "evaluator"}
READINGS = "score", "rescore"


def sheet(view: View[SplitSettings]) -> Sheet:
    result = view.result
    panels: dict[str, Callable[[Result], Panel]] = {}
    is_split = _is_split(result)
    if is_split:
        panels |= {"bars": _bars, "scores": _scores_plot}
    if "first_level" in result.summary or not is_split:
        panels["level"] = level_views.level_plot
    if level_views.moved_cells(result):
        panels["moves"] = level_views.moves_table
    panels |= {"rounds": _rounds_table, "totals": _totals_table}
    if result.cells and result.cells[-1].series:
        panels |= {"ageing": level_views.age_plot, "ages": level_views.age_table}
    if not is_split:
        tables = {"Rounds": "rounds", "Totals": "totals"}
        pages = {"Level": "level / checks", "Steps": "moves", **tables}
        return views.sheet(result, panels, pages, pages)
    wide = {"Split": "bars scores / rounds / checks", "Totals": "totals"}
    narrow = {"Split": "bars / checks", "Rounds": "rounds", "Totals": "totals / scores"}
    wide |= {"Level": "level / moves", "Age": "ageing ages"}
    narrow |= {"Level": "level / moves", "Age": "ageing / ages"}
    if "level" in panels and _has_scores_alone(result):
        first = {"Level": "level / checks", "Split": "bars / rounds", "Steps": "moves"}
        wide = narrow = first | {"Totals": "totals"}
    return views.sheet(result, panels, wide, narrow)


def _has_scores_alone(result: Result) -> bool:
    """Whether each re-score is just the round's own score, of a plan that has not changed."""
    return all(
        cell.estimate("rescore").value in (None, cell.estimate("score").value)
        and cell.estimate("frozen").value is None
        for cell in result.cells
    )


def _is_split(result: Result) -> bool:
    """Whether the log has re-scores or a frozen plan, or else no rounds at all."""
    others = (cell.estimate(name) for cell in result.cells for name in ("rescore", "frozen"))
    return not result.cells or any(estimate.value is not None for estimate in others)


def _in_use(result: Result, name: str) -> bool:
    return name in ("environment", "learning") or any(
        cell.estimate(name).value for cell in result.cells
    )


def _plan_names(result: Result) -> list[str]:
    """Each round's plan, from the first. A name is empty where the log has none."""
    return (result.input or {}).get("plans") or [""] * (len(result.cells) + 1)


def _bars(result: Result) -> BarChart:
    """Give the change and its terms. Each bar starts at 0, so that its side is its sign."""
    scores = result.summary["first_score"].value, result.cells[-1].estimate("score").value
    totals = {
        name: result.summary[f"{name}_total"]
        for name in TONES
        if _in_use(result, name) and f"{name}_total" in result.summary
    }
    change = result.summary["naive_total"]
    scale = scale_of(total.value for total in (change, *totals.values()))
    bars = [Bar("change", entry(change, "signed", scale), 0, change, "plain")]
    for name, term in totals.items():
        value = entry(term, "signed", scale, TONES[name])
        bars.append(Bar(LABELS.get(name, name), value, 0, term, TONES[name]))
    plans = _plan_names(result)[0], _plan_names(result)[-1]
    ends = [
        f"{plan} at {number(score, scale=scale)}" if plan else number(score, scale=scale)
        for plan, score in zip(plans, scores, strict=True)
    ]
    title = f"From {ends[0]} to {ends[1]}"
    note = f"change = {' + '.join(bar.label for bar in bars[1:])}"
    return BarChart(title, bars, "signed", ("down", "up"), (0, 0), note)


def _totals_table(result: Result) -> Table:
    unused = [f"{name}_total" for name in TONES if not _in_use(result, name)]
    shown = [term for term in TERMS if term.name in result.summary and term.name not in unused]
    amounts = [term for term in shown if term.style != "count"]
    scale = scale_of(result.summary[term.name].value for term in amounts)
    rows = []
    for term in shown:
        total = result.summary[term.name]
        tone = TONES.get(term.name.removesuffix("_total"), "plain")
        value = (
            entry_with_bar(total, scale, tone, scale) if term in amounts else entry(total, "count")
        )
        rows.append(Row([text(term.label), value]))
    return Table(
        "Where the change came from", [Column("", words=True), Column("total", bars=True)], rows
    )


def _rounds_table(result: Result) -> Table:
    is_split = _is_split(result)
    names = [name for name in TONES if is_split and _in_use(result, name)]
    readings = READINGS if is_split else READINGS[:1]
    scale = scale_of(
        cell.estimate(name).value for cell in result.cells for name in ("naive", *names)
    )
    has_plans = any(_plan_names(result))
    columns = [Column("round", words=True)]
    if has_plans:
        columns.append(Column("plan", words=True))
    columns.append(Column("score"))
    if is_split:
        columns.append(Column("old plan", spare=1))
    columns.append(Column("change", spare=1))
    columns += [Column(LABELS.get(name, name), bars=True) for name in names]
    rows = []
    for cell, plan in zip(result.cells, _plan_names(result)[1:], strict=True):
        entries = [text(cell.key["round"])]
        if has_plans:
            entries.append(text(plan))
        entries += [text(number(cell.estimate(name).value, scale=scale)) for name in readings]
        entries.append(entry(cell.estimate("naive"), "signed", scale))
        entries += [
            entry_with_bar(cell.estimate(name), scale, TONES[name], scale) for name in names
        ]
        rows.append(Row(entries))
    note = "old plan: last round's, scored in this one" if is_split else ""
    return Table("Round by round", columns, rows, note)


def _scores_plot(result: Result) -> Plot:
    first, cells = result.summary["first_score"].value, result.cells
    names = level_views.round_names(result)
    arms: tuple[tuple[str, str, Tone], ...] = (
        ("score", "deployed", "blue"),
        ("rescore", "previous", "green"),
        ("frozen", "frozen", "orange"),
    )
    lines = []
    for name, label, tone in arms:
        values = [cell.estimate(name).value for cell in cells]
        if any(value is not None for value in values):
            start = None if name == "rescore" else first
            lines.append(Line(label, range(len(names)), [start, *values], tone))
    return Plot("Score of each plan", "round", lines, x_names=names)
