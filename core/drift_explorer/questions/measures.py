"""The flags of a report card: `--metric`, `--by` and `--suite`."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeVar

from drift_explorer.errors import InputError
from drift_explorer.questions.comparing import ComparingSettings
from drift_explorer.settings.kinds import Margin
from drift_explorer.sources.settings import ColumnNames, column, option
from drift_explorer.stats import formulas
from drift_explorer.stats.formulas import Formula

SLICE, MEMBER = "slice", "member"  # a member is one of the unlike things in a suite
MOST_METRICS = 20
SIGNS = {"higher": 1, "lower": -1}
_CALL = re.compile(r"(?i)(f1|auc|p\d+(?:\.\d+)?)\s*\((.*)\)", re.DOTALL)
_AMOUNT = re.compile(r"\s*[-+−]?[\d.,]+(e[-+]?\d+)?\s*%?\s*")
_USAGE = "as in f1(TRUTH,GUESS), auc(TRUTH,SCORE) or p95(COLUMN)"
Comparing = TypeVar("Comparing", bound=ComparingSettings)


class Measure(NamedTuple):
    """What one `--metric` asks for."""

    name: str
    columns: tuple[str, ...]  # the last holds the plan's own scores
    formula: Formula | None = None  # None for a mean
    sign: int = 0  # 1 or −1 if it says which way is better
    tolerance: float | str | None = None

    def applied_to(self, settings: Comparing) -> Comparing:
        """The settings, with its own direction and tolerance in place of the flags'."""
        if self.sign:
            is_higher = self.sign > 0
            settings = replace(settings, higher_is_better=is_higher, lower_is_better=not is_higher)
        if self.tolerance is not None:
            settings = replace(settings, tolerance=self.tolerance)
        return settings


def parse_measure(text: str) -> Measure:
    """From NAME[:higher|lower][:TOLERANCE]. Raises ValueError with the cause."""
    parts, sign, tolerance = text.split(":"), 0, None
    if len(parts) > 1 and _AMOUNT.fullmatch(parts[-1]):
        tolerance = _parse_tolerance(parts.pop())
    if len(parts) > 1 and parts[-1].strip().lower() in SIGNS:
        sign = SIGNS[parts.pop().strip().lower()]
    if len(parts) > 1 and tolerance is None and parts[-1].endswith("%"):
        tolerance = _parse_tolerance(parts.pop())
    name = ":".join(parts).strip()
    if not name:
        raise ValueError("It begins with the name of a column.")
    if not (call := _CALL.fullmatch(name)):
        return Measure(name, (name,), None, sign, tolerance)
    formula = _formula_called(call[1].lower())
    columns = tuple(part.strip() for part in call[2].split(",", len(formula.binary) - 1))
    if len(columns) != len(formula.binary) or not all(columns):
        raise ValueError(f"A formula names its columns, {_USAGE}.")
    return Measure(name, columns, formula, sign, tolerance)


def _parse_tolerance(text: str) -> float | str:
    try:
        return Margin().parse(text)
    except ValueError:
        raise ValueError(f"Its tolerance is {Margin().accepts}.") from None


def _formula_called(name: str) -> Formula:
    if name in ("f1", "auc"):
        return formulas.F1 if name == "f1" else formulas.AUC
    if not 0 < (share := float(name[1:]) / 100) < 1:
        raise ValueError("A percentile lies between 0 and 100, as in p95 or p99.9.")
    return formulas.percentile_at(share)


@dataclass(frozen=True)
class MeasureNames(ColumnNames):
    noun: str = "NAME[:higher|lower][:TOLERANCE]"

    @property
    def accepts(self) -> str:
        return f"a column or a formula, {_USAGE}, and then perhaps :lower and a tolerance as :5%"

    def parse(self, given: Any) -> tuple[str, ...]:
        texts = super().parse(given)
        names = {parse_measure(text).name for text in texts}
        if len(names) < len(texts):
            raise ValueError("It names one metric twice. Give each once.")
        if len(texts) > MOST_METRICS:
            raise ValueError(f"The limit is {MOST_METRICS} metrics. For more, see --suite.")
        return texts

    def columns_in(self, text: str) -> tuple[str, ...]:
        return (text, *parse_measure(text).columns)


@dataclass(frozen=True)
class CardSettings(ComparingSettings):
    """What it takes to judge several things in one gate."""

    metric: tuple[str, ...] | None = option(
        None,
        MeasureNames(),
        "A column, a printed key, f1(TRUTH,GUESS), auc(TRUTH,SCORE) or p95(X). Repeat it to judge "
        "several: the first must be better, or each within its tolerance.",
    )
    by: str | None = column("Slices of the test set, of which none may be worse.", joins=True)
    suite: str | None = column("Unlike things, such as benchmarks, compared as ratios.", joins=True)

    @property
    def measures(self) -> list[Measure]:
        return [parse_measure(text) for text in self.metric or ()]

    @property
    def asks_for_card(self) -> bool:
        return bool(self.metric) or any(
            flag not in (None, "none") for flag in (self.by, self.suite)
        )

    def settle(self) -> Self:
        if measures := self.measures:
            self._refuse_idle_flags(measures)
        if self.by == self.suite and self.by not in (None, "none"):
            raise InputError("--by and --suite name one column. Leave out one of them.", "by")
        return super().settle()

    def _refuse_idle_flags(self, measures: list[Measure]) -> None:
        if self.tolerance is not None and all(
            measure.tolerance is not None for measure in measures
        ):
            message = "Every --metric has a tolerance of its own. Leave out --tolerance."
            raise InputError(message, "tolerance")
        for name in ("lower_is_better", "higher_is_better"):
            if getattr(self, name) and all(measure.sign for measure in measures):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"Every --metric has its own direction. Leave out {flag}.", name)
        if measures[0].formula and (self.noise or self.sample_size):
            name = "noise" if self.noise else "sample_size"
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{measures[0].name} has its own error. Leave out {flag}.", name)

    def of_measure(self, measure: Measure, is_first: bool) -> Self:
        """The settings for one metric. An amount in the score's units is the first metric's."""
        own = measure.applied_to(self)
        if is_first:
            return own
        return replace(own, min_effect=0.0, sample_size=None, noise=0.0 if own.noise == 0 else None)
