"""The settings of `track`. Those that it shares with `split` go on to it."""

import re
from dataclasses import dataclass
from typing import Any

from drift_explorer.questions.comparing import TRUSTED
from drift_explorer.questions.measures import CardSettings, Measure
from drift_explorer.questions.split.settings import interval_option
from drift_explorer.settings.kinds import Number, Repeated, Switch, Text
from drift_explorer.sources.settings import column, option, trust_option

AUTO = "auto"
MOST_PAIRS = 10_000
GIVE_UP_AFTER = "10m"
SECONDS_IN = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3_600}


@dataclass(frozen=True)
class Repeats(Text):
    """A number of pairs, or as many as it takes."""

    noun: str = "N|auto"

    @property
    def accepts(self) -> str:
        return f"a whole number from 1 to {MOST_PAIRS:,}, or {AUTO}"

    def parse(self, given: Any) -> float | str:
        if str(given).strip().lower() == AUTO:
            return AUTO
        return Number(1, MOST_PAIRS, whole=True).parse(given)


@dataclass(frozen=True)
class Duration(Text):
    """A length of time, which stays text: "10m"."""

    noun: str = "TIME"

    @property
    def accepts(self) -> str:
        return "a time such as 90s, 10m or 1.5h"

    def parse(self, given: Any) -> str:
        text = str(given).replace(" ", "").lower()
        seconds_of(text)
        return text


def seconds_of(duration: str) -> float:
    """The seconds in a time such as "10m". Raises ValueError if it is none."""
    parts = re.fullmatch(r"([\d.]+)([a-z]*)", duration)
    if not parts or parts[2] not in SECONDS_IN:
        raise ValueError
    return Number(0.001, 1e7).parse(parts[1]) * SECONDS_IN[parts[2]]


@dataclass(frozen=True)
class TrackSettings(CardSettings):
    subject = "track"

    plan: str | None = option(
        None,
        Text("FILE|NAME"),
        "Today's plan, which {plan} stands for in the command. Without it: the git working tree.",
    )
    ledger: str = option("drift-ledger.jsonl", Text("FILE"), "Where the rounds are kept.")
    against: str | None = option(
        None, Text("PLAN"), "Compare with this plan or git revision, and write no ledger."
    )
    ruler: tuple[str, ...] | None = option(
        None, Repeated("PATH"), "The test set or harness. Every plan is scored with today's."
    )
    data: tuple[str, ...] | None = option(
        None,
        Repeated("PATH"),
        "Data that every plan gets as it is today. Its change is the world's.",
    )
    setup: str | None = option(None, Text("COMMAND"), "Runs once in each copy, untimed: a build.")
    repeats: int | str = option(
        1, Repeats(), "Evaluations of each plan, in pairs. With auto: until the check is settled."
    )
    give_up_after: str | None = option(
        None, Duration(), f"The time that --repeats auto may take. [{GIVE_UP_AFTER}]"
    )
    warmup: int | None = option(
        None,
        Number(0, 1_000, whole=True),
        "Runs of each plan that come first and do not count. [1 with --time --repeats auto]",
    )
    timeout: float | None = option(None, Number(0.001, 1e7), "The seconds that one may take.")
    time: bool = option(False, Switch(), "The score is the command's time, and lower is better.")
    keep_if_better: bool = option(
        False, Switch(), "Today's plan becomes the incumbent only if the check holds."
    )
    accept: bool = option(
        False, Switch(), "Take today's plan as the one to judge against, whatever the check says."
    )
    trust: tuple[str, ...] | None = trust_option(*TRUSTED, "change_unread")
    score: str | None = column("The score's column in {out}, or its key in the printed JSON.")
    last: int = option(1, Number(1, 10**6, whole=True), "The check looks at this many last rounds.")
    interval: str = interval_option()

    @property
    def stated_sign(self) -> int:
        return super().stated_sign or -int(self.time)

    @property
    def warmup_runs(self) -> int:
        if self.warmup is None:
            return int(self.time and self.repeats == AUTO)
        return self.warmup

    @property
    def metric_name(self) -> str:
        return "seconds" if self.time else self.score or ""

    @property
    def card_measures(self) -> list[Measure]:
        """Those of --metric, or else the one score."""
        name = self.metric_name or "score"
        return self.measures or [Measure(name, (name,))]
