"""The laws that every instrument obeys, on generated logs, in each of `recovery`'s layouts."""

from typing import NamedTuple

import numpy as np
import pandas
import pytest

from drift_explorer import InputError, recovery, versus
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.settings.declaring import settings_of
from drift_explorer.sources.settings import ColumnName

CASES = 48
SKILLS = (0.0, 0.55, 0.75, 1.0)  # from clear harm to a clear promotion
LAYOUTS = ("policy", "actions", "long")


class Sample(NamedTuple):
    table: pandas.DataFrame
    costs: list[str]  # the columns that hold them
    settings: dict

    def judged(self, table=None, **settings):
        return recovery(self.table if table is None else table, **self.settings | settings)


def sample(layout, skill, seed=0):
    """The policy picks the better of two actions this often. Groups are of uneven size."""
    random = np.random.default_rng([seed, int(100 * skill)])
    a, b = random.integers(20, 60, (2, CASES)) + random.integers(0, 4, (2, CASES)) / 4
    picks_a = (a < b) == (random.random(CASES) < skill)
    labels = {
        "case": [f"c{case}" for case in range(CASES)],
        "group": [f"g{group}" for group in random.integers(0, 40, CASES)],
        "by": np.tile(["x", "y"], CASES // 2),
    }
    if layout == "policy":
        costs = {"baseline": a, "policy": np.where(picks_a, a, b), "oracle": np.minimum(a, b)}
        return Sample(pandas.DataFrame(labels | costs), list(costs), {})
    table = pandas.DataFrame(labels | {"a": a, "b": b, "chosen": np.where(picks_a, "a", "b")})
    if layout == "actions":
        return Sample(table, ["a", "b"], {"actions": "a,b", "baseline": "a"})
    table = table.melt([*labels, "chosen"], var_name="action", value_name="score")
    return Sample(table, ["score"], {"item": "case", "baseline": "a"})


@pytest.fixture(params=[(layout, skill) for layout in LAYOUTS for skill in SKILLS], ids=str)
def log(request):
    """Half of them ask for promotion."""
    layout, skill = request.param
    found = sample(layout, skill)
    if (LAYOUTS.index(layout) + SKILLS.index(skill)) % 2:
        found.settings["promote_at"] = 0.4
    return found


def answer(result):
    """The verdict, the check and every recovery with its interval, whatever the cells' order."""
    found = (cell.metrics["recovery"] for cell in result.cells)
    numbers = np.array([(each.value, each.low, each.high) for each in found], float)
    return result.verdict.code, result.checks[0].held, sorted(map(str, numbers.round(7) + 0))


def test_the_samples_have_every_answer():
    for layout in LAYOUTS:
        answers = {sample(layout, skill).judged().checks[0].held for skill in SKILLS}
        assert answers == {True, False, None}


def test_order(log):
    shuffled = log.table.sample(frac=1, random_state=0)
    files = [shuffled[20:], shuffled[:20]]
    assert answer(log.judged(shuffled)) == answer(log.judged(files)) == answer(log.judged())


def test_names(log):
    names = {"x": "all", "y": "mean", "c0": "total", "c1": "mean", "g3": "all", "b": "mean"}
    table = log.table.replace(names).rename(columns={"b": "mean", "policy": "mean"})
    renamed = {"policy": "mean"} if "policy" in log.table else {}
    if "actions" in log.settings:
        renamed = {"actions": "a,mean"}
    assert answer(log.judged(table, **renamed)) == answer(log.judged())


@pytest.mark.parametrize("factor", [4_000, 1e-9])
def test_units(log, factor):
    scaled = log.table.assign(**{name: log.table[name] * factor for name in log.costs})
    assert answer(log.judged(scaled)) == answer(log.judged())


def test_mirror(log):
    negated = log.table.assign(**{name: -log.table[name] for name in log.costs})
    assert answer(log.judged(negated, higher_is_better=True)) == answer(log.judged())


@pytest.mark.parametrize("group", ["group", "none"])
@pytest.mark.parametrize("seed", range(3))
def test_doors(group, seed):
    table = sample("policy", 0.7, seed).table.drop(columns="by")
    ours = recovery(table, group=group).cells[0].metrics["gain"]
    scores = table.melt(["case", "group"], ["baseline", "policy"], "plan", "score")
    result = versus(
        scores.assign(score=-scores.score), item="case", group=group, baseline="baseline"
    )
    theirs = result.cell(plan="policy").metrics["gain"]
    assert (ours.value, ours.low, ours.high) == pytest.approx(
        (theirs.value, theirs.low, theirs.high)
    )


def test_doors_between_layouts():
    policy, actions, long = (answer(sample(layout, 0.75).judged())[2] for layout in LAYOUTS)
    assert policy == actions == long


def test_copies_within_groups(log):
    assert answer(log.judged(pandas.concat([log.table] * 5))) == answer(log.judged())


@pytest.mark.parametrize("unknown", [["group"], ["group", "case"]])
@pytest.mark.parametrize("skill", SKILLS)
def test_copies_with_no_groups(skill, unknown):
    table = sample("policy", skill).table.drop(columns=unknown)
    copied = pandas.concat([table] * 20)
    assert recovery(copied).checks[0].held == recovery(table).checks[0].held


def failing(layout):
    """A log that the last four cases keep from passing, and the rows of those cases."""
    table, costs, settings = sample(layout, 1.0)
    bad = table.case.isin([f"c{case}" for case in range(CASES - 4, CASES)])
    if layout == "policy":
        table.loc[bad, "policy"] = 500
    else:
        table.loc[bad, "chosen"] = "b"
        worst = bad & (table.action == "b") if layout == "long" else bad
        table.loc[worst, costs[-1]] = 500
    log = Sample(pandas.concat([table[~bad], table[bad]], ignore_index=True), costs, settings)
    assert not log.judged().passed
    assert log.judged(table[~bad]).passed
    return log, log.table.index >= (~bad).sum()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_hiding_by_blanks(layout):
    log, bad = failing(layout)
    needed = [name for name in log.table if name != "case" or layout == "long"]
    for columns in (*([name] for name in needed), log.costs, list(log.table)[1:]):
        table = log.table.copy()
        table.loc[bad, columns] = None
        for line in (None, 0.4):
            assert not log.judged(table, promote_at=line).passed, columns


@pytest.mark.parametrize("layout", LAYOUTS)
def test_hiding_by_a_crash(layout):
    log, _ = failing(layout)
    assert not log.judged(log.table.replace(500, -1)).passed


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_hiding_by_a_cut(suffix, write):
    log, bad = failing("policy")
    table = log.table[: (~bad).sum() + 1]
    assert not recovery(table).passed
    text = (
        table.to_csv(index=False)
        if suffix == "csv"
        else table.to_json(orient="records", lines=True)
    )
    assert not recovery(write(text[: text.rindex("500")], f"log.{suffix}")).passed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_flag_for_a_column_that_does_not_exist_is_refused(layout):
    log = sample(layout, 1.0)
    for name, spec in settings_of(RecoverySettings).items():
        if isinstance(spec.kind, ColumnName):
            with pytest.raises(InputError):
                log.judged(**{name: "absent"})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_other_flag_takes_effect_or_is_refused(layout):
    log = sample(layout, 0.75)
    plain = log.judged()
    changes = {
        "where": "by=x",
        "group": "none",
        "by": "none",
        "higher_is_better": True,
        "promote_at": 0.5,
        "interval": "bootstrap",
    }
    for name, value in changes.items():
        result = log.judged(**{name: value})
        assert (result.cells, result.checks) != (plain.cells, plain.checks), name
    for name, value in {"seed": 1, "trust": "anything", "where": "absent=1"}.items():
        with pytest.raises(InputError):
            log.judged(**{name: value})
