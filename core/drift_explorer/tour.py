"""The guided tour. A scene is a study's preset or an instrument's example.

Its answer and its words come from the run itself.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from drift_explorer import tour_pictures
from drift_explorer.display.panels import Panel, Sheet
from drift_explorer.display.spelling import number, percent
from drift_explorer.display.view import View
from drift_explorer.errors import InputError
from drift_explorer.result import Cell, Estimate


@dataclass(frozen=True)
class Scene:
    """`options` are ranges of `figure`, parted at `cuts`."""

    study: str
    preset: str
    title: str
    question: str
    options: tuple[str, ...]
    figure: Callable[[View[Any]], float]
    cuts: tuple[float, ...]
    explain: Callable[[View[Any]], str]  # gives the card's words
    evidence: tuple[str, ...]  # the panels that bear it out
    lesson: str  # for the recap
    ready: Callable[[View[Any]], bool] = lambda view: view.cell().n == view.chosen.runs
    plays: bool = True  # whether its timeline is played before the answer
    pages: Mapping[str, str] = field(default_factory=dict)  # laid out in its own way
    redrawn: Mapping[str, Callable[[View[Any], Any], Panel]] = field(default_factory=dict)

    def answer(self, view: View[Any]) -> int:
        return sum(self.figure(view) >= cut for cut in self.cuts)

    def stage(self, view: View[Any], sheet: Sheet) -> Sheet:
        """Give the sheet with the scene's own pages and panels."""

        def redraw(name: str) -> Panel:
            return self.redrawn[name](view, sheet.panels[name]())

        own = {name: partial(redraw, name) for name in self.redrawn if name in sheet.panels}
        return replace(
            sheet,
            panels={**sheet.panels, **own},
            wide={**sheet.wide, **self.pages},
            narrow={**sheet.narrow, **self.pages},
        )


def _figure_of(metric: str) -> Callable[[View[Any]], float]:
    return lambda view: view.cell().estimate(metric).value or 0


def _words_from(words: str) -> Callable[[View[Any]], str]:
    """In `words`, {name:%} is a rate of the chosen cell, and {name:+} a signed figure."""

    class Spelled(float):
        def __format__(self, style: str) -> str:
            return percent(float(self)) if style == "%" else number(float(self), "signed")

    def explain(view: View[Any]) -> str:
        figures = {name: Spelled(found.value or 0) for name, found in view.cell().metrics.items()}
        return words.format_map(figures)

    return explain


def _false_rise_words(view: View[Any]) -> str:
    from drift_explorer.studies.drift.story import specimen_of, telling_round

    in_all_runs = _words_from("In {false_rise:%} of runs the rise was mostly the world's.")(view)
    specimen = specimen_of(view.cell())
    if specimen is None or specimen.shows != "false_rise":
        return in_all_runs
    position = telling_round(specimen)
    figures = (*tour_pictures.run_totals(specimen), specimen.readings["environment"][position])
    world, learned, in_round = (number(figure, "signed", 1) for figure in figures)
    return (
        f"{in_all_runs} In run {specimen.run + 1}, picked to show it, the world gave {in_round} in "
        f"round {position + 2} and {world} over all rounds, while the system learned {learned}."
    )


def _greedy_per_visit(view: View[Any]) -> Cell:
    return view.cell(view.choosing({"rule": "greedy-per-visit"}).chosen)


def _per_visit_ready(view: View[Any]) -> bool:
    return view.cell().n == _greedy_per_visit(view).n == view.chosen.runs


def _per_visit_words(view: View[Any]) -> str:
    explain = _words_from(
        "A leads in {mostly_worse:%} of runs, and {within_10:%} end near the truth."
    )
    locked = percent(_greedy_per_visit(view).estimate("locked").value)
    return (
        f"{explain(view)} But both must still be visited: greedy-per-visit also divides, sends "
        f"everyone to the higher rate, and locks in {locked} of runs."
    )


