"""The table of runs that Weights & Biases exports. Its charts' exports are plain tables."""

from drift_explorer.sources.tables.habits import Habits

MARKS = (("Name", "State", "Created", "Runtime"), ("Name", "State", "Notes", "Tags"))
HABITS = Habits(status="State", failed=("failed", "crashed", "killed"), started=("Created",))
