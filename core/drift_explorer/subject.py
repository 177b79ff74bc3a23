"""What a study, an instrument or any other source of Results tells the rest of the program.

docs/extending.md shows how to declare one, and `registration.py` checks it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple

import msgspec

from drift_explorer.display.panels import Choice, Sheet
from drift_explorer.display.sweep import Sweep
from drift_explorer.display.view import View
from drift_explorer.engine.loop import Work
from drift_explorer.errors import InputError
from drift_explorer.published import Published
from drift_explorer.result import Cell, Estimate, Result
from drift_explorer.settings.inputs import Input, inputs_in
from drift_explorer.settings.request import Request, S
from drift_explorer.terms import Term


class Preset(NamedTuple):
    about: str
    values: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class SingleRun(Generic[S]):
    """How a study shows its runs one at a time."""

    noun: str  # what the study calls one run
    sought: str  # what a run shows when it is fooled
    # From a request with one cell, the number of a run, and whether to go on to a fooled one.
    work: Callable[[Request[S], int, bool], Work]
    sheet: Callable[[View[S]], Sheet]


class Handover(NamedTuple):
    """How an instrument's result becomes the settings of a study."""

    study: str
    # Gives the settings, and a sentence on what they are. It may raise InputError.
    settings: Callable[[Result], tuple[dict[str, Any], str]]


def _own_cell(view: View[S], settings: S, metric: str) -> Estimate:
    return view.now(metric, settings)


def _with_views_settings(view: View[S]) -> Result:
    request = view.request
    return msgspec.structs.replace(
        view.result, settings=request.settings(), command=request.command()
    )


def _every_figure(cell: Cell, metric: str) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Subject(Generic[S]):
    """Anything that turns settings into a Result, and a Result into a Sheet."""

    settings_class: type[S]
    title: str
    about: str  # Markdown: the help, and the method in a report
    terms: Sequence[Term]
    examples: Sequence[str]  # commands for --help
    work: Callable[[Request[S], S | None], Work]  # the cell, if given, runs first
    panels: Callable[[View[S]], Sheet]
    presets: Mapping[str, Preset] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)  # on screen, and no metric: explained
    # The files that a cell reads. No export may overwrite them.
    reads: Callable[[S], Sequence[Input]] = inputs_in
    # Whether a cell's metric is worth a row in a comparison.
    compares: Callable[[Cell, str], bool] = _every_figure
    # The Result as the view's request would give it, after a setting that needs no new run.
    restated: Callable[[View[S]], Result] = _with_views_settings
    always_checked: bool = False  # its checks set the exit code, even without --check

    @property
    def name(self) -> str:
        return self.settings_class.subject

    @property
    def glossary(self) -> dict[str, str]:
        return {**self.words, **{term.label: term.help for term in self.terms}}

    def preset(self, name: str | None) -> Mapping[str, Any]:
        if name is None:
            return {}
        if name not in self.presets:
            known = ", ".join(self.presets) or "none"
            raise InputError(f"{self.name} has no preset {name!r}. It has {known}.")
        return self.presets[name].values

    def request(self, given: Mapping[str, Any], preset: str | None = None) -> Request[S]:
        return Request(self.settings_class, {**self.preset(preset), **given})

    def files_read(self, request: Request[S]) -> list[Input]:
        return list(dict.fromkeys(source for cell in request.cells for source in self.reads(cell)))

    def view(self, result: Result, choice: Choice | None = None) -> View[S]:
        return View.of(result, self.request(result.settings), choice)

    def result_in_view(self, view: View[S]) -> Result:
        """The view's Result, restated if a setting has changed that needs no new run."""
        # A saved result may lack some settings, so both go through a Request.
        same = view.request.settings() == self.request(view.result.settings).settings()
        return view.result if same else self.restated(view)

    def sheet(self, view: View[S]) -> Sheet:
        return self.panels(view)


@dataclass(frozen=True, kw_only=True)
class Study(Subject[S]):
    """A simulation, where the truth is known. It has a tab of its own, and runs on workers."""

    sweeps: bool  # whether a list or a range of values draws a curve or a map
    single_run: SingleRun[S] | None
    published: Published | None
    # The figure that a sweep shows for a cell, from the name of the chosen metric.
    swept_figure: Callable[[View[S], S, str], Estimate] = _own_cell

    def request(self, given: Mapping[str, Any], preset: str | None = None) -> Request[S]:
        request = super().request(given, preset)
        if request.axes and not self.sweeps:
            name = request.axes[0]
            raise InputError(f"{self.name} has no sweeps. Give one value for {name}.", name)
        return request

    def sheet(self, view: View[S]) -> Sheet:
        sheet = self.panels(view)
        if not view.request.axes:
            return sheet
        metric = view.request.values["metric"][0].replace("-", "_")
        term = next(term for term in self.terms if term.name == metric)
        return Sweep(view, term, lambda cell: self.swept_figure(view, cell, metric)).added_to(sheet)


@dataclass(frozen=True, kw_only=True)
class Instrument(Subject[S]):
    """A measurement of a user's log. All instruments share the tab "Your logs"."""

    example: str | None  # the name of a module whose `rows()` are a log to try it on
    # The name of a module whose `offers(shape)` are its questions for a file. Else its layouts say.
    offers: str | None = None
    handover: Handover | None = None
