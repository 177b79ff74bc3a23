"""A log of costs, whatever its layout."""

from dataclasses import dataclass, field
from typing import Any

from drift_explorer.arrays import Floats, Integers
from drift_explorer.result import Caution
from drift_explorer.sources.columns.labels import Labels


@dataclass(frozen=True)
class Costs:
    """Arrays have a place for each case. Rewards are negated, so lower is always better."""

    baseline: Floats
    oracle: Floats  # NaN where it is blank
    policies: dict[str, Floats]
    row_numbers: Integers
    groups: Labels | None = None
    slices: Labels | None = None
    actions: Floats | None = None  # (actions, cases)
    picks: dict[str, Integers] = field(default_factory=dict)  # for each policy, its actions
    baseline_name: str = "baseline"  # of its column, or of the action that it always takes
    oracle_derived: bool = False  # it is only the best of the baseline and the policies
    oracle_guess: str = "COLUMN"  # then, a column that may be the true one
    noun: str = "row"  # for a group, or for a case where there are no groups
    # Columns that no flag names, and that may tie cases together.
    likely_groups: dict[str, Labels] = field(default_factory=dict)
    account: dict[str, Any] = field(default_factory=dict)
    warnings: list[Caution] = field(default_factory=list)
