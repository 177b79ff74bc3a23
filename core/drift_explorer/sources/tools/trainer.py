"""The `trainer_state.json` of a Hugging Face Trainer: a row for each time that it logged."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import Records

STATE = "trainer_state.json"
_NO_SCORE = re.compile(r"eval_(.*_)?(loss|runtime|per_second|time|tokens)")


def records(file: File, files: Sequence[File]) -> Records | None:
    state = file.document
    if not state or not {"log_history", "global_step"} <= state.keys() or _superseded(file, files):
        return None
    names = dict.fromkeys(name for row in state["log_history"] for name in row)
    scores = [name for name in names if name.startswith("eval_") and not _NO_SCORE.fullmatch(name)]
    habits = Habits(usual={"round": ["step"], "score": scores})
    return Records("a Trainer's state", state["log_history"], habits)


def _superseded(file: File, files: Sequence[File]) -> bool:
    """Each checkpoint repeats the history of those before it, and so does the run's own state."""
    run, step = _place(file)
    states = (_place(each) for each in files if each.name.endswith(STATE))
    return any(other_run == run and other_step > step for other_run, other_step in states)


def _place(file: File) -> tuple[PurePath, float]:
    folder = PurePath(file.name).parent
    if checkpoint := re.fullmatch(r"checkpoint-(\d+)", folder.name):
        return folder.parent, int(checkpoint[1])
    return folder, float("inf")
