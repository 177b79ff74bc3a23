import errno
import json
import os
import re
import runpy
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
import pytest

from drift_explorer import InputError, Ledger, split
from drift_explorer.ledger import entries

FILE = Path("rounds.jsonl")


class World:
    """A plan is a number. Its score is that number, less one for each day gone by."""

    def __init__(self):
        self.day, self.calls = 0, []

    def __call__(self, plan):
        self.calls.append(plan)
        return plan - self.day


def play(world, plans, **settings):
    for plan in plans:
        world.day += 1
        with Ledger(FILE, world, **settings).round() as today:  # a new process each night
            today.deploy(plan)


def test_a_loop_gives_the_true_split_within_its_budget():
    world = World()
    ledger = Ledger(FILE, world, budget=6)
    for world.day in range(4):
        world.calls = []
        with ledger.round() as today:
            start = today.incumbent or 0
            today.deploy(
                max((start + step % 3 for step in range(today.remaining)), key=today.evaluate)
            )
        assert len(world.calls) == 6
    found = {name: each.value for name, each in split(FILE).summary.items()}
    assert (found["environment_total"], found["learning_total"], found["lasting_gain"]) == (
        -3,
        6,
        6,
    )
    assert (ledger.incumbent, ledger.next_round) == (8, 5)


def test_the_budget_is_enforced():
    play(World(), [1, 2])
    with pytest.raises(InputError, match="Raise it to 3"), Ledger(FILE, World(), budget=2).round():
        pass
    with Ledger(FILE, World(), budget=4).round() as today:
        today.evaluate(5)
        with pytest.raises(InputError, match="budget is spent"):
            today.evaluate(6)
        today.deploy(5)


