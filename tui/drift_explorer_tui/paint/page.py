"""Several panels in frames, sharing one rectangle."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from drift_explorer.display.panels import (
    BarChart,
    Fan,
    HeatMap,
    Lanes,
    Notes,
    Panel,
    Plot,
    Profile,
    Table,
)
from drift_explorer_tui.paint.bars import BarPainter
from drift_explorer_tui.paint.fan import FanPainter
from drift_explorer_tui.paint.frame import BORDERS, Frame
from drift_explorer_tui.paint.heat import HeatPainter
from drift_explorer_tui.paint.lanes import LanesPainter
from drift_explorer_tui.paint.notes import NotesPainter
from drift_explorer_tui.paint.plot import PlotPainter
from drift_explorer_tui.paint.profile import ProfilePainter
from drift_explorer_tui.paint.spans import Painter
from drift_explorer_tui.paint.table import TablePainter

Stack = Mapping[str, Panel]  # from the top down
LEAST_FOR_TWO = 76  # columns; with fewer, stacks go one below the other
FIRST_STACK = 0.51
WIDEST_BESIDE_A_PICTURE = 68
USUAL_HEIGHT = 15  # a long table gets more only when the others have enough
LOWEST = BORDERS + 1


class _Need(NamedTuple):
    """Heights with their borders."""

    least: int
    share: float
    usual: int
    whole: int
    roomy: int
    stretch: int


def laid_out(
    rows: Sequence[Sequence[Stack]], width: int, height: int, colourless: bool
) -> list[Frame]:
    """Give each panel its frame. What the height cannot hold is left out, from the last."""
    placed = [_frames_of_row(row, width, height, colourless) for row in rows[: height // LOWEST]]
    needs = [_Need(*map(max, zip(*map(_need_of_stack, row), strict=True))) for row in placed]
    frames, top = [], 0
    for row, lines in zip(placed, _heights_for(needs, height), strict=True):
        for whole_stack in row:
            stack, y = whole_stack[: lines // LOWEST], top
            for frame, own in zip(stack, _heights_for(list(map(_need, stack)), lines), strict=True):
                frame.y, frame.height = y, own
                y += own
            frames += stack
        top += lines
    return frames


def _frames_of_row(
    row: Sequence[Stack], width: int, height: int, colourless: bool
) -> list[list[Frame]]:
    """Give the frames of a row of one stack or two, with their widths but no heights yet."""

    def framed(stack: Stack, left: int, right: int) -> list[Frame]:
        inner = max(1, right - left - 4)
        return [
            Frame(name, panel, _painter(panel, inner, colourless), left, right - left)
            for name, panel in stack.items()
        ]

    if len(row) == 1:
        return [framed(row[0], 0, width)]
    first, second = row
    are_twins = list(map(type, first.values())) == list(map(type, second.values()))
    if width < LEAST_FOR_TWO:
        stack = framed({**first, **second}, 0, width)
        if are_twins:  # the second is the newer
            return [[frame for frame in stack if frame in _frames_that_fit(stack[::-1], height)]]
        # The bars are the answer, and must stay in sight beside the form.
        stack.sort(key=lambda frame: not isinstance(frame.panel, BarChart))
        return [_frames_that_fit(stack, height)]
    if are_twins:  # equally wide, so that a length means the same in both
        return [framed(first, 0, width // 2), framed(second, width // 2, 2 * (width // 2))]
    edge = round(FIRST_STACK * width)
    if not any(isinstance(panel, Plot | Profile) for panel in second.values()):
        edge = max(edge, width - WIDEST_BESIDE_A_PICTURE)
    return [framed(first, 0, edge), framed(second, edge, width)]


def _frames_that_fit(stack: Sequence[Frame], height: int) -> list[Frame]:
    """The first frame, and those of the others that there is room for. Bars keep two rows each."""
    kept: list[Frame] = []
    for frame in stack:
        if isinstance(frame.panel, BarChart):
            frame.painter.least = 2 * len(frame.panel.bars) + 1
        lines = BORDERS + frame.painter.least
        if lines <= height or not kept:
            kept.append(frame)
            height -= lines
    return kept


def _painter(panel: Panel, width: int, colourless: bool) -> Painter:
    match panel:
        case Table():
            return TablePainter(panel, width)
        case Plot():
            return PlotPainter(panel, width, colourless)
        case BarChart():
            return BarPainter(panel, width, colourless)
        case HeatMap():
            return HeatPainter(panel, width, colourless)
        case Profile():
            return ProfilePainter(panel, width)
        case Fan():
            return FanPainter(panel, width)
        case Lanes():
            return LanesPainter(panel, width)
        case Notes():
            return NotesPainter(panel, width)


def _need(frame: Frame) -> _Need:
    painter = frame.painter
    whole = BORDERS + max(painter.least, painter.wanted)
    if isinstance(frame.panel, Table) and frame.panel.room:
        whole = BORDERS + frame.panel.room
    if isinstance(frame.panel, BarChart):
        whole = max(whole, BORDERS + frame.panel.room + 1)
    least = BORDERS + painter.least
    roomy = max(whole, BORDERS + painter.roomy)
    usual = min(whole, USUAL_HEIGHT)
    if isinstance(frame.panel, Notes) and frame.panel.keeps_last:  # the answer's picture goes first
        usual = least
    return _Need(least, painter.share, usual, whole, roomy, painter.stretch)


def _need_of_stack(stack: Sequence[Frame]) -> _Need:
    needs = list(map(_need, stack))
    return _Need(
        least=sum(need.least for need in needs),
        share=max(need.share for need in needs),
        usual=sum(need.usual for need in needs),
        whole=sum(need.whole for need in needs),
        roomy=sum(need.roomy for need in needs),
        stretch=max(need.stretch for need in needs),
    )


def _heights_for(needs: Sequence[_Need], height: int) -> list[int]:
    """Deal out lines in turns: first what each needs, then what it would like, then the rest."""
    heights = [LOWEST] * len(needs)

    def deal(goal: Callable[[_Need], int]) -> None:
        goals = list(map(goal, needs))
        while sum(heights) < height and (
            short := [index for index, lines in enumerate(goals) if heights[index] < lines]
        ):
            for index in short[: height - sum(heights)]:
                heights[index] += 1

    most_stretch = max((need.stretch for need in needs), default=0)
    deal(lambda need: need.least)
    deal(lambda need: int(need.share * height))
    deal(lambda need: need.usual)
    deal(lambda need: need.whole)
    deal(lambda need: need.roomy)
    deal(lambda need: height if need.stretch and need.stretch == most_stretch else 0)
    if heights:
        heights[-1] += height - sum(heights)
    return heights
