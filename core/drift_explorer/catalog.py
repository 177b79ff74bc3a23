"""Every subject by name. Each is imported and checked when it is first used."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from drift_explorer import registration
from drift_explorer.engine.loop import finish
from drift_explorer.engine.workers import InProcess
from drift_explorer.errors import DeclarationError, InputError
from drift_explorer.result import Result
from drift_explorer.subject import Instrument, Study, Subject

# A name, and the module with its SUBJECT. Commands, tabs and keys follow in this order.
STUDIES = {
    "drift": "drift_explorer.studies.drift.study",
    "inspection": "drift_explorer.studies.inspection.study",
    "controller": "drift_explorer.studies.controller.study",
}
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


@cache
def subject(name: str) -> Subject[Any]:
    entries = [(modules[name], kind) for modules, kind in _KINDS if name in modules]
    if not entries:
        raise InputError(f"There is no study {name!r}. There are {', '.join(STUDIES)}.")
    if len(entries) > 1:
        raise DeclarationError(f"{name} is in the catalog twice. Give one of them a new name.")
    module, kind = entries[0]
    found: Any = getattr(import_module(module), "SUBJECT", None)
    registration.check(name, found, kind)
    assert isinstance(found, Subject)
    return found


def study(name: str) -> Study[Any]:
    found = subject(name)
    assert isinstance(found, Study)
    return found


def instrument(name: str) -> Instrument[Any]:
    found = subject(name)
    assert isinstance(found, Instrument)
    return found


def preload(name: str) -> None:
    """Import a subject, so that a worker is ready when its first task comes."""
    subject(name)


def computed(name: str, settings: Mapping[str, Any]) -> Result:
    """A whole Result in this process: a job for a worker."""
    found = subject(name)
    return finish(found.work(found.request(settings), None), InProcess())
