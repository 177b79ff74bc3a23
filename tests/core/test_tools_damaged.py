"""A tool's damaged log gives a result or a message. `DAMAGED_LOGS=2000` tries more of each."""

import copy
import json
import os
import random
import shutil
from collections import Counter

import pytest

from drift_explorer import InputError, versus
from tests.core.test_sources import put, zipped
from tests.core.tool_logs import (
    eval_members,
    harness_run,
    hyperfine_json,
    hyperfine_scan,
    inspect_run,
    jsonl,
    promptfoo_json,
    promptfoo_results,
    pytest_benchmark_json,
    trainer_state,
)

TRIES = int(os.environ.get("DAMAGED_LOGS", "15"))
ODD_VALUES = [None, True, -1, 0.5, 10**400, float("nan"), float("inf"), "", "x", "\ud800", "\0"]
ODD_VALUES += [[], [None], [[1]], {}, {"": {}}, {"value": []}]


def inspect_logs():
    for day, model in enumerate("ab", 1):
        spec = {"task_args": {"shots": day}, "model_args": {"a": 1}, "dataset": {"name": "d"}}
        flags = {"day": day, "reducers": {"max": max}, "cluster": "passage"}
        log = inspect_run(model, [[1, 0], [0, day - 1]] * 3, **flags, **spec)
        log["plan"] = {"steps": [{"solver": "generate", "params": {}}], "config": {"seed": 1}}
        yield log | {"invalidated": day == 2}


def harness_files():
    stated = {"results": {"quiz": {"acc,none": 0.5}}, "configs": {"quiz": {"num_fewshot": 1}}}
    first = harness_run("m", [1, 0], args="revision=a", **stated)
    return first | harness_run("m", [0, 1], day=2, args={"revision": "b"}, **stated)


RESULTS = promptfoo_results([("p", "a", [1, 0, None]), ("p", "b", [1, 1, 0])])
LOGS = {
    "Inspect's JSON": {f"{at}.json": log for at, log in enumerate(inspect_logs())},
    "Inspect's archive": {f"{at}.eval": eval_members(log) for at, log in enumerate(inspect_logs())},
    "the harness": harness_files(),
    "promptfoo's JSON": {"a.json": promptfoo_json(RESULTS)},
    "promptfoo's JSON Lines": {"a.jsonl": RESULTS},
    "promptfoo's CSV": {
        "a.csv": "Description,n,[a] p,Status,Score,[b] p\n"
        + "".join(f'd{n},{n},"x\ny",PASS,1.00,[FAIL] (0.{n}) x\n' for n in range(3))
    },
    "the Trainer": {
        "checkpoint-10/trainer_state.json": trainer_state([0.4]),
        "trainer_state.json": trainer_state([0.4, 0.6], after=0.6),
    },
    "hyperfine": {"a.json": hyperfine_json({"a": [1, 2, 3], "b": [2, 3, 5]}, {"b": [0, 1, 0]})},
    "hyperfine's scans": {
        f"{plan}.json": hyperfine_scan({f"{plan} {{n}}": lambda n: [n, n + 1]}) for plan in "ab"
    },
    "pytest-benchmark": {
        "a.json": pytest_benchmark_json({"test_a": [1, 2, 3], "test_b": [4, 6]}),
        "b.json": pytest_benchmark_json({"test_a": [2, 3, 5]}, day=2, has_data=False),
    },
    "lists in cells": {"a.jsonl": [{"plan": plan, "score": [1, 2, 4]} for plan in "aabb"]},
    "Optuna": {"a.csv": "number,value,state\n0,0.5,COMPLETE\n1,inf,COMPLETE\n2,0.1,COMPLETE\n"},
    "W&B": {"a.csv": "Name,State,Runtime,score\na,finished,4,1\nb,running,2,3\nc,finished,4,2\n"},
}


def encoded(name, content):
    if name.endswith(".eval"):
        return zipped({member: json.dumps(value) for member, value in content.items()})
    if name.endswith(".csv"):
        return content.encode()
    return (jsonl(content) if name.endswith(".jsonl") else json.dumps(content)).encode()


def with_odd_field(content, chance):
    """A copy in which one field, at any depth, is missing or of another type."""
    parent = whole = copy.deepcopy(content)
    while True:
        key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not parent[key] or not isinstance(parent[key], dict | list) or chance.random() < 0.2:
            break
        parent = parent[key]
    if chance.random() < 0.25:
        del parent[key]
    else:
        parent[key] = chance.choice(ODD_VALUES)
    return whole


def damaged(name, content, chance):
    if not isinstance(content, str) and chance.random() < 0.65:
        return encoded(name, with_odd_field(content, chance))
    data = bytearray(encoded(name, content))
    if chance.random() < 0.3:
        return bytes(data[: chance.randrange(len(data))])
    for _ in range(chance.randint(1, 3)):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    return bytes(data)


@pytest.mark.parametrize("tool", LOGS)
def test_a_damaged_log_gives_a_result_or_a_message(tool):
    files, outcomes = LOGS[tool], Counter()
    flags = {"plan": "step"} if tool == "the Trainer" else {}
    for seed in range(TRIES):
        chance = random.Random(f"{tool} {seed}")
        culprit = chance.choice(list(files))
        shutil.rmtree("logs", ignore_errors=True)
        for name, content in files.items():
            data = damaged(name, content, chance) if name == culprit else encoded(name, content)
            put(f"logs/{name}", data)
        try:
            versus("logs", **flags).to_json()
            outcomes["result"] += 1
        except InputError:
            outcomes["message"] += 1
    assert set(outcomes) == {"result", "message"}
