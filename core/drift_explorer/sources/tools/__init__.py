"""Logs as their tools write them. Each is known by its content, and no tool is imported."""

from collections.abc import Sequence

from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import Records
from drift_explorer.sources.tables.table import Context
from drift_explorer.sources.tools import (
    inspect_ai,
    lm_eval,
    mlflow,
    optuna,
    promptfoo,
    scikit_learn,
    trainer,
    wandb,
)
from drift_explorer.sources.words import column_key


def records(file: File, files: Sequence[File], context: Context) -> Records | None:
    """The rows of a tool's log, or None if this is none. `files` are all that are being read."""
    found = (
        inspect_ai.records(file, context)
        or promptfoo.records(file)
        or lm_eval.records(file, files)
        or trainer.records(file, files)
    )
    if found or len(files) > 1:
        file.take_document()  # or all of them would be in memory at once
    return found


def habits_of_export(columns: Sequence[str]) -> Habits:
    """A tracker's export is a plain table, in which a column says which runs failed."""
    names = {column_key(name) for name in columns}
    for tool in (mlflow, wandb, optuna):
        if any({column_key(mark) for mark in marks} <= names for marks in tool.MARKS):
            habits: Habits = tool.HABITS
            return habits
    return scikit_learn.habits(columns) or Habits()
