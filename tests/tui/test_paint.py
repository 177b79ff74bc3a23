import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer.display.panels import (
    Bar,
    BarChart,
    Bins,
    Column,
    Entry,
    Fan,
    HeatMap,
    Lanes,
    Line,
    Note,
    Notes,
    Plot,
    Point,
    Profile,
    Row,
    Still,
    Table,
    Trail,
    text,
)
from drift_explorer.result import Estimate
from drift_explorer_tui.paint.bars import BarPainter
from drift_explorer_tui.paint.page import laid_out
from drift_explorer_tui.paint.plot import PlotPainter
from drift_explorer_tui.paint.profile import ProfilePainter
from drift_explorer_tui.paint.spans import width_of
from drift_explorer_tui.paint.table import TablePainter


def plain(lines):
    return ["".join(span.text for span in line).rstrip() for line in lines]


@given(
    st.integers(4, 150),
    st.integers(0, 50),
    st.text("a ü漢\x1b\n[/]", max_size=30),
    st.lists(st.none() | st.floats(-1e100, 1e100), min_size=1, max_size=6),
    st.booleans(),
)
def test_any_panel_fills_its_frame_exactly(width, height, words, values, colourless):
    places = range(len(values))
    panels = [
        Table(
            words,
            [Column(words, words=True), Column("b", bars=True)],
            [Row([text(words), Entry(("1",), bar=-1)], chosen=True)],
        ),
        Plot(
            words,
            words,
            [Line(words, places, values, low=values, high=values)],
            x_names=[words] * len(values),
        ),
        Plot(words, "x", [Line(words, places, values, low=values, high=values)], joined=False),
        Plot(words, "x", histogram=Bins("", (0, 0.5, 1), (0.2, 0.8)), mark=0.5),
        BarChart(
            words,
            [Bar(words, text(1), 0.5, Estimate(value, value, value)) for value in values],
            "plain",
            ("harm", "gain"),
            (0, 1),
        ),
        HeatMap(
            words,
            "x",
            "y",
            [words] * len(values),
            ["1"],
            [values],
            [[{}] * len(values)],
            (0, 0),
            "plain",
        ),
        Notes(words, [Note(words, "✓")]),
        Profile(words, ("a", "b"), (0, 1), [Still((1, 0), [Point("A", 1, 1, "blue")])]),
        Lanes(
            words,
            "x",
            {words: [Line(words, places, values)] * 3, "b": [Line("", places, values)] * 3},
            2,
        ),
        Lanes(words, "x", {words: [Line(words, places, values)]}, 0, (-1, 1)),
        Fan(
            words,
            "day",
            [1 + 99 * place for place in places],
            [Trail([1] * len(values), wrong) for wrong in (True, False)],
            [0.5] * len(values),
            ("a", "b", "c"),
            ("0", "1"),
            Bins("", (0, 0.2, 0.8, 1), (0.2, 0.3, 0.5)),
            "all",
            (Note("x"), Note("y", "✗")),
        ),
    ]
    for panel in panels:
        for frame in laid_out([[{"only": panel}]], width, height, colourless):
            lines = frame.paint(0)
            assert len(lines) == height
            assert {width_of(line) for line in lines} == {width}


@pytest.mark.parametrize(
    ("width", "row"),
    [
        (40, " abcdefghij  0.5 [0.4, 0.6]  x"),
        (26, " abcdefghij  0.5 ±0.1  x"),
        (21, " abcdefghij  0.5 ±0.1"),
        (16, " abcdefghij  0.5"),
        (13, " abcdef…  0.5"),
    ],
)
def test_a_table_gives_up_the_least_important_first(width, row):
    entries = [text("abcdefghij"), Entry(("0.5 [0.4, 0.6]", "0.5 ±0.1", "0.5")), text("x")]
    table = Table("", [Column("", words=True), Column(""), Column("", spare=2)], [Row(entries)])
    assert plain(TablePainter(table, width).paint(1, 0)) == [row]


def test_points_land_on_their_ticks_and_stop_at_the_cursor():
    plot = Plot("", "x", [Line("a", (0, 5, 10), (0, 10, 5))], until=5)
    _, *body, _, ticks = plain(PlotPainter(plot, 44, False).paint(12, 0))
    assert body[0].startswith(" 10┤")
    assert body[-1].startswith("  0┤●")
    assert body[0].index("●") == pytest.approx((ticks.index("4") + ticks.index("6")) / 2, abs=0.5)
    assert max(map(len, body)) == len(body[0])


def test_bars_lie_to_each_side_of_the_line_and_a_waterfall_floats():
    bars = [
        Bar("up", text(8), 0, Estimate(0.8)),
        Bar("step", text(-3), 0.8, Estimate(-0.3)),
        Bar("down", text(-5), 0, Estimate(-0.5)),
    ]
    painter = BarPainter(
        BarChart("", bars, "plain", ("harm", "gain"), (0, 1), below_is_harm=True), 25
    )
    assert plain(painter.paint(5, 0)) == [
        "         harm◂│▸gain",
        "up     8      │████████",
        "step  -3      │     ███",
        "down  -5 █████│",
        "         ──── 0 ─────── 1",
    ]


@given(st.integers(30, 150), st.integers(8, 50), st.floats(0.01, 1e4), st.integers(2, 400))
def test_ticks_are_evenly_spaced(width, height, top, last):
    plot = Plot("", "", [Line("a", (1, last), (-top / 3, top))])
    lines = plain(PlotPainter(plot, width, False).paint(height, 0))
    rows = [row for row, line in enumerate(lines) if "┤" in line]
    middle = lines[-2].index("  ", lines[-2].index("└"))  # where the axis has its name
    columns = [at for at, glyph in enumerate(lines[-2][:middle]) if glyph == "┬"]
    assert len(rows) >= 2
    assert len(set(np.diff(rows))) == 1
    assert len(set(np.diff(columns))) <= 1


def test_a_hidden_line_is_labelled_and_a_band_is_as_wide_as_its_interval():
    def painted(reach):
        first = Line("a", (0, 9), (5, 5), low=(5 - reach,) * 2, high=(5 + reach,) * 2)
        lines = [first, Line("b", (0, 9), (5.01, 5.01), "red"), Line("c", (0, 9), (9, 9), "green")]
        return PlotPainter(Plot("", "x", lines, y_range=(0, 10)), 60, False).paint(14, 0)

    assert plain(painted(0))[0] == "● a  ▲ b (under ●)  ■ c"
    tinted = [sum(any(span.back for span in line) for line in painted(each)) for each in (0.05, 2)]
    assert tinted[0] == 0
    assert tinted[1] in (3, 4, 5)


def test_a_profiles_points_sit_at_their_heights():
    points = [Point("A", 0, 1, "plain"), Point("B", 0, 0, "plain"), Point("C", 1, 0.5, "plain")]
    profile = Profile("", ("a", "b"), (1, 1), [Still((0, 0.5), points)])
    _, *rows = plain(ProfilePainter(profile, 20).paint(6, 0))
    assert (rows[0][0], rows[4][0], rows[2][19]) == ("A", "B", "C")
