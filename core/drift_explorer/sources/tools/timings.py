"""What the adapters of timing tools give: for a file, the samples of each thing that was timed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta

from drift_explorer.sources.tables.records import JsonObject
from drift_explorer.sources.tools.adapting import LARGEST
from drift_explorer.sources.words import label_key, without_invisibles

Seconds = Annotated[float, Meta(ge=0, le=LARGEST)]
# The columns that the tables of all timing tools have.
PLAN, BENCHMARK, RUN, SECONDS, EXIT_CODE = "plan", "benchmark", "run", "seconds", "exit_code"
DEVIATION, SIZE = "seconds_stddev", "seconds_count"  # where only the samples' mean was kept
SURROUNDINGS = ("machine", "python", "timer", "host")


class Timing(NamedTuple):
    """One command or test in one file."""

    name: str  # no other in its file has it
    parameters: Mapping[str, str]  # of a scan
    cells: JsonObject
    samples: Mapping[int | None, Sequence[float]]  # by exit code, if the tool has those
    short_name: str = ""
    # Of the samples, where `samples` has only their mean.
    deviation: float | None = None
    size: int | None = None


class TimedFile(NamedTuple):
    name: str
    tool: str
    timings: Sequence[Timing]
    timed: str  # the column with each timing's name
    summaries: Sequence[str]  # columns with the tool's own statistics of the times
    is_one_process: bool = False


def with_twins_numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that would be taken for an earlier one, as `ls -R`."""
    seen = Counter[str]()
    distinct = []
    for name in names:
        key = label_key(without_invisibles(name))
        seen[key] += 1
        distinct.append(name if seen[key] == 1 and key else f"{name} #{seen[key]}".lstrip())
    return distinct
