"""The laws that every comparison keeps, on generated logs, through each door."""

import shlex
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from drift_explorer import InputError, Ledger, catalog, load, recovery, split, versus
from drift_explorer.settings.declaring import settings_of
from drift_explorer.sources.settings import ColumnName
from drift_explorer_tui.cli import commands

KINDS = ("measures", "whole numbers", "passes", "grades")
few = settings(max_examples=8, phases=[Phase.generate])


@st.composite
def logs(draw, gains=(-1.0, 0.0, 1.0)):
    """(2, items): the old plan's scores and the new one's."""
    random = np.random.default_rng(draw(st.integers(0, 1_000)))
    kind, items = draw(st.sampled_from(KINDS)), draw(st.sampled_from([8, 40]))
    levels = random.normal(size=items) + random.normal(size=(2, items)) / 2
    levels[1] += draw(st.sampled_from(gains))
    return {
        "measures": 50 + levels,
        "whole numbers": np.rint(2_000 + 30 * levels),
        "passes": 1.0 * (levels > 0),
        "grades": np.rint(3 + levels).clip(1, 5),
    }[kind]


def by_reading(scores, plans=("p", "q"), items=None):
    items = items or [f"i{at}" for at in range(scores.shape[1])]
    columns = {"plan": np.repeat(plans, len(items)), "item": items * 2, "score": scores.ravel()}
    return pandas.DataFrame(columns)


def through_versus(rows, **flags):
    return versus(rows, baseline=flags.pop("old", "p"), **flags)


def through_split(rows, **flags):
    old = flags.pop("old", "p")
    (new,) = set(rows["plan"]) - {old}
    history = pandas.concat([rows[rows["plan"] == old].assign(period=1), rows.assign(period=2)])
    return split(history, deployed=[old, new], **flags)


def through_track(rows, **flags):
    old = flags.pop("old", "p")
    for plan, own in rows.groupby("plan"):
        own.drop(columns="plan").to_csv("old.csv" if plan == old else "new.csv", index=False)
    words = ["track", "--plan", "new.csv", "--against", "old.csv", "--output", "out.json"]
    for name, value in flags.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    assert commands.run([*words, "--", "cp", "{plan}", "{out}.csv"]) == 0
    return load("out.json")


DOORS = pytest.mark.parametrize("door", [through_versus, through_split, through_track])


def interval(result, scale=1):
    found = result.summary.get("best_gain") or result.summary["learning_total"]
    return pytest.approx(
        sorted(scale * each for each in (found.value, found.low, found.high)), abs=1e-9
    )


def are_alike(one, other, scale=1):
    answers = [(each.verdict.code, each.checks[0].held) for each in (one, other)]
    return answers[0] == answers[1] and interval(one, scale).expected == interval(other)


@DOORS
@few
@given(logs(), st.integers(0, 99))
def test_the_order_of_rows_changes_nothing(door, scores, seed):
    rows = by_reading(scores)
    assert are_alike(door(rows), door(rows.sample(frac=1, random_state=seed)))


@few
@given(logs())
def test_nor_does_the_order_of_files(scores):
    for plan, rows in by_reading(scores).groupby("plan"):
        rows.to_csv(f"{plan}.csv", index=False)
    assert are_alike(through_versus(["p.csv", "q.csv"]), through_versus(["q.csv", "p.csv"]))


@DOORS
@few
@given(logs(), st.permutations(["mean", "all", "new", "Total", "z"]))
def test_names_change_nothing(door, scores, names):
    items = [*(f"i{at}" for at in range(scores.shape[1] - 3)), *names[2:]]
    # A whole number called "mean" may be the others' mean by chance, and is then taken for one.
    if (scores == scores.round()).all():
        items = None
    renamed = door(by_reading(scores, names[:2], items), old=names[0])
    assert are_alike(door(by_reading(scores)), renamed)


@DOORS
@few
@given(logs(), st.sampled_from([1e-3, 100, 1e3]))
def test_units_change_nothing(door, scores, scale):
    one, other = (door(by_reading(each * scores), tolerance="1%") for each in (1, scale))
    assert are_alike(one, other, scale)


@DOORS
@few
@given(logs(), st.booleans())
def test_a_mirror_changes_nothing(door, scores, has_gaps):
    if has_gaps:
        scores[0, 1] = scores[1, 2] = np.nan
    mirrored = door(by_reading(-scores), lower_is_better=True)
    assert are_alike(door(by_reading(scores)), mirrored, -1)


@few
@given(logs())
def test_every_door_gives_one_interval(scores):
    rows, (old, new) = by_reading(scores), scores
    Path("a.jsonl").unlink(missing_ok=True)
    ledger = Ledger("a.jsonl")
    ledger.record("p", old, round=1), ledger.record("p", old, round=2, role="rescore")
    ledger.record("q", new, round=2)
    first = pandas.DataFrame({"item": range(len(old)), "round": 1, "score": old})
    results = [
        through_split(rows),
        through_track(rows),
        versus({"p": old, "q": new.tolist()}),
        versus(pandas.DataFrame({"p": old, "q": new}), score="p,q"),
        split(pandas.concat([first, first.assign(round=2, score=new, rescore=old)])),
        split("a.jsonl"),
    ]
    expected = through_versus(rows)
    for result in results:
        assert interval(result).expected == interval(expected)
        assert result.passed == expected.passed
    if len(np.unique(scores)) > 11:
        gain = (
            recovery(pandas.DataFrame({"baseline": -old, "policy": -new})).cells[0].metrics["gain"]
        )
        assert [gain.low, gain.value, gain.high] == interval(expected)


