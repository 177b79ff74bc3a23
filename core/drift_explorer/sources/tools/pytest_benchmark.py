"""What pytest-benchmark writes with --benchmark-json, or saves: the rounds of each test."""

from typing import Any

from msgspec import Struct, convert, field

from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.records import JsonObject
from drift_explorer.sources.tools.timings import (
    BENCHMARK,
    Seconds,
    TimedFile,
    Timing,
    with_twins_numbered,
)

TOOL = "pytest-benchmark"
STATISTICS = ("mean", "median", "min", "max", "stddev")


class BenchmarkStats(Struct):
    """Times are of one call, however many calls a round made."""

    mean: Seconds
    stddev: Seconds
    rounds: int
    data: list[Seconds] | None = None  # a saved run has it only with --benchmark-save-data


class Benchmark(Struct):
    name: str
    fullname: str
    stats: BenchmarkStats
    group: Any = None
    params: JsonObject | None = None
    extra_info: JsonObject | None = None
    options: JsonObject = {}


class BenchmarkMachine(Struct):
    node: Any = None
    system: Any = None
    machine: Any = None
    python_implementation: Any = None
    python_version: Any = None
    cpu: Any = None


class BenchmarkSession(Struct):
    benchmarks: list[Benchmark]
    machine_info: BenchmarkMachine = field(default_factory=BenchmarkMachine)
    commit_info: JsonObject = {}
    datetime: str | None = None


def timed_file(file: File) -> TimedFile | None:
    """The file's timings, or None if pytest-benchmark did not write it."""
    if not file.document or not {"machine_info", "benchmarks"} <= file.document.keys():
        return None
    session = convert(file.document, BenchmarkSession)
    if not session.benchmarks:
        message = f"{file.name} has no benchmarks: none ran, or each raised an error. Run it again."
        raise InputError(message, "file")
    shared = _shared_cells(session)
    names = with_twins_numbered([benchmark.fullname for benchmark in session.benchmarks])
    timings = []
    for name, benchmark, fields in zip(
        names, session.benchmarks, file.document["benchmarks"], strict=True
    ):
        stats = benchmark.stats
        cells = {
            "name": benchmark.name,
            "fullname": name,
            "test_group": benchmark.group,
            "params": benchmark.params or {},
            "extra_info": benchmark.extra_info or {},
            "stats": {key: fields["stats"].get(key) for key in (*STATISTICS, "rounds")},
            "timer": benchmark.options.get("timer"),
        }
        timing = Timing(
            name, {}, cells | shared, {None: stats.data or [stats.mean]}, benchmark.name
        )
        if not stats.data and stats.rounds > 1 and stats.stddev:
            timing = timing._replace(deviation=stats.stddev, size=stats.rounds)
        timings.append(timing)
    summaries = [f"stats.{key}" for key in STATISTICS]
    return TimedFile(file.name, TOOL, timings, BENCHMARK, summaries, is_one_process=True)


def _shared_cells(session: BenchmarkSession) -> JsonObject:
    """When and where the file's benchmarks ran."""
    machine = session.machine_info
    cpu = machine.cpu if isinstance(machine.cpu, dict) else {}
    cores = cpu.get("count") and f"×{cpu['count']}"
    brand = cpu.get("brand_raw") or cpu.get("brand")
    return {
        "created": session.datetime,
        "commit": session.commit_info.get("id"),
        "branch": session.commit_info.get("branch"),
        "host": machine.node,
        "machine": _words(machine.system, machine.machine, brand, cores),
        "python": _words(machine.python_implementation, machine.python_version),
    }


def _words(*parts: Any) -> str:
    return " ".join(str(part) for part in parts if part)
