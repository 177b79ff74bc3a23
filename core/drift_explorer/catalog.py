"""Every subject by name. Each is imported only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from drift_explorer.engine.loop import finish
from drift_explorer.engine.workers import InProcess
from drift_explorer.errors import InputError
from drift_explorer.result import Result
from drift_explorer.subject import Subject

STUDIES = {
    "drift": "drift_explorer.studies.drift.study",
    "inspection": "drift_explorer.studies.inspection.study",
    "controller": "drift_explorer.studies.controller.study",
}
INSTRUMENTS = {
    "split": "drift_explorer.logs.split.instrument",
    "audit": "drift_explorer.logs.audit.instrument",
    "recovery": "drift_explorer.logs.recovery.instrument",
    "versus": "drift_explorer.logs.versus.instrument",
}
_ALL = {
    **STUDIES,
    **INSTRUMENTS,
    "reproduce": "drift_explorer.reproduce",
    "compare": "drift_explorer.compare.subject",
}


def subject(name: str) -> Subject[Any]:
    if name not in _ALL:
        raise InputError(f"There is no study {name!r}. There are {', '.join(STUDIES)}.")
    found: Subject[Any] = import_module(_ALL[name]).SUBJECT
    return found


def preload(name: str) -> None:
    """Import a subject, so that a worker is ready when its first task comes."""
    subject(name)


def computed(name: str, settings: Mapping[str, Any]) -> Result:
    """A whole Result in this process: a job for a worker."""
    found = subject(name)
    return finish(found.work(found.request(settings), None), InProcess())
