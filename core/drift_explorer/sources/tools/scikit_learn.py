"""The `cv_results_` of scikit-learn's searches: a row for each setting, a column for each fold."""

import re
from collections.abc import Sequence

from drift_explorer.sources.tables.habits import Habits

FOLD = re.compile(r"split\d+_test_(.+)")


def habits(columns: Sequence[str]) -> Habits | None:
    """The habits of a search, or None for other columns. In all its scorers higher is better."""
    folds = [found for name in columns if (found := FOLD.fullmatch(name))]
    if not folds or "params" not in columns:
        return None
    usual = {"plan": ["params"]}
    if len({found[1] for found in folds}) == 1:
        usual["folds"] = [found[0] for found in folds]
    return Habits(usual, direction=1)
