"""Inspect's logs: a row for each sample and epoch, scored as Inspect scores it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from drift_explorer.cautions import tools as cautions
from drift_explorer.display.spelling import plural
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tables.table import Context
from drift_explorer.sources.tools.adapting import ToolLog, gap_to_totals, mean_of_items
from drift_explorer.sources.tools.inspect_format import (
    InspectLog,
    InspectReduction,
    InspectSample,
    InspectTotals,
    log_in,
)
from drift_explorer.sources.tools.setups import SETUP, Setup, shown_settings
from drift_explorer.sources.words import quoted

GRADES = {"C": 1, "I": 0, "P": 0.5, "N": 0}  # correct, incorrect, partial, no answer
TRUTHS = {"yes": 1, "true": 1, "no": 0, "false": 0}
# They change how soon an answer comes, and not which. The seed has a column of its own.
NO_SETTINGS = {
    *("max_retries", "timeout", "attempt_timeout", "stream_idle_timeout", "max_connections"),
    *("adaptive_connections", "batch", "cache", "cache_prompt", "device", "batch_size", "seed"),
}
LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit")
SPREADS = ("stderr", "bootstrap_stderr", "bootstrap_std", "std", "var")


def tool_log(file: File, context: Context) -> ToolLog | None:
    """The file's rows, or None if Inspect did not write it."""
    log = log_in(file, context)
    if log is None:
        return None
    spec, samples = log.eval, log.samples or []
    if log.status == "success" and not samples:
        message = f"{file.name} has totals, but no samples. Run it without --no-log-samples."
        raise InputError(message, "file")
    shared = _shared_cells(log)
    rows = [
        shared
        | {
            "metadata": (sample.metadata or {}) | (spec.metadata or {}),
            "item": str(sample.id),
            "epoch": sample.epoch,
            **_scores(sample),
        }
        for sample in samples
    ]
    scores = list(dict.fromkeys(key for row in rows for key in row if key.startswith("scores.")))
    reducers = _apply_reductions(rows, log)
    remarks = _remarks(rows, log, reducers)
    _blank_invalidated(rows, log, reducers, remarks)
    cluster = _declared_cluster(log)
    for row, sample in zip(rows, samples, strict=True):
        own = (sample.metadata or {}).get(cluster, f"item {sample.id}")
        row["cluster"] = f"{spec.task} / {own}"

    meanings = {(spec.task, column): reducers.get(column, "mean") for column in scores}
    meanings[spec.task, "cluster"] = f"metadata.{cluster}" if cluster else "none"
    usual = {
        "score": scores,
        "item": ["task", "item"],
        "group": ["cluster"] if cluster else [],
        "setup_parts": ["model", *(f"task_args.{name}" for name in shared["task_args"])],
    }
    habits = Habits(
        usual,
        status="status",
        failed=("error", "cancelled", "started"),
        started=("created",),
        call="run_id",
        remarks=remarks,
        meanings=meanings,
    )
    items = ((spec.task, shared["dataset"], row["item"]) for row in rows)
    setup = Setup(spec.model, _settings(log, shared), items)
    return ToolLog(Records("Inspect", rows or [shared], habits), [setup])


def _shared_cells(log: InspectLog) -> JsonObject:
    """The cells that all of the log's rows have alike."""
    spec = log.eval
    config = (spec.model_generate_config or {}) | log.plan.config
    shared = {
        "model": spec.model,
        SETUP: 0,
        "task": spec.task,
        "dataset": spec.dataset.name if spec.dataset else None,
        "created": spec.created,
        "run_id": spec.run_id,
        "status": log.status,
        "task_args": spec.task_args or {},
        "config": shown_settings(config, NO_SETTINGS),
        "model_args": shown_settings(spec.model_args or {}, NO_SETTINGS),
        "solver": "+".join(step.solver for step in log.plan.steps) or None,
    }
    if config.get("seed") is not None:
        shared["seed"] = config["seed"]
    if graders := _graders(log):
        shared["grader"] = graders
    return shared


def _graders(log: InspectLog) -> str:
    """The models that the task names to grade the answers, by role or as a scorer's option."""
    options = [scorer.get("options") for scorer in log.eval.scorers or []]
    holders = [(log.eval.model_roles or {}).get("grader"), *options]
    models = [holder.get("model") for holder in holders if isinstance(holder, dict)]
    return "+".join(sorted({model for model in models if isinstance(model, str)}))


def _settings(log: InspectLog, shared: JsonObject) -> JsonObject:
    """All that may change a model's answers, with what names a setup best at the start."""
    spec = log.eval
    steps = {f"{place}.{step.solver}": step.params for place, step in enumerate(log.plan.steps)}
    return {
        "task_args": shown_settings(shared["task_args"], ()),
        **{name: shared[name] for name in ("config", "model_args", "solver")},
        "steps": shown_settings(steps, ()),
        "limits": {name: spec.config.get(name) for name in LIMITS},
        "server": shown_settings({"base_url": spec.model_base_url}, ()),
        "task_version": spec.task_version,
    }


def _scores(sample: InspectSample) -> JsonObject:
    """The sample's scores, by column."""
    by_scorer = sample.scores or {}
    if sample.score:
        by_scorer = {"score": sample.score} | by_scorer
    return dict(
        cell for scorer, score in by_scorer.items() for cell in _score_cells(scorer, score.value)
    )


