"""The `samples_*.jsonl` of lm-evaluation-harness: a row for each document and filter."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from msgspec import Struct, ValidationError, convert, field

from drift_explorer.cautions import tools as cautions
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import without_ending
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tools.adapting import ToolLog, gap_to_totals, json_lines, mean_of_items
from drift_explorer.sources.tools.setups import SETUP, Setup, shown_settings
from drift_explorer.sources.words import quoted

LOG_PERPLEXITY = "log_perplexity"
# They change how soon an answer comes, and not which.
NO_SETTINGS = {
    *("batch_size", "max_batch_size", "device", "device_map", "parallelize", "cache_dir"),
    *("trust_remote_code", "num_concurrent", "max_retries", "timeout", "gpu_memory_utilization"),
    *("tensor_parallel_size", "data_parallel_size"),
}
OF_TASK = ("generation_kwargs", "description", "doc_to_text")
_NAME = re.compile(r"samples_(.+)_((\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)[.\d]*)")
_ONLY_OF_CORPUS = (
    "has no score for each document: metrics such as BLEU and word_perplexity exist only for a "
    "whole corpus. Put the totals in a table, and give --noise."
)
_NO_METRICS = {"doc_id", "target"}


class HarnessSample(Struct):
    doc_id: int | str
    doc: Any = None
    filter: str = "none"
    metrics: list[str] | None = None


class HarnessConfig(Struct):
    model: Any = None  # the backend
    model_args: str | JsonObject | None = None
    model_sha: Any = None
    gen_kwargs: str | JsonObject | None = None


class HarnessResults(Struct):
    """The file of totals and settings that a run writes beside its samples."""

    model_name: str | None = None
    config: HarnessConfig = field(default_factory=HarnessConfig)
    chat_template_sha: Any = None
    system_instruction: Any = None
    # These are by task.
    results: dict[str, JsonObject] = {}
    configs: dict[str, JsonObject] = {}
    higher_is_better: dict[str, JsonObject] = {}


def tool_log(file: File, files: Sequence[File]) -> ToolLog | None:
    """The file's rows, or None if it holds no samples of the harness."""
    keys = file.first_record.keys()
    if not {"doc_id", "doc"} <= keys or not {"metrics", "filtered_resps"} & keys:
        return None
    path = PurePath(file.name)
    task, created, beside = path.stem, None, None
    if named := _NAME.fullmatch(without_ending(path.name)):
        task, time, day, *clock = named.groups()
        created, beside = f"{day} {':'.join(clock)}", _results_file(path, time, files)
    results = _results_in(beside) if beside else HarnessResults()
    model = results.model_name or Path(file.name).absolute().parent.name
    settings = _settings(results, task, beside)
    shared = {"model": model, SETUP: 0, "task": task, "created": created}
    shared |= {name: settings[name] for name in ("model_args", "num_fewshot", "gen_kwargs")}

    rows: list[JsonObject] = []
    metrics: dict[str, None] = {}  # a set that keeps its order
    for record in _records(file):
        sample = convert(record, HarnessSample)
        scores = dict(_scores(record, sample.metrics))
        metrics |= dict.fromkeys(scores)
        own = {"item": sample.doc_id, "filter": sample.filter, **scores}
        rows.append(own | shared | {"doc_id": sample.doc_id, "doc": _short_fields(sample.doc)})
    directions = results.higher_is_better.get(task, {})
    habits = Habits(
        usual={"score": list(metrics), "item": ["task", "item"], "setup_parts": ["model"]},
        started=("created",),
        lower_is_better=[
            LOG_PERPLEXITY,
            *(name for name in metrics if directions.get(name) is False),
        ],
        remarks={name: _remarks(rows, name, results.results.get(task, {})) for name in metrics},
    )
    filters = list(dict.fromkeys(row["filter"] for row in rows))
    if len(filters) > 1:
        habits = habits._replace(keep_apart="filter", values=filters)
    setup = Setup(model, settings, ((task, row["item"]) for row in rows))
    covers = [beside.name] if beside else []
    why_unscored = "" if metrics else f"{file.name} {_ONLY_OF_CORPUS}"
    return ToolLog(Records("lm-evaluation-harness", rows, habits), [setup], covers, why_unscored)


