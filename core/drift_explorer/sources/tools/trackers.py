"""The tables of runs that trackers export, in which a column says which runs did not finish."""

import re
from collections.abc import Sequence

from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.words import column_key

# From `search_runs`, from `mlflow experiments csv`, or downloaded in its UI.
MLFLOW = Habits(
    status="status",
    failed=("FAILED", "KILLED", "RUNNING", "SCHEDULED"),
    started=("start_time", "Start Time"),
)
# The export has only the columns that were in sight. Its charts' exports are plain tables.
WANDB = Habits(
    usual={"plans": ["Name"]},
    status="State",
    failed=("failed", "crashed", "killed", "running", "pending", "preempting", "preempted"),
    started=("Created",),
)
_UNFINISHED_TRIAL = ("FAIL", "PRUNED", "RUNNING", "WAITING")
_OBJECTIVE = re.compile(r"value|values?_.+")  # a suffix is its number or its name


def habits(columns: Sequence[str]) -> Habits | None:
    """The habits of the tracker that these columns give away."""
    keys = set(map(column_key, columns))

    def has(*names: str) -> bool:
        return keys.issuperset(map(column_key, names))

    if has("run_id", "experiment_id", "status") or has("Run ID", "Start Time", "Status"):
        return MLFLOW
    if has("Name", "State") and (has("Runtime") or has("Sweep") or has("Notes", "Tags")):
        return WANDB
    objectives = [name for name in columns if _OBJECTIVE.fullmatch(name.lower())]
    if has("number", "state") and (objectives or has("datetime_start")):
        return _optunas_habits(objectives)
    return None


def _optunas_habits(objectives: list[str]) -> Habits:
    """The habits of `trials_dataframe`. Early versions wrote a state with its class's name."""
    return Habits(
        usual={"score": objectives, "plan": ["number"], "round": ["number"]},
        status="state",
        failed=(*_UNFINISHED_TRIAL, *(f"TrialState.{state}" for state in _UNFINISHED_TRIAL)),
        may_diverge=objectives,
        started=("number",),
        direction=None,
    )
