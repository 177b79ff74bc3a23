"""What a change of settings did: the earlier pictures as ghosts in the new, and the differences."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from drift_explorer.display.panels import (
    PARTS,
    BarChart,
    Entry,
    Fan,
    Ghost,
    Line,
    Panel,
    Plot,
    Profile,
    Row,
    Sheet,
    Table,
    text,
)
from drift_explorer.display.spelling import BLANK, number, percent, scale_of
from drift_explorer.display.view import View
from drift_explorer.result import Estimate
from drift_explorer.stats.intervals import difference
from drift_explorer.terms import Style


def changed_settings(before: View[Any], now: View[Any]) -> list[tuple[str, str, str]]:
    """The label, the old value and the new, of each setting in which the chosen cells differ."""
    changes = []
    for name, spec in now.request.declared.items():
        old, new = getattr(before.chosen, name), getattr(now.chosen, name)
        is_idle = name in before.request.idle or name in now.request.idle
        if old != new and not is_idle:
            changes.append((spec.label, spec.spell((old,)) or "none", spec.spell((new,)) or "none"))
    return changes


def spelled_difference(before: Estimate, now: Estimate, style: Style, scale: float = 0.1) -> str:
    """Spell a difference, as "▲0.021" or "▼4.2 pts". Empty while either figure is missing."""
    gap = difference(now, before).value
    if gap is None:
        return ""
    if gap == 0:
        return "same"
    if style == "percent":
        size, unit = number(100 * abs(gap), scale=max(10, 100 * abs(gap))), " pts"
    else:
        size, unit = number(abs(gap), "count" if style == "count" else "plain", scale), ""
    if not size.strip("0."):
        return "≈ same"
    return f"{'▲' if gap > 0 else '▼'}{size}{unit}"


def changed_figures(before: Sheet, now: Sheet) -> list[Entry]:
    """Spell each rate's change, as "locked 100.0% → 13.0% ▼87.0 pts", the unchanged last."""
    moved, unmoved = [], []
    for label, rate in now.rates.items():
        earlier = before.rates.get(label, Estimate())
        if earlier.value is None:
            continue
        old, new = number(earlier.value, "percent"), number(rate.value, "percent")
        if rate.value is None:
            moved.append(text(f"{label} {old} → …"))
        elif old == new:
            unmoved.append(text(f"{label} stays {new}"))
        else:
            full = f"{label} {old} → {new} {spelled_difference(earlier, rate, 'percent')}"
            moved.append(Entry((full, f"{label} {percent(earlier.value)} → {percent(rate.value)}")))
    return moved + unmoved


def with_ghosts(now: Sheet, before: Sheet, running: bool) -> Sheet:
    """Give the sheet with the earlier pictures as ghosts in its own.

    While the study is `running`, what it has yet to measure is filled in from before. The terrain
    and the road draw single runs, and a map has no room for a second value, so they get no ghosts.
    """

    def build(name: str) -> Panel:
        panel = now.panels[name]()
        if isinstance(panel, BarChart | Plot | Fan):
            return _with_ghost(panel, before.panels[name]())
        if running and isinstance(panel, Table | Profile):
            return _with_earlier_figures(panel, before.panels[name]())
        return panel

    shared: dict[str, Callable[[], Panel]] = {
        name: partial(build, name) for name in now.panels if name in before.panels
    }
    return replace(now, panels={**now.panels, **shared})


def _with_ghost(now: Panel, before: Panel) -> Panel:
    match now, before:
        case BarChart() as chart, BarChart() as earlier_chart:
            return _bars_with_ghosts(chart, earlier_chart)
        case Plot() as plot, Plot() as earlier_plot if _same_axes(plot, earlier_plot):
            return _plot_with_ghosts(plot, earlier_plot)
        case Fan() as fan, Fan() as earlier_fan:
            return replace(fan, ghost=earlier_fan.histogram)
    return now


def _bars_with_ghosts(now: BarChart, before: BarChart) -> BarChart:
    earlier = {bar.name or bar.label: bar for bar in before.bars if bar.size.value is not None}
    scale = max(0.1, scale_of(bar.size.value for bar in now.bars))
    bars = []
    for bar in now.bars:
        ghost = None
        if old := earlier.get(bar.name or bar.label):
            gap = spelled_difference(old.size, bar.size, now.style, scale)
            ghost = Ghost(old.value, old.start, old.size.value or 0, gap)
        bars.append(bar._replace(ghost=ghost))
    reach = min(now.reach[0], before.reach[0]), max(now.reach[1], before.reach[1])
    return replace(now, bars=bars, reach=reach)


def _same_axes(now: Plot, before: Plot) -> bool:
    """Whether two plots draw the same things. A title's later parts only name settings."""

    def axes(plot: Plot) -> tuple[object, ...]:
        return plot.title.partition(PARTS)[0], plot.x_label, list(plot.x_names), plot.style

    return axes(now) == axes(before)


def _plot_with_ghosts(now: Plot, before: Plot) -> Plot:
    unmoved = [(line.label, line.y) for line in now.lines]
    ghosts = [
        line._replace(low=(), high=())
        for line in before.lines
        if not line.guide and (line.label, line.y) not in unmoved
    ]
    if before.histogram:
        _, edges, heights = before.histogram
        corners = [edge for edge in edges for _ in range(2)][1:-1]
        ghosts.append(Line("", corners, [height for height in heights for _ in range(2)]))
    earlier = {line.label: line for line in ghosts}
    differences = {
        line.label: _line_difference(earlier[line.label], line, now)
        for line in now.lines
        if line.label in earlier
    }
    y_range = now.y_range if now.y_range == before.y_range else None
    return replace(now, ghosts=ghosts, differences=differences, y_range=y_range)


def _line_difference(before: Line, now: Line, plot: Plot) -> str:
    """Spell how far a line has moved, at the plot's mark or else its last drawn point."""
    drawn = [x for x in now.x if plot.until is None or x <= plot.until]
    if not drawn or list(before.x) != list(now.x):  # the bars beside it compare their ends
        return ""
    at = drawn[-1] if plot.mark is None else plot.mark
    old, new = (dict(zip(line.x, line.y, strict=True)).get(at) for line in (before, now))
    return spelled_difference(Estimate(old), Estimate(new), plot.style, max(0.1, scale_of(now.y)))


def _with_earlier_figures(now: Panel, before: Panel) -> Panel:
    if isinstance(now, Profile) and isinstance(before, Profile) and not now.stills:
        return replace(before, title=f"Before{PARTS}{before.title}")
    if isinstance(now, Table) and isinstance(before, Table) and now.columns == before.columns:
        return replace(now, rows=[_row_with_earlier_figures(row, before.rows) for row in now.rows])
    return now


def _row_with_earlier_figures(row: Row, earlier: Sequence[Row]) -> Row:
    """A cell that has no runs yet shows its earlier figures, faintly."""
    if not row.choice or all(entry.texts != (BLANK,) for entry in row.entries):
        return row
    old = next((old for old in earlier if old.choice == row.choice), row)
    entries = [
        former._replace(tone="faint") if entry.texts == (BLANK,) else entry
        for entry, former in zip(row.entries, old.entries, strict=True)
    ]
    return row._replace(entries=entries)
