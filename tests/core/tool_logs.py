"""Small logs in the layouts of the evaluation and timing tools that are read."""

import json
from statistics import fmean, median, stdev

from tests.core.test_sources import put, zipped


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def inspect_run(model, scores, *, day=1, reducers=None, total=None, cluster=None, **spec):
    """`scores` has a score for each sample, or a list with one for each epoch."""
    by_sample = [own if isinstance(own, list) else [own] for own in scores]
    samples = [
        {
            "id": item,
            "epoch": epoch,
            "metadata": {"passage": item // 4},
            "scores": {"match": {"value": score}},
        }
        for item, own in enumerate(by_sample)
        for epoch, score in enumerate(own, 1)
    ]
    reductions, totals = [], []
    for name, reduce in (reducers or {None: fmean}).items():
        values = [reduce(own) for own in by_sample]
        reduced = [{"sample_id": item, "value": value} for item, value in enumerate(values)]
        reductions.append({"scorer": "match", "reducer": name, "samples": reduced})
        stated = total or {"accuracy": fmean(values)}
        metrics = {key: {"name": key, "value": value} for key, value in stated.items()}
        params = {"cluster": cluster} if cluster else {}
        metrics["stderr"] = {"name": "stderr", "value": 0.1, "params": params}
        totals.append({"name": "match", "scorer": "match", "reducer": name, "metrics": metrics})
    return {
        "status": "success",
        "eval": {"task": "sums", "model": model, "created": f"2025-01-{day:02}T10:00:00"} | spec,
        "results": {"scores": totals},
        "reductions": reductions,
        "samples": samples,
    }


def eval_members(log):
    """The files in an `.eval` archive. As in Inspect's, a summary has no `invalidation`."""
    samples = log["samples"]
    header = {key: value for key, value in log.items() if key not in ("samples", "reductions")}
    return {
        "header.json": header,
        "reductions.json": log["reductions"],
        "summaries.json": [
            {key: value for key, value in sample.items() if key != "invalidation"}
            for sample in samples
        ],
        **{f"samples/{sample['id']}_epoch_{sample['epoch']}.json": sample for sample in samples},
    }


def put_inspect(*logs, ending="eval"):
    for place, log in enumerate(logs):
        put(f"logs/{place}.{ending}", zipped(eval_members(log)) if ending == "eval" else log)
    return "logs"


def harness_run(model, scores, *, day=1, metric="acc", args="", output=None, **results):
    """The samples and the results of one run, by their paths."""
    time = f"2025-01-{day:02}T10-00-00.000001"
    folder = "out" if output else f"out/{model.replace('/', '__')}"
    samples = [
        {"doc_id": item, "doc": {"q": item}, "filter": "none", "metrics": [metric], metric: score}
        for item, score in enumerate(scores)
    ]
    config = {"model": "hf", "model_args": args}
    return {
        f"{folder}/samples_quiz_{time}.jsonl": samples,
        f"{folder}/{output or 'results'}_{time}.json": {"model_name": model, "config": config}
        | results,
    }


def put_harness(*runs):
    for run in runs:
        for name, content in run.items():
            put(name, jsonl(content) if name.endswith(".jsonl") else content)
    return "out"


def promptfoo_results(columns, tests=None):
    """`columns` has (prompt, provider, scores), where a score of None is a provider's error."""
    results = []
    for column, (prompt, provider, scores) in enumerate(columns):
        for place, score in enumerate(scores):
            test = tests[place] if tests else {"vars": {"n": place}}
            outcome = {"score": score, "success": score == 1, "gradingResult": {"score": score}}
            if score is None:
                outcome = {"score": 0, "success": False, "error": "429", "failureReason": 2}
            names = {"prompt": {"label": prompt}, "provider": {"id": provider}}
            places = {"promptIdx": column, "testIdx": place}
            results.append(names | places | outcome | {"testCase": test, "vars": test["vars"]})
    return results


def promptfoo_json(results):
    return {"results": {"version": 3, "stats": {}, "results": results}, "config": {}}


def trainer_state(accuracies, *, after=None, first_loss=2.5, **state):
    """It logs its loss every 5 steps, and evaluates every 10. `after` follows training."""
    history = []
    for place, accuracy in enumerate(accuracies, 1):
        step = 10 * place
        history += [{"step": at, "loss": first_loss / place} for at in (step - 5, step)]
        history.append({"step": step, "eval_accuracy": accuracy, "eval_loss": 1 - accuracy})
    if after is not None:
        history += [{"step": step, "train_runtime": 9.0}, {"step": step, "eval_accuracy": after}]
    return {"global_step": step, "log_history": history} | state


def _summary_of(times):
    spread = stdev(times) if len(times) > 1 else None
    centre = {"mean": fmean(times), "median": median(times)}
    return centre | {"stddev": spread, "min": min(times), "max": max(times)}


def hyperfine_json(times_of, exit_codes=None):
    """`times_of` and `exit_codes` are by command."""
    results = [
        {"command": command, **_summary_of(times), "user": 0.001, "system": 0.0, "times": times}
        | {"exit_codes": (exit_codes or {}).get(command, [0] * len(times))}
        for command, times in times_of.items()
    ]
    return {"results": results}


def hyperfine_scan(templates, values=(1, 30)):
    """A scan over n. `templates` has, for each command, a function from n to its times."""
    results = [
        hyperfine_json({template.format(n=n): times_at(n)})["results"][0]
        | {"parameters": {"n": str(n)}}
        for n in values
        for template, times_at in templates.items()
    ]
    return {"results": results}


def pytest_benchmark_json(times_of, day=1, has_data=True, **machine):
    """`times_of` is by test, whose name may begin with its module."""
    benchmarks = []
    for name, times in times_of.items():
        stats = _summary_of(times) | {"rounds": len(times), "iterations": 1}
        stats["stddev"] = stats["stddev"] or 0
        benchmarks.append(
            {"group": None, "name": name.rpartition("::")[2], "params": None}
            | {"fullname": name if "::" in name else f"test_speed.py::{name}"}
            | {"options": {"timer": "perf_counter"}, "extra_info": {}}
            | {"stats": stats | ({"data": times} if has_data else {})}
        )
    usual = {"node": "box", "system": "Linux", "cpu": {"brand_raw": "Chip", "count": 2}}
    usual |= {"python_implementation": "CPython", "python_version": "3.12.1"}
    return {
        "machine_info": usual | machine,
        "commit_info": {"id": "unversioned"},
        "benchmarks": benchmarks,
        "datetime": f"2025-03-{day:02}T10:00:00.000000+00:00",
        "version": "5.1.0",
    }
