"""The settings of a rehearsal: its own, and `audit`'s for reading the log."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

from drift_explorer.errors import InputError
from drift_explorer.questions.audit.settings import FLOOR_HELP, AuditSettings, VisitSettings
from drift_explorer.rehearsal.metrics import METRICS
from drift_explorer.settings.code import Code, NameOrCode, keywords_setting, refuse_idle_keywords
from drift_explorer.settings.declaring import StudySettings, Values, metric_setting, setting
from drift_explorer.settings.inputs import Input, Inputs
from drift_explorer.settings.kinds import Number
from drift_explorer.studies.inspection.rules import DESCRIPTIONS as OF_THE_STUDY
from drift_explorer.studies.inspection.rules import RULES

ALWAYS = ("current", "find", "learn")
DESCRIPTIONS = {
    "current": "Today's allocation: the shares of the last quarter of the log, again and again.",
    "find": "The plan of audit --goal find: Thompson sampling above a floor.",
    "learn": "The plan of audit --goal learn: in proportion to the rates above a floor.",
    **{name: OF_THE_STUDY[name].replace("district", "unit") for name in RULES},
    "thompson": "As find, but with no floor.",
}


@dataclass(frozen=True)
class _Ahead(StudySettings):
    """The settings of the periods ahead. A class of their own puts them first in the form."""

    from_log: Input | None = setting(
        None,
        Inputs(),
        "Rehearse the next 26 periods of this log of visits. The flags after this one need it.",
        label="log",
        typed_as="from",
        sweeps=False,
        prominent=True,
    )
    rule: str = setting(
        "find",
        NameOrCode(tuple(DESCRIPTIONS)),
        "A rule to compare, beside current, find and learn.",
        grid=ALWAYS,
        prominent=True,
    )
    days: int = setting(
        26, Number(1, 3_650, whole=True), "Periods ahead.", label="periods", prominent=True
    )
    next_visits: int | None = setting(
        None, Number(1, 10**9, whole=True), "Visits in each period: the log's average, or else 100."
    )
    floor: float | None = setting(None, Number(0, 1), FLOOR_HELP)
    epsilon: float = setting(
        0.1, Number(0, 1), "The share of visits that explore spreads evenly.", label="ε"
    )
    with_: str | None = keywords_setting("rule")
    metric: str = metric_setting(METRICS)


@dataclass(frozen=True)
class RehearsalSettings(VisitSettings, _Ahead):
    subject = "inspection"

    file: ClassVar[None] = None  # type: ignore[misc]  # no setting here: from_log takes its place

    @classmethod
    def imply(cls, given: Values) -> Values:
        refuse_idle_keywords(given, "rule")
        if (
            "epsilon" in given
            and given["epsilon"] != (0.1,)
            and "explore" not in given.get("rule", ())
        ):
            message = "--epsilon is for explore. Add --rule explore, or give --floor for the plans."
            raise InputError(message, "epsilon")
        return {}

    def settle(self) -> Self:
        if self.with_ and not isinstance(self.rule, Code):
            return replace(self, with_=None)
        return self

    def audit_settings(self) -> AuditSettings:
        """The settings with which `audit` would read this log."""
        shared = {field.name: getattr(self, field.name) for field in fields(VisitSettings)}
        return replace(AuditSettings(**shared), file=self.from_log)
