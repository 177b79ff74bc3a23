"""Plots and maps as SVG. Call `plotting.load` before importing this."""

import io
import itertools
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from drift_explorer.display.panels import (
    ON_LIGHT,
    BarChart,
    Fan,
    HeatMap,
    Lanes,
    Picture,
    Plot,
    Profile,
)
from drift_explorer.display.spelling import printable
from drift_explorer.export import plotting

MOST_TICKS = 10
_HEIGHTS = {Plot: 3.4, BarChart: 2.4, HeatMap: 5, Profile: 3.2, Fan: 3.6, Lanes: 3}  # inches
_MARKERS = "o^sDv"


def svg(panel: Picture, salt: str) -> str:
    """`salt` keeps the ids of one page's figures apart, and the same from run to run."""
    style = {"svg.hashsalt": salt, "svg.fonttype": "none", "text.parse_math": False}
    with plotting.own_settings(style):
        figure = Figure(figsize=(8, _HEIGHTS[type(panel)]), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        if isinstance(panel, BarChart):
            _bars(axes, panel)
        elif isinstance(panel, Plot):
            _plot(axes, panel)
        elif isinstance(panel, Profile):
            _profile(axes, panel)
        elif isinstance(panel, Fan):
            _fan(axes, panel)
        elif isinstance(panel, Lanes):
            _lanes(axes, panel)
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
        if line.guide:
            style = ":"
        elif plot.joined:
            style = f"-{marker}"
        else:
            style = marker
        handles += axes.plot(
            line.x,
            np.array(line.y, float),
            style,
            color=colour,
            markersize=4,
            markevery=1 + len(line.x) // 15 if plot.joined else 1,
        )
        if len(line.low):
            band = np.array([line.low, line.high], float)
            if plot.joined:
                axes.fill_between(line.x, band[0], band[1], color=colour, alpha=0.15, linewidth=0)
            else:
                axes.vlines(line.x, band[0], band[1], color=colour, alpha=0.5)
    if plot.histogram:
        axes.stairs(plot.histogram.heights, plot.histogram.edges, fill=True, color=ON_LIGHT["blue"])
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
    margin = 0.15 * (high - low) or 1
    axes.set_xlim(low - margin, high + margin)
    axes.axvline(0, color=ON_LIGHT["plain"], linewidth=1)
    above_the_axes = axes.get_xaxis_transform()
    left, right = chart.sides
    below = ON_LIGHT["red" if chart.below_is_harm else "faint"]
    axes.text(0, 1.02, f"{left} ← ", ha="right", color=below, transform=above_the_axes)
    axes.text(0, 1.02, f" → {right}", color=ON_LIGHT["faint"], transform=above_the_axes)
    if chart.style == "percent":
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _profile(axes: Axes, profile: Profile) -> None:
    if not profile.stills:
        axes.set_title(profile.waiting)
        return
    heights, points = profile.stills[-1]
    places, (dotted, filled) = np.linspace(*profile.x_range, len(heights)), profile.names
    axes.plot(places, profile.outline, ":", color=ON_LIGHT["plain"], label=dotted)
    axes.fill_between(places, heights, color=ON_LIGHT["blue"], alpha=0.25, lw=0, label=filled)
    for start, end in itertools.pairwise(points):
        axes.plot([start.x, end.x], [start.y, end.y], color=ON_LIGHT[end.tone])
    for index, point in enumerate(points):
        colour, place = ON_LIGHT[point.tone], (point.x, point.y)
        axes.plot(*place, "o", color=colour, clip_on=False)
        aside = (-14, 2) if index % 2 else (6, 4 - 6 * index)  # so that points in one place part
        axes.annotate(point.mark, place, aside, textcoords="offset points", color=colour)
    for caption in profile.captions:
        axes.plot([], [], color=ON_LIGHT[caption.tone], label=caption.text)
    low, high = profile.y_range
    axes.set_ylim(low, high + 0.05 * (high - low))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _fan(axes: Axes, fan: Fan) -> None:
    right, wrong, truth = fan.names
    styles = {False: ("-", ON_LIGHT["blue"], right), True: ("--", ON_LIGHT["red"], wrong)}
    for trail in fan.trails:
        dashes, colour, _ = styles[trail.wrong]
        axes.plot(fan.x, trail.y, dashes, color=colour, alpha=0.5, linewidth=1)
    for dashes, colour, name in styles.values():
        axes.plot([], [], dashes, color=colour, label=name)
    axes.plot(fan.x, fan.truth, ":", color=ON_LIGHT["green"], label=truth)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel(fan.x_label)
    axes.set_yticks([0, 0.5, 1], [fan.ends[0], "half", fan.ends[1]])
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, fontsize="small")
    if fan.histogram:
        beside = axes.inset_axes((1.03, 0, 0.3, 1), sharey=axes)
        _, edges, heights = fan.histogram
        grey = ON_LIGHT["faint"]  # it holds the right runs and the wrong ones
        beside.stairs(heights, edges, orientation="horizontal", fill=True, color=grey)
        beside.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        beside.set_xlabel(fan.histogram_name)
        beside.tick_params(labelleft=False)
        beside.spines[["top", "right"]].set_visible(False)


def _lanes(whole: Axes, lanes: Lanes) -> None:
    whole.set_axis_off()
    first = None
    for index, (caption, paths) in enumerate(lanes.sides.items()):
        width = 1 / len(lanes.sides)
        axes = whole.inset_axes((index * width, 0, 0.88 * width, 1), sharey=first)
        first = first or axes
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(printable(caption), color=ON_LIGHT[paths[0].tone], fontsize="medium")
        axes.set_xlabel(lanes.x_label)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if lanes.edges:
            axes.axhspan(min(lanes.edges), max(lanes.edges), color=ON_LIGHT["faint"], alpha=0.12)
        for path, marker in zip(paths, itertools.cycle(_MARKERS)):
            heights, colour = np.array(path.y, float), ON_LIGHT[path.tone]
            label = printable(path.label)
            axes.plot(path.x, heights, f"-{marker}", color=colour, markevery=[-1], label=label)
        axes.legend(frameon=False, fontsize="small")


def _map(figure: Figure, axes: Axes, heat: HeatMap) -> None:
    values = np.array(heat.values, float)
    mesh = axes.pcolormesh(np.arange(len(heat.x_names)), np.arange(len(heat.y_names)), values)
    figure.colorbar(mesh, format=PercentFormatter(1) if heat.style == "percent" else None)
    axes.set_xticks(*_ticks(heat.x_names))
    axes.set_yticks(*_ticks(heat.y_names))
    axes.set_xlabel(printable(heat.x_label))
    axes.set_ylabel(heat.y_label)


def _ticks(names: Sequence[str]) -> tuple[range, list[str]]:
    places = range(0, len(names), math.ceil(len(names) / MOST_TICKS))
    return places, [printable(names[place])[:16] for place in places]
