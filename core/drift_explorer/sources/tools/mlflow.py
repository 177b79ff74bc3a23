"""MLflow's runs: from `search_runs`, from `mlflow experiments csv`, or downloaded in its UI."""

from drift_explorer.sources.tables.habits import Habits

MARKS = (("run_id", "experiment_id", "status"), ("Run ID", "Start Time", "Status"))
HABITS = Habits(status="status", failed=("FAILED", "KILLED"), started=("start_time", "Start Time"))
