"""What a study or an instrument must have to be in the catalog.

Each function yields faults, as sentences that name what is missing and where to add it.
"""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, get_args

from drift_explorer.display.panels import Panel, Plot, Sheet, Tone, panel_names
from drift_explorer.display.view import blank
from drift_explorer.engine.metrics import Metric, Statistic
from drift_explorer.errors import DeclarationError, InputError
from drift_explorer.settings.declaring import Setting, Settings, StudySettings, settings_of
from drift_explorer.settings.kinds import Kind, OneOf, Switch
from drift_explorer.sources.settings import LogSettings
from drift_explorer.subject import Instrument, Study, Subject
from drift_explorer.terms import Style, Term

# The other commands, and the app's other tabs.
TAKEN_NAMES = ("open", "tour", "example", "completion", "track", "logs", "saved", "all")
# The flags that commands have beside their settings.
TAKEN_FLAGS = ("export", "output", "check", "preset", "show", "follow", "workers", "scheduler")
STYLES, STATISTICS, TONES = get_args(Style), get_args(Statistic), get_args(Tone)


def check(name: str, subject: object, kind: type[Subject[Any]]) -> None:
    """Raise DeclarationError at the first fault, since one fault may cause the later ones."""
    for fault in _faults(name, subject, kind):
        raise DeclarationError(f"{name} cannot be registered: {fault} See docs/extending.md.")


def _faults(name: str, subject: object, kind: type[Subject[Any]]) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name) or name in TAKEN_NAMES:
        yield f"its name must be one word in lower case, and none of {', '.join(TAKEN_NAMES)}."
    if not isinstance(subject, kind):
        yield f"its module needs SUBJECT = {kind.__name__}(…)."
        return
    yield from _settings_class_faults(name, subject.settings_class)
    yield from _settings_faults(subject)
    if isinstance(subject, Study):
        yield from _study_faults(subject)
    if isinstance(subject, Instrument):
        yield from _instrument_faults(subject)
    if isinstance(subject, Study | Instrument):
        for needed in ("title", "about", "terms", "examples"):
            if not getattr(subject, needed):
                yield f"`{needed}` is empty. Its help and its reports need it."
        yield from _term_faults(subject.terms)
        yield from _first_sheet_faults(subject)


def _settings_class_faults(name: str, settings_class: type[Settings]) -> Iterator[str]:
    class_name = settings_class.__name__
    if getattr(settings_class, "subject", None) != name:
        yield f'{class_name} needs subject = "{name}", its name in the catalog.'
    if "__dataclass_fields__" not in vars(settings_class):
        yield f"{class_name} needs the decorator @dataclass(frozen=True)."
    for field in dataclasses.fields(settings_class):
        full_name = f"{class_name}.{field.name}"
        if "setting" not in field.metadata:
            yield f"{full_name} needs to be declared with setting(default, kind, help)."
        if field.name in TAKEN_FLAGS:
            yield f"every command has a flag --{field.name}. Give {full_name} a new name."


def _settings_faults(subject: Subject[Any]) -> Iterator[str]:
    settings = settings_of(subject.settings_class)
    for name, spec in settings.items():
        yield from _kind_faults(spec)
        for default in spec.defaults:
            try:
                spec.parse([default] if spec.sweeps and default is not None else default)
            except InputError as error:
                yield f"the default of {name} does not fit its kind: {error}"
    for preset, (_, values) in subject.presets.items():
        for name in values:
            if name not in settings:
                yield f"the preset {preset} sets {name}, which is no setting."


def _kind_faults(spec: Setting) -> Iterator[str]:
    if not isinstance(spec.kind, Kind):
        yield f"{spec.name} needs a kind, such as Number(0, 1), OneOf((…)) or Switch()."
    if isinstance(spec.kind, Switch) and spec.default is not False:
        yield f"the flag {spec.flag} turns {spec.name} on, so its default must be False."
    if isinstance(spec.kind, OneOf):
        for option in spec.kind.options:
            if not isinstance(option, str) or not re.fullmatch(r"[a-z0-9.-]+", option):
                yield (
                    f"{spec.name} has the option {option!r}, which cannot be typed. Write it as "
                    "text in lower case, with hyphens between its words."
                )


def _term_faults(terms: Sequence[Term]) -> Iterator[str]:
    for term in terms:
        if term.style not in STYLES:
            yield f"the style of {term.name} is {term.style!r}. Give one of {', '.join(STYLES)}."
        if isinstance(term, Metric) and term.statistic not in STATISTICS:
            known = ", ".join(STATISTICS)
            yield f"the statistic of {term.name} is {term.statistic!r}. Give one of {known}."


def _study_faults(study: Study[Any]) -> Iterator[str]:
    class_name = study.settings_class.__name__
    if not issubclass(study.settings_class, StudySettings):
        yield f"{class_name} needs to derive from StudySettings."
    if not study.sweeps:
        return
    metric = settings_of(study.settings_class).get("metric")
    if metric is None or not isinstance(metric.kind, OneOf):
        yield (
            "a sweep needs to know which metric to draw. Add `metric: str = "
            f"metric_setting(METRICS)` to {class_name}, or declare sweeps=False."
        )
        return
    terms = {term.name for term in study.terms}
    for option in metric.kind.options:
        if option.replace("-", "_") not in terms:
            yield f"a sweep can draw {option}, but `terms` lacks it."


def _instrument_faults(instrument: Instrument[Any]) -> Iterator[str]:
    settings_class, class_name = instrument.settings_class, instrument.settings_class.__name__
    if not issubclass(settings_class, LogSettings):
        yield f"{class_name} needs to derive from LogSettings."
    if not getattr(settings_class, "layouts", None):
        yield f"{class_name} needs `layouts`, which say what columns a log must have."
    settings = settings_of(settings_class)
    for layout in settings_class.layouts:
        for name in sorted(layout.settings - settings.keys()):
            yield f"the layout {layout.name!r} names {name}, which is no setting."
    for name, spec in settings.items():
        if spec.sweeps:
            yield f"an instrument has no sweeps. Declare {name} with option(…) or column(…)."
    if instrument.example and find_spec(instrument.example) is None:
        yield f"there is no module {instrument.example} for its example. Add it, or give None."


def _first_sheet_faults(subject: Subject[Any]) -> Iterator[str]:
    """The faults of the sheet that the app draws before there are any numbers."""
    view = blank(subject.request({}))
    try:
        sheet = subject.panels(view)
        panels = {name: build() for name, build in sheet.panels.items()}
    except Exception as error:
        yield (
            f"`panels` fails before the first numbers are in, with {error!r}. Until then "
            "view.cell().n is 0, and every estimate is None."
        )
    else:
        yield from _panel_faults(sheet, panels)


def _panel_faults(sheet: Sheet, panels: Mapping[str, Panel]) -> Iterator[str]:
    pages = [*sheet.layout(sheet.wide).values(), *sheet.layout(sheet.narrow).values()]
    on_a_page = {name for page in pages for name in panel_names(page)}
    for name, panel in panels.items():
        if name not in on_a_page:
            yield f"no page names the panel {name}. Add it to the sheet's `wide` and `narrow`."
        lines = panel.lines if isinstance(panel, Plot) else ()
        for line in lines:
            if line.tone not in TONES:
                yield f"a line of {name} is {line.tone!r}. Give one of {', '.join(TONES)}."
