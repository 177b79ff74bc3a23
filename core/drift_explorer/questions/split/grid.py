"""Picking each round's readings out of a grid of periods, plans and evaluators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions.split.rounds import LoggedRound


class ReadingKey(NamedTuple):
    period: int
    plan: str
    evaluator: str
    official: bool = False


@dataclass(frozen=True)
class ReadingGrid:
    labels: Sequence[Any]
    readings: Mapping[ReadingKey, Reading]
    deployed: Mapping[int, Sequence[ReadingKey]]  # by period: the readings of its deployed plan

    def rounds(self) -> list[LoggedRound]:
        places = self._official_keys()
        first = places[0]
        rounds = [LoggedRound(self.labels[first.period], self.readings[first], plan=first.plan)]
        older = self._older_readings(places)
        for before, today in pairwise(places):
            rounds.append(
                LoggedRound(
                    self.labels[today.period],
                    self.readings[today],
                    rescore=self._reading(today.period, before.plan, today.evaluator),
                    frozen=self._reading(today.period, first.plan, today.evaluator),
                    new_ruler=today.evaluator != before.evaluator,
                    bridge=self._reading(today.period, before.plan, before.evaluator),
                    rejudged=self._reading(before.period, before.plan, today.evaluator),
                    early=self._reading(before.period, today.plan, before.evaluator),
                    plan=today.plan,
                    same_name=today.plan == before.plan,
                    older=older[today.period],
                )
            )
        return rounds

    def _older_readings(self, official: Sequence[ReadingKey]) -> dict[int, dict[int, Reading]]:
        """By period and age, the readings of plans that were deployed before last round's."""
        round_of = {place.period: number for number, place in enumerate(official)}
        born = {place.plan: round_of[place.period] for place in reversed(official)}
        older: dict[int, dict[int, Reading]] = {period: {} for period in round_of}
        for place, reading in self.readings.items():
            number = round_of.get(place.period, 0)
            age = number - born.get(place.plan, number)
            is_older = age > 0 and place.plan != official[number - 1].plan
            if is_older and place.evaluator == official[number].evaluator:
                older[place.period][age] = reading
        return older

    def _reading(self, period: int, plan: str, evaluator: str) -> Reading | None:
        place = ReadingKey(period, plan, evaluator)
        return self.readings.get(place) or self.readings.get(place._replace(official=True))

    def _official_keys(self) -> list[ReadingKey]:
        """The key of each round's official reading.

        Where two evaluators read a plan, the one that is still in office is official.
        """
        periods = sorted(self.deployed)
        chosen: list[ReadingKey] = []
        for index, period in enumerate(periods):
            places = list(self.deployed[period])
            if len({place.plan for place in places}) > 1:
                plans = few(sorted({place.plan for place in places}))
                message = f"{self.labels[period]} has several deployed plans: {plans}. Mark one."
                raise InputError(message, "deployed")
            if len(places) > 1 and chosen:
                places = [place for place in places if place.evaluator == chosen[-1].evaluator]
            elif len(places) > 1:
                later = (self.deployed[after] for after in periods[index + 1 :])
                coming = next((keys[0].evaluator for keys in later if len(keys) == 1), None)
                places = [place for place in places if place.evaluator != coming]
            if len(places) != 1:
                raise InputError(
                    f"In {self.labels[period]} several evaluators scored the deployed plan. Mark "
                    "the official reading with --deployed, or pick one evaluator with --where.",
                    "evaluator",
                )
            chosen += places
        return chosen
