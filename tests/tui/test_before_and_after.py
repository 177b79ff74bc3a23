"""What a turned dial and a pin show, and the pictures that they are made of."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from drift_explorer import catalog, examples, load, run
from drift_explorer.compare.differences import leading_cell
from drift_explorer.compare.side_by_side import on_one_scale
from drift_explorer.display.ghosts import spelled_difference, with_ghosts
from drift_explorer.display.panels import Bar, BarChart, HeatMap, Line, Note, Notes, Plot, Sheet
from drift_explorer.display.spelling import entry, number, percent, spellings
from drift_explorer.engine.workers import InProcess
from drift_explorer.result import Estimate
from drift_explorer_tui.cli import commands
from drift_explorer_tui.paint.bars import BarPainter
from drift_explorer_tui.paint.heat import HeatPainter
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.page import laid_out
from drift_explorer_tui.paint.plot import PlotPainter
from drift_explorer_tui.paint.spans import width_of
from drift_explorer_tui.state.study import StudyTab
from tests.tui.driving import Driver, still_app
from tests.tui.test_paint import plain
from tests.tui.test_snapshots import DRIFT, ROAD
from tests.tui.test_tabs import Desk


def chart(*sizes):
    bars = [Bar("a", entry(size), 0, size) for size in sizes]
    return BarChart("", bars, "plain", ("down", "up"), (0, 0))


def haunted(now, before):
    sheets = (Sheet("", {"it": lambda panel=panel: panel}, {}, {}) for panel in (now, before))
    return with_ghosts(*sheets, running=False).panels["it"]()


def figures(**settings):
    return run("drift", runs=100, direction="random", **settings).cells[0].metrics


def change(tab):
    return [part.texts[0] for part in tab.change(tab.sheet())]


def test_a_ghost_is_on_the_scale_of_its_bar():
    painter = BarPainter(haunted(chart(Estimate(0.25)), chart(Estimate(1.0))), 69)
    now, before, _ = plain(painter.paint(3, 0))
    assert "▼0.750" in now
    assert (now.count("█"), before.count("█")) == (10, 40)
    shared, _ = plain(painter.paint(2, 0))
    assert shared.endswith("│" + "▀" * 10 + "▄" * 30)


def test_an_interval_lies_on_its_bar_and_a_bar_has_two_rows_at_most():
    lines = plain(BarPainter(chart(Estimate(0.8, 0.6, 1.0)), 62, colourless=True).paint(30, 0))
    _, bar, gap, axis = lines
    assert bar.endswith("│" + "█" * 24 + "├" + "─" * 14 + "┤")
    assert gap.strip() == "│"
    assert axis.index("0.6") + 1 == bar.index("├") - 1


@given(st.floats(0.01, 50), st.floats(-50, 50), st.integers(76, 181))
def test_twins_have_one_axis(first, second, width):
    a, b = chart(Estimate(first)), chart(Estimate(second))
    row = [{"a": on_one_scale(a, b)}, {"b": on_one_scale(b, a)}]
    left, right = (plain(frame.paint(0)) for frame in laid_out([row], width, 4, False))
    assert left[2] == right[2]
    assert re.search("[1-9]", left[2])


@given(
    st.lists(st.none() | st.floats(-1e9, 1e9), min_size=2, max_size=2),
    st.integers(4, 120),
    st.integers(3, 12),
)
@example([None, 5e-324], 4, 3)
def test_any_ghost_fits_its_frame(sizes, width, height):
    bars = haunted(*(chart(Estimate(size, size and size - 1, size)) for size in sizes))
    plot = haunted(*(Plot("", "x", [Line("a", (0, 1), (0, size))]) for size in sizes))
    for panel in (bars, plot):
        (frame,) = laid_out([[{"it": panel}]], width, height, False)
        assert {width_of(line) for line in frame.paint(0)} == {width}


def test_a_curve_keeps_its_ghost_in_sight_unless_it_shows_something_else():
    now, before = (Plot("Score", "x", [Line("a", (0, 1), (0, end))]) for end in (1, 8))
    legend, top, *_ = plain(PlotPainter(haunted(now, before), 50, False).paint(12, 0))
    assert legend == "● a ▼7.00  ── before"
    assert top.startswith("8┤")
    assert not haunted(now, replace(before, title="Cost")).ghosts
    assert not haunted(now, now).ghosts


@pytest.mark.parametrize(
    ("before", "now", "style", "spelled"),
    [
        (0.58, 0.623, "percent", "▲4.3 pts"),
        (-0.4, -0.42, "signed", "▼0.020"),
        (0.3, 0.3, "signed", "same"),
        (0.3, 0.3001, "signed", "≈ same"),
        (0.3, None, "signed", ""),
    ],
)
def test_a_difference_is_now_minus_before(before, now, style, spelled):
    assert spelled_difference(Estimate(before), Estimate(now), style) == spelled


@given(st.floats(-1, 1), st.floats(0.001, 1), st.floats(0.001, 1))
def test_plus_or_minus_gives_both_ends(value, below, above):
    _, _, reach = spellings(Estimate(value, value - below, value + above))[1].partition("±")
    if reach:
        assert [below, above] == pytest.approx([float(reach)] * 2, abs=0.00051)


def test_a_lopsided_interval_is_spelled_out_and_no_count_is_minus_nothing():
    assert spellings(Estimate(0.5, 0.4, 0.64))[1] == "0.500 [0.400, 0.640]"
    assert spellings(Estimate(0.5, 0.4, 0.6))[1] == "0.500 ±0.100"
    assert number(-0.02, "count") == "0.0"


@given(st.integers(2, 60), st.integers(5, 50))
def test_a_maps_side_labels_are_evenly_spaced_and_true(count, height):
    names, choices = list(map(str, range(count))), [[{"y": y}] for y in range(count)]
    heat = HeatMap("", "x", "y", ["0"], names, [[0]] * count, choices, (0, 0), "plain")
    painter = HeatPainter(heat, 40, False)
    lines = plain(painter.paint(height, 0))
    labels = {row: int(line[:2]) for row, line in enumerate(lines[1:-1], 1) if line[:2].strip()}
    assert len(lines) <= height
    assert len(set(np.diff(list(labels)))) == len(set(np.diff(list(labels.values())))) == 1
    assert all(painter.pick(9, row, height, 0) == {"y": y} for row, y in labels.items())


def test_the_headline_says_how_much_learning_counts():
    any_learning, more = figures(delta=0.16), figures(delta=0.16, min_effect=0.01)
    assert more["false_fall"].value < any_learning["false_fall"].value
    said = f"learned something; in {percent(more['false_fall'].value)} it learned over 0.01"
    assert said in Desk(StudyTab, "drift", runs=100).sentence
    assert "the system learned over 0.05 (" in (
        Desk(StudyTab, "drift", runs=100, min_effect=0.05).sentence
    )


def test_nothing_blanks_and_quick_turns_count_as_one():
    desk = Desk(StudyTab, "drift", runs=100)
    tab = desk.tab
    pages, bars = list(tab.pages(tab.sheet())), tab.sheet().panels["bars"]()
    tab.cursor.play()
    for delta in ("0.2", "0.3"):
        tab.edit({"delta": delta})
        assert not tab.cursor.playing
        assert tab.is_stale(tab.sheet())
        assert tab.sheet().panels["bars"]() == bars
        assert list(tab.pages(tab.sheet())) == pages
        assert desk.sentence.startswith(f"Waiting for the first numbers with δ {delta}…")
    desk.settle()
    old, new = figures(delta=0.16), figures(delta=0.3)
    gap = 100 * (new["false_fall"].value - old["false_fall"].value)
    assert not tab.is_stale(tab.sheet())
    assert change(tab)[0] == "δ 0.16 → 0.3"
    assert change(tab)[1].endswith(f"▲{gap:.1f} pts")
    ghost = tab.sheet().panels["bars"]().bars[2].ghost
    assert ghost.size == old["learning_total"].value
    assert ghost.difference == f"▼{ghost.size - new['learning_total'].value:.3f}"
    tab.go_back()
    assert not change(tab)
    assert not tab.sheet().panels["bars"]().bars[2].ghost


async def test_the_old_pictures_wait_in_grey(start):
    async with start(runs=50) as user:
        board = user.screen.board
        before = board.text
        user.tab.edit({"noise": "0.05"})
        assert board.text == before
        assert {span.tone for line in board.lines for span in line} <= {
            "faint",
            "frame",
            "pale faint",
        }
        await user.settle()
        assert "orange" in {span.tone for line in board.lines for span in line}


def test_a_page_with_nothing_to_show_keeps_its_place():
    desk = Desk(StudyTab, "drift", runs=10)
    desk.tab.show_page("Published")
    for noise in ("0.01", "0.02"):
        desk.tab.edit({"noise": noise})
        desk.settle()
        assert desk.tab.layout(desk.tab.sheet()) == [[["no-Published"]]]


def test_a_ghost_is_of_the_same_moment_or_is_left_out():
    desk = Desk(StudyTab, "drift", runs=50)
    desk.tab.jump(to_end=False)
    early = desk.tab.sheet().panels["bars"]().bars[1].size.value
    desk.tab.edit({"delta": "0.3"})
    desk.settle()
    assert desk.tab.sheet().panels["bars"]().bars[1].ghost.size == early
    desk.tab.edit({"rounds": "3"})
    desk.settle()
    assert change(desk.tab) == ["rounds 6 → 3"]
    assert not desk.tab.sheet().panels["bars"]().bars[1].ghost


async def test_the_headline_and_the_table_speak_of_one_moment(start):
    async with start(runs=200) as user:
        await user.press("home")
        early = percent(user.tab.view.cell().estimate("false_rise", 0).value)
        assert "round 2 of 6" in user.text
        user.tab.cursor.play()
        assert user.tab.sentence(user.tab.sheet()).text.startswith(f"Up to round 2: in {early}")
        assert re.search(rf"›random +0.16 +{early}", user.text)
        await user.press("end")
        assert "all 6 rounds" in user.text
        await user.press("right")
        assert "round 2 of 6" in user.text


def test_the_controllers_headline_follows_the_cursor():
    desk = Desk(StudyTab, "controller", world="road", episodes=200)
    desk.tab.step(-15)
    online = desk.tab.sheet().panels["bars"]().bars[1].value.texts[-1]
    assert re.match(rf"Up to step 5 of 20: .* and {online} \[.*\] online", desk.sentence)


async def test_a_pin_compares_two_rules_of_a_rehearsal_with_each_other(start, write):
    log = Path(write(examples.log("audit"))).resolve()
    async with start("inspection", from_log=str(log), runs=20) as user:
        pinned = user.tab.view.now("gain_over_current").value
        await user.press("p", "down")
        now = user.tab.view.now("gain_over_current").value
        assert now != pinned
        gain = user.tab.pin.comparison.cell(measure="gain_over_current")
        assert gain.estimate("difference").value == pytest.approx(now - pinned)
        shown, copied = user.tab.pin.comparison, user.tab.command()
    *saves, opens = (shlex.split(command)[1:] for command in copied.split(" && "))
    assert [commands.run([*save, "--workers", "1"]) for save in saves] == [0, 0]
    assert commands.run([*opens, "--output", "again.json"]) == 0
    assert load("again.json").cells == shown.cells
    assert commands.run(["open", "a.json", "b.json", "--rules", "find", "nobody"]) == 2
    assert commands.run(["open", "a.json", "--rules", "find", "learn"]) == 2


async def test_the_arrows_go_from_dial_to_dial_and_each_turns_at_once(start):
    async with start(size=(80, 24), runs=20) as user:
        assert "p compare" in user.text
        await user.press("s", "down", "right")
        assert user.tab.view.chosen.noise > 0
        await user.press("up", "enter", *"0.3", "enter")
        assert user.tab.view.chosen.delta == 0.3
        assert "turn" not in user.text.splitlines()[-1]
        await user.press("up", "up", "up", "left")  # the top field holds the focus
        assert user.tab.view.chosen.direction == "adverse"
        assert user.tab.has_ghosts
        await user.press("down", "p")
        assert user.tab.pin.request
        assert not user.tab.has_ghosts


async def test_a_pin_on_the_road_says_that_its_leading_figure_is_unpaired(start):
    async with start("controller", size=(80, 24), world="road", episodes=200) as user:
        await user.press("p")
        await user.enter("horizon", "5")
        assert leading_cell(user.tab.pin.comparison.cells).notes["method"] == "unpaired"
        assert user.sentence.startswith("Only partly paired")
        assert "p unpin" in user.text


@pytest.mark.parametrize(("rates", "marks"), [("0.1,0.2", ("", "✗")), ("0.2,0.1", ("✗", ""))])
def test_the_histogram_marks_the_half_of_the_wrong_district(rates, marks):
    study = catalog.subject("inspection")
    view = study.view(run("inspection", runs=20, rule="greedy", rates=rates))
    assert tuple(tally.mark for tally in study.sheet(view).panels["runs"]().tallies) == marks


@pytest.mark.parametrize("height", range(1, 9))
def test_the_next_step_is_in_sight_and_every_check_can_be_scrolled_to(height):
    notes = [*(Note(f"check {at}") for at in range(5)), Note("Next: log more rounds")]
    painter = NotesPainter(Notes("", notes, keeps_last=True), 12)
    offsets = range(max(0, painter.wanted - height) + 1)
    pages = [plain(painter.paint(height, offset)) for offset in offsets]
    assert any("Next" in line for line in pages[0])
    assert {line for page in pages for line in page} == set(plain(painter.paint(99, 0)))


async def test_escape_leaves_the_map_for_the_settings_before_it(start):
    async with start(runs=20, delta=0.3) as user:
        await user.pilot.press("m")
        assert "[Map]" in user.text
        await user.press("escape")
        assert "random δ 0.3" in user.text
    async with start(runs=20, delta="0.1,0.2", noise="0,0.1") as user:
        await user.press("escape")
        assert not user.tab.view.request.axes


async def test_a_toast_leaves_the_answer_and_the_next_step_in_sight(start, write):
    log = write("round,score,rescore\n1,0.5,\n2,0.6,0.4\n")
    async with start("split", size=(80, 24), file=Path(log).resolve()) as user:
        user.screen.notify("A toast", timeout=600)
        await user.until(lambda: user.screen.query("Toast"))
        assert "Next" in user.screen.board.text
        assert user.screen.query_one("Toast").region.bottom <= user.screen.heading.region.y


SMALL, MEDIUM, LARGE = (80, 24), (120, 36), (180, 50)
FEW = {"runs": 300}
JOURNEYS = {
    "turn-a-number": ("drift", DRIFT, SMALL, ["s", "right"]),
    "turn-a-choice-light": ("inspection", FEW, SMALL, ["d", "s", "right"]),
    "choose-a-row": ("drift", DRIFT, MEDIUM, ["down"]),
    "choose-a-row-light": ("drift", DRIFT, LARGE, ["d", "down"]),
    "ghost-curves": ("drift", DRIFT, MEDIUM, ["down", *["right_square_bracket"] * 2]),
    "shorten-the-road": ("controller", ROAD, MEDIUM, ["s", "down", "down", "left"]),
    "pin-two-roads-light": ("controller", ROAD, LARGE, ["d", "p", "s", "down", "down", "left"]),
    "pin-two-rules": ("inspection", FEW, SMALL, ["p", "down"]),
    "pin-two-speeds-light": ("drift", DRIFT, LARGE, ["d", "p", "s", *"0.48", "enter"]),
    "open-the-drawn-run": ("drift", DRIFT, SMALL, ["enter", "home"]),
}


@pytest.mark.parametrize("name", JOURNEYS)
def test_journey(name, snap_compare):
    tab, settings, size, keys = JOURNEYS[name]

    async def journey(pilot):
        user = Driver(pilot)
        await user.settle()
        await user.press(*keys)
        user.app.clear_notifications()  # they last by the clock
        await user.settle()

    app = still_app(InProcess(), tab, settings)
    assert snap_compare(app, terminal_size=size, run_before=journey)
