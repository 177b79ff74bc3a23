"""The settings of the drift study. The defaults are the published ones."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from drift_explorer.errors import InputError
from drift_explorer.settings.code import Code, NameOrCode, keywords_setting, refuse_idle_keywords
from drift_explorer.settings.declaring import StudySettings, Values, metric_setting, setting
from drift_explorer.settings.kinds import Number, OneOf, Switch
from drift_explorer.studies.drift.metrics import HEADLINE, RIVALRY

OURS = "ours"
DIRECTIONS = ("adverse", "random", "favorable")
MOST_NUMBERS = 8_000_000  # held at once by a block: 64 MB
PUBLISHED_RUN = {"runs": 100, "seed": 0, "rounds": 6, "budget": 48, "dimensions": 6, "bumps": 12}


class Bill(NamedTuple):
    """What one round's evaluations are spent on."""

    opening: int
    children: int
    fresh: int
    bridge: int


@dataclass(frozen=True)
class DriftSettings(StudySettings):
    subject = "drift"

    direction: str = setting(
        "random",
        OneOf(DIRECTIONS),
        "Where the bumps move: away from the first plan, at random, or toward it.",
        grid=DIRECTIONS,
        prominent=True,
    )
    delta: float = setting(
        0.16,
        Number(0, 10, slider=(0, 0.6, 0.02)),
        "How far each bump moves in a round. The terrain runs from −1 to 1.",
        label="δ",
        grid=(0.0, 0.04, 0.16, 0.48),
        prominent=True,
    )
    rounds: int = setting(6, Number(2, 400, whole=True), "Rounds of search and deployment.")
    budget: int = setting(
        48, Number(2, 5_000, whole=True), "Evaluations in a round, the re-score among them."
    )
    dimensions: int = setting(6, Number(1, 100, whole=True), "Numbers that make up a plan.")
    bumps: int = setting(12, Number(1, 500, whole=True), "Bumps in the terrain.")
    width: float = setting(0.18, Number(0.01, 10), "The width of a bump.")
    noise: float = setting(
        0.0,
        Number(0, 10, slider=(0, 0.2, 0.01)),
        "The standard deviation of the error in every evaluation.",
        prominent=True,
    )
    readings: str = setting(
        "selected",
        OneOf(("selected", "fresh")),
        "Report the evaluations that picked the plan, or pay for two new ones afterwards.",
    )
    min_effect: float = setting(
        0.0, Number(0, 10), "An illusion counts only if it is larger than this."
    )
    refresh_parent: bool = setting(
        False, Switch(), "The re-score also becomes the score that children must beat."
    )
    margin: float = setting(0.0, Number(0, 10), "A challenger must win by more than this.")
    ruler_shift: float = setting(
        0.0, Number(-10, 10), "A new evaluator scores this much higher. The search never sees it."
    )
    ruler_round: int = setting(
        4, Number(2, 400, whole=True), "The first round with the new evaluator."
    )
    bridge: bool = setting(
        False, Switch(), "Pay for one reading by the old evaluator in the round of the change."
    )
    published: bool = setting(
        False,
        Switch(),
        "Use the article's own 100 runs, with bootstrap intervals and samples.",
        sweeps=False,
    )
    searcher: str = setting(
        OURS, NameOrCode((OURS,)), "Who searches. Your own, as FILE.py:NAME, is compared with ours."
    )
    with_: str | None = keywords_setting("searcher")
    metric: str = metric_setting((*HEADLINE, *RIVALRY))

    @classmethod
    def imply(cls, given: Values) -> Values:
        refuse_idle_keywords(given, "searcher")
        implied: dict[str, tuple[object, ...]] = {}
        if any(isinstance(searcher, Code) for searcher in given.get("searcher", ())):
            implied["metric"] = ("gain-over-ours",)
        if given.get("published") == (True,):
            runs = PUBLISHED_RUN["runs"]
            implied |= {"runs": (runs,), "interval": ("bootstrap",), "samples": (True,)}
        return implied

    @property
    def has_own_searcher(self) -> bool:
        return isinstance(self.searcher, Code)

    def settle(self) -> Self:
        if self.with_ and not self.has_own_searcher:
            return replace(self, with_=None).settle()
        for name, value in PUBLISHED_RUN.items():
            if self.published and getattr(self, name) != value:
                raise InputError(
                    f"published replays the article's runs, so {name} must be {value}. "
                    f"Leave out {name} or published.",
                    name,
                )
        if self.numbers_per_run > MOST_NUMBERS:
            raise InputError(
                f"One run would hold {self.numbers_per_run:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Lower rounds, budget or dimensions.",
                "budget",
            )
        if (self.ruler_shift or self.bridge) and self.ruler_round > self.rounds:
            raise InputError(
                f"ruler_round is {self.ruler_round}, after the last round. "
                f"It takes a whole number from 2 to {self.rounds}.",
                "ruler_round",
            )
        if (bill := self.bill(self.ruler_round)).children < 1:
            readings = self.budget - bill.children
            raise InputError(
                f"A budget of {self.budget} leaves nothing to search with after {readings} "
                f"readings. Raise budget to {readings + 1} or more, or take fewer readings.",
                "budget",
            )
        # With no drift, the directions are one and the same cell.
        return self if self.delta else replace(self, direction="none")

    def remark(self, name: str) -> str:
        return f"{self.delta / self.width:.2f} bump widths" if name == "delta" else ""

    def bill(self, round_: int) -> Bill:
        """What a round's budget is spent on.

        Round 1 has a whole budget of children, and its readings come on top.
        """
        is_fresh = self.readings == "fresh"
        if round_ == 1:
            return Bill(opening=1, children=self.budget, fresh=1 if is_fresh else 0, bridge=0)
        fresh = 2 if is_fresh else 0  # the new plan and the old
        bridge = 1 if self.bridge and round_ == self.ruler_round else 0
        return Bill(
            opening=1, children=self.budget - 1 - fresh - bridge, fresh=fresh, bridge=bridge
        )

    @property
    def numbers_per_run(self) -> int:
        per_evaluation = (self.dimensions + 2) * (self.rounds * self.budget + 8 * self.bumps)
        return per_evaluation + 24 * self.bumps + 40 * self.rounds
