"""The pictures of two results, side by side on one scale."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from drift_explorer.compare.views import page
from drift_explorer.display.ghosts import changed_settings
from drift_explorer.display.panels import PARTS, BarChart, Fan, Panel, Plot, Profile, Sheet
from drift_explorer.display.view import View
from drift_explorer.result import Result
from drift_explorer.subject import Subject

NAMES = "pinned", "now"  # A and B are taken, by districts and by points on the terrain


def pinned_page(
    subject: Subject[Any], a: View[Any], b: View[Any], differences: Result | None
) -> Sheet:
    """Both pictures at the end, above the differences, which are None while they are computed."""
    tables = page(differences, NAMES)
    first, second = (subject.panels(replace(view, position=None)) for view in (a, b))
    names = [name for name in second.pictures if name in first.panels and name in second.panels]
    if not names:
        return tables
    changes = changed_settings(a, b)
    title_a = "Pinned: " + ", ".join(f"{label} {old}" for label, old, _ in changes)
    title_b = "Now: " + ", ".join(f"{label} {new}" for label, _, new in changes)
    if not a.result.complete:
        title_a = f"{title_a} (unfinished)"
    panels: dict[str, Callable[[], Panel]] = dict(tables.panels)
    for name in names:
        panels[f"{name}-a"] = partial(
            _panel_beside, title_a, first.panels[name], second.panels[name]
        )
        panels[f"{name}-b"] = partial(
            _panel_beside, title_b, second.panels[name], first.panels[name]
        )
    rows = [f"{name}-a {name}-b" for name in names]
    table = "differences" if differences else "sides"
    wide, narrow = " / ".join([*rows, table]), f"{rows[0]} / {table}"
    return Sheet(tables.sentence, panels, {"Compare": wide}, {"Compare": narrow})


def _panel_beside(title: str, own: Callable[[], Panel], other: Callable[[], Panel]) -> Panel:
    panel = on_one_scale(own(), other())
    shows = panel.title.partition(PARTS)[0]
    return replace(panel, title=title, note=PARTS.join(filter(None, [shows, panel.note])))


def on_one_scale(panel: Panel, other: Panel) -> Panel:
    """The panel, with axes that hold the other as well."""
    if isinstance(panel, BarChart) and isinstance(other, BarChart):
        return replace(panel, alongside=other.bars, reach=_covering_range(panel.reach, other.reach))
    if isinstance(panel, Plot) and isinstance(other, Plot):
        y_range = panel.y_range if panel.y_range == other.y_range else None
        return replace(panel, alongside=other.lines, y_range=y_range)
    if isinstance(panel, Profile) and isinstance(other, Profile) and other.stills:
        return replace(panel, y_range=_covering_range(panel.y_range, other.y_range))
    if isinstance(panel, Fan) and isinstance(other, Fan):
        return replace(panel, alongside=other)
    return panel


def _covering_range(first: tuple[float, float], second: tuple[float, float]) -> tuple[float, float]:
    return min(first[0], second[0]), max(first[1], second[1])
