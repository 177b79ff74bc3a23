"""The rules of the game. They know no screen."""

import secrets
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from drift_explorer.engine.streams import random_stream
from drift_explorer.errors import InputError
from drift_explorer.settings.declaring import Settings, setting
from drift_explorer.settings.kinds import Number
from drift_explorer.studies.inspection import model
from drift_explorer.studies.inspection.settings import EQUAL, UNEQUAL, InspectionSettings
from drift_explorer.studies.inspection.visits import VisitLuck

Answer = Literal["A", "B", "alike"]  # the district with more violations, if there is one
WORLDS: dict[Answer, tuple[float, ...]] = {"A": UNEQUAL[::-1], "B": UNEQUAL, "alike": EQUAL}
DISTRICTS = ("A", "B")
FRESH_SEEDS = 10_000  # short enough to read out to a class


@dataclass(frozen=True)
class GameSettings(Settings):
    subject = "play"

    seed: int | None = setting(
        None,
        Number(0, 10**15, whole=True),
        "The same seed gives the same districts and the same luck. Without it, one is drawn.",
        sweeps=False,
    )


class Visits(NamedTuple):
    """Visits made and violations found, each for A and then B."""

    made: tuple[int, int] = (0, 0)
    found: tuple[int, int] = (0, 0)


def fresh_seed() -> int:
    return secrets.randbelow(FRESH_SEEDS)


def truth_of(seed: int) -> Answer:
    """Which of the three worlds a seed stands for. Each is as likely."""
    return list(WORLDS)[random_stream(seed, "game world").integers(len(WORLDS))]


class Game:
    """One year of the inspection study, on the luck of its first run.

    So whoever sets the shares as a rule would makes exactly that rule's first run.
    """

    def __init__(self, seed: int) -> None:
        self.seed, self.truth = seed, truth_of(seed)
        self.rates = WORLDS[self.truth]
        self.settings = InspectionSettings(rates=self.rates, seed=seed)
        self.shares: list[float] = []  # A's, on each day so far
        self.days: list[Visits] = []
        self.answer: Answer | None = None
        self._luck = VisitLuck(self.settings, 0, model.block_size(self.settings), runs=1)

    @property
    def days_left(self) -> int:
        return self.settings.days - len(self.days)

    @property
    def is_fooled(self) -> bool:
        return self.answer not in (None, self.truth)

    def visit(self, share: float, days: int = 1) -> None:
        """Give A this share of the visits, and B the rest, for some days or until the year ends."""
        if not 0 <= share <= 1:
            raise InputError(f"A share cannot be {share:g}. Give one from 0 to 1.")
        if not self.days_left:
            raise InputError("The year is over. Name the district with more violations.")
        shares, chances = np.array([[share], [1 - share]]), np.array(self.rates)[:, None]
        for _ in range(min(days, self.days_left)):
            made, found = self._luck.next_day(shares, chances)[..., 0].tolist()
            self.shares.append(share)
            self.days.append(Visits(tuple(made), tuple(found)))

    def name(self, answer: Answer) -> None:
        """End the game, by naming the district with more violations."""
        if answer not in WORLDS:
            raise InputError(f"The answer cannot be {answer!r}. Give one of {', '.join(WORLDS)}.")
        if self.days_left or self.answer:
            raise InputError("A game takes one answer, after its last day.")
        self.answer = answer

    def total(self, since: int = 0) -> Visits:
        """All visits and finds after the first `since` days."""
        made, found = np.reshape(self.days[since:], (-1, 2, 2)).sum(axis=0, dtype=int).tolist()
        return Visits(tuple(made), tuple(found))

    def log(self) -> str:
        """The visits so far, as a CSV file that `audit` reads."""
        lines = ["day,district,visits,found"]
        for number, day in enumerate(self.days, 1):
            for district, made, found in zip(DISTRICTS, day.made, day.found, strict=True):
                lines.append(f"{number},{district},{made},{found}")
        return "\n".join(lines) + "\n"
