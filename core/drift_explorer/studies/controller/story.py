"""The controller's first page: three bars, the drop's causes, and where the article differs."""

from drift_explorer.display.panels import Bar, BarChart, Entry, Note, Notes, Tone, text
from drift_explorer.display.spelling import entry, plural, points
from drift_explorer.result import Cell
from drift_explorer.stats.evidence import above, below
from drift_explorer.studies.controller.claims import NOT_FOUND
from drift_explorer.studies.controller.findings import SCHEDULE_WORDS, Measured

SIDES = "harm", "gain"
CAUSES = {
    "drop_starting_states": "1 starting states",
    "drop_horizon": "2 more steps",
    "drop_feedback": "3 own feedback",
}


def recovery_entry(cell: Cell, position: int | None = None) -> Entry:
    found = cell.estimate("recovery", position)
    if not cell.n:
        return text("")
    if found.value is None:
        return Entry(("undetermined", "undet."), "faint")
    return entry(found, "percent", tone="red" if below(found) else "plain")


def _bar(label: str, cell: Cell, tone: Tone, position: int | None = None) -> Bar:
    found = cell.estimate("recovery", position)
    value = recovery_entry(cell, position) if cell.n else text("…", "faint")
    return Bar(label, value, 0.0, found, "red" if below(found) else tone)


def bars(measured: Measured, step: int) -> BarChart:
    return BarChart(
        "How much of the best possible gain it gets",
        [
            _bar("offline", measured.offline, "blue"),
            _bar(f"online, {plural(step, 'step')}", measured.online, "orange", step - 1),
            _bar("corrected once", measured.corrected, "purple", step - 1),
        ],
        "percent",
        SIDES,
        reach=1.0,
        note=f"100% is the oracle · {SCHEDULE_WORDS[measured.settings.schedule]}",
    )


def causes(measured: Measured) -> BarChart:
    """A waterfall: each cause starts where the one before has ended."""
    rows, level = [_bar("offline", measured.offline, "blue")], measured.offline_recovery.value
    for name, label in CAUSES.items():
        change = measured.change(name)
        if level is None or change.value is None:
            waiting = "undetermined" if measured.online.n else "…"
            rows.append(Bar(label, text(waiting, "faint")))
            level = None
            continue
        tone: Tone = "faint" if above(change) is None else "orange" if below(change) else "blue"
        rows.append(Bar(label, points(change), level, change, tone))
        level += change.value
    rows.append(_bar("online", measured.online, "orange"))
    note = "in points, changed one at a time in this order"
    return BarChart("Why it differs online", rows, "percent", SIDES, reach=1.0, note=note)


def glossary(measured: Measured) -> Notes:
    settings = measured.settings
    starts = "Starting states: a rollout begins from a belief that was kept"
    starts += f" by {settings.start_behaviour} updates, not by {settings.behaviour}"
    if settings.start_behaviour == settings.behaviour:
        starts = "Starting states: a rollout begins in other episodes, though kept the same way"
    if settings.schedule == "hazard":
        starts += ", and probes come at random"
    notes = [
        Note(
            "A tracker follows a boat in fog. A small network, the controller, picks how much work "
            "each update of its belief gets. The oracle always picks best.",
            "·",
        ),
        Note(
            "Offline, it is judged one step at a time, on beliefs that others made. Online, its "
            "own choices make its next beliefs. Corrected, it has trained on those once.",
            "·",
        ),
        Note(f"{starts}.", "1"),
        Note(
            f"More steps: {settings.horizon} in a row, but a full update carries the belief.",
            "2",
        ),
        Note("Own feedback: its errors stay in the belief, and make its next inputs.", "3"),
    ]
    return Notes("What this is", notes)


def article() -> Notes:
    return Notes("No model that we tried gave the article's…", [Note(NOT_FOUND, "≠", "orange")])
