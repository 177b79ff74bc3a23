"""The kinds of value that a setting can take, and how each is typed and spelled."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

MOST_CELLS = 2_500


class Kind(ABC):
    """Turns what a user gave, as text or from Python, into values."""

    @property
    @abstractmethod
    def accepts(self) -> str:
        """What is allowed, to complete "It takes …"."""

    @abstractmethod
    def parse(self, given: Any) -> Any:
        """One value. Raises ValueError, with a message only if `accepts` would not explain it."""

    def split(self, given: Any) -> list[Any]:
        """The unparsed values in a list."""
        if isinstance(given, str):
            return list(given.split(","))
        if isinstance(given, Iterable):
            return [part for item in given for part in self.split(item)]
        return [given]

    def spell(self, value: Any) -> str:
        """One value as a user would type it."""
        return str(value)

    def spell_all(self, values: tuple[Any, ...]) -> str:
        """Several values as a user would type them."""
        return ",".join(self.spell(value) for value in values)


def _decimal(given: Any) -> Decimal:
    text = str(given).strip().replace("−", "-")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        text = text.replace(",", "")
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise ValueError from None
    if not number.is_finite():
        raise ValueError
    return number


@dataclass(frozen=True)
class Number(Kind):
    """A number between two limits. `slider` is the first, last and step of its slider."""

    low: float
    high: float
    whole: bool = False
    slider: tuple[float, float, float] | None = None

    @property
    def accepts(self) -> str:
        if self.whole:
            return f"a whole number from {self.low:,} to {self.high:,}"
        return f"a number from {self.low:g} to {self.high:g}"

    def parse(self, given: Any) -> float:
        number = _decimal(given)
        if not self.low <= float(number) <= self.high or (self.whole and number != int(number)):
            raise ValueError
        return int(number) if self.whole else float(number) + 0.0  # never −0.0

    def split(self, given: Any) -> list[Any]:
        if not isinstance(given, str):
            return super().split(given)
        if re.fullmatch(r"\s*[1-9]\d{0,2}(,0\d\d)+\s*", given):  # nobody lists "1" and "000"
            return [given]
        return [value for part in given.split(",") for value in self._expand(part)]

    def _expand(self, text: str) -> list[Any]:
        if ":" not in text:
            return [text]
        if text.count(":") != 2:
            raise ValueError("A range is first:last:step, such as 0:0.6:0.05.")
        first, last, step = map(_decimal, text.split(":"))
        self.parse(first)
        self.parse(last)
        if last < first or not 0 < float(step) < float("inf"):
            raise ValueError("A range goes upward, first:last:step, with a step above 0.")
        count = int((last - first) / step) + 1
        if count > MOST_CELLS:
            raise ValueError(
                f"That range has {count:,} values, and the limit is {MOST_CELLS:,}. "
                "Take a larger step."
            )
        return [first + step * index for index in range(count)]

    def spell(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def spell_all(self, values: tuple[float, ...]) -> str:
        exact = [Decimal(self.spell(value)) for value in values]
        steps = {exact[index] - exact[index - 1] for index in range(1, len(exact))}
        if len(values) > 4 and len(steps) == 1 and (step := steps.pop()) > 0:
            return f"{exact[0]:f}:{exact[-1]:f}:{step.normalize():f}"
        return super().spell_all(values)


@dataclass(frozen=True)
class OneOf(Kind):
    """One of a few names."""

    options: tuple[str, ...]

    @property
    def accepts(self) -> str:
        return f"{', '.join(self.options[:-1])} or {self.options[-1]}"

    def parse(self, given: Any) -> str:
        name = re.sub(r"[\s_]+", "-", str(given).strip().lower())
        if name not in self.options:
            raise ValueError
        return name


@dataclass(frozen=True)
class Switch(Kind):
    """On or off."""

    @property
    def accepts(self) -> str:
        return "true or false"

    def parse(self, given: Any) -> bool:
        return OneOf(("false", "true")).parse(given) == "true"

    def spell(self, value: bool) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Vector(Kind):
    """Several numbers that make one value. In a list, semicolons part the vectors."""

    element: Number
    shortest: int
    longest: int

    @property
    def accepts(self) -> str:
        count = self.shortest
        lengths = f"{count}" if count == self.longest else f"{count} to {self.longest}"
        limits = f"from {self.element.low:g} to {self.element.high:g}"
        return f"{lengths} numbers {limits}, parted by commas"

    def parse(self, given: Any) -> tuple[float, ...]:
        numbers = tuple(self.element.parse(part) for part in Kind.split(self.element, given))
        if not self.shortest <= len(numbers) <= self.longest:
            raise ValueError
        return numbers

    def split(self, given: Any) -> list[Any]:
        if isinstance(given, str):
            return list(given.split(";"))
        items = list(given) if isinstance(given, Iterable) else [given]
        if items and all(isinstance(item, Iterable) for item in items):
            return [part for item in items for part in self.split(item)]
        return [items]

    def spell(self, value: tuple[float, ...]) -> str:
        return ",".join(self.element.spell(number) for number in value)

    def spell_all(self, values: tuple[tuple[float, ...], ...]) -> str:
        return ";".join(self.spell(value) for value in values)


@dataclass(frozen=True)
class Text(Kind):
    """Any words. From Python, also a path, or a list that stands for "a,b"."""

    noun: str = "TEXT"

    @property
    def accepts(self) -> str:
        return "text in UTF-8"

    def parse(self, given: Any) -> Any:
        if isinstance(given, list | tuple):
            given = ",".join(map(str, given))
        text = str(os.fspath(given) if isinstance(given, os.PathLike) else given)
        if re.search("[\x00\ud800-\udfff]", text):
            raise ValueError
        return text


@dataclass(frozen=True)
class Margin(Text):
    """An amount from 0, or a percentage of something, which stays text: "5%"."""

    noun: str = "AMOUNT"

    @property
    def accepts(self) -> str:
        return "a number from 0, or a percentage such as 5%"

    def parse(self, given: Any) -> float | str:
        text, amounts = str(given).strip(), Number(0, 1e15)
        amount = amounts.parse(text.removesuffix("%"))
        return f"{amounts.spell(amount)}%" if text.endswith("%") else amount


@dataclass(frozen=True)
class Repeated(Text):
    """Several texts that make one value: its flag may be repeated."""

    def parse(self, given: Any) -> tuple[str, ...]:
        parts = given if isinstance(given, list | tuple) else [given]
        if not parts:
            raise ValueError
        return tuple(dict.fromkeys(Text.parse(self, part) for part in parts))

    def spell(self, value: tuple[str, ...]) -> str:
        return "; ".join(value)
