"""The inspection study's picture: single runs that come apart, and where all of them stand."""

from drift_explorer.display.panels import Bins, Fan, Note, Trail
from drift_explorer.display.spelling import percent
from drift_explorer.display.view import View
from drift_explorer.engine.metrics import Readings
from drift_explorer.result import Specimen
from drift_explorer.studies.inspection.findings import fooled, true_share
from drift_explorer.studies.inspection.model import block_size
from drift_explorer.studies.inspection.settings import InspectionSettings

DRAWN_RUNS = 30


def picks(readings: Readings) -> list[int]:
    return list(range(min(DRAWN_RUNS, readings["share"].shape[-1])))


def specimen(settings: InspectionSettings, block: int, readings: Readings, index: int) -> Specimen:
    illusion = "mostly_worse" if "mostly_worse" in readings else "locked"
    return Specimen(
        run=block * block_size(settings) + index,
        shows=illusion if fooled(readings)[index] else "",
        readings={"share": readings["share"][:, index].round(4).tolist()},
    )


def histogram(view: View[InspectionSettings]) -> Bins | None:
    """A's share in all runs, at the cursor."""
    cell = view.cell()
    if not (found := cell.histograms.get("share")):
        return None
    counts = found.counts[-1 if view.moment is None else view.position or 0]
    return Bins("runs", found.edges, [count / cell.n for count in counts])


def runs(view: View[InspectionSettings]) -> Fan:
    cell, chosen = view.cell(), view.chosen
    alike, two = chosen.are_alike, chosen.districts == 2
    truth = [true_share(chosen, day) for day in view.times]
    mostly_a = view.now("mostly_a").value
    tallies = Note(""), Note("")
    if mostly_a is not None:
        rest = "B or tied" if two else "not"
        tallies = Note(f"{percent(1 - mostly_a)} {rest}"), Note(f"{percent(mostly_a)} mostly A")
    if mostly_a is not None and two and not alike:
        lower, upper = tallies
        share_of_a = true_share(chosen, view.moment)
        if share_of_a < 0.5:
            upper = upper._replace(mark="✗", tone="red")
        elif share_of_a > 0.5:
            lower = lower._replace(mark="✗", tone="red")
        tallies = lower, upper
    return Fan(
        f"Where the inspectors go · {chosen.rule}"
        f" · the first {len(cell.kept_runs) or DRAWN_RUNS} runs",
        "day",
        view.times,
        [Trail(run.readings["share"], bool(run.shows)) for run in cell.kept_runs],
        truth,
        names=(
            "not locked" if alike else "right one",
            "ends locked in" if alike else "ends in wrong district",
            "true share",
        ),
        ends=("all to B" if two else "none to A", "all to A"),
        histogram=histogram(view),
        histogram_name=f"all {cell.n:,} runs",
        tallies=tallies,
        until=view.moment,
        note="true share: A's part of all violations · the first days get the most room",
    )
