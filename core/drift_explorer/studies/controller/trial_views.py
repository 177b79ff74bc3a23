"""The panels of the road and of a user's world."""

from collections.abc import Callable, Sequence
from functools import partial

from drift_explorer.display.panels import (
    Column,
    Line,
    Note,
    Notes,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, number, plural, scale_of
from drift_explorer.display.view import View, checks_panel
from drift_explorer.result import Cell, Estimate, Specimen
from drift_explorer.studies.controller import story
from drift_explorer.studies.controller.headline import Headline
from drift_explorer.studies.controller.road import LANE_EDGE
from drift_explorer.studies.controller.settings import ROAD, ControllerSettings
from drift_explorer.studies.controller.trial import DRIVERS, LOOP_CUT, ONLINE
from drift_explorer.studies.controller.trial_findings import cell_at, headline, verdict

ROAD_PREMISE = "A car in a side wind: our own illustration, built to show harm."
TITLES = {LOOP_CUT.stage: "Offline: put back each step", ONLINE.stage: "Online: on its own"}
TONES: dict[str, Tone] = {"fixed": "plain", "oracle": "green"}


def sheet(view: View[ControllerSettings]) -> Sheet:
    settings, cells = view.chosen, view.cells[view.chosen]
    found, cut = headline(settings, cells), cell_at(cells, LOOP_CUT)
    step = story.step_at(view, found.online)
    specimen = next(iter(found.online.kept_runs), None)
    drawn = partial(_episode, settings, specimen, step, "a middling episode")
    panels: dict[str, Callable[[], Panel]] = {
        "bars": partial(story.bars, found, step),
        "offline": partial(drawn, LOOP_CUT.stage),
        "online": partial(drawn, ONLINE.stage),
        "causes": partial(story.causes, found),
        "steps": partial(story.by_step, found, step),
        "costs": partial(_costs, found, cut, step),
        "glossary": partial(_glossary, settings),
        "checks": checks_panel(view.result),
    }
    return Sheet(
        verdict(found).text,
        panels,
        wide={
            "Story": "offline online / bars+causes steps",
            "Why": "causes / glossary",
            "Costs": "costs / checks",
        },
        narrow={
            "Story": "offline online / bars causes",
            "Why": "causes / glossary",
            "Steps": "steps",
            "Costs": "costs / checks",
        },
        timeline=story.timeline(found.online),
        premise=_premise(settings),
    )


def episode_sheet(view: View[ControllerSettings]) -> Sheet:
    """Here the result's one cell holds one episode."""
    if not view.result.cells:
        return Sheet(view.result.verdict.text, {}, {}, {})
    settings, (specimen,) = view.chosen, view.result.cells[0].kept_runs
    step = settings.horizon if view.position is None else min(view.position + 1, settings.horizon)
    costs = [specimen.readings[f"{ONLINE.stage} {driver} cost"][step - 1] for driver in DRIVERS]
    own, fixed, oracle = (number(cost, scale=scale_of(costs)) for cost in costs)
    page = {"Rollout": f"{LOOP_CUT.stage} {ONLINE.stage}"}
    return Sheet(
        f"After {plural(step, 'step')} online, the policy has cost {own}, the fixed policy {fixed} "
        f"and the oracle {oracle}.",
        {stage: partial(_episode, settings, specimen, step, "this one", stage) for stage in TITLES},
        page,
        page,
        [f"step {at} of {settings.horizon}" for at in range(1, settings.horizon + 1)],
        _premise(settings),
    )


def _premise(settings: ControllerSettings) -> str:
    return ROAD_PREMISE if settings.world == ROAD else f"Your own world: {settings.world}."


def _episode(
    settings: ControllerSettings, specimen: Specimen | None, step: int, which: str, stage: str
) -> Plot:
    """The drivers' paths, or else their costs. Offline and online share one scale."""
    if specimen is None:
        return Plot(TITLES[stage], "step")
    readings, on_road = specimen.readings, settings.world == ROAD
    kind = "path" if f"{stage} learned path" in readings else "cost"
    steps = range(0 if kind == "path" else 1, settings.horizon + 1)
    own_tone: Tone = "orange" if stage == ONLINE.stage else "blue"
    lines = []
    for driver in DRIVERS:
        values = zip(steps, readings[f"{stage} {driver} {kind}"], strict=True)
        so_far = [value if at <= step else None for at, value in values]
        label = "policy" if driver == "learned" and not on_road else driver
        lines.append(Line(label, steps, so_far, TONES.get(driver, own_tone)))
    heights = [
        height
        for name, values in readings.items()
        if name.endswith(kind) and "corrected" not in name
        for height in values
    ]
    note = f"{which} · up: {'position' if kind == 'path' else 'cost so far'}"
    if on_road:
        lines.append(_lane(steps))
        heights += [-LANE_EDGE, LANE_EDGE]
        note = f"{which} · dots: lane"
    span = min(heights), max(heights)
    return Plot(TITLES[stage], "step", lines, y_range=span, note=note)


def _lane(steps: Sequence[int]) -> Line:
    """Both edges as one broken line."""
    first, last = steps[0], steps[-1]
    edges = [LANE_EDGE, LANE_EDGE, None, -LANE_EDGE, -LANE_EDGE]
    return Line("lane", [first, last, last, first, last], edges, "faint", guide=True)


def _costs(found: Headline, cut: Cell, step: int) -> Table:
    def row(label: str, cell: Cell, prefix: str = "") -> Row:
        mean = cell.estimate(f"{prefix}cost", step - 1)
        tail = cell.estimate(f"{prefix}worst_5", step - 1)
        recovery = text("") if prefix else story.recovery_entry(cell, step - 1)
        tail_entry = entry(tail, scale=scale) if tail != Estimate() else text("")
        return Row([text(label), recovery, entry(mean, scale=scale), tail_entry])

    def section(heading: str, cell: Cell, *more: Row) -> list[Row]:
        rivals = row("fixed", cell, "fixed_"), row("oracle", cell, "oracle_")
        return [Row((), heading=heading), row("policy", cell), *more, *rivals]

    scale = scale_of(cell.estimate("fixed_cost").value for cell in (found.offline, cut))
    corrected = [row("corrected", found.corrected)] if found.corrected.n else []
    rows = [
        *section(f"online, {plural(step, 'step')}", found.online, *corrected),
        *section("offline, 1 step", found.offline),
    ]
    columns = [Column("", words=True), Column("recovery"), Column("mean cost"), Column("worst 5%")]
    return Table("What an episode costs", columns, rows, "worst 5%: the costliest twentieth")


def _glossary(settings: ControllerSettings) -> Notes:
    notes = []
    if settings.world == ROAD:
        story_of_road = (
            "The driver cannot see the wind. In the log, the last steering foretold the next, so "
            "it learned to copy the wheel. Online, it copies its own mistakes."
        )
        notes.append(Note(story_of_road, "·"))
    steps = plural(settings.horizon, "step")
    notes += [
        Note("Unfamiliar start: online, it may begin in states unlike those of the log.", "1"),
        Note(
            f"More steps: it runs for {steps}, but is put back on the logged path after each.", "2"
        ),
        Note("Own errors: nobody puts it back, so its errors make its next inputs.", "3"),
        Note("0% is a simple fixed policy, and 100% an oracle that sees everything.", "·"),
        Note("Corrected, it has trained once more, on states of its own making.", "·"),
    ]
    return Notes("The causes", notes)
