"""Each tool's log is recognised, and gives the result of one plain file."""

import json
import re
import shlex
from pathlib import Path

import pytest

from drift_explorer import InputError, split
from drift_explorer.sources.files.unpacking import zipfile
from drift_explorer_tui.cli import commands
from tests.core.test_sources import codes, put, zipped

# Each log has two runs of four items, whose mean score goes from 0.25 to 0.625.
SCORES = {1: [1, 0, 0, 0], 2: [1, 1, 0.5, 0]}


def change(log, **flags):
    result = split(log, rescore="none", **flags)
    assert result.cells[0].n == 4
    return result.summary["naive_total"].value


def inspect_log(run, status="success", task="sums"):
    letters = {1: "C", 0.5: "P", 0: "IN"[run - 1]}
    samples = [
        {"id": at, "epoch": epoch, "scores": {"match": {"value": letters[score]}}}
        for at, score in enumerate(SCORES[run])
        for epoch in (1, 2)
    ]
    spec = {"task": task, "model": "m", "task_args": {"shots": run}, "dataset": {"name": "d"}}
    return {"version": 2, "status": status, "eval": spec}, samples


def test_inspect():
    header, samples = inspect_log(1)
    put(
        "logs/a.eval",
        zipped({"header.json": header, "summaries.json": samples}, zipfile.ZIP_ZSTANDARD),
    )
    header, samples = inspect_log(2)
    put("logs/b.json", header | {"samples": samples})
    put("logs/logs.json", {"a.eval": header})
    del header["status"]
    unfinished = {"_journal/start.json": header, "_journal/summaries/1.json": samples[:1]}
    put("logs/c.eval", zipped(unfinished))
    assert change("logs", round="task_args.shots") == 0.375
    assert "failed_runs" in codes(split("logs", round="task_args.shots", rescore="none"))


def test_the_same_id_in_two_tasks_is_two_items():
    for run in (1, 2):
        for task in "ab":
            header, samples = inspect_log(run, task=task)
            put(f"logs/{task}{run}.json", header | {"samples": samples})
    assert split("logs", round="task_args.shots", rescore="none").cells[0].n == 8


def test_promptfoo_as_json_pairs_tests_by_name_and_not_by_place():
    for run, scores in SCORES.items():
        results = [
            {
                "prompt": {"label": "short"},
                "provider": {"id": "echo"},
                "testIdx": at if run == 1 else 3 - at,
                "vars": {"n": at},
                "score": score,
            }
            for at, score in enumerate(scores)
        ]
        results.append(results[0] | {"vars": {"n": 9}, "score": 0, "failureReason": 2})
        summary = {"version": 3, "results": results, "stats": {}}
        put(f"runs/{run}.json", {"results": summary, "config": {"description": f"v{run}"}})
    assert change("runs", round="description") == 0.375
    assert change("runs", round="description", where="item!=n=9") == 0.375


@pytest.mark.parametrize(
    ("names", "cells"),
    [("[echo] v{},Status,Score", "out,PASS,{:.2f}"), ("[echo] v{}", '"[PASS] ({:.2f})\n\nout"')],
)
def test_promptfoo_as_csv(names, cells):
    lines = [f"n,{names.format(1)},{names.format(2)}"]
    for at, pair in enumerate(zip(*SCORES.values(), strict=True)):
        lines.append(",".join([str(at), *map(cells.format, pair)]))
    assert change(put("out.csv", "\n".join(lines)), round="prompt") == 0.375


def test_lm_evaluation_harness():
    for run, scores in SCORES.items():
        lines = [
            {
                "doc_id": at,
                "doc": {},
                "filter": name,
                "metrics": ["acc"],
                "acc": score * (name == "a"),
            }
            for name in "ab"
            for at, score in enumerate(scores)
        ]
        time = f"2025-01-0{run}T10-00-00.5"
        put(f"out/v{run}/samples_my_task_{time}.jsonl", "\n".join(map(json.dumps, lines)))
    put(f"out/v2/results_{time}.json", {"model_name": "v7"})
    assert change("out", round="created", where=["filter=a", "task=my_task"]) == 0.375
    assert split("out", round="model", rescore="none", where="filter=a").cells[0].key == {
        "round": "v7"
    }
    with pytest.raises(InputError, match="--where filter=a"):
        change("out", round="created")


