"""The fields of Inspect's logs that are in use, and reading them from `.eval` or `.json`."""

import json
from typing import Any

from msgspec import Struct, convert, field

from drift_explorer.errors import InputError
from drift_explorer.sources.files.file import File
from drift_explorer.sources.files.unpacking import DAMAGED, zipfile
from drift_explorer.sources.tables.records import JsonObject
from drift_explorer.sources.tables.table import Context

JOURNAL = "_journal/"  # all that a log has until its run has ended


class InspectScore(Struct):
    value: Any = None
    sample_id: int | str | None = None  # in a reduction


class InspectSample(Struct):
    id: int | str
    epoch: int = 1
    metadata: JsonObject | None = None
    scores: dict[str, InspectScore] | None = None
    score: InspectScore | None = None  # as the earliest versions wrote their only one
    invalidation: Any = None


class InspectReduction(Struct):
    """One scorer's scores, with each sample's epochs made into one."""

    scorer: str
    samples: list[InspectScore]
    reducer: str | None = None


class InspectMetric(Struct):
    name: str = ""
    value: Any = None
    params: JsonObject = {}
    options: JsonObject = {}  # the earlier name of `params`


class InspectTotals(Struct):
    """The metrics of one scorer, or of one key of its values, under one reducer."""

    name: str
    scorer: str = ""
    reducer: str | None = None
    metrics: dict[str, InspectMetric] = {}


class InspectResults(Struct):
    scores: list[InspectTotals] = []
    sample_reductions: list[InspectReduction] | None = None  # the earlier place of `reductions`


class InspectStep(Struct):
    solver: str = ""
    params: JsonObject = {}


class InspectPlan(Struct):
    steps: list[InspectStep] = []
    config: JsonObject = {}


class InspectDataset(Struct):
    name: str | None = None


class InspectSpec(Struct):
    task: str
    model: str
    created: str | None = None
    run_id: str | None = None
    dataset: InspectDataset | None = None
    task_version: Any = None
    task_args: JsonObject | None = None
    model_args: JsonObject | None = None
    model_roles: JsonObject | None = None
    scorers: list[JsonObject] | None = None
    model_base_url: str | None = None
    model_generate_config: JsonObject | None = None
    config: JsonObject = {}
    metadata: JsonObject | None = None


class InspectLog(Struct):
    eval: InspectSpec
    status: str = "started"
    plan: InspectPlan = field(default_factory=InspectPlan)
    results: InspectResults | None = None
    reductions: list[InspectReduction] | None = None
    samples: list[InspectSample] | None = None


def log_in(file: File, context: Context) -> InspectLog | None:
    """The log, or None if the file is not Inspect's."""
    log = _of_archive(file, context) if file.kind == "archive" else file.document
    if not log or not isinstance(log.get("eval"), dict):
        return None
    return convert(log, InspectLog) if {"task", "model"} <= log["eval"].keys() else None


def _of_archive(file: File, context: Context) -> JsonObject | None:
    """The archive in the shape of a `.json` log. Transcripts stay packed where they can."""
    with zipfile.ZipFile(file.path) as archive:
        names = list(dict.fromkeys(archive.namelist()))

        def parse_member(name: str) -> Any:
            context.unpacker.spend(archive.getinfo(name).file_size)
            try:
                return json.loads(archive.read(name))
            except (*DAMAGED, ValueError, RuntimeError, OSError) as error:
                message = f"{file.name} is damaged in {name} ({error}). Copy it again."
                raise InputError(message, "file") from None

        headers = [name for name in ("header.json", f"{JOURNAL}start.json") if name in names]
        if not headers:
            return None
        log = convert(parse_member(headers[0]), JsonObject)
        if "reductions.json" in names:
            log["reductions"] = parse_member("reductions.json")
        summaries = [name for name in names if name.startswith(f"{JOURNAL}summaries/")]
        if "summaries.json" in names:
            summaries = ["summaries.json"]
        if log.get("invalidated"):  # a summary does not say whether its sample was
            whole = (name for name in names if name.startswith("samples/") and name[-1] != "/")
            samples = [convert(parse_member(name), InspectSample) for name in whole]
        else:
            lists = (convert(parse_member(name), list[InspectSample]) for name in summaries)
            samples = [sample for listed in lists for sample in listed]
        # A sample that was tried again has its last summary count.
        latest = {(sample.id, sample.epoch): sample for sample in samples}
        return log | {"samples": list(latest.values())}
