"""From the names of a log's columns to the layout and the settings that are worth a first try."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import inputs_in
from drift_explorer.settings.request import Request
from drift_explorer.sources.columns.header import Header, MissingColumnError
from drift_explorer.sources.settings import ColumnName, Layout, LogSettings

Usual = Mapping[str, Sequence[str]]  # by setting: the columns that the log's tool has for it


class Suggestion(NamedTuple):
    layout: Layout
    settings: dict[str, Any]
    missing: list[str]  # settings that the layout needs, and that no column seems to be


def suggest_settings(
    settings_class: type[LogSettings],
    columns: Sequence[str],
    given: Mapping[str, Any],
    usual: Usual,
) -> Suggestion:
    """The layout that lacks the least. What the user gave rules out the others."""
    layouts = [
        layout
        for layout in settings_class.layouts
        if not settings_class.foreign(layout) & given.keys()
    ]
    found = [
        in_layout(settings_class, layout, columns, given, usual)
        for layout in layouts or settings_class.layouts
    ]
    fitting = [guess for guess in found if guess.layout.fits(columns)]
    return min(fitting or found, key=lambda guess: len(guess.missing))


def in_layout(
    settings_class: type[LogSettings],
    layout: Layout,
    columns: Sequence[str],
    given: Mapping[str, Any],
    usual: Usual,
) -> Suggestion:
    """For each setting with no column of its own name, the first that has a hint in its name."""
    header, foreign = Header("", columns), settings_class.foreign(layout)
    kinds = {
        name: spec.kind
        for name, spec in settings_of(settings_class).items()
        if isinstance(spec.kind, ColumnName) and name not in foreign
    }
    # A column called deployed is more often a round's score than the mark that it went live.
    owners = [name for name in kinds if name != "deployed" or name not in layout.rarely]
    free = [name for name in columns if not any(Header("", [name]).has(own) for own in owners)]
    free = [name for name in free if name not in given.values()]
    settings: dict[str, Any] = {layout.switch: True} if layout.switch else {}
    for name, kind in kinds.items():
        if name in given or header.has(name) or layout.switch:
            continue
        # All that sets a tool's plans apart, or two that differ would count as one.
        if name == "plan" and (
            parts := [column for column in usual.get("plans", ()) if column in free]
        ):
            settings[name] = ",".join(parts)
            continue
        own = [column for column in usual.get(name, ()) if column in free]
        if guess := next(iter(own), None) or _first_with_hint(kind.hints, free):
            settings[name] = guess
            free.remove(guess)
    named = {*settings, *given}
    missing = [name for name in layout.needs if name not in named and not header.has(name)]
    return Suggestion(layout, settings, missing)


def command_to_try(request: Request[Any], error: MissingColumnError) -> str | None:
    """The user's command, with a guess for every column that it lacks."""
    header, setting = Header("", error.columns), str(error.setting)
    if (
        not isinstance(request.declared[setting].kind, ColumnName)
        or len(inputs_in(request.cells[0])) > 1
        or setting == "metric"
    ):
        return None
    given = {
        name: value
        for name, value in request.settings().items()
        if request.values[name] != request.declared[name].defaults and name != setting
    }
    if error.likeliest and request.settings()[setting]:  # a slip of the pen
        given[setting] = error.likeliest[0]
    for name, value in given.items():
        is_name = isinstance(request.declared[name].kind, ColumnName) and isinstance(value, str)
        if is_name and not (header.has(value) or header.is_condition(value) or "," in value):
            given[name] = next(iter(difflib.get_close_matches(value, error.columns, 1, 0.8)), value)
    found = suggest_settings(request.settings_class, error.columns, given, error.usual)
    needed = {*found.layout.needs, found.layout.switch}
    settings = {name: guess for name, guess in found.settings.items() if name in needed} | given
    for name in found.missing:
        likely = error.likeliest[:1] if name == setting else []
        settings[name] = "none" if name == "rescore" else next(iter(likely), "COLUMN")
    if setting not in settings and not header.has(setting) and error.likeliest:
        settings[setting] = error.likeliest[0]
    if "metric" in given:  # which names the score
        settings.pop("score", None)
    return Request(request.settings_class, settings).command()


def _first_with_hint(hints: Sequence[str], names: Sequence[str]) -> str | None:
    words = {
        name: re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        for name in names
    }
    matches = (name for hint in hints for name in names if set(hint.split()) <= set(words[name]))
    return next(matches, None)