def test_a_trainers_checkpoints_count_once():
    history = []
    for step, accuracy in ((90, 0.25), (100, 0.625)):
        history += [{"step": step, "loss": 1}, {"step": step, "eval_loss": 1, "eval_f1": accuracy}]
        put(
            f"run/checkpoint-{step}/trainer_state.json",
            {"global_step": step, "log_history": history},
        )
    result = split("run", rescore="none")
    assert (result.summary["naive_total"].value, result.input["rows_used"]) == (0.375, 2)


@pytest.mark.parametrize(
    ("names", "status", "good", "bad"),
    [
        ("run_id,experiment_id", "status", "FINISHED", "FAILED"),
        ("Run ID,Start Time", "Status", "FINISHED", "KILLED"),
        ("Name,Created,Runtime", "State", "finished", "crashed"),
        ("number,datetime_start", "state", "COMPLETE", "PRUNED"),
    ],
)
def test_a_trackers_failed_runs_are_left_out_unless_a_flag_names_them(names, status, good, bad):
    filler = "x," * (names.count(",") + 1)
    rows = f"{filler}{good},1,0.25\n{filler}{good},2,0.625\n{filler}{bad},3,0\n"
    log, flags = put("runs.csv", f"{names},{status},round,acc\n{rows}"), {"score": "acc"}
    flags |= {"rescore": "none", "round": "round"}
    assert split(log, **flags).summary["naive_total"].value == 0.375
    assert "failed_runs" in codes(split(log, **flags))
    assert split(log, where=f"{status}!=other", **flags).summary["naive_total"].value == -0.25
    put("runs.csv", f"{'a,' * (names.count(',') + 1)}{status},round,acc\n{rows}")
    assert split(log, **flags).summary["naive_total"].value == -0.25


def test_each_command_of_the_manuals_page_on_tools(capsys):
    for run, prompt in enumerate(("base", "cot"), 1):
        for data in ("v1", "v2"):
            header, samples = inspect_log(run)
            header["eval"] |= {"task_args": {"prompt": prompt}, "dataset": {"name": data}}
            put(f"logs/{prompt}{data}.json", header | {"samples": samples})
            results = [
                {"prompt": {"label": prompt}, "vars": {"n": at}, "score": run} for at in "ab"
            ]
            summary = {"version": 3, "results": results, "stats": {}}
            put(
                f"results/{prompt}{data}.json",
                {"results": summary, "config": {"description": data}},
            )
        sample = {"doc_id": 0, "doc": {}, "filter": "strict-match", "metrics": ["acc"], "acc": run}
        put(f"output/{prompt}/samples_t_2025-01-0{run}T10-00-00.jsonl", sample)
    history = [{"step": step, "eval_accuracy": step / 10} for step in (1, 2)]
    put("run/trainer_state.json", {"global_step": 2, "log_history": history})
    put("results.csv", "n,[echo] base,[echo] cot\n1,[FAIL] no,[PASS] yes\n")
    rows = "a,1,ok,2025-01-01,0.5,\nb,1,ok,2025-01-02,0.6,0.5\n"
    put("runs.csv", f"run_id,experiment_id,status,start_time,metrics.acc,metrics.old_acc\n{rows}")
    put("export.csv", f"Name,Runtime,State,Created,acc,old_acc\n{rows}")
    put("trials.csv", "number,value,state\n0,0.5,COMPLETE\n1,0.6,COMPLETE\n")
    put("cv_results.csv", "params,split0_test_score,split1_test_score\na,0.5,0.6\nb,0.7,0.9\n")
    page = (Path(__file__).parents[2] / "docs" / "tools.md").read_text()
    lines = re.findall(r"`drift-explorer (.*?)`", page)
    assert len(lines) == 15
    for line in lines:
        assert commands.run(shlex.split(line)) == 0, capsys.readouterr().err
