"""Conditions on a column, such as grade=F or loss<0.5, and the labels that meet them."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from drift_explorer.sources.columns import numbers
from drift_explorer.sources.words import MISSING, label_key, normalized, without_invisibles

OPERATOR = re.compile(r"(!=|==|>=|<=|=|>|<|~)")
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_WORDS = {"yes": "true", "no": "false"}
LONGEST_NUMBER = 15  # digits that a float keeps; longer ones are names


class Condition(NamedTuple):
    column: int
    operator: str
    value: str


def parses(text: str) -> list[tuple[str, str, str]]:
    """Each way to split a text into column, operator and value, starting with its first =."""
    found = [
        (text[: sign.start()], sign[0], text[sign.end() :]) for sign in OPERATOR.finditer(text)
    ]
    if at_equals := re.fullmatch(r"(.+?)(!=|==|=)(.*)", text, re.DOTALL):
        found.insert(0, (at_equals[1], at_equals[2], at_equals[3]))
    return [
        (name.strip(), sign.replace("==", "="), value.strip())
        for name, sign, value in found
        if name.strip()
    ]


def equal(names: Sequence[str], value: str, keep_case: bool) -> list[bool]:
    """Which of a column's labels are this value.

    They compare as labels do. They compare by what they stand for only if all of them are yes and
    no, or all are numbers, and that would not make two of them one.
    """

    def key_of(text: str) -> str:
        spelled = without_invisibles(text)
        if not keep_case:
            spelled = label_key(spelled)
        spelled = re.sub(r"^(-?\d+)\.0+$", r"\1", spelled)  # 3.0 is 3
        return _WORDS.get(normalized(text), spelled)

    keys, wanted = [key_of(name) for name in names], key_of(value)
    present = {key for key in keys if normalized(key) not in MISSING}
    for meaning in (_as_truth, _as_number):
        meanings = {key: meaning(key) for key in (*present, wanted)}
        if None in meanings.values():
            continue
        distinct = {meanings[key] for key in present}
        if len(distinct) == len(present) or (meaning is _as_truth and len(distinct) == 2):
            return [key in present and meanings[key] == meanings[wanted] for key in keys]
    if normalized(value) in MISSING - {"none"}:
        return [normalized(key) in MISSING - {"none"} for key in keys]
    return [key == wanted for key in keys]


def label_meant(names: Sequence[str], value: str, keep_case: bool) -> str | None:
    """The label that a user's word names: the one spelled so, or else the first that is equal."""
    if value in names:
        return value
    matches = equal(names, value, keep_case)
    return names[matches.index(True)] if any(matches) else None


def _as_truth(label: str) -> bool | None:
    number = (numbers.TRUTHS | {"1": 1, "0": 0}).get(normalized(label))
    return None if number is None else bool(number)


def _as_number(label: str) -> float | None:
    is_number = len(label) <= LONGEST_NUMBER and numbers.is_number(label, ".")
    return numbers.parse(label, ".") if is_number else None


def containing(names: Sequence[str], value: str, keep_case: bool) -> list[bool]:
    """Which of a column's labels contain this value."""
    spelled = without_invisibles if keep_case else normalized
    return [spelled(value) in spelled(name) for name in names]
