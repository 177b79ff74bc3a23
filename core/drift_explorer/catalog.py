"""Every subject by name. Each is imported and checked when it is first used."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from drift_explorer import registration
from drift_explorer.engine.loop import finish
from drift_explorer.engine.workers import InProcess
from drift_explorer.errors import DeclarationError, InputError
from drift_explorer.result import Result
from drift_explorer.settings.declaring import Setting, settings_of
from drift_explorer.subject import Instrument, Study, Subject


class Variant(NamedTuple):
    """A second study under the same command and tab. To give the setting `switch` chooses it."""

    switch: str
    module: str


# A name, and the module with its SUBJECT. Commands, tabs and keys follow in this order.
STUDIES = {
    "drift": "drift_explorer.studies.drift.study",
    "inspection": "drift_explorer.studies.inspection.study",
    "controller": "drift_explorer.studies.controller.study",
}
VARIANTS = {"inspection": Variant("from_log", "drift_explorer.rehearsal.study")}
INSTRUMENTS = {
    "split": "drift_explorer.questions.split.instrument",
    "audit": "drift_explorer.questions.audit.instrument",
    "recovery": "drift_explorer.questions.recovery.instrument",
    "versus": "drift_explorer.questions.versus.instrument",
}
_WITHOUT_A_TAB = {"reproduce": "drift_explorer.reproduce"}
_WITHOUT_A_COMMAND = {"compare": "drift_explorer.compare.subject"}
_KINDS: tuple[tuple[dict[str, str], type[Subject[Any]]], ...] = (
    (STUDIES, Study),
    (INSTRUMENTS, Instrument),
    (_WITHOUT_A_TAB, Subject),
    (_WITHOUT_A_COMMAND, Subject),
)

COMMANDS = (*STUDIES, *INSTRUMENTS, *_WITHOUT_A_TAB)
FIRST_STUDY = next(iter(STUDIES))  # the one that the app opens on
GAME_STUDY = "inspection"  # the one in which the user may take a turn


def subject(name: str, settings: Mapping[str, Any] | None = None) -> Subject[Any]:
    """The subject of that name that takes these settings: itself, or its variant."""
    plain = _load_by_name(name)
    if name not in VARIANTS or set(settings or ()) <= settings_of(plain.settings_class).keys():
        return plain
    switch, other = VARIANTS[name].switch, variant(name)
    plains, others = settings_of(plain.settings_class), settings_of(other.settings_class)
    is_variant, flag = switch in (settings or ()), others[switch].flag
    for given in settings or ():
        if is_variant and given in plains.keys() - others.keys():
            message = f"With {flag}, {plains[given].flag} has no use. Leave one of them out."
            raise InputError(message, given)
        if not is_variant and given in others.keys() - plains.keys():
            raise InputError(f"{others[given].flag} is for a log. Name one with {flag}.", given)
    return other if is_variant else plain


@cache
def _load_by_name(name: str) -> Subject[Any]:
    entries = [(modules[name], kind) for modules, kind in _KINDS if name in modules]
    if not entries:
        raise InputError(f"There is no study {name!r}. There are {', '.join(STUDIES)}.")
    if len(entries) > 1:
        raise DeclarationError(f"{name} is in the catalog twice. Give one of them a new name.")
    return _load_and_check(name, *entries[0])


@cache
def variant(name: str) -> Study[Any]:
    """The second study that shares this one's command."""
    loaded = _load_and_check(name, VARIANTS[name].module, Study)
    assert isinstance(loaded, Study)
    return loaded


def _load_and_check(name: str, module: str, kind: type[Subject[Any]]) -> Subject[Any]:
    loaded: Any = getattr(import_module(module), "SUBJECT", None)
    registration.check(name, loaded, kind)
    assert isinstance(loaded, Subject)
    return loaded


def all_settings(name: str) -> dict[str, Setting]:
    """A subject's own settings, and then those that only its variant has."""
    own = settings_of(subject(name).settings_class)
    if name not in VARIANTS:
        return own
    others = settings_of(variant(name).settings_class)
    return own | {setting: spec for setting, spec in others.items() if setting not in own}


def study(name: str) -> Study[Any]:
    loaded = subject(name)
    assert isinstance(loaded, Study)
    return loaded


def instrument(name: str) -> Instrument[Any]:
    loaded = subject(name)
    assert isinstance(loaded, Instrument)
    return loaded


def compute_result(name: str, settings: Mapping[str, Any]) -> Result:
    """A whole Result in this process: a job for a worker."""
    chosen = subject(name, settings)
    return finish(chosen.work(chosen.request(settings), None), InProcess())
