"""From files of timings to tables: which are the plans, their runs, and the members of a suite."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from drift_explorer.cautions import tools as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import Input, without_ending
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tools import timings as columns
from drift_explorer.sources.tools.timings import TimedFile, Timing, with_twins_numbered
from drift_explorer.sources.words import column_key, label_key, quoted

LONGEST_LIST = 10_000  # samples in one cell, which keeps a row within its limit of size
_NAMING_COLUMNS = ("command", "name", "fullname", columns.BENCHMARK)


class _Place(NamedTuple):
    """Where a timing stands in the comparison."""

    plan: str
    benchmark: str


def records_by_file(
    files: Sequence[TimedFile], given: Input, plan_flag: str | None
) -> dict[str, Records]:
    """Each file's rows, by its name. A row's `seconds` is a list of repeats."""
    is_plan_timed = column_key(plan_flag or "") in _NAMING_COLUMNS
    is_file_a_plan = len(files) > 1 or files[0].is_one_process
    if is_file_a_plan:
        places = _places_by_file(files, _plans_of_files([file.name for file in files], given))
    else:
        places = [_places_by_command(files[0].timings)]
    members = _members_of_plans(place for own in places for place in own)
    if is_file_a_plan and not plan_flag:
        _require_shared_members(members)
    usual = {"plan": [columns.PLAN], "score": [columns.SECONDS]}
    if not is_plan_timed and any(len(own) > 1 for own in members.values()):
        usual["suite"] = [columns.BENCHMARK]
    # hyperfine writes no date, so the order of its files in one folder is left to chance.
    started = ("created",) if len(files) > 1 and not is_plan_timed else ()
    habits = Habits(usual, started=started, status=columns.EXIT_CODE, failed=_failing_codes(files))
    gaps = _doubts_of_gaps(files, places)
    records = {}
    for file, own in zip(files, places, strict=True):
        times = [columns.SECONDS, *file.summaries]
        remarks = [*gaps.get(file.name, ()), *_warnings_of_zeros(file)]
        own_habits = habits._replace(
            timed=file.timed,
            is_one_process=file.is_one_process,
            lower_is_better=times,
            remarks=dict.fromkeys(times, remarks),
        )
        records[file.name] = Records(file.tool, list(_rows(file, own)), own_habits)
    return records


def _rows(file: TimedFile, places: Sequence[_Place]) -> Iterator[JsonObject]:
    for timing, place in zip(file.timings, places, strict=True):
        for code, samples in timing.samples.items():
            for start in range(0, len(samples), LONGEST_LIST):
                row: JsonObject = {
                    columns.PLAN: place.plan,
                    columns.BENCHMARK: place.benchmark,
                    columns.SECONDS: samples[start : start + LONGEST_LIST],
                    columns.RUN: file.name,
                }
                if code is not None:
                    row[columns.EXIT_CODE] = code
                if timing.size:
                    row |= {columns.DEVIATION: timing.deviation, columns.SIZE: timing.size}
                yield row | timing.cells


def _plans_of_files(files: Sequence[str], given: Input) -> list[str]:
    """Each file's plan: the folder or pattern that holds its runs, or else its own name."""
    sources = list(files)
    folders = [str(PurePath(file).parent) for file in files]
    sizes = Counter(folders).values()
    holders = _typed_holders(given)
    if holders:
        sources = [holders.get(file, file) for file in files]
    elif len(sizes) > 1 and min(sizes) > 1:
        sources = folders
    distinct = list(dict.fromkeys(sources))
    names = dict(zip(distinct, _short_names(distinct), strict=True))
    return [names[source] for source in sources]


def _typed_holders(given: Input) -> dict[str, str]:
    """By file, the folder or pattern that it came from, if several things were named."""
    holders: dict[str, str] = {}
    for name in given.names if len(given.names) > 1 else ():
        one = Input((name,))
        for path in one.listing()[0] if one.is_several else ():
            holders.setdefault(str(path), name)
    return holders


