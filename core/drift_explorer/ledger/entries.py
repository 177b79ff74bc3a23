"""The ledger's file: JSON Lines, one reading a line."""

import json
import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from drift_explorer.errors import InputError

FORMAT = 1
LONGEST_NAME = 60
DEEPEST_PLAN = 200  # lists and dicts inside each other; Python cannot copy many more
LOCK_ENDING, STORE_ENDING = ".lock", ".plans"  # of what is kept beside a ledger
Role = Literal["score", "rescore", "frozen", "bridge", "search"]
Score = float | list[float] | dict[str, float]
_OPENING = b'{"format":'


class OtherMetric(Struct, frozen=True, omit_defaults=True):
    """One more thing that the same runs measured. Its fields are as in LedgerEntry."""

    score: Score
    runs: list[Score] = []
    lower_is_better: bool | None = None


class LedgerEntry(Struct, frozen=True, omit_defaults=True):
    format: int
    round: int
    role: Role
    plan: Any
    score: Score
    evaluator: str
    fresh: bool = False  # read after the plan was chosen, so free of the winner's curse
    passed: bool | None = None  # whether `track` judges later plans against it; None if unchecked
    name: str = ""  # what to call the plan, where the plan itself says little
    runs: list[Score] = []  # where `score` is the mean of several runs, each one's
    metric: str = ""  # what the score is called
    lower_is_better: bool | None = None  # None where nobody said
    other_metrics: dict[str, OtherMetric] = {}  # by name
    suite: bool = False  # the score's keys are unlike things, whose mean says little

    @property
    def mean(self) -> float:
        values = list(items(self.score).values())
        return math.fsum(values) / len(values)

    def line(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def items(score: Score) -> Mapping[str, float]:
    if isinstance(score, list):
        return {str(index): value for index, value in enumerate(score)}
    return score if isinstance(score, dict) else {"": score}


def identity(plan: Any) -> str:
    """Equal for plans that are the same JSON value."""
    return json.dumps(plan, sort_keys=True)


def plan_name(plan: Any) -> str:
    """The start of a plan, to call it by."""
    name = plan if isinstance(plan, str) else json.dumps(plan, ensure_ascii=False)
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def as_plan(plan: Any) -> Any:
    """A plan as it will come back from the file."""
    try:
        plain = json.loads(json.dumps(plan, allow_nan=False, default=lambda value: value.tolist()))
        _check_nesting(plan, DEEPEST_PLAN)
        return msgspec.json.decode(msgspec.json.encode(plain))  # as the file is written and read
    except (TypeError, ValueError, AttributeError, RecursionError, msgspec.MsgspecError):
        raise InputError(
            f"The plan {_excerpt(plan)} cannot be stored, so it could not be scored again "
            "tomorrow. Give a JSON value, such as its settings or a checkpoint's path, with text "
            f"for keys, all text in UTF-8, and at most {DEEPEST_PLAN} levels."
        ) from None


def _excerpt(value: Any) -> str:
    try:
        return reprlib.repr(value)[:LONGEST_NAME]
    except ValueError:  # a whole number of thousands of digits
        return "given"


def _check_nesting(value: Any, levels_left: int) -> None:
    """Raise if it is too deep to copy, or has a key such as 1, which JSON would turn into "1"."""
    if levels_left < 0:
        raise ValueError
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise TypeError
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            _check_nesting(part, levels_left - 1)


def as_evaluator(name: object) -> str:
    """An evaluator's name as it will come back from the file."""
    try:
        return str(name).encode().decode()
    except UnicodeError:
        raise InputError(f"evaluator cannot be {name!r:.60}. It takes text in UTF-8.") from None


def as_score(score: Any) -> Score:
    try:
        score = score.to_dict() if hasattr(score, "to_dict") else score  # items keep their names
        value = score.tolist() if hasattr(score, "tolist") else score
        found: Score
        if isinstance(value, Mapping):
            found = {str(item): float(number) for item, number in value.items()}
        elif isinstance(value, list | tuple):
            found = [float(number) for number in value]
        else:
            found = float(value)
        if items(found) and all(map(math.isfinite, items(found).values())):
            msgspec.json.encode(found)  # the name of an item may be no UTF-8
            return found
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"The score {_excerpt(score)} is not a finite number, or one for each item.")


def parse_lines(name: str, lines: Iterable[bytes], first: int = 1) -> Iterator[LedgerEntry | int]:
    """Each line's entry, or its number if it was cut off."""
    decoder = msgspec.json.Decoder(LedgerEntry)
    for number, raw in enumerate(lines, first):
        line = raw.removeprefix(b"\xef\xbb\xbf").strip(b" \r\n\0")
        if not line:
            continue
        try:
            entry = decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError) as error:
            _refuse_newer(name, line)
            if not _ends_early(line) or not _OPENING.startswith(line[: len(_OPENING)]):
                raise InputError(
                    f"{name}, line {number} is no reading of a ledger ({error}). "
                    "Mend that line, or name another file.",
                    "file",
                ) from None
            yield number
        else:
            scores = [entry.score, *(other.score for other in entry.other_metrics.values())]
            if entry.format != FORMAT or not all(map(items, scores)):
                _refuse_newer(name, line)
                raise InputError(f"{name}, line {number} is damaged. Mend or remove it.", "file")
            yield entry


def _ends_early(line: bytes) -> bool:
    """Whether it is the start of a JSON value. The digit finishes a number that was cut."""
    for ending in (b"", b"0"):
        try:
            msgspec.json.decode(line + ending, type=msgspec.Raw)
        except msgspec.DecodeError as error:
            if "truncated" in str(error):
                return True
    return False


def _as_json(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None


def _refuse_newer(name: str, line: bytes) -> None:
    record = _as_json(line)
    found = record.get("format") if isinstance(record, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise InputError(
            f"{name} has ledger format {found}, and this version reads up to format {FORMAT}. "
            "Upgrade drift-explorer.",
            "file",
        )


def is_ledger(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        lines = [file.readline(1 << 16).removeprefix(b"\xef\xbb\xbf") for _ in range(3)]
    return any(
        line.startswith(b"{") and b'"format"' in line and b'"role"' in line and b'"round"' in line
        for line in lines
    )
