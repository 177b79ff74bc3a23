"""Logs as their tools write them. Each is known by its content, and no tool is imported."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import msgspec

from drift_explorer.errors import InputError
from drift_explorer.settings.inputs import Input
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables import records
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.table import Context, TablePart, spelled_out
from drift_explorer.sources.tools import (
    hyperfine,
    inspect_ai,
    lm_eval,
    promptfoo,
    pytest_benchmark,
    scikit_learn,
    setups,
    timing_tables,
    trackers,
    trainer,
)
from drift_explorer.sources.tools.adapting import ToolLog
from drift_explorer.sources.tools.setups import SETUP, Setup
from drift_explorer.sources.tools.timings import TimedFile


def read_tool_logs(
    given: Input, files: Sequence[File], context: Context
) -> tuple[dict[str, TablePart], Sequence[File]]:
    """The part of each file that is a tool's log, by name; and all the files that count."""
    parts: dict[str, TablePart] = {}
    setups_in: dict[str, Sequence[Setup]] = {}
    why_unscored = []
    covered = trainer.superseded_states(files)
    timed_files = []
    for file in files:
        log = None if file.name in covered else _log_in(file, files, context)
        if isinstance(log, TimedFile):
            timed_files.append(log)
        elif log:
            parts[file.name] = records.read(file.name, log.records, context)
            setups_in[file.name] = log.setups
            covered.update(log.covers)
            why_unscored.append(log.why_unscored)
    if timed_files:
        plan_flag = getattr(context.settings, "plan", None)
        for name, table in timing_tables.records_by_file(timed_files, given, plan_flag).items():
            parts[name] = records.read(name, table, context)
    if why_unscored and all(why_unscored):
        raise InputError(why_unscored[0], "file")
    names = setups.distinct_names([setup for own in setups_in.values() for setup in own])
    are_plain = all(name == setup.name for setup, name in names.items())
    for name, own in setups_in.items():
        if own:
            parts[name] = _with_names(parts[name], [names[setup] for setup in own], are_plain)
    files = [file for file in files if file.name not in covered]
    if not parts:
        return parts, files
    # A tool keeps its settings and its totals in the same folder.
    named = {PurePath(name) for name in given.names}
    logs = [file for file in files if file.name in parts or PurePath(file.name) in named]
    context.unpacker.skipped += sorted({file.name for file in files} - {file.name for file in logs})
    return parts, logs


def _log_in(file: File, files: Sequence[File], context: Context) -> ToolLog | TimedFile | None:
    """What the first adapter that knows the file makes of it, or None."""
    try:
        log = (
            inspect_ai.tool_log(file, context)
            or promptfoo.tool_log(file)
            or lm_eval.tool_log(file, files)
            or trainer.tool_log(file, context.wanted)
            or hyperfine.timed_file(file)
            or pytest_benchmark.timed_file(file)
        )
    except msgspec.ValidationError as error:
        message = f"{file.name} is not as its tool writes it ({error}). Export it again."
        raise InputError(message, "file") from None
    if log or len(files) > 1:
        file.take_document()  # or all of them would be in memory at once
    return log


def _with_names(part: TablePart, names: Sequence[str], are_plain: bool) -> TablePart:
    """The part with its setups' names in place of their numbers.

    If the names `are_plain`, they say no more than the column of the model or the prompt.
    """
    cells, place = list(part.cells), part.columns.index(SETUP)
    cells[place] = f"[{', '.join(map(spelled_out, names))}][{cells[place]}::INTEGER + 1]"
    usual = dict(part.habits.usual)
    usual["plans"] = usual["setup_parts"][:1] if are_plain else [SETUP]
    return replace(part, cells=cells, habits=part.habits._replace(usual=usual))


def habits_of(parts: Sequence[TablePart], columns: Sequence[str]) -> Habits:
    """What is known of the tools that wrote these files, merged."""
    known = [part.habits for part in parts if part.habits != Habits()]
    if not known:
        return trackers.habits(columns) or scikit_learn.habits(columns) or Habits()
    usual = {}
    for setting in {name for habits in known for name in habits.usual}:
        listed = [habits.usual[setting] for habits in known if setting in habits.usual]
        usual[setting] = list(dict.fromkeys(name for names in listed for name in names))
    return max(known, key=lambda habits: habits.keep_apart)._replace(usual=usual)
