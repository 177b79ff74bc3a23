"""A study's published figures, and how ours are held against them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Any, NamedTuple

from drift_explorer.display.view import View
from drift_explorer.result import Caution, Cell, Estimate, Key
from drift_explorer.stats.quantiles import TAIL, Z
from drift_explorer.terms import Style, Term


class Figure(NamedTuple):
    """One published figure beside ours."""

    key: Key
    n: int
    words: str
    style: Style
    published: float
    ours: Estimate
    agrees: bool
    close: bool = False  # our interval allows the other answer too


@dataclass(frozen=True, kw_only=True)
class Published:
    """How a study is held against its article.

    `reproduce` runs the study with `settings`, and hands it and its terms to `figures`.
    """

    about: str  # Markdown: how the figures are judged
    settings: Mapping[str, Any]
    figures: Callable[[View[Any], Sequence[Term]], list[Figure]]
    agrees: str  # said of one figure
    differs: str = "differs"
    tally: str  # follows "30 of 30"
    required: bool = True  # whether a figure that differs fails the command
    warnings: Sequence[Caution] = ()


def exact_match(about: str, settings: Mapping[str, Any], tolerance: float) -> Published:
    """The check that our figures equal the published ones, to within `tolerance`.

    For a study that replays the source's own runs. The figures are in each `Cell.published`.
    """
    return Published(
        about=about,
        settings=settings,
        figures=partial(_figures_within, tolerance),
        agrees="exact",
        tally="figures match exactly",
    )


def within_sampling_error(
    about: str, settings: Mapping[str, Any], their_runs: float = math.inf
) -> Published:
    """The check that our figures differ from the published ones by no more than luck.

    For a study with runs of its own. Leave out `their_runs` if the figures come by formula.
    """
    return Published(
        about=about,
        settings=settings,
        figures=partial(_figures_within_sampling_error, their_runs),
        agrees="within sampling error",
        tally="figures are within sampling error",
    )


def sampling_tolerance(figure: float, ours: Estimate, figures: int, runs_ratio: float) -> float:
    """The gap that luck and rounding explain, at 95% for all the `figures` together.

    `runs_ratio` is our runs over theirs.
    """
    our_error = ((ours.high or 0) - (ours.low or 0)) / (2 * Z)
    error_of_both = our_error * math.sqrt(1 + runs_ratio)
    rounding = 0.005 if round(figure, 2) == figure else 0.0005
    return NormalDist().inv_cdf(1 - TAIL / figures) * error_of_both + rounding


def _figures_within(tolerance: float, view: View[Any], terms: Sequence[Term]) -> list[Figure]:
    return [_figure(cell, term, tolerance) for cell, term in _published_terms(view, terms)]


def _figures_within_sampling_error(
    their_runs: float, view: View[Any], terms: Sequence[Term]
) -> list[Figure]:
    tabled = list(_published_terms(view, terms))
    figures = []
    for cell, term in tabled:
        theirs, ours = cell.published[term.name], cell.metrics[term.name]
        tolerance = sampling_tolerance(theirs, ours, len(tabled), cell.n / their_runs)
        figures.append(_figure(cell, term, tolerance))
    return figures


def _published_terms(view: View[Any], terms: Sequence[Term]) -> Iterator[tuple[Cell, Term]]:
    by_name = {term.name: term for term in terms}
    for cell in view.result.cells:
        for name in cell.published:
            yield cell, by_name[name]


def _figure(cell: Cell, term: Term, tolerance: float) -> Figure:
    theirs, ours = cell.published[term.name], cell.metrics[term.name]
    agrees = ours.value is not None and abs(ours.value - theirs) <= tolerance
    words = term.label
    if cell.key:
        words = f"{' '.join(map(str, cell.key.values()))}: {words}"
    key = cell.key | {"measure": term.name}
    return Figure(key, cell.n, words, term.style, theirs, ours, agrees)
