"""The drift study's pictures: one run's terrain, and the three bars of the split."""

import numpy as np

from drift_explorer.arrays import Floats
from drift_explorer.display.panels import Bar, BarChart, Note, Point, Profile, Still, Tone
from drift_explorer.display.spelling import entry, number, scale_of
from drift_explorer.display.view import View
from drift_explorer.result import Cell, Specimen
from drift_explorer.studies.drift.findings import cell_label
from drift_explorer.studies.drift.settings import DriftSettings
from drift_explorer.studies.drift.slices import Slice
from drift_explorer.studies.drift.specimens import is_clear

PLACES = 161
LOWEST_AXIS = 0.3  # or a flat terrain would be blown up into hills
WORLD_STILLS, SYSTEM_STILLS = 24, 12  # first the world moves, and then the system
CURVES = "yesterday", "today"


def specimen_of(cell: Cell) -> Specimen | None:
    """The first run that clearly has the cell's more common illusion, or else the first run."""
    rise, fall = (cell.estimate(name).value or 0 for name in ("false_rise", "false_fall"))
    illusion = "false_fall" if fall >= rise else "false_rise"
    showing = [run for run in cell.kept_runs if run.shows == illusion and _is_clear(run)]
    return next(iter(showing or cell.kept_runs), None)


def _terms(specimen: Specimen) -> tuple[Floats, Floats]:
    return np.array(specimen.readings["environment"]), np.array(specimen.readings["learning"])


def _is_clear(specimen: Specimen) -> bool:
    return bool(specimen.shows and is_clear(specimen.shows, *_terms(specimen)))


def telling_round(specimen: Specimen) -> int:
    """The position of the round that shows the most of the run's illusion."""
    world, learned = _terms(specimen)
    if specimen.shows == "false_rise":
        return int((world - learned).argmax())
    # Both terms should be there to see. Where no round has both, the largest one decides.
    return int((np.minimum(-world, learned).clip(0) + 0.01 * (abs(world) + abs(learned))).argmax())


def terrain(view: View[DriftSettings], picked: bool) -> Profile:
    """Give one round of one run. `picked`: it was chosen for its illusion, not by the user."""
    specimen = specimen_of(view.cell())
    if specimen is None:
        blank = [Note(""), Note("")]  # so that it has its height already
        return Profile("One run", CURVES, captions=blank, waiting="Waiting for the first runs…")
    at_end = view.position is None or view.position >= len(specimen.shapes)
    position = telling_round(specimen) if at_end else view.position or 0
    cut = Slice.from_shape(specimen.shapes[position], view.chosen.width)
    readings = specimen.readings
    before, after = readings["score"][position : position + 2]
    rescore = readings["rescore"][position]

    note = "across: plans · up: their score"
    if picked and _is_clear(specimen):
        note = f"the first run with a clear {specimen.shows.replace('_', ' ')} · {note}"
    outline = cut.heights(np.linspace(*cut.ends, PLACES), 0).tolist()
    stills = _stills(cut, before, rescore, after, glides=not at_end)
    if at_end:
        heights = [0, LOWEST_AXIS, *outline, *stills[-1].heights, before, rescore, after]
    else:  # while time plays, all rounds share one axis
        heights = [0, 1, *readings["score"], *readings["rescore"]]
    first, second = "A→B old plan: the world moved", "B→C new plan: it has learned"
    if view.chosen.noise or view.chosen.ruler_shift:  # then a reading is not the terrain's height
        first, second = "A→B old plan, as it is scored:", "B→C new plan, as it is scored:"
    elif not cut.distance:
        second = "B=C no better plan is found:"
    return Profile(
        f"The terrain in round {position + 2} of run {specimen.run + 1:,}",
        CURVES,
        outline,
        stills,
        x_range=cut.ends,
        y_range=(min(heights), max(heights)),
        captions=[
            Note(f"{first} {_signed(rescore - before)}", tone="orange"),
            Note(f"{second} {_signed(after - rescore)}", tone="blue"),
        ],
        note=note,
    )


def _signed(change: float) -> str:
    return number(change, "signed", scale=1)


def _stills(cut: Slice, before: float, rescore: float, after: float, glides: bool) -> list[Still]:
    """Give a round's frames. The last has the three readings, which noise puts off the terrain."""
    places, old_plan = np.linspace(*cut.ends, PLACES), np.zeros(1)
    first = Point("A", 0, before, "plain")
    errors = before - cut.heights(old_plan, 0)[0], rescore - cut.heights(old_plan, 1)[0]
    stills = []
    for moved in np.linspace(0, 1, WORLD_STILLS) if glides else ():
        height = cut.heights(old_plan, moved)[0] + (1 - moved) * errors[0] + moved * errors[1]
        riding = Point("B", 0, float(height), "orange")
        stills.append(Still(cut.heights(places, moved).tolist(), [first, riding]))
    today, second = cut.heights(places, 1).tolist(), Point("B", 0, rescore, "orange")
    for gone in np.linspace(0, 1, SYSTEM_STILLS).tolist() if glides else [1.0]:
        third = Point("C", gone * cut.distance, (1 - gone) * rescore + gone * after, "blue")
        stills.append(Still(today, [first, second, third]))
    return stills


def bars(view: View[DriftSettings], whose: str) -> BarChart:
    rows: list[tuple[str, str, Tone]] = [("change", "naive_total", "plain")]
    rows.append(("world", "environment_total", "orange"))
    if view.chosen.noise:
        rows.append(("  in truth", "true_environment_total", "green"))
    rows.append(("learning", "learning_total", "blue"))
    if view.chosen.noise:
        rows.append(("  in truth", "true_learning_total", "green"))
    if view.chosen.bridge:
        rows.append(("evaluator", "ruler_total", "purple"))
    # One axis for the whole timeline, so that the bars grow as it plays.
    cell, moments = view.cell(), [None, *range(len(view.times))]
    longest = scale_of(cell.estimate(name, at).value for _, name, _ in rows for at in moments)
    drawn = []
    for label, name, tone in rows:
        found = view.now(name)
        drawn.append(Bar(label, entry(found, "signed", tone=tone), 0, found, tone, name))
    return BarChart(
        f"{whose} · {cell_label(view.chosen)}",
        drawn,
        "signed",
        ("down", "up"),
        (-longest, longest),
        note="change = world + learning" + " + evaluator" * view.chosen.bridge,
        room=5,  # noise adds two
    )
