"""The settings of every command that sets one plan against another."""

import re
from dataclasses import dataclass
from typing import Self

from drift_explorer.errors import InputError
from drift_explorer.settings.kinds import Margin, Number, Switch, Text
from drift_explorer.sources.settings import LogSettings, column, option

SAMPLE_SIZES = Number(1, 10**12, whole=True)
SCORES = ("deployed", "accuracy", "acc", "score", "metric", "reward", "auc", "value", "loss")
TRUSTED = ("odd_scores", "unlike_metrics", "unlike_scales", "scores_missing", "tool_disagrees")


@dataclass(frozen=True)
class ComparingSettings(LogSettings):
    """What it takes to set one plan against another."""

    item: str | None = column("The test item, where a reading has a row for each.", joins=True)
    group: str | None = column(
        "Items of one group depend on each other, as a passage's questions do.", joins=True
    )
    noise: float | None = option(
        None,
        Number(0, 1e15),
        "The standard deviation of one reading; 0 if readings are exact.",
    )
    sample_size: str | None = option(
        None, Text("COLUMN|N"), "The score is a pass rate over this many items."
    )
    lower_is_better: bool = option(False, Switch(), "Turns the verdict round, not the signs.")
    higher_is_better: bool = option(
        False, Switch(), "Says so, where a name or a tool leaves doubt."
    )
    unpaired: bool = option(False, Switch(), "Each plan had items of its own, drawn at random.")
    min_effect: float = option(0.0, Number(-1e15, 1e15), "The check needs more learning than this.")
    tolerance: float | str | None = option(
        None,
        Margin(),
        "The check asks only for no loss beyond this; 5% is of the old plan's score.",
    )

    def settle(self) -> Self:
        if self.lower_is_better and self.higher_is_better:
            message = "--lower-is-better and --higher-is-better say the opposite. Leave out one."
            raise InputError(message, "higher_is_better")
        if self.noise is not None and self.sample_size:
            message = "--noise and --sample-size both give a reading's error. Leave out one."
            raise InputError(message, "noise")
        if self.fixed_sample_size == 0:
            raise InputError(
                f"sample_size cannot be {self.sample_size!r}. It takes a column, or "
                f"{SAMPLE_SIZES.accepts}.",
                "sample_size",
            )
        return self

    @property
    def fixed_sample_size(self) -> int | None:
        """None where `sample_size` is no number, and 0 where it is one that no sample has."""
        if not re.fullmatch(r"[-+\d.,e ]*\d *", self.sample_size or ""):
            return None
        try:
            return int(SAMPLE_SIZES.parse(self.sample_size))
        except ValueError:
            return 0

    @property
    def stated_sign(self) -> int:
        """−1 if a flag says that lower is better, 1 if higher, and 0 if none does."""
        return int(self.higher_is_better) - int(self.lower_is_better)


@dataclass(frozen=True)
class TableSettings(ComparingSettings):
    """What only a table can say of its rows."""

    run: str | None = column("The seed, process or training run that a row is from.", joins=True)
    folds: int | None = option(
        None, Number(2, 10**6, whole=True), "The items are the splits of so many folds."
    )
