"""What the three bars of a screen hold."""

from collections.abc import Iterable, Mapping, Sequence

from drift_explorer import catalog
from drift_explorer.engine.loop import Progress
from drift_explorer.tour import SCENES
from drift_explorer_tui.config import Config
from drift_explorer_tui.keys import Shortcut
from drift_explorer_tui.paint.spans import Span
from drift_explorer_tui.state.cursor import Cursor
from drift_explorer_tui.state.tour import Tour
from drift_explorer_tui.tabs import LOGS, SAVED, TABS, action_of, key_of
from drift_explorer_tui.widgets.toolbar import Item, tab

Sides = tuple[list[Item], list[Item]]
TRACK = 8
ALWAYS_HINTED = ("export", "copy", "unpin")  # nothing else on a screen leads to them


def tabs(current: str, has_saved: bool) -> list[Item]:
    if current in catalog.INSTRUMENTS:
        current = LOGS
    return [
        tab(title.label, action_of(name), name == current, key_of(name))
        for name, title in TABS.items()
        if name != SAVED or has_saved
    ]


def status(config: Config, state: Progress | None) -> list[Item]:
    """Give the right side of the top bar. Where room is short, its first items go first."""
    note = [Item([Span(f"{state.note}  ", "faint")])] if state and state.note else []
    return [*note, *_tour_hint(config), *_progress(state)]


def _progress(state: Progress | None) -> list[Item]:
    if state is None:
        return []
    if state.fraction >= 1:
        return [Item([Span(state.label), Span(" ✓ ", "green", bold=True)])]
    done = round(TRACK * state.fraction)
    track = Item([Span(" " + "━" * done, "blue"), Span("─" * (TRACK - done) + " ", "frame")])
    return [Item([Span(state.label, "faint")]), track]


def pages(names: Iterable[str], current: str, settings_folded: bool) -> list[Item]:
    items = [tab(name, f"page('{name}')", name == current) for name in names]
    if settings_folded:
        items.insert(
            0, Item([Span(" s", "blue", bold=True), Span(" settings │", "faint")], "settings")
        )
    return items


def clock(cursor: Cursor, timeline: Sequence[str]) -> list[Item]:
    if not timeline:
        return []
    moment = timeline[-1 if cursor.position is None else min(cursor.position, len(timeline) - 1)]
    return [
        Item([Span(" ←", "faint")], "move(-1, 0)"),
        Item([Span("→", "faint")], "move(1, 0)"),
        Item(
            [Span(" ▶ " if cursor.playing else " ‖ ", "blue", bold=True), Span(f"{moment} ")],
            "play",
        ),
    ]


def _tour_hint(config: Config) -> list[Item]:
    scene = f"scene {config.tour.place + 1} of {len(SCENES)}  "
    key = Span("t", "orange", bold=True)
    if config.tour.active:
        return [Item([Span(scene, "orange")], "app.tour")]
    if config.tour.place:
        return [Item([key, Span(" resume tour  ", "faint")], "app.tour")]
    if not config.toured:
        return [Item([Span("New here? ", "faint"), key, Span(" tour  ", "faint")], "app.tour")]
    return []


def hints(keys: Sequence[Shortcut], own: Mapping[str, str], state: Tour) -> Sides:
    """Give the bar of hints, with help and quit at the right. `own` overrides a key's hint."""
    hinted = [key._replace(hint=own.get(key.action, key.hint)) for key in keys]
    hinted = [key for key in hinted if key.hint]
    if state.active:
        hinted.sort(key=lambda key: key.action not in ("app.tour", "previous_scene"))
    firm = () if state.active else ALWAYS_HINTED
    items = [_hint(key)._replace(firm=key.hint in firm) for key in hinted]
    return items[:-2], items[-2:]


def form_hints(own: Mapping[str, str]) -> Sides:
    """Give the form's bar of hints. `own` says what keys do in the field with the focus."""
    left = (
        Shortcut("", "esc", "back", "results", ""),
        Shortcut("", "↑↓", "app.focus_next", "field", ""),
        *(Shortcut("", key, "", hint, "") for key, hint in own.items()),
    )
    return [_hint(key) for key in left], [_hint(Shortcut("", "F1", "help", "help", ""))]


def _hint(key: Shortcut) -> Item:
    return Item([Span(f" {key.shown}", "blue", bold=True), Span(f" {key.hint} ")], key.action)