def _recovery(view: View[Any], which: str) -> Estimate:
    return view.result.summary.get(f"{which}_recovery", Estimate())


def _controller_words(view: View[Any]) -> str:
    offline, online = (percent(_recovery(view, which).value) for which in ("offline", "online"))
    return (
        f"The driver ● kept {offline} of the gain offline and {online} online, where it copies its "
        "own errors. We built the road to show this; on the article's boat the gain shrinks too, "
        "but clear harm is rare."
    )


def _count_like_the_winner(view: View[Any]) -> int:
    return len(tour_pictures.with_status(view, "like the winner"))


def _winner_words(view: View[Any]) -> str:
    (winner,) = tour_pictures.with_status(view, "winner")
    return (
        f"The winner scored {number(winner.estimate('gain').value, 'signed')}, but "
        f"{_count_like_the_winner(view)} others cannot be told from it. Among twenty equals, "
        "someone has to come first."
    )


SHARES = ("Under 10%", "10% to 35%", "35% to 65%", "Over 65%")
SHARE_CUTS = (0.1, 0.35, 0.65)
SIZES = ("Under 0.1", "0.1 to 0.3", "Over 0.3")
SIZE_CUTS = (0.1, 0.3)

SCENES = (
    Scene(
        "drift",
        "false-rise",
        "A score that rises by itself",
        "A system searches for a better plan every round, and a dashboard shows its score. Here "
        "the world happens to move its way.\n\nIn how many runs does the score rise more because "
        "of the world than because the system learned?",
        SHARES,
        _figure_of("false_rise"),
        SHARE_CUTS,
        _false_rise_words,
        ("terrain", "bars", "illusions"),
        "A score can rise because the world moved.",
        pages={"Split": "terrain bars / illusions"},
        redrawn={
            "bars": tour_pictures.bars_of_the_drawn_run,
            "illusions": tour_pictures.false_rise_explained,
        },
    ),
    Scene(
        "drift",
        "false-fall",
        "A score that falls while the system learns",
        "The same system, but now the world moves away from it.\n\nIn how many runs does the "
        "score fall although the system is learning?",
        SHARES,
        _figure_of("false_fall"),
        SHARE_CUTS,
        _words_from(
            "In {false_fall:%} of runs the dashboard showed a fall. Scoring the old plan again "
            "each round parts the two: the world did {environment_total:+} and the system "
            "learned {learning_total:+}."
        ),
        ("bars", "illusions"),
        "It can fall while the system learns. Score the old plan again to tell.",
    ),
    Scene(
        "drift",
        "winners-curse",
        "The winner's curse",
        "Now the world stands still, but each evaluation has a little noise, and the system "
        "reports the score that won.\n\nScores run from 0 to 1. How much will the split blame on "
        "a world that never moved?",
        SIZES,
        lambda view: abs(_figure_of("environment_total")(view)),
        SIZE_CUTS,
        _words_from(
            "It put {environment_total:+} on the world and credited {learning_total:+} of "
            "learning, where the true learning was {true_learning_total:+}. A score that won was "
            "partly lucky, and the luck is gone the next day."
        ),
        ("bars",),
        "A score that won was partly lucky, and the luck looks like learning.",
        pages={"Split": "bars / bill"},
        redrawn={"bars": tour_pictures.bars_on_the_shared_scale},
    ),
    Scene(
        "drift",
        "fresh-readings",
        "Two evaluations as a remedy",
        "The same still world and the same noise. This time the system pays for two fresh "
        "readings after it has chosen.\n\nHow much will the split blame on the world now?",
        SIZES,
        lambda view: abs(_figure_of("environment_total")(view)),
        SIZE_CUTS,
        _words_from(
            "It put {environment_total:+} on the world, and measured {learning_total:+} of "
            "learning for a true {true_learning_total:+}. A reading taken after the choice had no "
            "part in it."
        ),
        ("bars",),
        "So score a plan afresh after you have chosen it.",
        pages={"Split": "bars / bill"},
        redrawn={"bars": tour_pictures.bars_on_the_shared_scale},
    ),
    Scene(
        "inspection",
        "lock-in",
        "Two districts that are alike",
        "Two districts have exactly the same rate of violations. Each day, inspectors go where "
        "they have found the most so far.\n\nAfter a year, in how many runs does one district get "
        "nearly all the visits?",
        SHARES,
        _figure_of("locked"),
        SHARE_CUTS,
        _words_from(
            "In {locked:%} of runs one district gets nearly all visits, and in {mostly_a:%} that "
            "is A. An early find brings more visits, and only visits bring finds."
        ),
        ("runs", "lock"),
        "Going where you found the most locks you in, even among equals.",
    ),
    Scene(
        "inspection",
        "wrong-district",
        "The wrong district",
        "Now B really has a fifth more violations than A, and inspectors follow the same rule."
        "\n\nIn how many runs do they end up in A?",
        SHARES,
        _figure_of("mostly_worse"),
        SHARE_CUTS,
        _words_from(
            "In {mostly_worse:%} of runs they settle on the district with fewer violations. "
            "Their own record agrees with them, since they have stopped looking at the other."
        ),
        ("runs",),
        "It can lock you in on the wrong place, and the record will agree.",
    ),
    Scene(
        "inspection",
        "per-visit",
        "Dividing by effort",
        "The same districts. Now visits are shared out by finds per visit, not by finds.\n\nIn "
        "how many runs does A still get most of them?",
        SHARES,
        _figure_of("mostly_worse"),
        SHARE_CUTS,
        _per_visit_words,
        ("runs", "lock"),
        "So compare finds per visit, and keep visiting every place.",
        ready=_per_visit_ready,
    ),
    Scene(
        "controller",
        "road",
        "Good offline. And online?",
        "A driver learns to steer in a side wind by imitating an oracle, which always steers best. "
        "On the oracle's logged drives it does nearly as well. Then it drives for real, where each "
        "choice makes its next input.\n\nHow much of the oracle's gain over a simple rule does it "
        "keep?",
        ("None: it does harm", "Up to two thirds", "Over two thirds"),
        lambda view: _recovery(view, "online").value or 0,
        (0, 2 / 3),
        _controller_words,
        ("paths", "causes"),
        "A policy that makes its own inputs must be tested on them.",
        ready=lambda view: _recovery(view, "online").value is not None,
    ),
    Scene(
        "versus",
        "best-of-twenty",
        "The best of twenty",
        "Now a log, as you might have one. Twenty challengers and a baseline are in truth all but "
        "equal. Each is scored on 30 noisy items, and the best challenger is named the winner."
        "\n\nHow many of the other 19 could, for all this log shows, be as good as the winner?",
        ("Under 5", "5 to 14", "15 or more"),
        _count_like_the_winner,
        (5, 15),
        _winner_words,
        ("ranking",),
        "The best of many is partly lucky. Judge it as the best of many.",
        ready=lambda view: bool(view.result.cells),
        plays=False,
        pages={"Versus": "ranking"},
        redrawn={"ranking": tour_pictures.every_challenger},
    ),
)


# Other names for the controller's scene. With no app, each runs its own preset, on the boat.
ON_THE_BOAT = ("offline-online", "quarter")


def index_of(name: str) -> int:
    names = [scene.preset for scene in SCENES]
    if name.lower() in ON_THE_BOAT:
        return names.index("road")
    for place, preset in enumerate(names):
        if name.lower() in (preset, str(place + 1)):
            return place
    raise InputError(f"There is no scene {name!r}. There are {', '.join(names)}.")


def preset_of(name: str) -> str:
    return name.lower() if name.lower() in ON_THE_BOAT else SCENES[index_of(name)].preset
