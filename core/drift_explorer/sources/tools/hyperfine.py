"""What hyperfine's --export-json writes: for each command, the time of each of its runs."""

from collections import defaultdict

from msgspec import Struct, convert

from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tools.timings import Seconds, TimedFile, Timing, with_twins_numbered

TOOL = "hyperfine"
SUMMARIES = ("mean", "median", "min", "max", "stddev", "user", "system")
NO_EXIT_CODE = -1  # of a run that a signal ended


class HyperfineResult(Struct):
    command: str
    mean: Seconds
    stddev: Seconds | None = None
    times: list[Seconds] | None = None
    exit_codes: list[int | None] | None = None  # the earliest versions have none
    parameters: dict[str, str] = {}


def timed_file(file: File) -> TimedFile | None:
    """The file's timings, or None if hyperfine did not write it."""
    written = (file.document or {}).get("results")
    if not (isinstance(written, list) and written and isinstance(written[0], dict)):
        return None
    if not {"command", "mean", "user", "system"} <= written[0].keys():
        return None
    results = convert(written, list[HyperfineResult])
    commands = with_twins_numbered([result.command for result in results])
    timings = [
        Timing(
            name=command,
            parameters=result.parameters,
            cells={"command": command, "parameters": result.parameters}
            | {key: fields.get(key) for key in SUMMARIES},
            samples=_samples(result, file.name),
        )
        for command, result, fields in zip(commands, results, written, strict=True)
    ]
    return TimedFile(file.name, TOOL, timings, "command", SUMMARIES)


def _samples(result: HyperfineResult, file: str) -> dict[int | None, list[float]]:
    """The times of a command's runs, by their exit code. If the times were removed, their mean."""
    if not result.times:
        failures = (code for code in result.exit_codes or () if code != 0)
        return {_known_code(next(failures, 0)): [result.mean]}
    codes = [0] * len(result.times) if result.exit_codes is None else result.exit_codes
    if len(codes) != len(result.times):
        message = f"{file} has not as many exit codes as times. Export it again."
        raise InputError(message, "file")
    samples = defaultdict[int | None, list[float]](list)
    for code, time in zip(codes, result.times, strict=True):
        samples[_known_code(code)].append(time)
    return samples


def _known_code(code: int | None) -> int:
    return NO_EXIT_CODE if code is None else code
