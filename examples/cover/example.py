"""A log for `cover`: intervals that are too narrow.

If a study writes the log, add a `STUDY_LOG`, as `questions/audit/example.py` does. The command
`example` then takes that study's flags.
"""

from collections.abc import Iterator
from typing import Any

from drift_explorer.engine.streams import random_stream


def rows() -> Iterator[tuple[Any, ...]]:
    yield "low", "high", "actual"
    for actual in random_stream(0, "example").standard_normal(400).round(3).tolist():
        yield -1.2, 1.2, actual