def _results_file(samples: PurePath, time: str, files: Sequence[File]) -> File | None:
    """The results of the same run, which may be in the same archive. `--output_path` names them."""
    ending = f"_{time}.json"
    given = (
        file
        for file in files
        if ending in file.name and PurePath(file.name).parent == samples.parent
    )
    on_disk = (File(str(path), path) for path in Path(samples.parent).glob(f"*{ending}"))
    for file in chain(given, on_disk):
        if not PurePath(file.name).name.startswith("samples_"):
            return file
    return None


def _results_in(file: File) -> HarnessResults:
    try:
        return convert(file.take_document(), HarnessResults)
    except ValidationError as error:
        message = f"{file.name} is not as the harness writes it ({error}). Mend or remove it."
        raise InputError(message, "file") from None


def _settings(results: HarnessResults, task: str, beside: File | None) -> JsonObject:
    """All that may change a model's answers, with what names a setup best at the start."""
    config, of_task = results.config, results.configs.get(task, {})
    output = PurePath(beside.name).name.rpartition("_")[0] if beside else "results"
    return {
        "model_args": shown_settings(_parsed_arguments(config.model_args), NO_SETTINGS),
        "num_fewshot": of_task.get("num_fewshot"),
        "gen_kwargs": _parsed_arguments(config.gen_kwargs),
        "backend": config.model,
        "system_instruction": results.system_instruction,
        "chat_template": results.chat_template_sha,
        "task": {name: of_task.get(name) for name in OF_TASK},
        "commit": config.model_sha or None,
        "output": None if output == "results" else output,
    }


def _parsed_arguments(given: str | JsonObject | None) -> JsonObject:
    """The arguments by name. The harness takes them as "a=1,b=2" too."""
    if not isinstance(given, str):
        return given or {}
    pairs = (pair.partition("=") for pair in given.split(",") if pair.strip())
    return {key.strip(): value for key, _, value in pairs}


def _records(file: File) -> Iterator[Any]:
    if not file.head.lstrip().startswith("["):
        yield from json_lines(file)
        return
    try:  # earlier versions wrote an array
        yield from json.loads(file.path.read_text(file.encoding).removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        message = f"{file.name} is damaged or cut off in line {error.lineno:,}. Copy it again."
        raise InputError(message, "file") from None


def _scores(record: JsonObject, metrics: list[str] | None) -> Iterator[tuple[str, float]]:
    """A document's scores. Metrics of a whole corpus, such as BLEU, have no number for one."""
    for name in metrics or [name for name in record if name not in _NO_METRICS]:
        if not isinstance(score := record.get(name), int | float):
            continue
        # Under the name of perplexity, a document has its log-likelihood.
        yield (LOG_PERPLEXITY, -score) if name == "perplexity" else (name, score)


def _remarks(rows: list[JsonObject], column: str, totals: JsonObject) -> list[Caution]:
    """What to say of a metric whose total, as the harness gives it, is not the column's mean."""
    if column == LOG_PERPLEXITY:
        return [cautions.LOG_PERPLEXITY.to_caution(column=column)]
    by_filter = defaultdict(list)
    for row in rows:
        by_filter[row["filter"]].append(row)
    title = f"{quoted(rows[0]['model'])} on {quoted(rows[0]['task'])}"
    return [
        cautions.NOT_THE_MEAN.to_caution(tool="The harness", name=title, column=column, **gap)
        for name, own in by_filter.items()
        if (
            gap := gap_to_totals(
                mean_of_items(own, column), {column: totals.get(f"{column},{name}")}
            )
        )
    ]


def _short_fields(document: Any) -> JsonObject:
    """The document's fields that may group it, such as its subject."""
    fields = document if isinstance(document, dict) else {}
    return {name: value for name, value in fields.items() if len(str(value)) <= 200}
