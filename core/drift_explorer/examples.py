"""Logs to try the instruments on."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

from drift_explorer import catalog
from drift_explorer.errors import InputError
from drift_explorer.questions.study_log import StudyLog
from drift_explorer.settings.declaring import Setting, settings_of
from drift_explorer.settings.kinds import Number


def log(instrument: str, **changed: Any) -> str:
    """The instrument's own example, as CSV. `changed` are settings of the study that writes it."""
    return _as_csv(_module(instrument).rows(**changed))


def study_log(instrument: str) -> StudyLog | None:
    """How a study writes logs for this instrument, if one does."""
    return getattr(_module(instrument), "STUDY_LOG", None)


def settings_for(source: StudyLog) -> list[Setting]:
    """The settings that `log_of_run` takes: the study's, and then the number of the run."""
    of_study = settings_of(catalog.study(source.study).settings_class)
    specs = [
        replace(spec, grid=(), default=source.defaults.get(name, spec.default))
        for name, spec in of_study.items()
        if name in source.takes
    ]
    return [*specs, _run_setting(source)] if source.has_runs else specs


def _run_setting(source: StudyLog) -> Setting:
    runs = settings_of(catalog.study(source.study).settings_class)["runs"].kind
    assert isinstance(runs, Number)
    return Setting(1, runs, "Which run, as the app numbers them.", sweeps=False, name="run")


def log_of_run(source: StudyLog, given: Mapping[str, Any]) -> str:
    """As CSV, the run that the study itself gives for these settings."""
    study, settings = catalog.study(source.study), {**source.defaults, **given}
    (run,) = _run_setting(source).parse(settings.pop("run", 1))
    request = study.request(settings)
    if swept := [request.declared[name].flag for name in request.varying if name in settings]:
        raise InputError(f"A log holds one run. Give one value for {swept[0]}.")
    if request.values["runs"] == request.declared["runs"].defaults:  # else a setting fixes them
        request = study.request({**settings, "runs": run})
    cell = request.cell({})
    if run > cell.runs:
        raise InputError(f"These settings have only {cell.runs:,} runs. Lower --run.")
    return _as_csv(source.rows(cell, run - 1))


def _module(instrument: str) -> ModuleType:
    name = catalog.instrument(instrument).example
    if name is None:
        raise InputError(f"{instrument} has no example log. Try it on one of your own.")
    return import_module(name)


def _as_csv(rows: Iterable[Iterable[Any]]) -> str:
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    return written.getvalue()
