"""The `trainer_state.json` of a Hugging Face Trainer: a row for each step at which it measured."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct, ValidationError, convert

from drift_explorer.cautions import tools as cautions
from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tools.adapting import ToolLog
from drift_explorer.sources.words import column_key

STATE = "trainer_state.json"
SUMMARY = "train_runtime"  # a key of the entry that ends training
_NO_SCORE = re.compile(r"eval_(.*_)?(loss|runtime|per_second|time|tokens)")


class TrainerState(Struct):
    global_step: int
    log_history: list[JsonObject]
    best_model_checkpoint: str | None = None


class _SavedState(NamedTuple):
    """One of a run's states, in an order in which the last has the longest history."""

    step: int
    entries: int
    name: str
    first_loss: str


def tool_log(file: File, wanted: set[str]) -> ToolLog | None:
    """The file's rows, or None if it is no Trainer's state.

    `wanted` has the `column_key` of each column that a flag names.
    """
    state = _state_in(file)
    if state is None:
        return None
    by_step = defaultdict[int, JsonObject](dict)
    last_step, left_out = None, set[str]()
    in_training: set[str] = set()
    for entry in state.log_history:
        step = convert(entry.get("step"), int)
        row = by_step[step]
        if step != last_step:
            in_training.update(entry)
            row.update(entry)
        else:
            # By now `load_best_model_at_end` may have put an earlier step's weights in place.
            unsure = in_training if state.best_model_checkpoint else row.keys()
            left_out.update(key for key in entry if key in unsure and entry[key] != row.get(key))
            row.update({key: value for key, value in entry.items() if key not in unsure})
        if SUMMARY in entry:
            last_step = step
    rows = _measured_steps(list(by_step.values()), wanted)
    names = dict.fromkeys(name for row in rows for name in row)
    scores = [name for name in names if name.startswith("eval_") and not _NO_SCORE.fullmatch(name)]
    warning = cautions.AFTER_TRAINING.to_caution(file=file.name, step=last_step)
    habits = Habits(
        usual={"round": ["step"], "score": scores},
        may_diverge=[name for name in names if any(row.get(name) == math.inf for row in rows)],
        remarks={name: [warning] for name in left_out},
    )
    return ToolLog(Records("a Trainer's state", rows, habits))


def _measured_steps(steps: list[JsonObject], wanted: set[str]) -> list[JsonObject]:
    """The steps with an evaluation, or with a wanted value such as the training loss.

    The others lack no score: none was due.
    """
    names = {name for step in steps for name in step} - {"step", "epoch"}
    measures = {name for name in names if name.startswith("eval_") or column_key(name) in wanted}
    return [step for step in steps if measures & step.keys()] or steps


def superseded_states(files: Sequence[File]) -> set[str]:
    """The names of those states whose history another state of the same run repeats.

    That may be the run's own state: a resumed run leaves it behind its newest checkpoint.
    """
    by_run = defaultdict(list)
    states = [file for file in files if PurePath(file.name).name.startswith(STATE)]
    for file in states if len(states) > 1 else ():
        if state := _state_in(file):
            folder = PurePath(file.name).parent
            run = folder.parent if re.fullmatch(r"checkpoint-\d+", folder.name) else folder
            losses = (repr(entry["loss"]) for entry in state.log_history if "loss" in entry)
            entries = len(state.log_history)
            by_run[run].append(_SavedState(state.global_step, entries, file.name, next(losses, "")))
        file.take_document()
    names = set()
    for states_of_run in by_run.values():
        *earlier, last = sorted(states_of_run)
        for other in earlier:
            if other.first_loss and other.first_loss != last.first_loss:
                raise InputError(
                    f"{other.name} and {last.name} are of different trainings, which wrote to one "
                    "folder. Name the file that you mean.",
                    "file",
                )
            names.add(other.name)
    return names


def _state_in(file: File) -> TrainerState | None:
    if not file.document or not {"log_history", "global_step"} <= file.document.keys():
        return None
    try:
        return convert(file.document, TrainerState)
    except ValidationError as error:
        message = f"{file.name} is not as a Trainer writes it ({error}). Copy it again."
        raise InputError(message, "file") from None
