"""What every painter makes, and the few things done to it."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from drift_explorer.display.panels import Choice
from drift_explorer.display.spelling import printable


class Span(NamedTuple):
    """`tone` is a panel's tone, its "pale" form, "frame", "ground", "paper" or a colour.

    `back` is a tone to tint with, its "solid" form, "ground", "paper" or a colour.
    "paper" is the page's own colour.
    """

    text: str
    tone: str = "plain"
    bold: bool = False
    back: str = ""


Spans = list[Span]


class Painter:
    """A panel at one width."""

    wanted = 0  # lines that would show it whole; with fewer, it scrolls
    least = 2
    roomy = 0  # lines that it can use, once all the others are whole
    share = 0.0  # of the height, which it gets before the tables get all their rows
    stretch = 0  # the lines that are left over go to the highest
    focus: int | None = None  # the line to keep in sight

    def paint(self, height: int, offset: int) -> list[Spans]:
        raise NotImplementedError

    def pick(self, x: int, y: int, height: int, offset: int) -> Choice | None:
        """The cell under the pointer."""
        return None

    def step(self, right: int, down: int) -> Choice | None:
        """The cell beside the chosen one, if this panel answers that arrow."""
        return None


def width_of(spans: Sequence[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def greyed(spans: Sequence[Span]) -> Spans:
    """A line that is out of date."""
    greys = {"frame": "frame", "ground": "pale faint"}
    return [Span(span.text, greys.get(span.tone, "faint")) for span in spans]


def shortened(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    if width < 1:
        return ""
    return set_cell_size(text, width - 1) + "…"


def padded(text: str, width: int, *, right: bool = False) -> str:
    text = shortened(text, max(0, width))
    room = " " * (width - cell_len(text))
    return room + text if right else text + room


def fitted(spans: Sequence[Span], width: int, back: str = "") -> Spans:
    """Give the spans, cut or padded to exactly this width."""
    line: Spans = []
    room = max(0, width)
    for span in spans:
        if (size := cell_len(span.text)) > room:
            return [*line, span._replace(text=set_cell_size(span.text, room))]
        line.append(span)
        room -= size
    return [*line, Span(" " * room, back=back)]


def wrapped(text: str, width: int) -> list[str]:
    width = max(2, width)
    lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    return [part for line in lines for part in chop_cells(line, width)] or [""]
