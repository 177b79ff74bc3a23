"""Panels that a scene of the tour draws in its own way, so that they bear out its card.

Each takes the view, and the panel as the study or the instrument draws it.
"""

from dataclasses import replace
from typing import Any

from drift_explorer.display.panels import BarChart, Line, Plot, Table, Tone
from drift_explorer.display.spelling import entry, number
from drift_explorer.display.view import View
from drift_explorer.result import Cell, Estimate, Specimen

SHARED_REACH = 0.6  # of the winner's curse and its remedy, whose bars are to be compared


def run_totals(specimen: Specimen, position: int | None = None) -> tuple[float, float]:
    """Give what the world did and what the system learned in one run, up to `position`."""
    end = None if position is None else position + 1
    return sum(specimen.readings["environment"][:end]), sum(specimen.readings["learning"][:end])


def bars_of_the_drawn_run(view: View[Any], chart: BarChart) -> BarChart:
    """Give the split of the run on the terrain. In the mean of all runs, its illusion cancels."""
    from drift_explorer.studies.drift.story import specimen_of

    specimen = specimen_of(view.cell())
    if specimen is None:
        return chart
    world, learned = run_totals(specimen, view.position)
    sizes = [Estimate(value) for value in (world + learned, world, learned)]
    bars = [
        bar._replace(value=entry(size, "signed", scale=1, tone=bar.tone), size=size)
        for bar, size in zip(chart.bars, sizes, strict=True)
    ]
    title = f"Run {specimen.run + 1:,}, its rounds added up"
    return replace(chart, title=title, bars=bars, reach=(-1, 1))


def false_rise_explained(view: View[Any], table: Table) -> Table:
    """On a small screen, the table's own note has room for the false fall alone."""
    return replace(table, note="false rise: the score rose, mostly by the world's doing")


def bars_on_the_shared_scale(view: View[Any], chart: BarChart) -> BarChart:
    note = "the curse and its remedy are drawn on one scale"
    return replace(chart, reach=(-SHARED_REACH, SHARED_REACH), note=note)


def with_status(view: View[Any], status: str) -> list[Cell]:
    return [cell for cell in view.result.cells if cell.notes["status"] == status]


def every_challenger(view: View[Any], chart: BarChart) -> Plot:
    """Give each challenger's gain with its interval. As bars, only the best few would fit."""
    challengers = [cell for cell in view.result.cells if cell.notes["status"] != "baseline"]

    def points(label: str, cells: list[Cell], tone: Tone) -> Line:
        places = [challengers.index(cell) + 1 for cell in cells]
        gains = [cell.estimate("gain") for cell in cells]
        lows, highs = [gain.low for gain in gains], [gain.high for gain in gains]
        return Line(label, places, [gain.value for gain in gains], tone, lows, highs)

    (winner,), alike = with_status(view, "winner"), with_status(view, "like the winner")
    behind = [cell for cell in challengers if cell is not winner and cell not in alike]
    lines = [
        points(
            f"the winner, {number(winner.estimate('gain').value, 'signed')}", [winner], "orange"
        ),
        points(f"{len(alike)} may be as good", alike, "blue"),
        points(f"{len(behind)} clearly behind", behind, "faint"),
        Line("the baseline", [1, len(challengers)], [0, 0], "green", guide=True),
    ]
    reach = max(abs(end or 0) for line in lines for end in (*line.y, *line.low, *line.high))
    return Plot(
        f"The gain of all {len(challengers)} challengers",
        "rank",
        [line for line in lines if line.x],
        y_range=(-reach, reach),
        note="each with its 95% interval",
        joined=False,
    )
