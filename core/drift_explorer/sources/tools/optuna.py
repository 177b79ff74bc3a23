"""Optuna's `trials_dataframe`. Early versions wrote a state with the name of its class."""

from drift_explorer.sources.tables.habits import Habits

MARKS = (("number", "state", "datetime_start"), ("number", "state", "value"))
HABITS = Habits(
    usual={"score": ["value"], "plan": ["number"], "round": ["number"]},
    status="state",
    failed=("FAIL", "PRUNED", "TrialState.FAIL", "TrialState.PRUNED"),
    started=("number",),
    direction=None,
)
