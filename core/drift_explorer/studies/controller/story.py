"""The first page: the bars and the drop's causes in any world, and the boat's own panels."""

from dataclasses import replace

from drift_explorer.display.panels import (
    Bar,
    BarChart,
    Entry,
    Line,
    Note,
    Notes,
    Plot,
    Point,
    Profile,
    Still,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, plural, points
from drift_explorer.display.view import View, line
from drift_explorer.result import Cell, Estimate, Shape
from drift_explorer.stats.evidence import above, below
from drift_explorer.studies.controller.findings import SCHEDULE_WORDS, Measured
from drift_explorer.studies.controller.headline import Headline, in_words
from drift_explorer.studies.controller.settings import ControllerSettings

SIDES = "harm", "gain"
PREMISE = "A network tracks a boat in fog, choosing how much to compute at each step."
BELIEFS = "controller's", "true belief"


def step_at(view: View[ControllerSettings], online: Cell) -> int:
    """The step at the cursor, from 1."""
    horizon = view.chosen.horizon
    if online.series and view.position is not None:
        return min(view.position + 1, horizon)
    return horizon


def timeline(online: Cell) -> list[str]:
    steps = online.series.at if online.series else ()
    return [f"step {at} of {len(steps)}" for at in steps]


def recovery_entry(cell: Cell, position: int | None = None) -> Entry:
    found = cell.estimate("recovery", position)
    if not cell.n:
        return text("")
    if found.value is None:
        return Entry(("undetermined", "undet."), "faint")
    return entry(found, "percent", tone="red" if below(found) else "plain")


def recoveries(found: Headline, step: int) -> dict[str, Estimate]:
    return {
        "online": found.online.estimate("recovery", step - 1),
        "offline": found.offline_recovery,
    }


def sentence(found: Headline, step: int, at_end: str) -> str:
    """The answer at the cursor."""
    if step == found.settings.horizon:
        return at_end
    online, offline = map(in_words, recoveries(found, step).values())
    return (
        f"Up to step {step} of {found.settings.horizon}: its share of the oracle's gain is "
        f"{offline} offline, and {online} online."
    )


def _bar(label: str, cell: Cell, tone: Tone, position: int | None = None) -> Bar:
    found = cell.estimate("recovery", position)
    value = recovery_entry(cell, position) if cell.n else text("…", "faint")
    return Bar(label, value, 0.0, found, tone)


def bars(found: Headline, step: int) -> BarChart:
    rows = [
        _bar("offline", found.offline, "blue"),
        _bar("online", found.online, "orange", step - 1),
    ]
    if found.corrected.n or found.settings.on_boat or not found.online.n:  # or it cannot train
        rows.append(_bar("corrected", found.corrected, "purple", step - 1))
    note = f"100%: the oracle · {plural(step, 'step')} online"
    if found.settings.schedule == "hazard":
        note += f" · {SCHEDULE_WORDS['hazard']}"
    title = "Its share of the best possible gain"
    return BarChart(title, rows, "percent", SIDES, (0, 1), note, below_is_harm=True)


def causes(found: Headline) -> BarChart:
    """A waterfall: each cause starts where the one before has ended."""
    horizon = found.settings.horizon
    labels = {
        "drop_starting_states": "1. unfamiliar start",
        "drop_horizon": f"2. {horizon} steps, not 1" if horizon > 1 else "2. more steps",
        "drop_feedback": "3. own errors",
    }
    rows = [_bar("offline", found.offline, "blue")]
    level = found.offline_recovery.value
    for name, label in labels.items():
        change = found.change(name)
        if level is None or change.value is None:
            waiting = "undetermined" if found.online.n else "…"
            rows.append(Bar(label, text(waiting, "faint"), name=name))
            level = None
            continue
        tone: Tone = "plain"  # blue is offline, and orange online
        if above(change) is None:
            tone = "faint"
        elif below(change):
            tone = "red"
        rows.append(Bar(label, points(change), level, change, tone, name))
        level += change.value
    rows.append(_bar("online", found.online, "orange"))
    note = "points, changed in this order · each starts where the one above ends"
    title = f"Why it differs online · after {plural(horizon, 'step')}"
    return BarChart(title, rows, "percent", SIDES, (0, 1), note, below_is_harm=True)


def by_step(found: Headline, step: int) -> Plot:
    lines = [
        line(found.online, "recovery", "online", "orange", band=True),
        line(found.corrected, "recovery", "corrected", "purple"),
    ]
    shown = [drawn for drawn in lines if drawn.x]
    offline = found.offline_recovery.value
    if shown and offline is not None:
        steps = shown[0].x
        shown.append(Line("offline", steps, [offline] * len(steps), "blue", guide=True))
    is_a_share = all(0 <= y <= 1 for drawn in shown for y in drawn.y if y is not None)
    return Plot(
        "Recovery, step by step",
        "step",
        shown,
        style="percent",
        y_range=(0, 1) if is_a_share else None,
        until=step,
        note="below 0%: harm · shaded: 95% interval",
    )


def fog() -> Notes:
    words = (
        "It gains by computing only where that pays. It is tested on logged beliefs about the boat "
        "(*offline*), then on those that its own choices made (*online*)."
    )
    return Notes("A boat in the fog", [Note(words, styled=True)])


def beliefs(measured: Measured, step: int) -> Profile:
    specimen = next(iter(measured.at("online").kept_runs), None)
    if specimen is None:
        return Profile("Where is the boat?", BELIEFS, waiting="Comes after the online test…")
    title = f"Where is the boat? · step {step} of rollout {specimen.run + 1}"
    drawn = two_beliefs(title, specimen.shapes[step - 1], specimen.readings["mode_drop"][step - 1])
    if specimen.shows:
        return replace(drawn, note=f"the first rollout to miss a hump · {drawn.note}")
    return drawn


def two_beliefs(title: str, shape: Shape, mode_drop: float | None) -> Profile:
    at, exact, mixture = shape["at"], shape["exact"], shape["mixture"]
    points = []
    if mode_drop:
        place = max(range(len(at)), key=lambda place: exact[place] - 5 * mixture[place])
        points.append(Point("✗ missed", at[place], exact[place], "red"))
    # A mixture that has collapsed into one spike must not flatten the true belief.
    top = min(max(*exact, *mixture), 2 * max(exact))
    return Profile(
        title,
        BELIEFS,
        mixture,
        [Still(exact, points)],
        (at[0], at[-1]),
        (0, top),
        note="across: places, up: how likely",
    )


def glossary(measured: Measured) -> Notes:
    settings = measured.settings
    starts = (
        "Unfamiliar start: online, its first belief was made by another kind of update "
        f"({settings.start_behaviour}) than those that it trained on ({settings.behaviour})"
    )
    if settings.start_behaviour == settings.behaviour:
        starts = "Unfamiliar start: online, it begins in other episodes, though of the same kind"
    if settings.schedule == "hazard":
        starts += ", and probes come at random"

    def cause(number: str, name: str, words: str) -> Note:
        change = measured.headline.change(name)
        if change.value is not None:
            words += f" Here: {points(change).texts[-1]} points."
        return Note(words, number)

    notes = [
        Note(
            "A belief is a guess at where the boat is. At each step the controller picks a cheap "
            "or a careful update of it. The oracle always picks best.",
            "·",
        ),
        cause("1", "drop_starting_states", f"{starts}."),
        cause(
            "2",
            "drop_horizon",
            f"More steps: {settings.horizon} choices in a row, but each error is mended before "
            "the next. Later steps may simply be easier, or harder.",
        ),
        cause("3", "drop_feedback", "Own errors: now they stay, and make its next inputs."),
    ]
    return Notes("The causes", notes)


def article(measured: Measured) -> Notes:
    """The article's two stark findings, beside what this run has found."""
    recovery = measured.headline.online_recovery
    title = "The article behind this study found harm online (−62%), and stopped"
    if not measured.finished or recovery.value is None:
        waiting = "Here, recovery is undetermined." if measured.finished else "Here: running…"
        return Notes(title, [Note(waiting, "·", "faint")])
    does_harm, stops = below(recovery), bool(measured.lost())
    harm = {True: "harm too", False: "no harm", None: "no clear harm"}[does_harm]
    hint = "" if does_harm else "to see harm, set world to road"
    ending = "says stop" if stops else "says go on"
    words = f"Here: {harm}, at {in_words(recovery)}, and the stop rule {ending}."
    return Notes(title, [Note(words, "=" if does_harm and stops else "≠", "orange")], hint)


def terms() -> Notes:
    notes = [
        "Recovery: the share of the oracle's gain that is kept.",
        "Corrected: trained once more, on beliefs of its own making.",
        "Stop rule: stop if, corrected, it loses to both simple policies.",
        "Probes are rare observations that pin the boat down. Known ones come on a schedule.",
        "Loop cut: branch, the most careful update, carries the belief in the controller's place.",
        "Basin error: the share of the belief that lies in a wrong stretch of sea.",
    ]
    return Notes("The words", [Note(words, "·") for words in notes])