def test_a_killed_round_resumes_and_pays_for_nothing_twice():
    play(World(), [1])
    script = """import os, drift_explorer
with drift_explorer.Ledger("rounds.jsonl", float, budget=9).round() as today:
    today.evaluate(3), today.evaluate(4), os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    world = World()
    with Ledger(FILE, world, budget=9).round() as today:
        assert (today.number, today.remaining, today.tried) == (2, 5, [(3, 3), (4, 4)])
        today.deploy(max([3, 4, 5], key=today.evaluate))
    assert world.calls == [5, 5]


def test_a_cut_anywhere_loses_only_that_line():
    play(World(), [1, 2, 3])
    whole = FILE.read_bytes()
    start = whole.rindex(b"\n", 0, -1) + 1
    for end in range(start + 1, len(whole) - 1, 7):
        FILE.write_bytes(whole[:end])
        assert len(split(FILE).cells) == 1
        world = World()
        world.day = 2
        play(world, [3])
        assert world.calls == [3]
        assert FILE.read_bytes().startswith(whole[:end])
        result = split(FILE)
        assert (result.summary["learning_total"].value, result.warnings[0].code) == (2, "cut_line")


def test_a_second_writer_is_refused(monkeypatch):
    monkeypatch.setattr("drift_explorer.ledger.writer.RECORD_PATIENCE_SECONDS", 0.05)
    with Ledger(FILE, World()).round() as today:
        with pytest.raises(InputError, match="Another writer"):
            Ledger(FILE).record(1, 1.0, round=9)
        today.deploy(1)


def test_a_new_evaluator_needs_a_bridge():
    world = World()
    play(world, [1], evaluator="old")
    world.day += 1
    with pytest.raises(InputError, match="bridge="), Ledger(FILE, world, evaluator="new").round():
        pass
    with Ledger(
        FILE, lambda plan: world(plan) + 10, evaluator="new", bridge=world
    ).round() as today:
        today.deploy(3)
    (cell,) = split(FILE).cells
    assert [cell.metrics[name].value for name in ("environment", "ruler", "learning")] == [
        -1,
        10,
        2,
    ]


def test_recorded_items_give_intervals():
    ledger = Ledger(FILE)
    ledger.record({"w": np.arange(2)}, {"a": 1, "b": 2, "c": 4}, round=1)
    ledger.record("new", {"c": 6, "a": 2, "b": 2}, round=2)
    with pytest.raises(InputError, match="scores the plan of round 1"):
        ledger.record("other", 1, round=2, role="rescore")
    with pytest.raises(InputError, match="Finish it with the same one"):
        ledger.record({"w": [0, 1]}, 1, round=2, role="rescore", evaluator="another")
    ledger.record({"w": [0, 1]}, {"a": 1, "b": 1, "c": 5}, round=2, role="rescore")
    found = split(FILE).summary["learning_total"]
    # Three items that each gain a mark: Bonett and Price give 0.6 ± 1.96 × 0.358.
    assert (found.low, found.value, found.high) == pytest.approx((-0.1012, 1, 1), abs=1e-4)


@pytest.mark.parametrize(
    ("plan", "score", "says"),
    [(object(), 1, "cannot be stored"), (1, float("nan"), "not a finite"), (1, [], "not a finite")],
)
def test_what_cannot_be_stored_is_refused(plan, score, says):
    with pytest.raises(InputError, match=says):
        Ledger(FILE).record(plan, score, round=1)
    assert not FILE.exists()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("round,score", "no reading of a ledger"),
        (json.dumps({"format": 2, "round": 1, "role": "x"}) + "\n", "Upgrade"),
    ],
)
def test_another_file_is_left_alone(text, says):
    FILE.write_text(text)
    with pytest.raises(InputError, match=re.escape(says)):
        Ledger(FILE).record(1, 1, round=1)
    assert FILE.read_text() == text


def test_the_optuna_example():
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "optuna_ledger.py"))
    result = split(FILE)
    assert len(FILE.read_text().splitlines()) == 8 * 30
    assert result.summary["environment_total"].high < 0 < result.summary["learning_total"].low


def test_recorded_series_pair_by_their_index_and_a_name_may_be_reused():
    ledger, old = Ledger(FILE), pandas.Series({"a": 0.1, "b": 0.5, "c": 0.9})
    ledger.record("latest", old, round=np.int64(1))
    ledger.record("latest", old, round=2, role="rescore")
    ledger.record("latest", (old + 0.1)[::-1], round=2)
    learning = split(FILE).summary["learning_total"]
    assert (learning.low, learning.high) == pytest.approx((0.1, 0.1))


def test_a_plan_is_always_evaluated_as_it_is_stored():
    seen = []
    with Ledger(FILE, lambda plan: seen.append(plan) or 0).round() as today:
        with pytest.raises(InputError, match="text for keys"):
            today.evaluate({1: 0.3})
        today.evaluate(np.arange(2))
        today.deploy(np.arange(2))
    assert seen == [[0, 1], [0, 1]]


def test_a_spoilt_line_is_not_taken_for_a_cut_one():
    play(World(), [1, 2])
    Path(FILE).write_bytes(Path(FILE).read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(InputError, match="line 1 is no reading"):
        split(FILE)


def test_a_line_may_be_cut_in_any_kind_of_value():
    plan = {"a": [True, None, -1.5e-30, 'é😀\n\x01"'], "b": {}}
    line = entries.LedgerEntry(1, 12, "score", plan, {"q": -0.25}, "v").line().strip()
    assert all(list(entries.parse_lines("", [line[:end]])) == [1] for end in range(1, len(line)))


def test_a_thread_pool_spends_the_budget_exactly():
    calls = []

    def slow(plan):
        calls.append(plan)
        time.sleep(0.01)
        return plan

    with Ledger("l.jsonl", slow, budget=12).round() as today, ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(today.evaluate, plan) for plan in range(30)]
        assert sum(future.exception() is None for future in futures) == 11
        today.deploy(0)
    assert len(calls) == len(Path("l.jsonl").read_text().splitlines()) == 12


def test_a_file_that_is_moved_away_stops_the_spending():
    calls = []
    ledger = Ledger("l.jsonl", lambda plan: calls.append(plan) or plan, budget=5)
    with ledger.round() as today:
        today.evaluate(1)
        Path("l.jsonl").rename("moved.jsonl")
        with pytest.raises(InputError, match="was moved or changed"):
            today.evaluate(2)
        assert (calls, Path("l.jsonl").exists()) == ([1], False)
        Path("moved.jsonl").rename("l.jsonl")
        today.deploy(1)


def test_there_is_a_way_on_when_the_first_plan_or_the_evaluator_is_gone():
    scores = {"a": 1, "b": 2, "c": 4, "d": 8}
    for plan in "ab":
        with Ledger("l.jsonl", scores.__getitem__).round() as today:
            today.deploy(plan)
    del scores["a"]
    with (
        pytest.raises(KeyError, match="frozen=False"),
        Ledger("l.jsonl", scores.__getitem__).round(),
    ):
        pass
    newer = Ledger("l.jsonl", scores.__getitem__, evaluator="2", bridge=False, frozen=False)
    with pytest.raises(InputError, match="restart=True"), newer.round():
        pass
    with newer.round(restart=True) as today:
        today.deploy("c")
    with newer.round() as today:
        today.deploy("d")
    assert split("l.jsonl", noise=0).summary["learning_total"].value == 7


def test_a_reading_is_synced_before_it_is_returned(monkeypatch):
    synced = []
    monkeypatch.setattr(
        "os.fsync", lambda _: synced.append(Path("l.jsonl").read_text().count("\n"))
    )
    with Ledger("l.jsonl", float).round() as today:
        today.evaluate(1)
        assert synced == [1]
        today.deploy(1)


@pytest.mark.parametrize("shared", [True, False], ids=["one ledger", "a ledger each"])
def test_many_threads_record_at_once(shared):
    ledger = Ledger(FILE)

    def record(number):
        (ledger if shared else Ledger(FILE)).record(f"plan {number}", number, round=number)
        return ledger.next_round > number and ledger.incumbent is not None

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(record, range(1, 101)))
    lines = [json.loads(line) for line in FILE.read_text().splitlines()]
    assert sorted((line["round"], line["score"]) for line in lines) == [
        (number, number) for number in range(1, 101)
    ]


def test_of_threads_that_record_the_same_round_one_wins():
    ledger = Ledger(FILE)
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(ledger.record, plan, 1, round=1) for plan in range(8)]
    refusals = [str(attempt.exception()) for attempt in tries if attempt.exception()]
    assert refusals == ["Round 1 has its score already. Leave this one out."] * 7
    assert FILE.read_text().count("\n") == 1


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named(monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    world = World()
    with pytest.raises(InputError, match=r"file system of .* has no locks"):
        play(world, [1])
    assert world.calls == []


def nested(levels):
    plan = 1
    for _ in range(levels):
        plan = [plan]
    return plan


@pytest.mark.parametrize("step", ["evaluate", "deploy"])
@pytest.mark.parametrize(
    "plan",
    ["model-\udcff.pt", {"\ud800": 1}, nested(201), nested(5_000), 10**5_000, {1: 2}, {1.5}],
    ids=["no UTF-8", "such a key", "deep", "deeper", "long number", "number as key", "set"],
)
def test_a_plan_that_cannot_be_stored_is_not_paid_for(plan, step):
    paid = []
    with Ledger(FILE, lambda plan: paid.append(plan) or 1).round() as today:
        with pytest.raises(InputError, match="cannot be stored"):
            getattr(today, step)(plan)
        assert paid == []
        today.deploy(nested(200))
    assert Ledger(FILE).incumbent == nested(200)


def test_names_that_cannot_be_stored_are_refused():
    with pytest.raises(InputError, match="evaluator cannot be"):
        Ledger(FILE, World(), evaluator="judge-\udcff")
    with pytest.raises(InputError, match="The score"):
        Ledger(FILE).record(1, {"item-\udcff": 1}, round=1)


def test_a_ledger_that_cannot_be_written_is_found_out_before_it_pays(monkeypatch):
    world, opened = World(), Path.open
    play(world, [1])

    def read_only(path, mode="r", **more):  # a mode on the file would not stop root
        if "a" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, **more)

    monkeypatch.setattr(Path, "open", read_only)
    with pytest.raises(InputError, match=r"Cannot write .*Permission denied"):
        play(world, [2])
    assert world.calls == [1]
