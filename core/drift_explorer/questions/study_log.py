"""How a study's run becomes an instrument's example log."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class StudyLog:
    """How a study writes an instrument's example log.

    An example's module may have one as STUDY_LOG. Then `example` takes the study's flags.
    """

    study: str
    rows: Callable[[Any, int], Iterator[tuple[Any, ...]]]  # of a cell's settings and a run, from 0
    takes: Sequence[str]  # the settings that shape the log; any other would be ignored
    has_runs: bool = True  # false where the log only borrows the study's world
    defaults: Mapping[str, Any] = field(default_factory=dict)  # in place of the study's
