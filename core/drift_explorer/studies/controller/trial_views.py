"""The panels of the road and of a user's world."""

from collections.abc import Callable
from functools import partial

from drift_explorer.display.panels import (
    Column,
    Lanes,
    Line,
    Note,
    Notes,
    Panel,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, number, plural, scale_of
from drift_explorer.display.view import View, checks_panel
from drift_explorer.result import Cell, Estimate, Specimen
from drift_explorer.settings.code import Code
from drift_explorer.studies.controller import story
from drift_explorer.studies.controller.headline import Headline
from drift_explorer.studies.controller.road import LANE_EDGE
from drift_explorer.studies.controller.settings import ROAD, ControllerSettings
from drift_explorer.studies.controller.trial import DRIVERS, LOOP_CUT, ONLINE
from drift_explorer.studies.controller.trial_findings import cell_at, headline, verdict

ROAD_PREMISE = "A driver who cannot see the side wind learns to steer from an oracle who can."
ROAD_TITLE = "The road · our own illustration, built to show harm"
CAPTIONS = {
    LOOP_CUT.stage: "Offline: put back after each step",
    ONLINE.stage: "Online: left to its own errors",
}
TONES: dict[str, Tone] = {"fixed": "plain", "oracle": "green"}


def sheet(view: View[ControllerSettings]) -> Sheet:
    settings, cells = view.chosen, view.cells[view.chosen]
    found, cut = headline(settings, cells), cell_at(cells, LOOP_CUT)
    step = story.step_at(view, found.online)
    specimen = next(iter(found.online.kept_runs), None)
    panels: dict[str, Callable[[], Panel]] = {
        "bars": partial(story.bars, found, step),
        "paths": partial(_paths, settings, specimen, step, "one middling rollout"),
        "causes": partial(story.causes, found),
        "steps": partial(story.by_step, found, step),
        "costs": partial(_costs, found, cut, step),
        "glossary": partial(_glossary, settings),
        "checks": checks_panel(view.result),
    }
    if found.online.n and specimen is None:  # a large sweep keeps no single rollouts
        del panels["paths"]
    return Sheet(
        story.sentence(found, step, verdict(found).text),
        panels,
        wide={
            "Story": "paths / bars+causes steps",
            "Why": "causes / glossary",
            "Costs": "costs / checks",
        },
        narrow={
            "Story": "paths / causes",
            "Why": "causes / glossary",
            "Steps": "steps",
            "Costs": "costs / checks",
        },
        timeline=story.timeline(found.online),
        premise=_premise(settings),
        rates=story.recoveries(found, step),
        pictures=("bars", "steps"),
        drawn_run=specimen.run if specimen else 0,
    )


def episode_sheet(view: View[ControllerSettings]) -> Sheet:
    """The sheet of one episode, which is what the result's one cell holds."""
    if not view.result.cells:
        return Sheet(view.result.verdict.text, {}, {}, {})
    settings, (specimen,) = view.chosen, view.result.cells[0].kept_runs
    step = settings.horizon if view.position is None else min(view.position + 1, settings.horizon)
    costs = [specimen.readings[f"{ONLINE.stage} {driver} cost"][step] for driver in DRIVERS]
    own, fixed, oracle = (number(cost, scale=scale_of(costs)) for cost in costs)
    page = {"Rollout": "paths"}
    return Sheet(
        f"After {plural(step, 'step')} online, the policy has cost {own}, the fixed policy {fixed} "
        f"and the oracle {oracle}.",
        {"paths": partial(_paths, settings, specimen, step, f"rollout {specimen.run + 1:,}")},
        page,
        page,
        [f"step {at} of {settings.horizon}" for at in range(1, settings.horizon + 1)],
        _premise(settings),
    )


def _premise(settings: ControllerSettings) -> str:
    return ROAD_PREMISE if settings.world == ROAD else f"Your own world: {settings.world}."


def _paths(settings: ControllerSettings, specimen: Specimen | None, step: int, which: str) -> Lanes:
    """The three drivers in one rollout: their positions, or else their costs so far."""
    on_road = settings.world == ROAD
    title = ROAD_TITLE if on_road else "Offline and online, on the same luck"
    if specimen is None:
        return Lanes(title, "step", {}, step)
    kind = "path" if f"{ONLINE.stage} learned path" in specimen.readings else "cost"

    def path(stage: str, driver: str) -> Line:
        label = f"{driver} driver" if on_road else f"{driver} policy"
        if driver == "learned" and isinstance(settings.policy, Code):
            label = "your policy"
        heights = specimen.readings[f"{stage} {driver} {kind}"]
        steps = range(settings.horizon + 1)
        if len(heights) != len(steps):
            raise ValueError("a rollout has the wrong number of steps")
        tone = TONES.get(driver, "orange" if stage == ONLINE.stage else "blue")
        return Line("oracle" if driver == "oracle" else label, steps, heights, tone)

    sides = {
        caption: [path(stage, driver) for driver in DRIVERS] for stage, caption in CAPTIONS.items()
    }
    if on_road:
        note = f"{which}, from above, in the same wind"
        return Lanes(title, "step", sides, step, (-LANE_EDGE, LANE_EDGE), note)
    note = f"{which} · across: steps, up: {'position' if kind == 'path' else 'cost so far'}"
    return Lanes(title, "step", sides, step, note=note)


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
    return Table("What a rollout costs", columns, rows, "worst 5%: the costliest twentieth")


def _glossary(settings: ControllerSettings) -> Notes:
    notes = []
    if settings.world == ROAD:
        story_of_road = (
            "The driver cannot see the wind. In the log, the last steering foretold the next, so "
            "it learned to copy the wheel. Online, it copies its own mistakes."
        )
        notes.append(Note(story_of_road, "·"))
    notes += [
        Note("Unfamiliar start: online, it may begin in states unlike those of the log.", "1"),
        Note(
            f"More steps: {settings.horizon} in a row, but put back on the logged path after each.",
            "2",
        ),
        Note("Own errors: nobody puts it back, so its errors make its next inputs.", "3"),
        Note("0% is a simple fixed policy, and 100% an oracle that sees everything.", "·"),
        Note("Corrected, it has trained once more, on states of its own making.", "·"),
    ]
    return Notes("The causes", notes)
