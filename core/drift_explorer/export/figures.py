"""Plots and maps as SVG."""

import io
import warnings
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from drift_explorer.display.panels import ON_LIGHT, BarChart, HeatMap, Plot
from drift_explorer.display.spelling import printable

MOST_TICKS = 10
_HEIGHTS = {Plot: 3.4, BarChart: 2.4, HeatMap: 5}  # in inches
_MARKERS = "o^sDv"


def svg(panel: Plot | BarChart | HeatMap, salt: str) -> str:
    """`salt` keeps the ids of one page's figures apart, and the same from run to run."""
    style = {"svg.hashsalt": salt, "svg.fonttype": "none", "text.parse_math": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore")  # of missing glyphs: the browser's fonts draw the text
        figure = Figure(figsize=(8, _HEIGHTS[type(panel)]), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        if isinstance(panel, BarChart):
            _bars(axes, panel)
        elif isinstance(panel, Plot):
            _plot(axes, panel)
        else:
            _map(figure, axes, panel)
        written = io.StringIO()
        figure.savefig(written, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
    return "<svg" + written.getvalue().partition("<svg")[2]


def _plot(axes: Axes, plot: Plot) -> None:
    axes.set_xlabel(printable(plot.x_label))
    handles = []
    for index, line in enumerate(plot.lines):
        colour, marker = ON_LIGHT[line.tone], _MARKERS[index % len(_MARKERS)]
        handles += axes.plot(
            line.x,
            np.array(line.y, float),
            ":" if line.guide else "-" * plot.joined + marker,
            color=colour,
            markersize=4,
            markevery=1 + len(line.x) // 15 * plot.joined,
        )
        if len(line.low):
            band = np.array([line.low, line.high], float)
            if plot.joined:
                axes.fill_between(line.x, band[0], band[1], color=colour, alpha=0.15, linewidth=0)
            else:
                axes.vlines(line.x, band[0], band[1], color=colour, alpha=0.5)
    if plot.bars:
        axes.stairs(plot.bars.heights, plot.bars.edges, fill=True, color=ON_LIGHT["blue"])
    if plot.mark is not None:
        axes.axvline(plot.mark, color=ON_LIGHT["faint"], linestyle=":")
    if plot.y_range:
        low, high = plot.y_range
        axes.set_ylim(low - 0.02 * (high - low), high + 0.02 * (high - low))
    if plot.style == "percent":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if plot.x_names:
        axes.set_xticks(*_ticks(plot.x_names))
    elif plot.lines and all(x == int(x) for line in plot.lines for x in line.x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if handles:
        labels = [printable(line.label) for line in plot.lines]
        axes.legend(handles, labels, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _bars(axes: Axes, chart: BarChart) -> None:
    for row, bar in enumerate(chart.bars):
        axes.barh(row, bar.size.value or 0, 0.6, bar.start, color=ON_LIGHT[bar.tone], alpha=0.7)
        if bar.size.low is not None and bar.size.high is not None:
            axes.hlines(row, bar.start + bar.size.low, bar.start + bar.size.high, ON_LIGHT["plain"])
    labels = [printable(f"{bar.label}: {bar.value.texts[0]}") for bar in chart.bars]
    axes.set_yticks(range(len(labels)), labels)
    axes.invert_yaxis()
    low, high = chart.span
    axes.set_xlim(low - 0.15 * (high - low), high)
    axes.axvline(0, color=ON_LIGHT["plain"], linewidth=1)
    above_the_axes = axes.get_xaxis_transform()
    left, right = chart.sides
    axes.text(0, 1.02, f"{left} ← ", ha="right", color=ON_LIGHT["red"], transform=above_the_axes)
    axes.text(0, 1.02, f" → {right}", color=ON_LIGHT["faint"], transform=above_the_axes)
    if chart.style == "percent":
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _map(figure: Figure, axes: Axes, heat: HeatMap) -> None:
    values = np.array(heat.values, float)
    mesh = axes.pcolormesh(np.arange(len(heat.x_names)), np.arange(len(heat.y_names)), values)
    figure.colorbar(mesh, format=PercentFormatter(1) if heat.style == "percent" else None)
    axes.set_xticks(*_ticks(heat.x_names))
    axes.set_yticks(*_ticks(heat.y_names))
    axes.set_xlabel(printable(heat.x_label))
    axes.set_ylabel(heat.y_label)


def _ticks(names: Sequence[str]) -> tuple[range, list[str]]:
    places = range(0, len(names), -(-len(names) // MOST_TICKS))
    return places, [printable(names[place])[:16] for place in places]