def _score_cells(scorer: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The column and number of a score, or of each of its keys. Unknown words stay words."""
    parts = value if isinstance(value, dict) else {"": value}
    for key, part in parts.items():
        number = part
        if isinstance(part, str):
            number = GRADES.get(part, TRUTHS.get(part.lower(), part))
            with suppress(ValueError):
                number = float(number)
        yield f"scores.{scorer}.{key}".removesuffix("."), number


def _reductions(log: InspectLog) -> list[InspectReduction]:
    return log.reductions or (log.results.sample_reductions if log.results else None) or []


def _column_suffixes(log: InspectLog) -> dict[tuple[str, str | None], str]:
    """By scorer and reducer, how its columns end. A scorer's first reducer has the plain ones."""
    first: dict[str, str | None] = {}
    suffixes = {}
    for reduction in _reductions(log):
        is_first = first.setdefault(reduction.scorer, reduction.reducer) == reduction.reducer
        suffixes[reduction.scorer, reduction.reducer] = "" if is_first else f".{reduction.reducer}"
    return suffixes


def _apply_reductions(rows: list[JsonObject], log: InspectLog) -> dict[str, str]:
    """Give each epoch its sample's reduced score. Returns the reducer of each such column.

    Inspect's own reductions are taken, since a reducer may be any function of the user's.
    """
    of_item = defaultdict(list)
    for row in rows:
        of_item[row["item"]].append(row)
    epochs = max(map(len, of_item.values()), default=1)
    suffixes, reducers = _column_suffixes(log), {}
    for reduction in _reductions(log):
        reducer, suffix = reduction.reducer or "mean", suffixes[reduction.scorer, reduction.reducer]
        if reducer == "mean" and not suffix:
            continue
        if reducer != "mean" and not reducer.startswith("pass_"):  # those hold for any number
            reducer += f" of {plural(epochs, 'epoch')}"
        for score in reduction.samples:
            for column, number in _score_cells(reduction.scorer, score.value):
                reducers[column + suffix] = reducer
                for row in of_item[str(score.sample_id)]:
                    row.setdefault(f"epoch_{column}", row.get(column))
                    row[column + suffix] = number
    return reducers


def _remarks(
    rows: list[JsonObject], log: InspectLog, reducers: dict[str, str]
) -> defaultdict[str, list[Caution]]:
    """By column: its reducer, and a doubt if Inspect's total is not its mean."""
    remarks = defaultdict(list)
    for column, reducer in reducers.items():
        if any(f"epoch_{column}" in row for row in rows):
            facts = {"column": column, "reducer": reducer, "unreduced": f"epoch_{column}"}
            remarks[column].append(cautions.REDUCED.to_caution(**facts))
    suffixes, columns = _column_suffixes(log), {column for row in rows for column in row}
    stated = defaultdict[str, JsonObject](dict)
    for totals in log.results.scores if log.results else ():
        column = _column_of(totals, columns) + suffixes.get((totals.scorer, totals.reducer), "")
        for name, metric in totals.metrics.items():
            if (metric.name or name).rpartition("/")[2] not in SPREADS:
                stated[column].setdefault(name, metric.value)
    for column, values in stated.items():
        if gap := gap_to_totals(mean_of_items(rows, column), values):
            doubt = cautions.NOT_THE_MEAN.to_caution(
                tool="Inspect", name=_title(log), column=column, **gap
            )
            remarks[column].append(doubt)
    return remarks


def _column_of(totals: InspectTotals, columns: set[str]) -> str:
    """The column of the scores that these totals sum up."""
    of_key = f"scores.{totals.scorer}.{totals.name}"
    return of_key if of_key in columns else f"scores.{totals.name}"


def _blank_invalidated(
    rows: list[JsonObject],
    log: InspectLog,
    reducers: dict[str, str],
    remarks: defaultdict[str, list[Caution]],
) -> None:
    """Empty the scores of invalidated epochs, and the reduced scores that they went into.

    The rows stay, so that a check weighs what those scores might have been.
    """
    invalid = {
        (str(sample.id), sample.epoch) for sample in log.samples or () if sample.invalidation
    }
    if not invalid:
        return
    items, emptied = {item for item, _ in invalid}, set()
    for row in rows:
        columns = list(reducers) if row["item"] in items else []
        if (row["item"], row["epoch"]) in invalid:
            columns += [key for key in row if key.startswith(("scores.", "epoch_scores."))]
        row.update(dict.fromkeys(columns))
        emptied.update(columns)
    warning = cautions.INVALIDATED.to_caution(
        samples=plural(len(invalid), "sample"), name=_title(log)
    )
    for column in emptied:
        remarks[column].append(warning)


def _declared_cluster(log: InspectLog) -> str:
    """The key of the samples' metadata by which a standard error is clustered, if any."""
    for totals in log.results.scores if log.results else ():
        for metric in totals.metrics.values():
            if isinstance(key := (metric.options | metric.params).get("cluster"), str):
                return key
    return ""


def _title(log: InspectLog) -> str:
    return f"{quoted(log.eval.model)} on {quoted(log.eval.task)}"
