"""What the boat's numbers mean: selection, promotion and the stop rule."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from drift_explorer.display.spelling import percent, plural
from drift_explorer.result import WAITING, Caution, Cell, Check, Estimate, Result, Verdict
from drift_explorer.settings.request import Request
from drift_explorer.stats.evidence import above
from drift_explorer.stats.recovery import few_groups
from drift_explorer.studies.controller.headline import Headline, in_words
from drift_explorer.studies.controller.settings import (
    FRESH_STAGES,
    QUARTER,
    SCHEDULES,
    TARGETS,
    ControllerSettings,
)

SCHEDULE_WORDS = {"known": "known probes", "hazard": "random probes"}


@dataclass(frozen=True)
class Measured:
    """The cells of one experiment, as far as it has come."""

    settings: ControllerSettings
    cells: list[Cell]

    def at(self, stage: str, policy: str = "", **key: Any) -> Cell:
        """The cell at one stage.

        Unless told: the controller that goes online, the whole horizon and all families.
        """
        settings = self.settings
        wanted: dict[str, Any] = {"stage": stage, "policy": policy or settings.target}
        if stage in ("online", "fresh-online", "final"):
            wanted |= {"schedule": settings.schedule, "horizon": settings.horizon, "family": "all"}
        wanted |= key
        found = (cell for cell in self.cells if wanted.items() <= cell.key.items())
        return next(found, Cell({}, 0))

    def recovery(self, stage: str, policy: str = "", **key: Any) -> Estimate:
        return self.at(stage, policy, **key).estimate("recovery")

    @property
    def has_large_samples(self) -> bool:
        """Whether the result has the large samples, which a stored one may lack."""
        return bool(self.at("fresh").n or not self.at("test").n)

    @property
    def offline(self) -> Cell:
        return self.at("fresh" if self.has_large_samples else "test")

    @property
    def online(self) -> Cell:
        return self.at("fresh-online" if self.has_large_samples else "online")

    @property
    def corrected(self) -> Cell:
        return self.at("fresh-online" if self.has_large_samples else "final", "corrected")

    @property
    def headline(self) -> Headline:
        return Headline(self.settings, self.offline, self.online, self.corrected)

    def summary(self) -> dict[str, Estimate]:
        return self.headline.summary() | self.rotation()

    @property
    def selected(self) -> str:
        """The target that wins on validation. The test split chooses nothing."""
        return min(
            TARGETS, key=lambda name: self.at("validation", name).estimate("cost").value or 0
        )

    @property
    def finished(self) -> bool:
        return bool(self.at("final", "corrected", schedule=SCHEDULES[-1]).n)

    def lost(self) -> list[str]:
        """Where the corrected controller costs more than both the fixed action and the rule."""
        places = []
        for schedule in SCHEDULES:
            for horizon in sorted({1, self.settings.horizon}):
                own, rule = (
                    self.at("final", policy, schedule=schedule, horizon=horizon)
                    for policy in ("corrected", "rule")
                )
                rivals = own.estimate("fixed_cost").value or 0, rule.estimate("cost").value or 0
                if (own.estimate("cost").value or 0) > max(rivals):
                    places.append(f"{SCHEDULE_WORDS[schedule]} over {plural(horizon, 'step')}")
        return places

    def rotation(self) -> dict[str, Estimate]:
        cells = [cell for cell in self.cells if cell.key["stage"] == "rotation"]
        values = (cell.estimate("recovery").value for cell in cells)
        found = [value for value in values if value is not None]
        if len(found) < 2:
            return {}
        mean, spread = statistics.fmean(found), statistics.stdev(found)
        return {"rotation_mean": Estimate(mean), "rotation_spread": Estimate(spread)}


def is_headline(cell: Cell, metric: str) -> bool:
    staged = cell.key["stage"] in (*FRESH_STAGES, "test", "offline", "online", "final")
    return metric == "recovery" and staged and cell.key.get("family", "all") == "all"


def verdict(measured: Measured) -> Verdict:
    settings, offline, online = measured.settings, measured.offline, measured.online
    if not offline.n:
        return Verdict("waiting", "Training the controller…") if measured.cells else WAITING
    before, after = offline.estimate("recovery"), online.estimate("recovery")
    if online.n and after.value is None:
        return Verdict(
            "undetermined",
            "Recovery is undetermined: the oracle is hardly better than the fixed action.",
            "Lower work_price, so that there is a choice worth making.",
        )
    # Controllers differ from seed to seed, so one run cannot speak for the method.
    who = "This controller" if offline.n == 1 else f"Over {offline.n:,} runs, the method"
    text = f"{who} recovers {in_words(before)} of the oracle's gain offline"
    if online.n:
        conditions = f"over {plural(settings.horizon, 'step')} online"
        if settings.schedule == "hazard":
            conditions += f" ({SCHEDULE_WORDS['hazard']})"
        text += f", {measured.headline.conjunction} {measured.headline.online_words(conditions)}"
    text += f".{measured.headline.harm_tally('trained controllers')}"
    if not measured.finished:
        return Verdict("waiting", text)
    text += f" Corrected once, it gets {in_words(measured.corrected.estimate('recovery'))}"
    if measured.lost():
        return Verdict("stop", f"{text}, and the stop rule says stop.")
    return Verdict("continue", f"{text}, and passes the stop rule.")


def checks(measured: Measured) -> Iterator[Check]:
    line, selected = measured.settings.promote_at, measured.selected
    if measured.at("test").n:
        found = measured.recovery("test", selected)
        detail = (
            f"Promotion needs a test interval above {percent(line)}. Validation selects the "
            f"{selected} target, whose test recovery is {in_words(found, line)}."
        )
        yield Check("promotion", False, above(found, line), detail)
    if measured.finished:
        lost = measured.lost()
        rivals = "to both the fixed action and the rule"
        outcome = f"loses {rivals} with {' and '.join(lost)}" if lost else f"never loses {rivals}"
        yield Check("stop_rule", False, not lost, f"Stop rule: the corrected controller {outcome}.")


def _warnings(measured: Measured) -> Iterator[Caution]:
    if measured.settings.corpus == QUARTER:
        message = "The quarter corpus is a preset chosen because it comes nearest to harm."
        yield Caution("chosen_setting", message)
    test = measured.at("test")
    if test.n:
        groups = int(test.estimate("groups").value or 0)
        for warning in few_groups(groups, measured.settings.interval):
            yield replace(warning, message=f"In the test split: w{warning.message[1:]}")
    whole = [cell for cell in measured.cells if cell.key.get("family", "all") == "all"]
    if any(cell.estimate("recovery").low is None for cell in whole):
        message = "Where the oracle gains next to nothing, recovery or its interval is left out."
        yield Caution("undetermined", message)


def result(
    request: Request[ControllerSettings],
    cells: dict[ControllerSettings, list[Cell]],
    complete: bool,
) -> Result:
    """The Result of all cells.

    In a sweep, the verdict and the checks are those of the lowest online recovery.
    """
    every = [Measured(settings, own) for settings, own in cells.items()]
    worst = min(
        every,
        key=lambda measured: (
            not measured.finished,
            measured.online.estimate("recovery").value or 0,
        ),
    )
    return request.result(
        request.placed(verdict(worst), worst.settings),
        [cell for own in cells.values() for cell in own],
        complete=complete,
        summary=worst.summary() if len(every) == 1 else {},
        checks=list(checks(worst)),
        warnings=list(_warnings(worst)),
    )
