"""What the three bars of a screen hold."""

from collections.abc import Iterable, Sequence

from drift_explorer import catalog
from drift_explorer.engine.loop import Progress
from drift_explorer_tui.keys import Key
from drift_explorer_tui.paint.spans import Span
from drift_explorer_tui.screens.cursor import Cursor
from drift_explorer_tui.widgets.bar import Item, tab

TRACK = 8
TABS = {**{name: name.title() for name in catalog.STUDIES}, "logs": "Your logs"}


def tabs(current: str, has_saved: bool) -> list[Item]:
    current = "logs" if current in catalog.INSTRUMENTS else current
    items = [
        tab(label, f"app.tab('{name}')", name == current, str(number))
        for number, (name, label) in enumerate(TABS.items(), 1)
    ]
    return items + [tab("Saved", "app.tab('saved')", current == "saved", "5")] * has_saved


def progress(state: Progress | None) -> list[Item]:
    if state is None:
        return []
    note = [Item([Span(f"{state.note}  ", "faint")])] * bool(state.note)
    if state.fraction >= 1:
        return [*note, Item([Span(state.label), Span(" ✓ ", "green", bold=True)])]
    done = round(TRACK * state.fraction)
    track = Item([Span(" " + "━" * done, "blue"), Span("─" * (TRACK - done) + " ", "frame")])
    return [*note, Item([Span(state.label, "faint")]), track]


def pages(names: Iterable[str], current: str) -> list[Item]:
    return [tab(name, f"page('{name}')", name == current) for name in names]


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


def hint(key: Key) -> Item:
    return Item([Span(f" {key.shown}", "blue", bold=True), Span(f" {key.hint} ")], key.action)


IN_FORM = (
    Key("", "esc", "back", "results", ""),
    Key("", "↑↓", "app.focus_next", "field", ""),
    Key("", "←→", "", "turn", ""),
    Key("", "⏎", "", "apply or open", ""),
)
