"""Numbers as people write them."""

import math
import re
from collections.abc import Iterable

from drift_explorer.sources.words import MISSING, normalized

TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "t"), 1.0),
    **dict.fromkeys(("false", "no", "n", "f"), 0.0),
}
_DRESSED = re.compile(r"([+-]?)[$€£¥]? ?([+-]?)([\d.,' ’]*\d[.,]?)(e[+-]?\d+)? ?([%$€£¥]?)")
_BODIES = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}' ’]\d{{3}})+)(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}


def parse(text: str, mark: str) -> float | None:
    """The number, NaN for a missing one, or None if this is no number. `mark` is the decimal."""
    spelled = normalized(text).removeprefix("'")
    if spelled in MISSING:
        return math.nan
    if spelled in TRUTHS:
        return TRUTHS[spelled]
    found = _DRESSED.fullmatch(spelled)
    if not found:
        return None
    sign, inner_sign, body, exponent, unit = found.groups("")
    if not _BODIES[mark].fullmatch(body) or (sign and inner_sign):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", body)
    if exponent and digits != body:  # nobody groups thousands in 1.440e3
        return None
    value = float(digits.replace(mark, ".") + exponent)
    if unit == "%":
        value /= 100
    return -value if "-" in (sign, inner_sign) else value


def is_number(text: str, marks: str = ".,") -> bool:
    """Whether it is one in digits, with either of these decimal marks."""
    return bool(re.search(r"\d", text)) and any(parse(text, mark) is not None for mark in marks)


def mark_shown(text: str) -> str | None:
    """The decimal mark that a cell proves: 0,5 proves the comma, and 1,234 nothing."""
    possible = [mark for mark in ".," if parse(text, mark) is not None]
    return possible[0] if len(possible) == 1 else None


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that any of these cells proves."""
    return set(filter(None, map(mark_shown, texts)))
