"""The settings of `track`. Those that it shares with `split` go on to it."""

from dataclasses import dataclass

from drift_explorer.questions.comparing import TRUSTED
from drift_explorer.questions.measures import CardSettings
from drift_explorer.questions.split.settings import interval_option
from drift_explorer.settings.kinds import Number, Repeated, Switch, Text
from drift_explorer.sources.settings import column, option, trust_option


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
    repeats: int = option(1, Number(1, 10_000, whole=True), "Evaluations of each plan, in pairs.")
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
    def metric_name(self) -> str:
        return "seconds" if self.time else self.score or ""