def _short_names(paths: Sequence[str]) -> list[str]:
    """The paths' last parts if those tell them apart, or else their folders, or all of them."""
    whole = [PurePath(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (it follows no link)
    lasts = [without_ending(path.name) for path in whole]
    for names in (lasts, [path.parent.name for path in whole]):
        if len(set(map(label_key, names))) == len(paths) and all(name.strip("*") for name in names):
            return names
    return with_twins_numbered(paths)


def _places_by_file(files: Sequence[TimedFile], plans: Sequence[str]) -> list[list[_Place]]:
    """For each file, the places of its timings, which are the members of a suite."""
    members = _member_names(files, plans)
    places = [
        [_Place(plan, name) for name in own] for plan, own in zip(plans, members, strict=True)
    ]
    of_plans = _members_of_plans(place for own in places for place in own)
    are_commands = not any(file.is_one_process for file in files)
    if are_commands and all(len(own) == 1 for own in of_plans.values()):
        # One command a plan is one benchmark, though its text names the plan's own program.
        return [[_Place(plan, members[0][0])] for plan in plans]
    return places


def _member_names(files: Sequence[TimedFile], plans: Sequence[str]) -> list[list[str]]:
    """For each file, what its timings are called: by a short name, a scan's point, or in full."""
    full_names = defaultdict[tuple[str, str], set[str]](set)
    for plan, file in zip(plans, files, strict=True):
        for timing in file.timings:
            full_names[plan, label_key(timing.short_name)].add(timing.name)
    if all(short_name and len(own) == 1 for (_, short_name), own in full_names.items()):
        return [[timing.short_name for timing in file.timings] for file in files]
    points = [[_scan_point(timing) for timing in file.timings] for file in files]
    if all(len(set(own)) == len(own) > 1 and all(own) for own in points):
        return [with_twins_numbered(own) for own in points]
    return [[timing.name for timing in file.timings] for file in files]


def _scan_point(timing: Timing) -> str:
    """Its place in a scan, such as "size=10 threads=2". It is empty outside of one."""
    return " ".join(f"{name}={value}" for name, value in sorted(timing.parameters.items()))


def _places_by_command(timings: Sequence[Timing]) -> list[_Place]:
    """Each command is a plan. In a scan of several commands, its points are a suite."""
    at_point = defaultdict[str, list[Timing]](list)
    for timing in timings:
        at_point[_scan_point(timing)].append(timing)
    sizes = {len(own) for own in at_point.values()}
    if len(at_point) == 1 or len(sizes) > 1 or sizes == {1}:
        return [_Place(timing.name, timing.name) for timing in timings]
    scans = list(zip(*at_point.values(), strict=True))
    plans = with_twins_numbered([_template(scan) for scan in scans])
    plan_of = {
        timing.name: plan for plan, scan in zip(plans, scans, strict=True) for timing in scan
    }
    members = dict(zip(at_point, with_twins_numbered(list(at_point)), strict=True))
    return [_Place(plan_of[timing.name], members[_scan_point(timing)]) for timing in timings]


def _template(scan: Sequence[Timing]) -> str:
    """The command as it was typed, with {name} for each parameter; failing that, the first one."""
    for timing in scan:
        template = timing.name
        for name, value in timing.parameters.items():
            template = template.replace(value, f"{{{name}}}") if value else template
        if all(_filled_in(template, other) == other.name for other in scan):
            return template
    return scan[0].name


def _filled_in(template: str, timing: Timing) -> str:
    for name, value in timing.parameters.items():
        template = template.replace(f"{{{name}}}", value)
    return template


def _members_of_plans(places: Iterable[_Place]) -> dict[str, set[str]]:
    members = defaultdict[str, set[str]](set)
    for plan, benchmark in places:
        members[plan].add(benchmark)
    return members


def _require_shared_members(members: dict[str, set[str]]) -> None:
    plans_with = Counter(name for own in members.values() for name in own)
    for plan, own in members.items():
        if len(members) > 1 and all(plans_with[name] == 1 for name in own):
            raise InputError(
                f"{quoted(plan)} timed nothing that another plan did, but only "
                f"{few(map(quoted, sorted(own)))}. Give like things one name, in hyperfine with "
                "--command-name; or make each a plan, with --plan benchmark.",
                "file",
            )


def _failing_codes(files: Sequence[TimedFile]) -> list[str]:
    """The exit codes in these files, but for 0."""
    codes = {code for file in files for timing in file.timings for code in timing.samples if code}
    return [str(code) for code in sorted(codes)]


def _doubts_of_gaps(
    files: Sequence[TimedFile], places: Sequence[Sequence[_Place]]
) -> dict[str, list[Caution]]:
    """By file, a doubt if it lacks a benchmark that another run of the same suite has."""
    neighbours = defaultdict[_Place, set[_Place]](set)
    suites = {frozenset(own) for own in places}
    for suite in suites if len(suites) > len({own[0].plan for own in places}) else ():
        for place in suite:
            neighbours[place] |= suite
    doubts = {}
    for file, own in zip(files, places, strict=True):
        lacking = set[_Place]().union(*(neighbours[place] for place in own)).difference(own)
        if lacking:
            names = few(sorted(quoted(place.benchmark) for place in lacking))
            doubts[file.name] = [
                cautions.BENCHMARKS_LACKING.to_caution(file=file.name, names=names)
            ]
    return doubts


def _warnings_of_zeros(file: TimedFile) -> Iterator[Caution]:
    names = [timing.name for timing in file.timings if 0 in timing.samples.get(0, ())]
    if names:
        yield cautions.TOO_QUICK.to_caution(names=few(map(quoted, names)))
