"""Inspect's logs, `.eval` or `.json`: a row for each sample and epoch."""

import json
from collections.abc import Iterator
from typing import Any

from drift_explorer.sources.files.file import File
from drift_explorer.sources.files.unpacking import zipfile
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tables.table import Context

GRADES = {"C": 1, "I": 0, "P": 0.5, "N": 0}  # correct, incorrect, partial, no answer
JOURNAL = "_journal/"  # all that a log has until its run has ended


def records(file: File, context: Context) -> Records | None:
    log = _of_archive(file, context) if file.kind == "archive" else file.document
    if not log or not isinstance(log.get("eval"), dict) or "task" not in log["eval"]:
        return None
    spec = log["eval"]
    shared = {
        "model": spec.get("model"),
        "task": spec["task"],
        "dataset": (spec.get("dataset") or {}).get("name"),
        "created": spec.get("created"),
        "run_id": spec.get("run_id"),
        "status": log.get("status", "started"),
        "task_args": spec.get("task_args") or {},
    }
    rows = [
        {
            **shared,
            "metadata": (sample.get("metadata") or {}) | (spec.get("metadata") or {}),
            "item": sample["id"],
            "epoch": sample.get("epoch"),
            **dict(_scores(sample)),
        }
        for sample in log.get("samples") or ()
    ]
    usual = {
        "score": list(dict.fromkeys(key for row in rows for key in row if "scores." in key)),
        "item": ["task", "item"],
        "plans": ["model", *(f"task_args.{name}" for name in shared["task_args"])],
    }
    habits = Habits(
        usual,
        status="status",
        failed=("error", "cancelled", "started"),
        started=("created",),
        call="run_id",
    )
    return Records("Inspect", rows or [shared], habits)


def _of_archive(file: File, context: Context) -> JsonObject | None:
    """The header and the samples' summaries are enough. The transcripts stay packed."""
    with zipfile.ZipFile(file.path) as archive:
        names = archive.namelist()

        def parsed(name: str) -> Any:
            context.unpacker.spend(archive.getinfo(name).file_size)
            return json.loads(archive.read(name))

        headers = [name for name in ("header.json", f"{JOURNAL}start.json") if name in names]
        if not headers:
            return None
        summaries = [name for name in names if name.startswith(f"{JOURNAL}summaries/")]
        if "summaries.json" in names:
            summaries = ["summaries.json"]
        # A sample that was tried again has its last summary count.
        samples = {(each["id"], each["epoch"]): each for name in summaries for each in parsed(name)}
        return dict(parsed(headers[0]), samples=list(samples.values()))


def _scores(sample: JsonObject) -> Iterator[tuple[str, Any]]:
    scores = sample.get("scores") or {}
    if sample.get("score"):  # as the earliest versions wrote their only one
        scores = {"score": sample["score"]} | scores
    for scorer, score in scores.items():
        value = score.get("value")
        parts = value if isinstance(value, dict) else {"": value}
        for key, part in parts.items():
            grade = GRADES.get(part, part) if isinstance(part, str) else part
            yield f"scores.{scorer}.{key}".removesuffix("."), grade
