"""Tables, plots, bars, maps and notes as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from drift_explorer.result import Estimate
from drift_explorer.terms import Style

Tone = Literal["plain", "faint", "blue", "orange", "green", "purple", "red"]
LINE_TONES: tuple[Tone, ...] = ("blue", "orange", "green", "purple", "red")
ON_LIGHT: dict[Tone, str] = {
    "plain": "#1c2330",
    "faint": "#5d6878",
    "blue": "#0b62b0",
    "orange": "#a85400",
    "green": "#0a7550",
    "purple": "#8a3fa8",
    "red": "#c02a2a",
}
ON_DARK: dict[Tone, str] = {
    "plain": "#e2e6ee",
    "faint": "#929cad",
    "blue": "#62b0ff",
    "orange": "#ffb050",
    "green": "#52d6a0",
    "purple": "#d79cf5",
    "red": "#ff7b7b",
}
PARTS = " · "  # where room is short, a title or a note gives up its last parts
Choice = Mapping[str, Any]  # the settings that pick a cell
ROW = "row"  # in a Choice: the place of a row that stands for no settings
Numbers = Sequence[float | None]


class Entry(NamedTuple):
    """One place in a table. `texts` go from the fullest spelling to the shortest."""

    texts: tuple[str, ...]
    tone: Tone = "plain"
    bar: float | None = None  # from −1 to 1


def text(words: object, tone: Tone = "plain") -> Entry:
    return Entry((str(words),), tone)


class Column(NamedTuple):
    label: str
    spare: int = 0  # where room is short, 3 is left out first and 0 never
    words: bool = False  # aligned left, and may be cut short
    bars: bool = False
    drawn: bool = False  # its characters make a picture, and so need one width


class Row(NamedTuple):
    """A row with no entries is a heading."""

    entries: Sequence[Entry]
    choice: Choice | None = None
    chosen: bool = False
    heading: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    room: int = 0  # lines to keep for it on a page, however many rows a setting gives it
    brief: bool = False  # on screen it has few digits, even where more would fit
    leading: frozenset[int] | None = None  # the rows that matter; a short report folds the others


class Line(NamedTuple):
    """`low` and `high` bound a band. A guide is a dotted line to compare with."""

    label: str
    x: Sequence[float]
    y: Numbers
    tone: Tone = "blue"
    low: Numbers = ()
    high: Numbers = ()
    guide: bool = False


class Bins(NamedTuple):
    label: str
    edges: Sequence[float]
    heights: Sequence[float]


@dataclass(frozen=True)
class Plot:
    """Lines are drawn up to `until`, on axes that hold all of them."""

    title: str
    x_label: str
    lines: Sequence[Line] = ()
    histogram: Bins | None = None
    style: Style = "plain"
    y_range: tuple[float, float] | None = None
    x_names: Sequence[str] = ()  # for x = 0, 1, …, where x is no quantity
    until: float | None = None
    mark: float | None = None  # an x to point out
    note: str = ""
    joined: bool = True  # false where x has no order: then points, with whiskers for the band
    ghosts: Sequence[Line] = ()  # the lines before the settings last changed
    differences: Mapping[str, str] = field(default_factory=dict)  # from its ghost, by label
    alongside: Sequence[Line] = ()  # of a plot with which it shares its axes
    room: int = 0  # lines that it needs, if more than most plots


@dataclass(frozen=True)
class HeatMap:
    """`values` and `choices` are (y, x), from the lowest of each."""

    title: str
    x_label: str
    y_label: str
    x_names: Sequence[str]
    y_names: Sequence[str]
    values: Sequence[Numbers]
    choices: Sequence[Sequence[Choice]]
    chosen: tuple[int, int]  # x, y
    style: Style
    note: str = ""


class Ghost(NamedTuple):
    """A bar as it was before the settings last changed."""

    value: Entry
    start: float
    size: float
    difference: str


class Bar(NamedTuple):
    """It runs from `start` by `size`. In a waterfall, it starts where the one before has ended."""

    label: str
    value: Entry
    start: float = 0.0
    size: Estimate = Estimate()
    tone: Tone = "blue"
    name: str = ""  # by which its ghost is found, if its label changes with the settings
    ghost: Ghost | None = None


@dataclass(frozen=True)
class BarChart:
    """`sides` name what lies below and above the line at 0. The axis spans `reach` or more."""

    title: str
    bars: Sequence[Bar]
    style: Style
    sides: tuple[str, str]
    reach: tuple[float, float]
    note: str = ""
    below_is_harm: bool = False
    room: int = 0  # bars to keep room for on a page, however few a setting gives it
    alongside: Sequence[Bar] = ()  # of a chart with which it shares its axis

    @property
    def span(self) -> tuple[float, float]:
        ends = [bar.start + (bar.size.value or 0) for bar in (*self.bars, *self.alongside)]
        ends += [bar.ghost.start + bar.ghost.size for bar in self.bars if bar.ghost]
        return min(self.reach[0], *ends), max(self.reach[1], *ends)

    def table(self) -> Table:
        """Give the bars as a table, for a format that has no pictures."""
        rows = [Row([text(bar.label), bar.value]) for bar in self.bars]
        return Table(self.title, [Column("", words=True), Column("")], rows, self.note)


class Note(NamedTuple):
    text: str
    mark: str = ""
    tone: Tone = "plain"
    styled: bool = False  # the text is our own, and words between stars are stressed


@dataclass(frozen=True)
class Notes:
    title: str
    notes: Sequence[Note]
    note: str = ""
    keeps_last: bool = False  # where room is short, the others scroll above the last note


class Point(NamedTuple):
    mark: str
    x: float
    y: float
    tone: Tone


class Still(NamedTuple):
    """One picture of a moving profile. A line leads from each point to the next."""

    heights: Sequence[float]
    points: Sequence[Point] = ()


@dataclass(frozen=True)
class Profile:
    """A dotted outline and a filled one, which glides through its `stills` and rests at the last.

    Heights are evenly spaced over `x_range`.
    """

    title: str
    names: tuple[str, str]  # of the dotted curve and the filled one
    outline: Sequence[float] = ()
    stills: Sequence[Still] = ()
    x_range: tuple[float, float] = (0, 1)
    y_range: tuple[float, float] = (0, 1)
    captions: Sequence[Note] = ()
    note: str = ""
    waiting: str = ""  # said while there are no stills


class Trail(NamedTuple):
    y: Sequence[float]
    wrong: bool


@dataclass(frozen=True)
class Fan:
    """Single runs between 0 and 1 over stretched time, beside the histogram of all runs."""

    title: str
    x_label: str
    x: Sequence[float]  # from 1 up
    trails: Sequence[Trail]
    truth: Sequence[float]
    names: tuple[str, str, str]  # of a right trail, a wrong one, and the truth
    ends: tuple[str, str]  # what 0 and 1 mean
    histogram: Bins | None
    histogram_name: str
    tallies: tuple[Note, Note]  # of the histogram's lower and upper half
    until: float | None = None
    note: str = ""
    own: Line | None = None  # one more path, drawn over the runs
    ghost: Bins | None = None  # the histogram before the settings last changed
    alongside: "Fan | None" = None  # with which it shares its scales


@dataclass(frozen=True)
class Lanes:
    """The same travellers under several conditions, side by side on one scale, up to `until`."""

    title: str
    x_label: str
    sides: Mapping[str, Sequence[Line]]  # by caption, which takes the tone of its first path
    until: float
    edges: Sequence[float] = ()  # of the lane, if there is one
    note: str = ""

    @property
    def heights(self) -> list[float | None]:
        paths = (path for side in self.sides.values() for path in side)
        return [*self.edges, *(y for path in paths for y in path.y)]


Picture = Plot | BarChart | HeatMap | Profile | Fan | Lanes
Panel = Table | Notes | Picture
Page = list[list[list[str]]]  # rows, of stacks, of panels' names


class Detail(NamedTuple):
    """What there is behind the chosen row: a page that the sheet has once a setting is so."""

    page: str
    setting: str
    text: str


@dataclass(frozen=True)
class Sheet:
    """All there is to see. A panel is built only when it is shown. Reports keep their order.

    `wide` and `narrow` give each page its layout. "a b+c / d" puts panel a beside a stack of b and
    c, and d below them.
    """

    sentence: str
    panels: Mapping[str, Callable[[], Panel]]
    wide: Mapping[str, str]
    narrow: Mapping[str, str]
    timeline: Sequence[str] = field(default=())
    premise: str = ""  # what is being simulated, in a line
    glides: bool = False  # a profile moves from one step of the timeline to the next
    rates: Mapping[str, Estimate] = field(default_factory=dict)  # the answer's, by label
    change: Sequence[Entry] = ()  # the settings that last changed, and what that did to each rate
    pictures: Sequence[str] = ()  # the panels that a pin sets side by side, the best first
    drawn_run: int = 0  # the single run in the picture, from 0
    leading: Sequence[str] = ()  # the panels that matter; a short report folds the others
    detail: Detail | None = None

    def layout(self, pages: Mapping[str, str]) -> dict[str, Page]:
        """Give each page its rows of stacks, without the panels that this sheet lacks."""
        laid_out = {}
        for page, layout in pages.items():
            rows = [self._stacks(row) for row in layout.split("/")]
            if any(rows):
                laid_out[page] = [row for row in rows if row]
        return laid_out

    def _stacks(self, row: str) -> list[list[str]]:
        stacks = [
            [name for name in stack.split("+") if name in self.panels] for stack in row.split()
        ]
        return [stack for stack in stacks if stack]


def panel_names(page: Page) -> list[str]:
    return [name for row in page for stack in row for name in stack]
