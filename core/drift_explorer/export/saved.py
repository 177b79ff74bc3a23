"""Opening a saved Result. It is data only: nothing that it names is ever opened or run."""

import json
import math
import os
from pathlib import Path
from typing import Any

import msgspec

from drift_explorer import catalog
from drift_explorer.errors import InputError
from drift_explorer.result import FORMAT, Cell, Result

MOST_BYTES = 500_000_000


def read(path: str | os.PathLike[str]) -> Result:
    data = _json_in(Path(path))
    if not isinstance(data, dict) or not isinstance(data.get("format"), int) or "study" not in data:
        raise InputError(f"{path} is not a saved result. Make one with --output FILE.json.")
    if data["format"] > FORMAT:
        raise InputError(
            f"{path} has format {data['format']}, and this version reads up to format {FORMAT}. "
            "Upgrade drift-explorer."
        )
    try:
        result = msgspec.convert(data, Result)
        _rehearse(result)
    except (ValueError, LookupError, TypeError, ArithmeticError, msgspec.MsgspecError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is damaged ({cause}). Export it again.") from None
    return result


def _json_in(path: Path) -> Any:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than {MOST_BYTES // 10**6} MB, the limit.")
        return json.loads(path.read_bytes(), parse_float=_finite, parse_constant=_finite)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not JSON ({error}). open takes what --export json wrote; "
            "for a log, use split, audit or recovery."
        ) from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is no number")
    return number


def _rehearse(result: Result) -> None:
    """Build every panel once, so that damage shows here and not in the middle of a screen."""
    if result.format < 1:
        raise ValueError(f"there is no format {result.format}")
    result.to_json()
    for cell in result.cells:
        _check_lengths(cell)
    subject = catalog.subject(result.study, result.settings)
    for build in subject.sheet(subject.view(result)).panels.values():
        build()


def _check_lengths(cell: Cell) -> None:
    points = len(cell.series.at) if cell.series else 0
    lines = cell.series.metrics.values() if cell.series else ()
    lengths = {len(part) for line in lines for part in (line.value, line.low, line.high)}
    lengths |= {len(histogram.counts) for histogram in cell.histograms.values()}
    bins = (
        len(row) + 1 == len(histogram.edges)
        for histogram in cell.histograms.values()
        for row in histogram.counts
    )
    if lengths - {points} or not all(bins):
        raise ValueError(f"the series of {cell.key} differ in length")
