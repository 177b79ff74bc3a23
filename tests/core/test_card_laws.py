"""The laws of every comparison, for --metric, --by and --suite. test_laws.py has that of flags."""

from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from drift_explorer import load, versus
from drift_explorer_tui.cli import commands

few = settings(max_examples=3, phases=[Phase.generate])
SEEDS = st.integers(0, 999)
ITEMS = 360
FLAGS = {
    "metrics": {"metric": ["passed", "amount:5%"]},
    "slices": {"by": "part", "score": "passed"},
    "suite": {"suite": "part", "score": "amount", "tolerance": "5%"},
    "geometric mean": {"suite": "part", "score": "amount"},
    "formulas": {"metric": ["f1(truth,passed)", "auc(truth,amount)", "p90(amount):5%"]},
    "together": {"metric": ["amount", "passed:0.1"], "by": "half", "suite": "part"},
}
EVERY_CARD = pytest.mark.parametrize("flags", FLAGS.values(), ids=FLAGS)


def log(seed, parts=("x", "y", "z")):
    random = np.random.default_rng(seed)
    part, truth = np.arange(ITEMS) % 3, 1 * (random.random(ITEMS) < 0.5)
    levels = truth + random.normal(size=ITEMS) + random.normal(size=(2, ITEMS)) / 2
    levels[1] += random.choice([-1, 0, 0.5], 3)[part]
    shared = {"item": [f"i{at}" for at in range(ITEMS)], "truth": truth}
    shared |= {"part": np.array(parts)[part], "half": np.where(np.arange(ITEMS) % 2, "odd", "even")}
    frames = [
        pandas.DataFrame({"plan": plan, **shared, "amount": 10 + own, "passed": 1.0 * (own > 0.5)})
        for plan, own in zip("pq", levels, strict=True)
    ]
    return pandas.concat(frames, ignore_index=True)


def through_versus(rows, **flags):
    return versus(rows, baseline="p", **flags)


def through_track(rows, **flags):
    for plan, own in rows.groupby("plan"):
        own.drop(columns="plan").to_csv(f"{plan}.csv", index=False)
    words = ["track", "--plan", "q.csv", "--against", "p.csv", "--output", "out.json"]
    for name, value in flags.items():
        for text in value if isinstance(value, list) else [value]:
            words += [f"--{name.replace('_', '-')}", *([] if text is True else [str(text)])]
    Path("out.json").unlink(missing_ok=True)
    assert commands.run([*words, "--", "cp", "{plan}", "{out}.csv"]) == 0
    return load("out.json")


DOORS = pytest.mark.parametrize("door", [through_versus, through_track])


def assert_alike(one, other, figure="gain"):
    assert [check.held for check in one.checks] == [check.held for check in other.checks]
    ours, theirs = (
        sorted(
            (cell.notes["outcome"], abs(found.value), found.high - found.low)
            for cell in result.cells[2:]
            for found in [cell.metrics[figure]]
        )
        for result in (one, other)
    )
    assert [row[0] for row in ours] == [row[0] for row in theirs]
    assert np.array([row[1:] for row in ours]) == pytest.approx(
        np.array([row[1:] for row in theirs])
    )


@EVERY_CARD
@few
@given(SEEDS)
def test_order_and_names_change_nothing(flags, seed):
    changed = log(seed, parts=("all", "mean", "new")).sample(frac=1, random_state=seed)
    assert_alike(through_versus(log(seed), **flags), through_versus(changed, **flags))


@pytest.mark.parametrize("card", ["metrics", "suite", "geometric mean", "formulas"])
@few
@given(SEEDS)
def test_units_change_nothing(card, seed):
    rows = log(seed)
    results = [
        through_versus(own, **FLAGS[card]) for own in (rows, rows.eval("amount = 1000 * amount"))
    ]
    assert_alike(*results, "ratio")


@pytest.mark.parametrize(
    ("flags", "mirrored"),
    [
        *(
            (FLAGS[card], {})
            for card in ("metrics", "slices", "suite", "geometric mean", "together")
        ),
        ({"metric": "p90(amount):5%"}, {"metric": "p10(amount):5%"}),
    ],
)
@few
@given(SEEDS)
def test_a_mirror_changes_nothing(flags, mirrored, seed):
    rows = log(seed)
    negated = rows.assign(amount=-rows.amount, passed=-rows.passed)
    other = through_versus(negated, **flags | mirrored, lower_is_better=True)
    assert_alike(through_versus(rows, **flags), other)


@EVERY_CARD
@few
@given(SEEDS)
def test_every_door_gives_one_card(flags, seed):
    assert_alike(through_versus(log(seed), **flags), through_track(log(seed), **flags))


@EVERY_CARD
@few
@given(SEEDS)
def test_copies_add_no_evidence(flags, seed):
    rows = log(seed)
    once = through_versus(rows, **flags)
    assert_alike(once, through_versus(pandas.concat([rows] * 3), **flags))
    assert_alike(
        once, through_versus(pandas.concat(rows.assign(seed=at) for at in (1, 2)), **flags)
    )


@pytest.mark.parametrize("card", ["together", "formulas"])
def test_nor_do_repeats_that_are_copies(card):
    once = through_versus(log(0), **FLAGS[card])
    assert_alike(once, through_track(log(0), **FLAGS[card], repeats=2))


@DOORS
@pytest.mark.parametrize(
    ("flags", "column"),
    [
        ({"by": "part", "score": "amount"}, "amount"),
        ({"by": "part", "score": "passed"}, "passed"),
        ({"suite": "part", "score": "amount", "tolerance": "5%"}, "amount"),
        ({"metric": ["other", "amount:1%"]}, "amount"),
        ({"metric": ["other", "p2(amount)"]}, "amount"),
        ({"metric": ["other", "f1(truth,passed):1%"]}, "passed"),
    ],
)
def test_to_hide_what_fails_is_no_way_to_pass(door, flags, column):
    """The new plan is a little better on most items, and far worse on one small part."""
    random, items = np.random.default_rng(0), 1_000
    rows = pandas.DataFrame({"plan": np.repeat(["p", "q"], items), "item": [*range(items)] * 2})
    is_new, is_small = rows.plan == "q", rows["item"] < 50
    rows["part"], rows["truth"] = np.where(is_small, "small", "large"), 1
    rows["other"] = random.normal(size=2 * items) + 5 * is_new
    gain = 1 if "by" in flags else 0.02
    rows["amount"] = random.normal(10, 0.1, 2 * items) + gain * is_new - 6 * (is_new & is_small)
    is_right = np.where(is_small, ~is_new, is_new | (rows["item"] % 3 > 0) | ("by" not in flags))
    rows["passed"] = 1.0 * is_right
    assert [check.held for check in door(rows, **flags).checks][-1] is False
    assert door(rows[~is_small], **flags).passed
    failing, scores = is_new & is_small, rows[column]
    hidden = {
        "blank": rows.assign(**{column: scores.mask(failing)}),
        "blank the old": rows.assign(**{column: scores.mask(is_small & ~is_new)}),
        "blank the part": rows.assign(part=rows.part.mask(failing)),
        "cut off": rows[~failing],
        "crash": rows.assign(**{column: scores.mask(failing, 0 if column == "passed" else 999)}),
    }
    assert [way for way, changed in hidden.items() if door(changed, **flags).passed] == []
