"""What an adapter gives, and the steps that several of them take."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tools.setups import Setup

LARGEST = 1e100  # of a score: the reader refuses larger ones


class ToolLog(NamedTuple):
    """One file's rows. Each has its place in `setups`, if there are any, in the column `setup`."""

    records: Records
    setups: Sequence[Setup] = ()
    covers: Sequence[str] = ()  # other files, which have no rows to add
    why_unscored: str = ""  # the message, should no other file have scores either


def json_lines(file: File) -> Iterator[Any]:
    """The value in each line of the file."""
    with file.path.open(encoding=file.encoding) as lines:
        for number, line in enumerate(lines, 1):
            try:
                if text := line.removeprefix("\ufeff").strip():
                    yield json.loads(text)
            except json.JSONDecodeError:
                message = f"{file.name} is damaged or cut off in line {number:,}. Remove that line."
                raise InputError(message, "file") from None


def is_score(value: Any) -> bool:
    """Whether this is a number that can be averaged, which NaN is not."""
    return isinstance(value, int | float) and abs(value) <= LARGEST


def mean_of_items(rows: Iterable[JsonObject], column: str) -> float | None:
    """The mean of each item's mean, as `versus` shows it. None if no row has a score."""
    scores = defaultdict(list)
    for row in rows:
        if is_score(row.get(column)):
            scores[row["item"]].append(row[column])
    return fmean(map(fmean, scores.values())) if scores else None


def gap_to_totals(mean: float | None, totals: Mapping[str, Any]) -> dict[str, Any] | None:
    """The facts for a doubt, if the tool has totals for a score and none of them is our mean."""
    numbers = {name: total for name, total in totals.items() if is_score(total)}
    if mean is None or not numbers:
        return None
    if any(math.isclose(mean, total, rel_tol=1e-6, abs_tol=1e-9) for total in numbers.values()):
        return None
    metric, total = next(iter(numbers.items()))
    return {"metric": metric, "theirs": total, "ours": mean}