@DOORS
@few
@given(logs(), st.integers(2, 5))
def test_copies_add_no_evidence(door, scores, copies):
    rows = by_reading(scores)
    once = door(rows)
    assert are_alike(once, door(pandas.concat([rows] * copies)))
    if door is through_track:
        assert are_alike(once, door(rows, repeats=copies))
    else:
        assert are_alike(once, door(pandas.concat(rows.assign(seed=at) for at in range(copies))))


@pytest.mark.parametrize("door", [through_versus, through_split])
@few
@given(st.integers(0, 99), st.integers(2, 5))
def test_nor_do_copies_of_runs(door, seed, copies):
    rows = by_reading(np.random.default_rng(seed).normal([[0], [1]], 1, (2, 5))).drop(
        columns="item"
    )
    assert are_alike(door(rows), door(pandas.concat([rows] * copies)))


@DOORS
@pytest.mark.parametrize("hiding", ["blank", "cut off", "blank the old", "crash"])
@few
@given(st.integers(0, 99), st.sampled_from(["passes", "timings"]))
def test_to_hide_what_fails_is_no_way_to_pass(door, hiding, seed, kind):
    """The new plan is a little better on most items, and far worse on a third of them."""
    random, hidden = np.random.default_rng(seed), np.arange(90) % 3 == 0
    if kind == "passes":
        old = np.where(hidden, 1.0, random.random(90) < 0.95)
        scores, flags = np.array([old, ~hidden]), {"tolerance": "1%"}
    else:
        old = random.normal(100, 2, 90)
        scores = np.array([old, np.where(hidden, 500, old - 10)])
        flags = {"tolerance": "1%", "lower_is_better": True}
    assert door(by_reading(scores), **flags).checks[0].held is False
    if hiding == "blank the old" and kind == "timings":
        scores[0, hidden] = np.nan
    elif hiding == "crash":
        scores[1, hidden] = -1 if kind == "passes" else 0
    else:
        scores[int(hiding != "blank the old"), hidden] = np.nan
    rows = by_reading(scores)
    assert not door(rows.dropna() if hiding == "cut off" else rows, **flags).passed


LAYOUTS = {
    "split": [
        ("round,score,rescore\n1,1,\n2,2,1\n", ""),
        ("period,plan,score\n1,1,1\n2,1,1\n2,2,2\n", ""),
        ("plan,1,2\n1,1,1\n2,,2\n", "--matrix"),
        ('{"format":1,"round":1,"role":"score","plan":"a","score":1,"evaluator":""}\n', ""),
    ],
    "versus": [
        ("plan,score\na,1\nb,2\n", ""),
        ("a,b\n1,2\n2,4\n", "--score a,b"),
        ("plan,x,y\na,1,2\nb,2,4\n", "--score x,y"),
    ],
    "recovery": [
        ("baseline,policy\n2,1\n3,1\n", ""),
        ("a,b,chosen\n2,1,b\n3,1,a\n", "--actions a,b"),
    ],
    "audit": [("unit,found\na,1\nb,0\n", ""), ("unit,visits,found\na,3,1\nb,2,0\n", "")],
}


@pytest.mark.parametrize(
    ("name", "text", "flags"), [(name, *each) for name, own in LAYOUTS.items() for each in own]
)
def test_no_flag_is_ignored(name, text, flags, write, capsys):
    """Each is given a column, a sheet, a list or a plan that does not exist."""
    words = [name, write(text), *shlex.split(flags)]
    assert commands.run(words) == 0
    specs = settings_of(catalog.subject(name).settings_class).values()
    naming = [each.flag for each in specs if isinstance(each.kind, ColumnName)]
    others = {"sheet", "rows", "sample_size", "baseline", "order", "trust"}
    naming += [each.flag for each in specs if each.name in others]
    ignored = [flag for flag in naming if commands.run([*words, flag, "nowhere"]) != 2]
    ignored += ["--where"] if commands.run([*words, "--where", "nowhere=1"]) != 2 else []
    assert ignored == []


@pytest.mark.parametrize("name", [*LAYOUTS, "track"])
def test_a_second_value_is_refused(name, capsys):
    assert commands.run([name, "--sheet", "a", "--sheet", "b"]) == 2
    assert "--sheet takes one value" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flags",
    [
        *("--item a", "--group a", "--where a=1", "--sheet a", "--keep-case", "--score a"),
        *("--ledger a", "--last 2", "--interval sequential", "--accept", "--keep-if-better"),
        *("--unpaired", "--min-effect 1 --tolerance 1", "--lower-is-better --higher-is-better"),
    ],
)
def test_track_refuses_a_flag_that_could_do_nothing(flags):
    words = ["track", "--plan", "2", "--against", "1", *flags.split(), "--", "echo", "{plan}"]
    assert commands.run(words) == 2


@pytest.mark.parametrize("door", [versus, split])
@pytest.mark.parametrize(
    "flags", [{"folds": 5}, {"unpaired": True}, {"min_effect": 1, "tolerance": 1}]
)
def test_so_do_the_others(door, flags, write):
    with pytest.raises(InputError, match="eave"):
        door(write("period,plan,score\n1,1,1\n2,1,1\n2,2,2\n"), **flags)
