"""Each screen at both sizes. After a deliberate change: make snapshots, and look at the report."""

from functools import cache
from pathlib import Path

import pytest

from drift_explorer import examples, load
from drift_explorer.engine.loop import Progress
from drift_explorer.engine.workers import InProcess
from drift_explorer.studies.controller import rollouts
from drift_explorer.studies.controller.actions import GAUSSIAN
from drift_explorer.studies.controller.decision import always
from drift_explorer.studies.controller.training import Training
from drift_explorer.studies.controller.work import ControllerWork
from tests.tui.driving import Driver, still_app

KEPT = Path(__file__).parents[1] / "format-1"
# The article's own runs are in double precision, and so come out alike on every processor.
DRIFT = {"published": True, "interval": "analytic"}
CONTROLLER = {"corpus": 0.15, "horizon": 2}
ROAD = {"world": "road"}
JOURNEYS = {
    "drift": ("drift", DRIFT, []),
    "drift-noise-light": ("drift", DRIFT | {"noise": 0.05}, ["d", "left"]),
    "drift-run": ("drift", DRIFT, ["enter", "n"]),
    "drift-map": ("drift", DRIFT | {"delta": "0:0.3:0.1", "noise": "0:0.06:0.02"}, ["right"]),
    "drift-compare": ("drift", DRIFT, ["p", "down"]),
    "inspection": ("inspection", {"runs": 300, "rule": "proportional"}, []),
    "inspection-run": ("inspection", {"runs": 300}, ["enter", "n"]),
    "inspection-curve": ("inspection", {"runs": 300, "rule": "explore", "gap": "0.1:0.5:0.1"}, []),
    "controller": ("controller", CONTROLLER, []),
    "controller-rollout": ("controller", CONTROLLER, ["enter", "n"]),
    "road": ("controller", ROAD, []),
    "road-light-earlier": ("controller", ROAD, ["d", *["left"] * 6]),
    "road-why": ("controller", ROAD, ["right_square_bracket"]),
    "road-rollout": ("controller", ROAD, ["enter", "n"]),
    "logs": ("split", {}, []),
    "split": ("split", {"file": "split.csv"}, []),
    "split-level": ("split", {"file": "nightly.csv"}, []),
    "audit": ("audit", {"file": "audit.csv"}, []),
    "audit-plan": ("audit", {"file": "audit.csv"}, ["right_square_bracket"] * 2),
    "rehearsal": ("inspection", {"from_log": "audit.csv", "runs": 300}, []),
    "versus": ("versus", {"file": "versus.csv"}, []),
    "saved-recovery": ("saved", {}, []),
    "help": ("split", {}, ["?"]),
    "files": ("split", {}, ["o"]),
    "export": ("saved", {}, ["e"]),
    "tour": ("split", {}, ["t"]),
    "tour-card": ("inspection", {"runs": 10}, ["enter"]),
    "drift-zoom": ("drift", DRIFT, ["z"]),
    "split-columns": ("split", {"file": "split.csv"}, ["left_square_bracket"]),
}


@cache
def example_logs():
    return {
        "split.csv": examples.log("split", published=True, runs=100, rounds=6),
        "nightly.csv": "round,score\n"
        + "".join(f"{at},{85 - 6 * (at > 40) + at**2 % 7 / 2}\n" for at in range(1, 61)),
        "audit.csv": examples.log("audit"),
        "versus.csv": examples.log("versus"),
    }


def leave_the_boat_untrained(monkeypatch):
    """Training differs from processor to processor, so a kept result and an action stand in."""
    monkeypatch.setattr(ControllerWork, "tasks", lambda _: iter(()))
    kept = Path(__file__).with_name("controller.json")  # the cells of its first page
    monkeypatch.setattr(ControllerWork, "result", lambda *_, **__: load(kept))
    monkeypatch.setattr(ControllerWork, "progress", lambda _: Progress(1, "1 run"))
    monkeypatch.setattr(Training, "advance", lambda training: training)
    monkeypatch.setattr(rollouts, "controller", lambda _: always(GAUSSIAN))


@pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])
@pytest.mark.parametrize("name", JOURNEYS)
def test_screen(name, size, snap_compare, write, monkeypatch):
    tab, settings, keys = JOURNEYS[name]
    if settings is not ROAD:
        leave_the_boat_untrained(monkeypatch)
    for file, text in example_logs().items():
        write(text, file)

    async def journey(pilot):
        user = Driver(pilot)
        await user.settle()
        await user.press(*keys)

    opening = {"saved": load(KEPT / "recovery.json")} if tab == "saved" else {}
    if name == "tour-card":
        opening = {"scene": 5}
    assert snap_compare(
        still_app(InProcess(), tab, settings, **opening), terminal_size=size, run_before=journey
    )
