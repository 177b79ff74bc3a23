"""The panels of the score's level, and of the loss by a plan's age."""

from drift_explorer.display.panels import Column, Line, Plot, Row, Table, text
from drift_explorer.display.spelling import BLANK, entry, number, scale_of
from drift_explorer.display.view import line
from drift_explorer.result import Cell, Result

CAUSES = {
    "world": "the world's",
    "learning": "the learning's",
    "both": "both",
    "neither": "not clear",
    "evaluator": "a new evaluator",
}


def round_names(result: Result) -> list[str]:
    first = (result.input or {})["first_round"]
    return [str(first), *(str(cell.key["round"]) for cell in result.cells)]


def moved_cells(result: Result) -> list[tuple[int, Cell]]:
    """The cells that have a step or a slope, each after its round's number from 0."""
    cells = enumerate(result.cells, 1)
    return [(at, cell) for at, cell in cells if cell.metrics.keys() & {"step", "slope"}]


def level_plot(result: Result) -> Plot:
    names = round_names(result)

    def over_rounds(name: str) -> list[float | None]:
        later = (cell.estimate(name).value for cell in result.cells)
        return [result.summary[f"first_{name}"].value, *later]

    title, lines = "The score", [Line("score", range(len(names)), over_rounds("score"), "blue")]
    if moved_cells(result):  # a level that never moves would only hide the scores
        title = "The score and its level"
        lines.insert(0, Line("level", range(len(names)), over_rounds("level"), "orange"))
    return Plot(title, "round", lines, x_names=names, room=8)


def moves_table(result: Result) -> Table:
    names, moved = round_names(result), moved_cells(result)
    has_causes = any(cell.notes["cause"] in CAUSES for _, cell in moved)
    levels = [result.summary["first_level"], *(cell.estimate("level") for cell in result.cells)]
    scale = scale_of(
        cell.estimate("step").value or cell.estimate("slope").value for _, cell in moved
    )
    rows = []
    for at, cell in moved:
        if "step" in cell.metrics:
            kind, when, size = "step", names[at], cell.estimate("step")
        else:
            kind, size = "slope, a round", cell.estimate("slope")
            when = f"{names[at - 1]} to {cell.notes['until']}"
        entries = [text(when), text(kind), text(number(levels[at - 1].value, scale=scale))]
        entries.append(entry(size, "signed", scale_of([size.value]), "orange"))
        if has_causes:
            entries.append(text(CAUSES.get(cell.notes["cause"], BLANK)))
        rows.append(Row(entries))
    columns = [Column("round", words=True), Column("move", words=True), Column("from", spare=1)]
    columns.append(Column("by"))
    if has_causes:
        columns.append(Column("whose pace changed", words=True))
    return Table("Steps and slopes", columns, rows)


def age_plot(result: Result) -> Plot:
    cell = result.cells[-1]
    lines = [
        line(cell, "loss_by_age", "at that age", "orange", band=True),
        line(cell, "retraining_cost", "mean up to it", "blue"),
    ]
    # A new plan loses nothing.
    lines = [
        own._replace(
            x=[0, *own.x],
            y=[0.0, *own.y],
            low=own.low and [0.0, *own.low],
            high=own.high and [0.0, *own.high],
        )
        for own in lines
    ]
    return Plot("An old plan against a new one", "age in rounds", lines)


def age_table(result: Result) -> Table:
    cell = result.cells[-1]
    assert cell.series
    scale = scale_of(cell.series.metrics["loss_by_age"].value)
    rows = []
    for position, age in enumerate(cell.series.at):
        loss, cost = (cell.estimate(name, position) for name in ("loss_by_age", "retraining_cost"))
        entries = [text(age), entry(loss, "signed", scale, "orange")]
        rows.append(
            Row([*entries, text(f"{age + 1} rounds"), entry(cost, "signed", scale, "blue")])
        )
    columns = [Column(label) for label in ("age", "loss", "retrain every", "mean cost")]
    return Table("Loss by age", columns, rows, "against a new plan in every round")
