"""Numbers and users' text, spelled for people."""

import math
import re
from collections.abc import Iterable

from drift_explorer.display.panels import Entry, Tone
from drift_explorer.result import Estimate
from drift_explorer.terms import Style

BLANK = "–"
MOST_EXTRA_DIGITS = 4
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(words: str) -> str:
    """Control characters become their escapes, so that no text can steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], words)


def number(value: float | None, style: Style = "plain", scale: float = 0.1) -> str:
    """Three digits of `scale`, the size of the numbers that this one stands among."""
    if value is None:
        return BLANK
    if style == "percent":
        return _percent(value, max(1, _decimals(100 * scale)))
    if style == "count":
        decimals = 0 if value == int(value) else 1
        spelled = f"{value:z,.{decimals}f}"
    elif not 1e-6 <= scale < 1e12:
        spelled = f"{value:+.2e}" if style == "signed" else f"{value:.2e}"
    else:
        decimals = _decimals(scale)
        spelled = f"{value:z,.{decimals}f}"
        if style == "signed" and round(value, decimals) > 0:
            spelled = f"+{spelled}"
    return spelled.replace("-", "−")


def percent(value: float | None) -> str:
    """A rate in a sentence."""
    if value is None:
        return BLANK
    is_tiny = 0 < abs(value) < 0.01
    return _percent(value, decimals=1 if is_tiny else 0)


def _percent(value: float, decimals: int) -> str:
    # "Never" and "always" are claims, so nothing else may round to them.
    unit = 10.0**-decimals
    if 0 < 100 * value < unit / 2:
        return f"<{unit:.{decimals}f}%"
    if 0 < 100 - 100 * value <= unit / 2:
        return f">{100 - unit:.{decimals}f}%"
    return f"{100 * value:z,.{decimals}f}%".replace("-", "−")


def _decimals(scale: float) -> int:
    return min(8, max(0, 2 - math.floor(math.log10(scale))))


def scale_of(values: Iterable[float | None]) -> float:
    return max((abs(value) for value in values if value), default=0.1)


def spellings(found: Estimate, style: Style = "plain", scale: float = 0.1) -> tuple[str, ...]:
    """With the interval, with a shorter interval, and bare."""
    value = number(found.value, style, scale)
    if found.value is None or found.low is None or found.high is None or found.low == found.high:
        return (value,)
    low, high = (number(end, style, scale).rstrip("%") for end in (found.low, found.high))
    full = f"{value} [{low}, {high}]"
    if style == "percent":
        if scale < 0.1:
            return full, full, value
        rough = _percent(found.value, 0)
        # Rounded outward, so that an interval never shrinks to [0, 0].
        least, most = math.floor(100 * found.low + 1e-9), math.ceil(100 * found.high - 1e-9)
        ends = f"[{least:,}, {most:,}]".replace("-", "−")
        return full, f"{rough} {ends}", rough
    sides = found.value - found.low, found.high - found.value
    below, reach = (number(side, "count" if style == "count" else "plain", scale) for side in sides)
    if below != reach and not math.isclose(*sides):  # ± would misstate one end
        return full, full, value
    return full, f"{value} ±{reach}", value


def entry(
    found: Estimate, style: Style = "plain", scale: float = 0.1, tone: Tone = "plain"
) -> Entry:
    return Entry(spellings(found, style, scale), tone)


def entry_with_bar(found: Estimate, longest: float, tone: Tone, scale: float = 0.1) -> Entry:
    """A signed number with its bar."""
    bar = None if found.value is None else found.value / longest
    return Entry(spellings(found, "signed", scale), tone, bar)


def points(found: Estimate) -> Entry:
    """A difference of two rates, in percentage points."""
    parts = found.value, found.low, found.high
    hundredfold = (None if part is None else 100 * part for part in parts)
    forms = spellings(Estimate(*hundredfold), "signed", 100)
    return Entry((forms[0], forms[0], forms[-1]))


def phrase(found: Estimate, style: Style = "plain", scale: float = 0.1, line: float = 0.0) -> str:
    """An estimate in a sentence, with the digits to show on which side of `line` it lies."""
    ends = [end for end in (found.low, found.high) if end is not None]
    if style == "percent" and scale >= 0.1 and len(set(ends)) == 2:
        outward = math.floor(100 * ends[0] + 1e-9), math.ceil(100 * ends[1] - 1e-9)
        if all(
            _side(end, line) == _side(whole / 100, line)
            for end, whole in zip(ends, outward, strict=True)
        ):
            return spellings(found, style, scale)[1]
    shown = (found.low, found.high) if ends else (found.value,)
    apart = [end for end in shown if end is not None and _side(end, line)]
    for _ in range(MOST_EXTRA_DIGITS):
        if number(line, style, scale) not in [number(end, style, scale) for end in apart]:
            break
        scale /= 10
    return spellings(found, style, scale)[0]


def _side(value: float, line: float) -> int:
    if math.isclose(value, line, rel_tol=1e-12, abs_tol=1e-15):
        return 0
    return 1 if value > line else -1


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def few(names: Iterable[object], most: int = 4) -> str:
    """The first names of a list, and how many more there are."""
    spelled = [str(name) for name in names]
    first = ", ".join(spelled[:most])
    if len(spelled) <= most:
        return first
    return f"{first} and {len(spelled) - most:,} more"
