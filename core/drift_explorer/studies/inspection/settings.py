"""The settings of the inspection study. The defaults are the published ones."""

from dataclasses import dataclass, replace
from typing import Self

from drift_explorer.errors import InputError
from drift_explorer.settings.code import (
    Code,
    NameOrCode,
    VectorOrCode,
    keywords_setting,
    refuse_idle_keywords,
)
from drift_explorer.settings.declaring import StudySettings, Values, metric_setting, setting
from drift_explorer.settings.kinds import Number, Vector
from drift_explorer.studies.inspection.daily import MOST_DISTRICTS, DailyRates
from drift_explorer.studies.inspection.metrics import HEADLINE
from drift_explorer.studies.inspection.rules import DESCRIPTIONS, PUBLISHED_RULES

EQUAL, UNEQUAL = (0.10, 0.10), (0.10, 0.12)


@dataclass(frozen=True)
class InspectionSettings(StudySettings):
    subject = "inspection"

    rule: str = setting(
        "greedy",
        NameOrCode(tuple(DESCRIPTIONS)),
        "How the record decides where the day's visits go.",
        grid=PUBLISHED_RULES,
        prominent=True,
    )
    rates: tuple[float, ...] | Code = setting(
        UNEQUAL,
        VectorOrCode(Number(0, 1), 2, MOST_DISTRICTS),
        "The chance that a visit meets a violation in each district, A first; or a function of the "
        "day, as FILE.py:NAME.",
        grid=(EQUAL, UNEQUAL),
        prominent=True,
    )
    epsilon: float = setting(
        0.1,
        Number(0, 1, slider=(0, 1, 0.05)),
        "The share of visits that explore and model spread evenly.",
        label="ε",
    )
    gap: float | None = setting(
        None, Number(-1, 100), "Two districts, where B's rate is 1 + gap times A's."
    )
    days: int = setting(365, Number(1, 36_500, whole=True), "Days of inspections.")
    visits: int = setting(10, Number(1, 1_000_000, whole=True), "Visits a day.")
    reports: int = setting(
        0,
        Number(0, 1_000_000, whole=True),
        "People in each district who each day may report a violation, at its true rate.",
    )
    deterrence: float = setting(
        0.0, Number(0, 1), "How much of a district's rate goes away if it gets every visit."
    )
    detection: tuple[float, ...] | None = setting(
        None,
        Vector(Number(0, 1), 2, MOST_DISTRICTS),
        "The chance that a violation is noticed, in each district.",
    )
    expectation: float = setting(
        0.0, Number(0, 1), "How much more inspectors notice where the record is higher."
    )
    swap_day: int = setting(
        0, Number(0, 36_500, whole=True), "The day on which the rates reverse order; 0 for never."
    )
    half_life: float = setting(
        0.0, Number(0, 1_000_000), "Days after which the record has half faded; 0 for never."
    )
    with_: str | None = keywords_setting("rule")
    metric: str = metric_setting(HEADLINE)

    @classmethod
    def imply(cls, given: Values) -> Values:
        refuse_idle_keywords(given, "rule")
        if given.get("gap", (None,)) != (None,):
            return {"rates": (UNEQUAL,)}
        alike = all(cls(rates=rates).are_alike for rates in given.get("rates", (UNEQUAL,)))
        return {"metric": ("locked",)} if alike else {}  # no district can then be a wrong one

    @property
    def districts(self) -> int:
        """How many districts there are; 0 until a function of the day has been asked."""
        if isinstance(self.rates, DailyRates):
            return int(self.rates.rows.shape[1])
        return 0 if isinstance(self.rates, Code) else len(self.rates)

    @property
    def are_alike(self) -> bool:
        """Whether all districts are known to have the same rate, on every day."""
        if isinstance(self.rates, DailyRates):
            return bool((self.rates.rows == self.rates.rows[:, :1]).all())
        return not isinstance(self.rates, Code) and len(set(self.rates)) == 1

    @property
    def rates_change(self) -> bool:
        return bool(self.swap_day) or isinstance(self.rates, Code)

    def settle(self) -> Self:
        if self.with_ and not isinstance(self.rule, Code):
            return replace(self, with_=None).settle()
        districts = self.districts
        if self.detection and districts and len(self.detection) != districts:
            raise InputError(
                f"detection has {len(self.detection)} values and rates has {districts}. "
                "Give one for each district.",
                "detection",
            )
        if self.swap_day > self.days:
            raise InputError(
                f"swap_day is {self.swap_day}, after the last day. Lower it, or raise days.",
                "swap_day",
            )
        if isinstance(self.rates, Code):
            if self.swap_day or self.gap is not None:
                name = "swap_day" if self.swap_day else "gap"
                message = f"{name} is for fixed rates. Leave it out, and put it in your function."
                raise InputError(message, name)
            return self
        if self.gap is None:
            return self
        second = round(self.rates[0] * (1 + self.gap), 12)
        if districts > 2:
            raise InputError("gap makes two districts. Leave it out, or give two rates.", "gap")
        if second > 1:
            raise InputError(f"That gap makes B's rate {second:g}, above 1. Lower gap.", "gap")
        return replace(self, rates=(self.rates[0], second))
