"""The `samples_*.jsonl` of lm-evaluation-harness: a row for each document and filter."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from drift_explorer.errors import InputError
from drift_explorer.settings.inputs import without_ending
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records

_NAME = re.compile(r"samples_(.+)_((\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)[.\d]*)")
_NO_METRICS = {"doc_id", "target"}


def records(file: File, files: Sequence[File]) -> Records | None:
    keys = file.first_record.keys()
    if not {"doc_id", "doc"} <= keys or not {"metrics", "filtered_resps"} & keys:
        return None
    path = PurePath(file.name)
    shared: JsonObject = {"model": Path(file.name).absolute().parent.name, "task": path.stem}
    if named := _NAME.fullmatch(without_ending(path.name)):
        task, time, day, *clock = named.groups()
        shared |= {"task": task, "created": f"{day} {':'.join(clock)}"}
        shared["model"] = _model(path.with_name(f"results_{time}.json"), files) or shared["model"]
    rows = []
    metrics: dict[str, None] = {}  # a set that keeps its order
    for sample in _samples(file):
        scores = dict(_scores(sample))
        metrics |= dict.fromkeys(scores)
        own = {"item": sample["doc_id"], "filter": sample.get("filter", "none")}
        rows.append(shared | own | scores | {"doc_id": sample["doc_id"], "doc": _short(sample)})
    usual = {"score": list(metrics), "item": ["task", "item"], "plans": ["model"]}
    filters = list(dict.fromkeys(str(row["filter"]) for row in rows))
    habits = Habits(usual, started=("created",))
    if len(filters) > 1:
        habits = habits._replace(keep_apart="filter", values=filters)
    return Records("lm-evaluation-harness", rows, habits)


def _model(results: PurePath, files: Sequence[File]) -> str | None:
    """From the results of the same run, which may be in the same archive."""
    path = next((each.path for each in files if PurePath(each.name) == results), Path(results))
    with suppress(OSError, ValueError, AttributeError):
        return str(json.loads(path.read_bytes()).get("model_name") or "")
    return None


def _samples(file: File) -> Iterator[JsonObject]:
    with file.path.open(encoding=file.encoding) as lines:
        if file.head.lstrip().startswith("["):  # earlier versions wrote an array
            yield from json.load(lines)
            return
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield json.loads(line)
            except json.JSONDecodeError:
                message = f"{file.name} is damaged or cut off in line {number:,}. Remove that line."
                raise InputError(message, "file") from None


def _scores(sample: JsonObject) -> Iterator[tuple[str, Any]]:
    """Metrics of a whole corpus, such as BLEU, have no number for one document."""
    for name in sample.get("metrics") or [name for name in sample if name not in _NO_METRICS]:
        if isinstance(sample.get(name), int | float):
            yield name, sample[name]


def _short(sample: JsonObject) -> JsonObject:
    """The document's fields that may group it, such as its subject."""
    fields = sample["doc"] if isinstance(sample["doc"], dict) else {}
    return {name: value for name, value in fields.items() if len(str(value)) <= 200}
